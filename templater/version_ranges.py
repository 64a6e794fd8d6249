"""Version ranges as Helm reads them in Chart.yaml: `>=1.33-0 <1.36`, `~1.2`, `^2 || 1.x`, `1.2 - 1.4`."""

import re
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.origins import Origin

_NUMBER = r"[0-9]{1,20}"
_PART = rf"(?:{_NUMBER}|[xX*])"
_LABELS = r"[0-9A-Za-z-]++(?:\.[0-9A-Za-z-]++)*+"
_SUFFIXES = rf"(?:-(?P<stage>{_LABELS}))?(?:\+{_LABELS})?"
_VERSION = rf"v?(?P<numbers>{_NUMBER}(?:\.{_NUMBER}){{0,2}}){_SUFFIXES}"
_BOUND = rf"(?P<operator>[<>!]=|=[<>]|~>|[=<>~^]|) ?v?(?P<numbers>{_PART}(?:\.{_PART}){{0,2}}){_SUFFIXES}"
_SEPARATOR = r"(?: ?, ?(?=.)| |$)"
_SYNONYMS = {"": "=", "=>": ">=", "=<": "<=", "~>": "~"}


class SemanticVersion(NamedTuple):
    """Sorts by semantic versioning's precedence."""

    numbers: tuple[int, ...]
    is_release: bool
    stage: tuple[tuple[bool, int, str], ...]


def parse_version(text: str) -> SemanticVersion | None:
    """A version, which may have a `v` and lack its minor or patch number. None for any other text."""
    match = re.fullmatch(_VERSION, text)
    return _version(match["numbers"].split("."), match["stage"]) if match else None


def _version(numbers: list[str], stage: str | None) -> SemanticVersion:
    labels = stage.split(".") if stage else []
    return SemanticVersion(
        numbers=(*map(int, numbers), 0, 0, 0)[:3],
        is_release=not labels,
        stage=tuple(map(_label_order, labels)),
    )


def _label_order(label: str) -> tuple[bool, int, str]:
    """Numbers sort by size, and before words."""
    return (False, len(label), label) if label.isdigit() else (True, 0, label)


class _Bound(NamedTuple):
    operator: str
    version: SemanticVersion
    given: int
    """How many numbers come before the first that is missing or a wildcard."""

    def allows(self, version: SemanticVersion) -> bool:
        own, is_partial = self.version, self.given in (1, 2)
        # Helm reads a bare `*` as 0.0.0 wherever the operator does not mean "any".
        compared = self.given or 2
        match self.operator:
            case ">=":
                return version >= own
            case "<":
                return version < own
            case ">":
                return version.numbers[:compared] > own.numbers[:compared] if is_partial else version > own
            case "<=":
                return version <= own if self.given == 3 else version.numbers[:compared] <= own.numbers[:compared]
            case "!=":
                return self._differs(version) if is_partial else version != own
            case "=" if self.given == 3:
                return version == own
        fixed = self._fixed_numbers()
        return version >= own and version.numbers[:fixed] == own.numbers[:fixed]

    def _differs(self, version: SemanticVersion) -> bool:
        if version.numbers[: self.given] != self.version.numbers[: self.given]:
            return True
        return self.given == 2 and version.stage != self.version.stage

    def _fixed_numbers(self) -> int:
        """How many leading numbers `^`, `~` or a wildcard holds still."""
        numbers = self.version.numbers
        if self.operator == "^":
            return next((index + 1 for index, number in enumerate(numbers) if number), self.given or 3)
        return 0 if self.given == 3 and not any(numbers) else min(self.given, 2)


class VersionRange:
    """Alternatives between `||`, each of bounds that must all hold. Text that is no range is an error at `at`."""

    def __init__(self, text: str, at: Origin | None = None) -> None:
        self._alternatives = [_bounds(alternative, at) for alternative in text.split("||")]

    def allows(self, version: SemanticVersion) -> bool:
        """Whether the version is in the range. A pre-release fits only an alternative that names one."""
        return any(
            all(bound.allows(version) for bound in bounds)
            for bounds in self._alternatives
            if version.is_release or not all(bound.version.is_release for bound in bounds)
        )


def _bounds(alternative: str, at: Origin | None) -> list[_Bound]:
    text = re.sub(r"(?<![^ ,])([^ ,]++) - ", r">=\1 <=", " ".join(alternative.split()))
    pattern = re.compile(_BOUND + _SEPARATOR)
    bounds: list[_Bound] = []
    position = 0
    while position < len(text) or not bounds:
        if not (match := pattern.match(text, position)):
            raise TemplaterError("this is not a version range", at, 'write one such as ">=1.33.0-0 <2" or "^1.2"')
        numbers = re.findall(_NUMBER, re.split("[xX*]", match["numbers"])[0])
        operator = _SYNONYMS.get(match["operator"], match["operator"])
        bounds.append(_Bound(operator, _version(numbers, match["stage"]), len(numbers)))
        position = match.end()
    return bounds
