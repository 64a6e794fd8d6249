"""What a rule about updates answers with."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from templater.origins import Path

_IMMUTABLE = "is immutable, so the server would refuse this change"


class Refusal(NamedTuple):
    """A field that cannot change so, and what to do instead."""

    path: Path
    advice: str
    message: str = _IMMUTABLE


def first(paths: Iterator[Path], advice: str, message: str = _IMMUTABLE) -> list[Refusal]:
    """A refusal of the first of these fields, if there is one."""
    path = next(paths, None)
    return [Refusal(path, advice, message)] if path else []


def steps_into(path: Path, depth: int, fields: Collection[str]) -> bool:
    """Whether the step at `depth`, counted from 0, is one of these fields."""
    return len(path) > depth and path[depth] in fields
