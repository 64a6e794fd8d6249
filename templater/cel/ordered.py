"""Kubernetes' functions on quantities and semantic versions, which share their comparisons."""

import re
from typing import Any

from templater.cel.functions import Function, accepts, content_of, method, opaque
from templater.kube.quantity import UNIT, parse_quantity

_NUMBER = "0|[1-9][0-9]{0,17}"
_PRERELEASE = rf"(?:{_NUMBER}|[0-9]*[-A-Za-z][-0-9A-Za-z]*)"
_SEMVER = re.compile(
    rf"({_NUMBER})\.({_NUMBER})\.({_NUMBER})(?:-({_PRERELEASE}(?:\.{_PRERELEASE})*))?"
    r"(?:\+[-0-9A-Za-z]+(?:\.[-0-9A-Za-z]+)*)?"
)


def _quantity(value: Any) -> dict[str, Any]:
    amount = parse_quantity(value)
    if amount is None or value != value.strip():
        raise ValueError
    return _from_amount(amount)


def _from_amount(amount: int) -> dict[str, Any]:
    # As text, since billionths outgrow CEL's integers.
    return opaque("quantity", str(amount))


def _amount(value: Any) -> int:
    return value * UNIT if type(value) is int else int(content_of("quantity", value))


def _as_integer(quantity: Any) -> int:
    whole, rest = divmod(_amount(quantity), UNIT)
    if rest or abs(whole) >= 2**63:
        raise ValueError
    return whole


def _semver(value: Any, normalize: bool = False) -> dict[str, Any]:
    if not (match := _SEMVER.fullmatch(_normalized(value) if normalize else value)):
        raise ValueError
    return opaque("semver", [int(match[1]), int(match[2]), int(match[3]), match[4] or ""])


def _normalized(version: str) -> str:
    """Without a `v` or leading zeros, and with all three numbers."""
    parts = [re.sub("^0+(?=[0-9])", "", part) for part in version.removeprefix("v").split(".", 2)]
    return ".".join([*parts, "0", "0"][:3])


def _rank(value: Any) -> Any:
    if "@quantity" in value:
        return _amount(value)
    *numbers, prerelease = content_of("semver", value)
    parts = [(0, int(part), "") if part.isdecimal() else (1, 0, part) for part in prerelease.split(".")]
    return numbers, not prerelease, parts


def _compare(one: Any, other: Any) -> int:
    return int(_rank(one) > _rank(other)) - int(_rank(one) < _rank(other))


def _sign(quantity: Any) -> int:
    return _compare(quantity, _from_amount(0))


FUNCTIONS = (
    Function("quantity", [str], _quantity),
    Function("isQuantity", [str], accepts(_quantity)),
    Function("sign", [dict], _sign),
    method("sign", [dict], _sign),
    method("isInteger", [dict], accepts(_as_integer)),
    method("asInteger", [dict], _as_integer),
    method("asApproximateFloat", [dict], lambda quantity: _amount(quantity) / UNIT),
    method("add", [dict, (dict, int)], lambda one, other: _from_amount(_amount(one) + _amount(other))),
    method("sub", [dict, (dict, int)], lambda one, other: _from_amount(_amount(one) - _amount(other))),
    *(Function("semver", types, _semver) for types in ([str], [str, bool])),
    *(Function("isSemver", types, accepts(_semver)) for types in ([str], [str, bool])),
    method("major", [dict], lambda version: content_of("semver", version)[0]),
    method("minor", [dict], lambda version: content_of("semver", version)[1]),
    method("patch", [dict], lambda version: content_of("semver", version)[2]),
    method("compareTo", [dict, dict], _compare),
    method("isLessThan", [dict, dict], lambda one, other: _compare(one, other) < 0),
    method("isGreaterThan", [dict, dict], lambda one, other: _compare(one, other) > 0),
)
