"""The programs that templater runs, and the processes that it works in."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.steps import at_once
from templater.workers import cpu_quota, map_in_halves, parallel_map, worker_count
from tests.support import CHART, TEMPLATER

FLEET = "environments: {a: {}, b: {}}\nreleases: {web: {helm: %s}}"


def with_helm(project, script):
    """The environment in which `helm` is this shell script."""
    project.write({"bin/helm": f'#!/bin/sh\n[ "$1" = version ] && echo v4.2.0 && exit\n{script}\n'})
    project.write({"fleet.yaml": FLEET % "chart", "chart/Chart.yaml": CHART, "chart/templates/a.yaml": ""})
    os.chmod("bin/helm", 0o755)
    return {"PATH": f"{project.folder}/bin{os.pathsep}{os.environ['PATH']}"}


HANG = "sleep 600 & echo $! >> pids; wait"


def survivors():
    """The sleeps of HANG that still run after a moment."""
    for _ in range(200):
        pids = ",".join(Path("pids").read_text().split())
        states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True).stdout.split()
        if not (alive := [state for state in states if not state.startswith("Z")]):
            break
        time.sleep(0.02)
    return alive


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_hanging_helm_ends_with_the_build(project, jobs, ending):
    environment = os.environ | with_helm(project, HANG)
    project.write({"pids": ""})
    with subprocess.Popen(
        [*TEMPLATER, "build", f"--jobs={jobs}"],
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as build:
        while len(Path("pids").read_text().split()) < jobs and build.poll() is None:
            time.sleep(0.01)
        build.send_signal(ending)

    assert build.returncode == 128 + ending
    assert survivors() == []


def test_a_hanging_helm_meets_a_time_limit(project):
    done = project.run("build -e a", 2, env=with_helm(project, HANG) | {"TEMPLATER_TIMEOUT": "1"})

    assert "fleet.yaml:2: helm template did not finish within the limit of 1 second" in done.stderr
    assert survivors() == []


@pytest.mark.parametrize("password", ["hun@ter", "hun/ter", "hun#t@er", "hun ter", "hun%ter"])
def test_no_part_of_a_repositorys_password_is_shown(project, password):
    environment = with_helm(project, 'echo "cannot reach $*" >&2; exit 1')
    project.write({"fleet.yaml": FLEET % f"a, version: 1.0.0, repo: 'https://me:{password}@127.0.0.1/charts'"})

    said = project.run("build", 2, env=environment).stderr

    assert said.startswith("fleet.yaml:2: ")
    assert "hun" not in said
    assert "er@" not in said


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({}, None),
    ],
)
def test_a_containers_quota_counts_as_cores(project, files, cores):
    project.write(files)

    assert cpu_quota(str(project.folder)) == cores


def test_jobs_sets_the_most_workers():
    assert [worker_count(items, 20, jobs=5) for items in (0, 45, 1000)] == [1, 2, 5]


@pytest.mark.parametrize("workers", [1, 3])
def test_each_second_half_gets_the_notes_of_its_whole_group(workers):
    def start(number):
        yield
        return number, lambda total: at_once((number, total))

    results = map_in_halves(
        start,
        range(100),
        group_of=lambda number: number // 50,
        family_of=lambda number: number % 7,
        share=sum,
        workers=workers,
        progress=lambda _: None,
    )

    assert results == [(number, 1225 if number < 50 else 3725) for number in range(100)]


def test_a_workers_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda number: 1 / number, [1, 2, 0, 3], 2)


def test_a_killed_worker_is_an_error_and_leaves_no_process_or_pipe():
    before = set(os.listdir("/dev/fd"))

    with pytest.raises(TemplaterError, match="a worker process was killed"):
        parallel_map(lambda number: number or os.kill(os.getpid(), signal.SIGKILL), [1, 2, 0, 3], 2)

    assert set(os.listdir("/dev/fd")) == before


def test_a_result_that_cannot_be_sent_is_an_error_in_the_caller():
    with pytest.raises(TypeError, match="cannot pickle"):
        parallel_map(lambda number: (item for item in range(number)), [1, 2], 2)


def test_results_keep_their_types_between_processes():
    results = parallel_map(lambda line: {Origin("a.yaml", line): (line,)}, [1, 2], 2)

    assert repr(results) == repr([{Origin("a.yaml", 1): (1,)}, {Origin("a.yaml", 2): (2,)}])


# One worker's job fails, once the other's has said `ready()`, and so that other is ended.
FAILING_MAP = """
import os, signal, sys, time
from templater.workers import parallel_map

reading, writing = os.pipe()

def ready():
    os.write(writing, b"!")

{setting_up}

def job(number):
    if number:
        other_job()
    os.read(reading, 1)
    return 1 / number

try:
    parallel_map(job, [0, 1], 2)
except ZeroDivisionError:
    print("ended")
"""


def output_of_failing_map(setting_up):
    """Its standard output and error. `setting_up` defines `other_job`."""
    code = FAILING_MAP.format(setting_up=textwrap.dedent(setting_up))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=15)
    return done.stdout, done.stderr


def test_a_worker_that_is_ended_as_it_starts_does_end():
    # Python drops an exception that a signal's handler raises in a fork's hooks. Each later worker lingers in one.
    setting_up = """
        forks = []
        os.register_at_fork(after_in_parent=lambda: forks.append(1), after_in_child=lambda: time.sleep(len(forks)))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        other_job = ready
        ready()
    """

    assert output_of_failing_map(setting_up) == ("ended\n", "")


def test_a_worker_that_misses_the_first_signal_still_ends():
    # Python misses a signal that comes just before it blocks in a read. This worker misses it on purpose.
    setting_up = """
        def other_job():
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
            ready()
            signal.sigwait([signal.SIGTERM])
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
            time.sleep(20)
    """

    assert output_of_failing_map(setting_up) == ("ended\n", "")


@pytest.mark.parametrize(
    "cleaning_up",
    ["raise", "time.sleep(20)"],
    ids=["passes-the-exception-on", "swallows-it"],
)
def test_a_worker_finishes_a_slow_clean_up_and_then_ends(cleaning_up):
    setting_up = f"""
        def other_job():
            try:
                ready()
                time.sleep(20)
            except SystemExit:
                try:
                    raise OSError
                except OSError:
                    time.sleep(0.2)
                os.write(1, b"cleaned ")
                {cleaning_up}
    """

    assert output_of_failing_map(setting_up) == ("cleaned ended\n", "")
