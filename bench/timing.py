"""Running and timing commands in the working directory."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

Figures = Iterator[tuple[str, float]]

HERE = Path(__file__).resolve().parent
OFFLINE = {**os.environ, "KUBECONFIG": os.devnull, "HELMFILE_UPGRADE_NOTICE_DISABLED": "1"}


def write(name: str, *documents: object) -> None:
    """A string is written as it is, and anything else as a YAML document."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    texts = (
        item if isinstance(item, str) else yaml.dump(item, Dumper=yaml.CSafeDumper, sort_keys=False)
        for item in documents
    )
    path.write_text("---\n".join(texts))


def run(command: str, status: int = 0) -> str:
    environment = {**OFFLINE, "XDG_CACHE_HOME": os.path.abspath("cache")}
    done = subprocess.run(command.split(), env=environment, capture_output=True, text=True, check=False)
    if done.returncode != status:
        sys.exit(f"{command} failed: {(done.stderr or done.stdout)[-1000:]}")
    return done.stdout


def seconds(job: str | Callable[[], object], repeat: int = 3, before: Callable[[], object] = lambda: None) -> float:
    """The median wall time of a command or a function."""
    times = []
    for _ in range(repeat):
        before()
        start = time.perf_counter()
        _ = run(job) if isinstance(job, str) else job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_turns(first: str, second: str, repeat: int) -> tuple[float, float]:
    """Two commands, timed alternately so that both meet the same noise."""
    pairs = [(seconds(first, 1), seconds(second, 1)) for _ in range(repeat)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def peak_megabytes(command: str) -> float:
    """The most that a command's processes hold together, counting shared pages once. Linux only."""
    peak = 0
    with subprocess.Popen(command.split(), env=OFFLINE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                ids = [str(process.pid), *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
                lines = (line for pid in ids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
                peak = max(peak, sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")))
            except OSError:
                pass  # a process ended between two reads
            time.sleep(0.05)
    return peak / 1000
