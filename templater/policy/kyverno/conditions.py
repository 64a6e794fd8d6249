"""Preconditions."""

import json
import operator
import re
from collections.abc import Callable
from typing import Any

from templater.engine.runtime.version import Version
from templater.policy.kyverno.patterns import amounts, glob, in_range, is_number
from templater.policy.kyverno.refusals import refused
from templater.policy.kyverno.variables import Variables, as_text, substitution
from templater.yamlio.convert import plain
from templater.yamlio.shape import ConfigField

Test = Callable[[Variables], bool]
Operator = Callable[[Any, Any], bool]


def _equal(key: Any, value: Any) -> bool:
    if isinstance(key, str) and isinstance(value, str):
        pair = amounts(key, value)
        return pair[0] == pair[1] if pair else glob(value, key)
    if is_number(key) and isinstance(value, str):
        return re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", value) is not None and float(value) == key
    return as_text([key]) == as_text([value])


def _items(value: Any) -> list[str]:
    if isinstance(value, str) and value.startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return [value]
    return [as_text(item) for item in (value if isinstance(value, list) else [] if value is None else [value])]


def _membership(quantifier: Callable[[Any], bool], wanted: bool) -> Operator:
    def test(key: Any, value: Any) -> bool:
        pool = _items(value)

        def found(item: str) -> bool:
            ranged = isinstance(value, str) and in_range(item, value)
            return bool(ranged) or any(glob(other, item) or glob(item, other) for other in pool)

        return quantifier(found(as_text(item)) == wanted for item in (key if isinstance(key, list) else [key]))

    return test


def _ordering(compare: Operator) -> Operator:
    def test(key: Any, value: Any) -> bool:
        if pair := amounts(key, value):
            return compare(*pair)
        semantic = all(
            isinstance(side, str) and re.fullmatch(r"\d{1,20}\.\d{1,20}\.\d{1,20}([-+].+)?", side, re.A)
            for side in (key, value)
        )
        return semantic and compare(Version(key), Version(value))

    return test


_OPERATORS: dict[str, Operator] = {
    "Equals": _equal,
    "Equal": _equal,
    "NotEquals": lambda key, value: not _equal(key, value),
    "NotEqual": lambda key, value: not _equal(key, value),
    "AnyIn": _membership(any, True),
    "AllIn": _membership(all, True),
    "In": _membership(all, True),
    "AnyNotIn": _membership(any, False),
    "NotIn": _membership(any, False),
    "AllNotIn": _membership(all, False),
    "GreaterThan": _ordering(operator.gt),
    "GreaterThanOrEquals": _ordering(operator.ge),
    "LessThan": _ordering(operator.lt),
    "LessThanOrEquals": _ordering(operator.le),
}


def _condition(field: ConfigField) -> Test:
    field.only("key", "operator", "value", "message")
    if (name := field["operator"].text()).startswith("Duration"):
        raise refused(f"the operator {name}", field["operator"].at)
    holds = _OPERATORS[field["operator"].choice(_OPERATORS)]
    key, value = (substitution(field[side].node, field.at) for side in ("key", "value"))

    def test(variables: Variables) -> bool:
        left, right = plain(key(variables)), plain(value(variables))
        return left is not None and holds(left, right)

    return test


def preconditions(field: ConfigField) -> Test:
    """A bare list means that all must hold."""
    if isinstance(field.node, list):
        some, every = [], field.items()
    else:
        some, every = field.only("any", "all")["any"].items(), field["all"].items()
    any_of, all_of = list(map(_condition, some)), list(map(_condition, every))
    return lambda variables: (
        (not any_of or any(test(variables) for test in any_of)) and all(test(variables) for test in all_of)
    )
