"""A custom resource's values as its CRD's rules see them."""

import base64
import json
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any

from templater.checks.api.custom import EMBEDDED, LIST_TYPE
from templater.kube.manifest import Data
from templater.kube.schemas import Schema, child_schema

_KEYWORDS = frozenset(
    "true false null in as break const continue else for function if import let loop package namespace return var "
    "void while".split()
)
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_CONSTRUCTORS = {"duration": "duration", "date-time": "timestamp", "date": "timestamp"}
_SECOND = 10**9
_NANOSECONDS = {
    name: size
    for names, size in {
        "ns nano": 1,
        "us µs μs micro": 10**3,
        "ms milli": 10**6,
        "s sec": _SECOND,
        "m min": 60 * _SECOND,
        "h hr hour": 3600 * _SECOND,
        "d day": 86400 * _SECOND,
        "w wk week": 7 * 86400 * _SECOND,
    }.items()
    for name in names.split()
}
_DURATION_PART = re.compile(r"([0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})\s?([a-zµμ]+)")


def names_in_rules(field: str) -> tuple[str, ...]:
    """How a rule may spell a declared field."""
    if field in _KEYWORDS:
        return f"__{field}__", field
    return (re.sub("__|[-./]", lambda match: _ESCAPES[match[0]], field),)


class Reader:
    """Reads the values that one rule sees. Set and map lists are equal in any order, which `aligns` provides for."""

    def __init__(self, *, aligns: bool) -> None:
        self._aligns = aligns
        self._orders: dict[tuple[str, ...], list[Any]] = {}

    def read(self, value: Any, schema: Schema | None) -> Any:
        """Typed by the schema, but times and durations stay text, in the form that `with_times` takes."""
        if schema is None:
            return value
        if isinstance(value, dict):
            return self._map(value, schema)
        if isinstance(value, list):
            items = [self.read(item, child_schema(schema, 0)) for item in value]
            return self._in_known_order(items) if self._aligns and schema.get(LIST_TYPE) in ("set", "map") else items
        if isinstance(value, str):
            with suppress(ValueError, OverflowError):
                return _formatted(value, schema.get("format"))
        if type(value) is int and schema.get("type") == "number":
            return float(value)
        if isinstance(value, float) and schema.get("type") != "number" and value.is_integer():
            return int(value)
        return value

    def _map(self, value: Data, schema: Schema) -> Data:
        fields = schema.get("properties") or {}
        result = {}
        for key, item in value.items():
            if key not in fields:
                result[key] = self.read(item, child_schema({**schema, "properties": fields}, key))
            elif item is not None:
                result |= dict.fromkeys(names_in_rules(key), self.read(item, fields[key]))
        if schema.get(EMBEDDED) and isinstance(metadata := value.get("metadata"), dict):
            result["metadata"] = {key: metadata[key] for key in ("name", "generateName") if key in metadata}
        return result

    def _in_known_order(self, items: list[Any]) -> list[Any]:
        """A list that has the items of an earlier one takes its order."""
        content = tuple(sorted(json.dumps(item, sort_keys=True, default=repr) for item in items))
        return self._orders.setdefault(content, items)


def _formatted(text: str, form: str | None) -> str | bytes:
    if form == "byte":
        return base64.b64decode(text)
    if form == "duration":
        return _duration(text)
    if form == "date":
        return f"{text}T00:00:00Z"
    if form == "date-time":
        return datetime.fromisoformat(text.upper()).astimezone(UTC).isoformat()
    return text


def _duration(text: str) -> str:
    """The format has days, weeks and long names, which CEL's `duration()` lacks."""
    parts = [(Fraction(amount), _unit(name)) for amount, name in _DURATION_PART.findall(text.lower())]
    total = int(sum(amount * unit for amount, unit in parts))
    return f"{-total if text.startswith('-') else total}ns" if parts or text == "0" else text


def _unit(name: str) -> int:
    for known, size in _NANOSECONDS.items():
        if name == known or (len(known) > 2 and name.startswith(known)):
            return size
    raise ValueError


def with_times(value: str, schema: Schema | None, names: Collection[str]) -> str | None:
    """CEL that gives `value` with its times and durations made, as the library cannot be handed any.

    Only the fields among `names` are looked into. None if there is nothing to make.
    """
    if not schema:
        return None
    if schema.get("type") == "string" and str(schema.get("format")) in _CONSTRUCTORS:
        return f"{_CONSTRUCTORS[schema['format']]}({value})"
    if each := with_times("v", child_schema(schema, 0), names):
        return f"{value}.map(v, {each})"
    fields = {name: field for key, field in (schema.get("properties") or {}).items() for name in names_in_rules(key)}
    if not fields:
        each = with_times("v", child_schema({**schema, "properties": {}}, ""), names)
        return each and f"{value}.transformMap(k, v, {each})"
    made = {name: each for name in fields if name in names and (each := with_times("v", fields[name], names))}
    entries = (
        f"?{json.dumps(name)}: {value}[?{json.dumps(name)}]" + (f".optMap(v, {made[name]})" if name in made else "")
        for name in dict.fromkeys([*fields, *(("apiVersion", "kind", "metadata") if schema.get(EMBEDDED) else ())])
    )
    return f"{{{', '.join(entries)}}}" if made else None
