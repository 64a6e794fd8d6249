"""Globs, amounts and the patterns of anchors."""

import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any

from templater.kube.quantity import UNIT, parse_quantity
from templater.yamlio.nodes import Node, is_boolean, spell

ANCHOR = re.compile(r"(?s)([+<=X^]?)\((.+)\)")

_SECONDS: dict[str, Fraction | int] = {
    "ns": Fraction(1, 10**9),
    "us": Fraction(1, 10**6),
    "µs": Fraction(1, 10**6),
    "ms": Fraction(1, 1000),
    "s": 1,
    "m": 60,
    "h": 3600,
}
_DURATION_PART = r"([0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})(ns|us|µs|ms|s|m|h)"
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}


def glob(pattern: str, text: str) -> bool:
    """Only `*` and `?` are special."""
    return fnmatchcase(text, pattern.replace("[", "[[]")) if "*" in pattern or "?" in pattern else pattern == text


def is_number(value: Node) -> bool:
    return isinstance(value, int | float) and not is_boolean(value)


def _duration(value: Node) -> Fraction | None:
    if not isinstance(value, str) or not re.fullmatch(f"[-+]?(?:{_DURATION_PART})+", value):
        return None
    seconds = sum((Fraction(amount) * _SECONDS[unit] for amount, unit in re.findall(_DURATION_PART, value)), Fraction())
    return -seconds if value.startswith("-") else seconds


def quantity(value: Node) -> Fraction | None:
    """The amount of a number, or of a text such as `512Mi`. None for anything else."""
    has_digits = is_number(value) or (isinstance(value, str) and re.search("[0-9]", value))
    amount = parse_quantity(value + 0 if is_number(value) else str(value)) if has_digits else None
    return None if amount is None else Fraction(amount, UNIT)


def durations(left: Node, right: Node) -> tuple[Fraction, Fraction] | None:
    """Both in seconds, if one is a duration and the other a duration or a number."""
    if is_number(left) and is_number(right):
        return None
    a, b = _seconds(left), _seconds(right)
    return None if a is None or b is None else (a, b)


def amounts(left: Node, right: Node) -> tuple[Fraction, Fraction] | None:
    """Both as durations, or else both as quantities."""
    if pair := durations(left, right):
        return pair
    a, b = quantity(left), quantity(right)
    return None if a is None or b is None else (a, b)


def _seconds(value: Node) -> Fraction | None:
    return quantity(value) if is_number(value) else _duration(value)


def fits(value: Node, pattern: Node) -> bool:
    """Whether a value meets an anchor's pattern. A map tests only its own keys."""
    if isinstance(pattern, dict):
        return isinstance(value, dict) and all(_fits_entry(value, key, item) for key, item in pattern.items())
    if isinstance(pattern, list):
        return isinstance(value, list) and _fits_list(value, pattern)
    if isinstance(value, list):
        return all(fits(item, pattern) for item in value)
    if isinstance(pattern, str):
        return any(all(_fits_text(value, part.strip()) for part in option.split("&")) for option in pattern.split("|"))
    if is_number(pattern):
        pair = amounts(value, pattern)
        return pair is not None and pair[0] == pair[1]
    if pattern is None:
        return not value
    return is_boolean(value) and bool(value) == bool(pattern)


def _fits_entry(value: dict[str, Node], key: str, pattern: Node) -> bool:
    if key.startswith("+("):  # an addition, not a condition
        return True
    anchor = ANCHOR.fullmatch(key)
    name = anchor[2] if anchor else key
    return fits(value[name], pattern) if name in value else pattern is None


def _fits_list(items: list[Node], patterns: list[Node]) -> bool:
    """Only the first pattern counts. One item must fit it if it has an anchor, and otherwise all."""
    if not patterns:
        return True
    pattern = patterns[0]
    verdicts = (fits(item, pattern) for item in items)
    has_anchor = isinstance(pattern, dict) and any(map(ANCHOR.fullmatch, pattern))
    return any(verdicts) if has_anchor else all(verdicts)


def in_range(value: Node, pattern: str) -> bool | None:
    """For `1-10` and `1!-10`. None if the pattern is no range."""
    match = re.fullmatch(r"([-+]?[0-9][0-9.]*[A-Za-z]*)(!?)-([-+]?[0-9][0-9.]*[A-Za-z]*)", pattern)
    if not match:
        return None
    start, negated, end = match.groups()
    low = amounts(value, start)
    high = amounts(value, end)
    if not (low and high):
        return None
    inside = operator.ge(*low) and operator.le(*high)
    return not inside if negated else bool(inside)


def _fits_text(value: Node, pattern: str) -> bool:
    if value is None or isinstance(value, dict):
        return pattern == "*" and value is not None
    for sign, compare in _COMPARISONS.items():
        if pattern.startswith(sign):
            pair = amounts(value, pattern.removeprefix(sign).strip())
            return pair is not None and compare(*pair)
    if (inside := in_range(value, pattern)) is not None:
        return inside
    if pattern.startswith("!"):
        return not _fits_text(value, pattern[1:].strip())
    pair = amounts(value, pattern)
    return pair[0] == pair[1] if pair else glob(pattern, spell(bool(value) if is_boolean(value) else value))
