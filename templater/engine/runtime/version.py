"""Versions that compare by number, with each other and with strings."""

import re
from functools import total_ordering

from templater.engine.runtime.strings import to_text
from templater.errors import TemplaterError
from templater.yamlio.nodes import origin


@total_ordering
class Version:
    """`1.9 < 1.10 == v1.10.0`. A suffix is ignored: `1.34.0-rc.1` and `1.34.0-gke.1` have the features of 1.34."""

    def __init__(self, text: str) -> None:
        match = re.fullmatch(r"[vV]?([0-9]{1,20}(?:\.[0-9]{1,20})*)(?:(?:[-+]|alpha|beta|rc|pre|dev).*)?", text)
        if not match:
            raise TemplaterError("the value is not a version", origin(text), "write a version such as 1.34 or v2.0.1")
        numbers = [int(part) for part in match[1].split(".")]
        while numbers and not numbers[-1]:
            numbers.pop()
        self.key = tuple(numbers)

    def __eq__(self, other: object) -> bool:
        return other is not None and self.key == _key(other)

    def __lt__(self, other: object) -> bool:
        return self.key < _key(other)

    def __hash__(self) -> int:
        return hash(self.key)


def _key(value: object) -> tuple[int, ...]:
    if type(value) is float:
        raise TemplaterError("a version cannot be compared with a number, as 1.30 would be 1.3", hint="quote it")
    return (value if isinstance(value, Version) else Version(to_text(value))).key
