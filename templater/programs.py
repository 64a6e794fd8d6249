"""Runs the programs that templater may need: helm and git."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from templater import limits
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.wording import counted

_TIMEOUT_VARIABLE = "TEMPLATER_TIMEOUT"
_INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(
    command: Sequence[str],
    at: Origin | None,
    hint: str,
    *,
    stdin: bytes = b"",
    cwd: str | None = None,
    variables: Mapping[str, str] = {},
) -> bytes:
    """Its standard output. `hint` is for a run that fails. Nothing that it started outlives an interruption."""
    seconds = _time_limit()
    with ExitStack() as afterwards:
        with _interruptions_put_off():
            process = afterwards.enter_context(_started(command, at, cwd, variables))
            afterwards.callback(_end, process)
        try:
            output, complaint = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            message = f"{command[0]} {command[1]} did not finish within the limit of {counted(seconds, 'second')}"
            raise TemplaterError(message, at, f"if it only needs longer, set {_TIMEOUT_VARIABLE} to more") from None
    if process.returncode:
        said = " ".join(complaint.decode(errors="replace").partition("\n\nUse --debug")[0].split())
        raise TemplaterError(f"{command[0]} {command[1]} failed: {said}", at, hint)
    return output


def _started(
    command: Sequence[str], at: Origin | None, cwd: str | None, variables: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    environment = {**os.environ, **variables} if variables else None
    try:
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=environment, process_group=0
        )
    except (OSError, ValueError) as error:
        problem = "is not on PATH" if isinstance(error, FileNotFoundError) else f"cannot be run: {error}"
        raise TemplaterError(f"{command[0]} is needed here, but {problem}", at, f"install {command[0]}") from None


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def _interruptions_put_off() -> Iterator[None]:
    """An exception from a signal's handler inside `Popen` would lose a program that has already started."""
    interruptible = threading.current_thread() is threading.main_thread()
    numbers = [number for number in _INTERRUPTIONS if interruptible and callable(signal.getsignal(number))]
    arrived: list[int] = []
    handlers = {number: signal.signal(number, lambda its_number, _: arrived.append(its_number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])


def _time_limit() -> int:
    given = os.environ.get(_TIMEOUT_VARIABLE) or str(limits.PROGRAM_SECONDS)
    if not (given.isdecimal() and 0 < int(given[:7]) < 10**6):
        raise TemplaterError("this must be a whole number of seconds", Origin(_TIMEOUT_VARIABLE), "write it like 300")
    return int(given)
