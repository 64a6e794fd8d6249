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


def _quantity(value: Node) -> Fraction | None:
    has_digits = is_number(value) or (isinstance(value, str) and re.search("[0-9]", value))
    amount = parse_quantity(value + 0 if is_number(value) else str(value)) if has_digits else None
    return None if amount is None else Fraction(amount, UNIT)


def amounts(left: Node, right: Node) -> tuple[Fraction, Fraction] | None:
    """Both as durations, where a number is seconds, or else both as quantities."""
    durations = _duration(left), _duration(right)
    if durations != (None, None):
        a, b = (
            _quantity(value) if is_number(value) else found
            for value, found in zip((left, right), durations, strict=True)
        )
        if a is not None and b is not None:
            return a, b
    a, b = _quantity(left), _quantity(right)
    return None if a is None or b is None else (a, b)


def fits(value: Node, pattern: Node) -> bool:
    """A map tests only its own keys."""
    if isinstance(pattern, dict):
        names = {
            key: match[2] if (match := ANCHOR.fullmatch(key)) else key for key in pattern if not key.startswith("+(")
        }
        return isinstance(value, dict) and all(
            fits(value[name], pattern[key]) if name in value else pattern[key] is None for key, name in names.items()
        )
    if isinstance(pattern, list):
        if not isinstance(value, list) or not pattern:
            return isinstance(value, list)
        picks = isinstance(pattern[0], dict) and any(map(ANCHOR.fullmatch, pattern[0]))
        return (any if picks else all)(fits(item, pattern[0]) for item in value)
    if isinstance(value, list):
        return all(fits(item, pattern) for item in value)
    if isinstance(pattern, str):
        return any(all(_fits_text(value, part.strip()) for part in option.split("&")) for option in pattern.split("|"))
    if is_number(pattern):
        return (pair := amounts(value, pattern)) is not None and pair[0] == pair[1]
    return not value if pattern is None else is_boolean(value) and bool(value) == bool(pattern)


def in_range(value: Node, pattern: str) -> bool | None:
    """For `1-10` and `1!-10`. None if the pattern is no range."""
    match = re.fullmatch(r"([-+]?[0-9][0-9.]*[A-Za-z]*)(!?)-([-+]?[0-9][0-9.]*[A-Za-z]*)", pattern)
    low, high = (amounts(value, match[1]), amounts(value, match[3])) if match else (None, None)
    if not (match and low and high):
        return None
    return (low[0] >= low[1] and high[0] <= high[1]) != bool(match[2])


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
