"""The vocabulary that the subjects' rules are written in.

A rule for one field is a piece of JSON Schema, laid over the field's bundled schema. The rules that relate fields are
functions, which run only once the types are right and the required fields are there.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from templater.checks.api.formats import OR_EMPTY, describe_format, format_test
from templater.checks.api.gates import Gate
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data, Manifest
from templater.kube.schemas import Schema
from templater.origins import Path

Fields = dict[str, dict[str, Schema]]
"""By the name of a definition, then of a field."""
KindRules = dict[str, Callable[[Manifest], Iterable[Problem]]]
"""By the name of a kind's definition."""
GatedFields = dict[Gate, Fields]


class Tables(NamedTuple):
    """All the rules of one subject."""

    fields: Fields
    kinds: KindRules = {}
    gated_fields: GatedFields = {}
    """While its gate is on, a rule here takes the place of the field's usual one."""
    gated_kinds: dict[Gate, KindRules] = {}
    """While its gate is on, a rule here runs after the kind's usual one."""


PRESENCE = "x-presence"
REQUIRED: Schema = {PRESENCE: "required"}
"""Set, and not empty."""
OPTIONAL: Schema = {PRESENCE: "optional"}
"""OpenAPI calls the field required, but the server does not."""


def form(name: str) -> Schema:
    """A string in one of the formats of `formats.py`."""
    return {"format": name}


def form_or_empty(name: str) -> Schema:
    return {"format": name + OR_EMPTY}


def one_of(choices: str, *, or_empty: bool = False) -> Schema:
    """One of the words of `choices`."""
    words = choices.split()
    return {"enum": [*words, ""] if or_empty else words}


def between(low: int, high: int) -> Schema:
    return {"minimum": low, "maximum": high}


def each(rule: Schema) -> Schema:
    """A list whose items follow the rule."""
    return {"items": rule}


def entries(key: str | None, value: Schema | None = None) -> Schema:
    """A map whose keys are in the format `key`, and whose values follow the rule `value`."""
    rule = {}
    if key:
        rule["propertyNames"] = form(key)
    if value:
        rule["additionalProperties"] = value
    return rule


UNIQUE: Schema = {"uniqueItems": True}
NOT_NEGATIVE: Schema = {"minimum": 0}
POSITIVE: Schema = {"minimum": 1}
PORT = between(1, 65535)
PORT_OR_UNSET = between(0, 65535)
PORT_OR_NAME = PORT | form("port-name")
PROTOCOL = one_of("TCP UDP SCTP", or_empty=True)
LABELS = entries("label-key", form("label-value"))
AMOUNT = NOT_NEGATIVE | form("amount")
SHARE = NOT_NEGATIVE | form("share")


def required(path: Path, why: str = "", hint: str = "add it") -> Problem:
    return Problem("required", path, f"is required {why}".rstrip(), hint)


def invalid(path: Path, message: str, hint: str | None = None) -> Problem:
    return Problem("invalid", path, message, hint)


def conflict(path: Path, message: str, hint: str | None = "remove it") -> Problem:
    """A field that is fine alone, but not beside the others."""
    return Problem("conflict", path, message, hint)


def in_form(name: str, value: str, path: Path) -> Sequence[Problem]:
    """A problem if the value is not in the named format."""
    return () if format_test(name)(value) else (invalid(path, *describe_format(name)),)


def unique(keys: Sequence[Hashable], path: Callable[[int], Path], what: str) -> Problems:
    """Empty keys are passed over."""
    if len(set(keys)) < len(keys):
        seen = set()
        for index, key in enumerate(keys):
            if key and key in seen:
                yield Problem("duplicate", path(index), f"repeats {what}", "make them differ, or remove one")
            seen.add(key)


def unique_field(items: Sequence[Data], field: str, path: Path) -> Iterable[Problem]:
    """A problem for each item whose `field` repeats an earlier item's."""
    if len(items) < 2:
        return ()
    return unique([item.get(field) for item in items], lambda index: (*path, index, field), f"an earlier {field}")


def exactly_one(data: Data, fields: Sequence[str], path: Path) -> Sequence[Problem]:
    """A problem if none of the fields is set, and one for each after the first."""
    present = [field for field in fields if field in data]
    if not present:
        return (Problem("required", path, f"needs one of {', '.join(fields)}", "add one"),)
    hint = f"keep one; null removes the {present[0]} that an earlier layer set"
    return [conflict((*path, field), f"cannot be set beside {present[0]}", hint) for field in present[1:]]


def filled(data: Data) -> Data:
    """Without the fields that are empty, which Go cannot tell from unset ones."""
    return {field: value for field, value in data.items() if value}


def only_for(data: Data, switch: str, fields: Mapping[str, str], path: Path) -> Problems:
    """`fields` has a field for each value of `switch`: that value needs it, and the other values refuse it."""
    for value, field in fields.items():
        if data[switch] == value and field not in data:
            yield required((*path, field), f"when the {switch} is {value}")
        elif data[switch] != value and field in data:
            yield conflict((*path, field), f"can be set only when the {switch} is {value}")


def lone_wildcards(data: Data, fields: Sequence[str], path: Path) -> Problems:
    """A problem for each of these lists that holds more than its `*`."""
    for field in fields:
        if "*" in data.get(field, ()) and len(data[field]) > 1:
            yield conflict((*path, field), "cannot hold anything beside `*`", "keep `*`, or the others")
