"""Where something was typed, and where in a document it stands."""

from collections.abc import Iterable
from typing import NamedTuple

from templater.wording import inert

Path = tuple[str | int, ...]
"""The keys and list indexes that lead to a field."""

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


def dotted(path: Iterable[str | int]) -> str:
    """A path as users write it: `spec.ports[0].name`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def located_message(file: str | None, line: int | None, message: str, hint: str | None) -> str:
    """A message after its place, with its hint on a line below."""
    place = f"{Origin(file, line)}: " if file else ""
    return inert(place + message + (f"\n  hint: {hint}" if hint else ""))
