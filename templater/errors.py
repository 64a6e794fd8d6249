"""What users are told: where something was typed, a mistake that stops the job, and a finding."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Path = tuple[str | int, ...]
"""The keys and list indexes that lead to a field."""

Severity = Literal["error", "warning"]

TEMPLATE, DEFAULT, USER = range(3)
BUILTIN_PREFIX = "builtin:"
"""Starts the name of a chart or file that ships with the package."""


class Origin(NamedTuple):
    """Where something was typed: a file and line, or a flag.

    A string built from several values is blamed on the one with the highest `rank`.
    """

    file: str
    line: int | None = None
    rank: int = USER

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Finding(NamedTuple):
    """The verdict of one rule on one field."""

    severity: Severity
    rule: str
    message: str
    object: str | None = None
    field: str | None = None
    file: str | None = None
    line: int | None = None
    hint: str | None = None

    def moved(self, at: Origin) -> "Finding":
        return self._replace(file=at.file or None, line=at.line)

    def __str__(self) -> str:
        subject = " ".join(filter(None, (self.object, self.field)))
        return _located(self.file, self.line, f"{self.severity}: {subject}: {self.message} [{self.rule}]", self.hint)


class TemplaterError(Exception):
    """A user's mistake. Any other exception is a bug in templater."""

    def __init__(
        self, message: str, at: Origin | None = None, hint: str | None = None, findings: Sequence[Finding] = ()
    ) -> None:
        super().__init__(message, at, hint, findings)
        self.message, self.at, self.hint, self.findings = message, at, hint, list(findings)

    @property
    def file(self) -> str | None:
        return self.at.file if self.at else None

    @property
    def line(self) -> int | None:
        return self.at.line if self.at else None

    def __str__(self) -> str:
        return "\n".join([_located(self.file, self.line, self.message, self.hint), *map(str, self.findings)])


def _located(file: str | None, line: int | None, message: str, hint: str | None) -> str:
    place = f"{Origin(file, line)}: " if file else ""
    return place + message + (f"\n  hint: {hint}" if hint else "")


def dotted(path: Iterable[str | int]) -> str:
    """A path as users write it: `spec.ports[0].name`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def failed(findings: Iterable[Finding], strict: bool = False) -> bool:
    return any(strict or finding.severity == "error" for finding in findings)
