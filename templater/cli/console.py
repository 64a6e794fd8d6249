"""Manifests and reports go to stdout, and everything else to stderr."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TextIO

import click

from templater.errors import TemplaterError
from templater.findings import Finding, failed
from templater.origins import Origin
from templater.wording import visible

if TYPE_CHECKING:
    from templater.pipeline import Made, Pipeline

NO, COULD_NOT = 1, 2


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
        raise TemplaterError(
            f"cannot write the output: {error.strerror}", Origin("<stdout>"), "check the free space"
        ) from None


def emit_objects(objects: Iterable[Any], form: str) -> None:
    from templater.yamlio.writer import dump_all, dump_json

    emit(
        dump_json({"apiVersion": "v1", "kind": "List", "items": list(objects)}) if form == "json" else dump_all(objects)
    )


def say(text: str) -> None:
    click.echo(text, err=True, color=True)


def say_error(error: TemplaterError, *details: str) -> None:
    place = f"{error.at}: " if error.at and error.at.file else ""
    lines = (place + error.message, *([f"hint: {error.hint}"] if error.hint else []), *details)
    say("\n  ".join(map(visible, lines)))
    say_findings(error.findings)


def say_findings(findings: Sequence[Finding]) -> None:
    if findings:
        from templater.checks import reports

        say(reports.as_text(findings, colours(sys.stderr)) + reports.summary(findings))


def stop_on(findings: Sequence[Finding], strict: bool) -> None:
    say_findings(findings)
    if failed(findings, strict):
        sys.exit(NO)


def check_and_emit(pipeline: "Pipeline", made: "Made", form: str, *, check: bool, strict: bool) -> None:
    checked = pipeline.check(made.manifests) if check else []
    stop_on([*pipeline.policy_warnings, *made.findings, *checked], strict)
    emit_objects((manifest.data for manifest in made.manifests), form)
