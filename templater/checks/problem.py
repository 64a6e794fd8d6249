"""What a rule says about a field, before it is known where the field was typed."""

from collections.abc import Iterator
from typing import NamedTuple

from templater.origins import Path


class Problem(NamedTuple):
    rule: str
    path: Path
    message: str
    hint: str | None = None
    key: bool = False
    """Whether the field's name is at fault, rather than its value."""


Problems = Iterator[Problem]
