"""Preconditions."""

import json
import operator
import re
from collections.abc import Callable
from typing import Any

from templater.policy.kyverno.functions import as_text
from templater.policy.kyverno.patterns import amounts, durations, glob, in_range, is_number, quantity
from templater.policy.kyverno.semver import precedence
from templater.policy.kyverno.variables import Variables, substitution
from templater.policy.refusals import refused
from templater.yamlio.convert import plain
from templater.yamlio.shape import ConfigField

Test = Callable[[Variables], bool]
Operator = Callable[[Any, Any], bool]

_DECIMAL = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def _equality(key: Any, value: Any) -> bool | None:
    """None if Kyverno holds them neither equal nor unequal: a quantity, and a text that is none."""
    if isinstance(key, str) and (pair := durations(key, value)):
        return pair[0] == pair[1]
    if isinstance(key, str) and isinstance(value, str):
        if quantity(key) is None or not value:
            return glob(value, key)
        return None if quantity(value) is None else quantity(key) == quantity(value)
    if is_number(key) and isinstance(value, str):
        return _DECIMAL.fullmatch(value) is not None and float(value) == key
    return as_text([key]) == as_text([value])


def _equal(key: Any, value: Any) -> bool:
    return _equality(key, value) is True


def _unequal(key: Any, value: Any) -> bool:
    return _equality(key, value) is False


def _items(value: Any) -> list[str]:
    if isinstance(value, str) and value.startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return [value]
    return [] if value is None else _texts(value)


def _texts(value: Any) -> list[str]:
    """The items of a list as text. Anything else counts as a list of one."""
    items = value if isinstance(value, list) else [value]
    return [as_text(item) for item in items]


def _membership(quantifier: Callable[[Any], bool], wanted: bool) -> Operator:
    def test(key: Any, value: Any) -> bool:
        pool = _items(value)

        def found(item: str) -> bool:
            ranged = isinstance(value, str) and in_range(item, value)
            return bool(ranged) or any(glob(other, item) or glob(item, other) for other in pool)

        return quantifier(found(item) == wanted for item in _texts(key))

    return test


def _ordering(compare: Operator) -> Operator:
    def test(key: Any, value: Any) -> bool:
        if pair := amounts(key, value):
            return compare(*pair)
        versions = precedence(key), precedence(value)
        return None not in versions and compare(*versions)

    return test


_OPERATORS: dict[str, Operator] = {
    "Equals": _equal,
    "Equal": _equal,
    "NotEquals": _unequal,
    "NotEqual": _unequal,
    "AnyIn": _membership(any, wanted=True),
    "AllIn": _membership(all, wanted=True),
    "In": _membership(all, wanted=True),
    "AnyNotIn": _membership(any, wanted=False),
    "NotIn": _membership(any, wanted=False),
    "AllNotIn": _membership(all, wanted=False),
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
    key = substitution(field["key"].node, field.at)
    value = substitution(field["value"].node, field.at)

    def test(variables: Variables) -> bool:
        left, right = plain(key(variables)), plain(value(variables))
        return left is not None and holds(left, right)

    return test


def preconditions(field: ConfigField) -> Test:
    """Holds if one of `any` does, where there are some, and all of `all`. A bare list is `all`."""
    if isinstance(field.node, list):
        any_of = []
        all_of = [_condition(item) for item in field.items()]
    else:
        field.only("any", "all")
        any_of = [_condition(item) for item in field["any"].items()]
        all_of = [_condition(item) for item in field["all"].items()]

    def holds(variables: Variables) -> bool:
        if any_of and not any(test(variables) for test in any_of):
            return False
        return all(test(variables) for test in all_of)

    return holds
