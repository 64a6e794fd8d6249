"""Findings as text, as JSON and as GitHub annotations."""

from collections.abc import Sequence
from typing import Any

from templater.errors import TemplaterError
from templater.findings import Finding
from templater.origins import Origin
from templater.wording import counted, listed, visible

_JSON_FIELDS = ("severity", "rule", "message", "object", "field", "file", "line")
_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m", "note": "\x1b[1m", "place": "\x1b[1m", "aside": "\x1b[2m"}


def summary(findings: Sequence[Finding]) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    warnings = sum(finding.severity == "warning" for finding in findings)
    return f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"


def as_text(findings: Sequence[Finding], colour: bool = False) -> str:
    """Grouped by file. A line that causes the same finding in several objects is shown once."""

    def paint(role: str, words: str) -> str:
        return f"{_COLOURS[role]}{words}\x1b[0m" if colour else words

    files: dict[str | None, dict[Finding, dict[str, None]]] = {}
    for finding in findings:
        objects = files.setdefault(finding.file, {}).setdefault(finding._replace(object=None, namespace=None), {})
        objects.update(dict.fromkeys(filter(None, [finding.object])))
    blocks = []
    for file, grouped in files.items():
        lines = []
        for finding, objects in sorted(grouped.items(), key=lambda entry: entry[0].line or 0):
            place = paint("place", visible(f"{Origin(file, finding.line)}:")) + " " if file else ""
            subject = " ".join(filter(None, (listed(list(objects), 3), finding.field)))
            message = visible(f"{subject}: {finding.message}" if subject else finding.message)
            lines.append(
                f"{place}{paint(finding.severity, finding.severity)}: {message} {paint('aside', f'[{finding.rule}]')}"
            )
            if finding.hint:
                lines.append(f"  {paint('aside', 'hint:')} {visible(finding.hint)}")
        blocks.append("".join(f"{line}\n" for line in lines))
    return "\n".join(blocks)


def as_json(findings: Sequence[Finding]) -> dict[str, Any]:
    """Notes stand apart, so that no findings still means that nothing is wrong."""
    notes = [": ".join(filter(None, (item.object, item.message))) for item in findings if item.severity == "note"]
    entries = []
    for finding in (finding for finding in findings if finding.severity != "note"):
        entry = {name: getattr(finding, name) for name in _JSON_FIELDS}
        entries.append(entry | {"message": "; ".join(filter(None, (finding.message, finding.hint)))})
    return {"findings": entries} | ({"notes": notes} if notes else {})


def as_github(findings: Sequence[Finding]) -> str:
    """GitHub shows only ten annotations of a level, so the whole list follows as text."""
    return annotations(findings) + as_text(findings)


def annotations(findings: Sequence[Finding], errors: Sequence[TemplaterError] = ()) -> str:
    """A workflow command for each finding, and for each mistake that stopped the job and each of its findings."""
    lines = [_annotation("error", error.file, error.line, "templater", error.message, error.hint) for error in errors]
    for finding in (*findings, *(finding for error in errors for finding in error.findings)):
        subject = " ".join(filter(None, (finding.object, finding.field)))
        message = f"{subject}: {finding.message}" if subject else finding.message
        level = "notice" if finding.severity == "note" else finding.severity
        lines.append(_annotation(level, finding.file, finding.line, finding.rule, message, finding.hint))
    return "".join(lines)


def _annotation(level: str, file: str | None, line: int | None, title: str, message: str, hint: str | None) -> str:
    properties = {"file": file, "line": line, "title": title}
    named = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    text = f"{message}\n{hint}" if hint else message
    return f"::{level} {named}::{_escaped(text)}\n"


def _escaped(words: str) -> str:
    return words.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
