"""Manifests and reports go to stdout, and everything else to stderr."""

import errno
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TextIO

import click

from templater.errors import TemplaterError
from templater.findings import Finding, failed
from templater.origins import Origin
from templater.wording import counted, inert, listed, visible

if TYPE_CHECKING:
    from templater.fleet.run import FleetResult
    from templater.pipeline.environment import Outcome

NO, COULD_NOT = 1, 2


def stand_in_for_closed_streams() -> None:
    """Python makes a closed stream None, and gives its descriptor to the next file that is opened.

    Input and output are opened the wrong way round, so that using them still fails. Messages are dropped.
    """
    if sys.stdin is None:
        sys.stdin = _null_stream(os.O_WRONLY, "r")
    if sys.stdout is None:
        sys.stdout = _null_stream(os.O_RDONLY, "w")
    if sys.stderr is None:
        sys.stderr = _null_stream(os.O_WRONLY, "w")


def _null_stream(access: int, mode: Literal["r", "w"]) -> TextIO:
    return open(os.open(os.devnull, access), mode, encoding="utf-8", errors="backslashreplace")


def output_failure(error: OSError) -> TemplaterError:
    """The error for a failed write to stdout. What is still buffered is dropped, or it would fail again at exit."""
    sys.stdout = _null_stream(os.O_WRONLY, "w")
    if error.errno == errno.EBADF:
        return TemplaterError("standard output is closed", Origin("<stdout>"), "send it to a file or a pipe")
    return TemplaterError(f"cannot write the output: {error.strerror}", Origin("<stdout>"), "check the free space")


def colours(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def emit(text: str) -> None:
    """Always UTF-8 with LF, whatever the locale."""
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(text.encode(errors="backslashreplace"))
    except BrokenPipeError:
        sys.exit(141)  # as if by SIGPIPE: the reader has all it wanted
    except OSError as error:
        raise output_failure(error) from None


def emit_objects(objects: Iterable[Any], form: str) -> None:
    from templater.yamlio.writer import dump_all, dump_json

    emit(
        dump_json({"apiVersion": "v1", "kind": "List", "items": list(objects)}) if form == "json" else dump_all(objects)
    )


def say(text: str) -> None:
    """A message that cannot be written is dropped, and the exit status still gives the answer."""
    try:
        click.echo(inert(text), err=True, color=True)
    except OSError:
        sys.stderr = _null_stream(os.O_WRONLY, "w")


def say_error(error: TemplaterError, *details: str) -> None:
    place = f"{error.at}: " if error.at and error.at.file else ""
    lines = (place + error.message, *([f"hint: {error.hint}"] if error.hint else []), *details)
    say("\n  ".join(map(visible, lines)))
    say_findings(error.findings)


def say_findings(findings: Sequence[Finding]) -> None:
    if findings:
        from templater.checks import reports

        lines = reports.as_text(findings, colours(sys.stderr))
        has_only_notes = all(finding.severity == "note" for finding in findings)
        say(lines.rstrip("\n") if has_only_notes else lines + reports.summary(findings))


def stop_on(findings: Sequence[Finding], strict: bool) -> None:
    say_findings(findings)
    if failed(findings, strict):
        sys.exit(NO)


def stop_on_failures(result: "FleetResult", strict: bool) -> None:
    """Prints what is wrong with a fleet, and exits if that stops the command."""
    if not result.failures:
        stop_on(result.findings, strict)
        return
    say_findings(result.findings)
    for error, releases in result.failures:
        say_error(error, f"in: {listed(releases, 12)}")
    stopped = sum(len(failure.releases) for failure in result.failures)
    say(f"{counted(stopped, 'release')} could not be rendered")
    sys.exit(COULD_NOT)


def emit_outcome(outcome: "Outcome", form: str, strict: bool) -> None:
    """Prints the findings, and the objects unless the findings fail."""
    stop_on(outcome.findings, strict)
    emit_objects((manifest.data for manifest in outcome.manifests), form)
