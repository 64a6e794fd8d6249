"""Custom resources against their CRD's OpenAPI schema, as the server reads it."""

import json
from collections.abc import Iterator
from typing import Any

from templater.checks.api.formats import PATTERN
from templater.checks.api.rules import unique
from templater.checks.api.validator import Validator
from templater.checks.problem import Problem
from templater.errors import TemplaterError
from templater.kube.manifest import Data
from templater.kube.schemas import Schema, child_schema
from templater.origins import Origin, Path

_KEPT = frozenset(
    "type enum required minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength "
    "minItems maxItems minProperties maxProperties".split()
)
_PRESERVE = "x-kubernetes-preserve-unknown-fields"
_FORMATS = ("byte", "date-time", "uuid", "ipv4", "ipv6", "cidr")
_OBJECT_FIELDS: Schema = {"apiVersion": {}, "kind": {}, "metadata": {}}


class CustomSchema:
    def __init__(self, schema: Schema, at: Origin) -> None:
        self._schema, self._at = schema, at
        self._formats: set[str] = set()
        try:
            root = self._convert(schema | {"x-kubernetes-embedded-resource": True})
            self._validator = Validator(root, {}, self._formats, draft=4)
        except (ValueError, TypeError, AttributeError):
            raise self._unusable() from None

    def _unusable(self) -> TemplaterError:
        return TemplaterError("this CRD's schema is not valid", self._at, "run `templater check` on the CRD itself")

    def _convert(self, schema: Schema, structural: bool = True) -> Schema:
        """Inside `anyOf` and its kin a schema only adds conditions, so it closes no map."""
        result = {key: value for key, value in schema.items() if key in _KEPT and value not in (None, [], "")}
        if schema.get("format") in _FORMATS:
            result["format"] = schema["format"]
            self._formats.add(schema["format"])
        if schema.get("x-kubernetes-int-or-string"):
            result["type"] = ["integer", "string"]
        if schema.get("nullable") and "type" in result:
            result["type"] = [*([result["type"]] if isinstance(result["type"], str) else result["type"]), "null"]
        conditions: list[Schema] = [{"format": PATTERN + schema["pattern"]}] if schema.get("pattern") else []
        self._formats.update(condition["format"] for condition in conditions)
        for word in ("allOf", "anyOf", "oneOf"):
            if schema.get(word) and not (word == "anyOf" and schema.get("x-kubernetes-int-or-string")):
                combined: Schema = {word: [self._convert(part, structural=False) for part in schema[word]]}
                conditions.append({"anyOf": [{"type": "null"}, combined]} if schema.get("nullable") else combined)
        if conditions:
            result["allOf"] = conditions
        if schema.get(_PRESERVE) and isinstance(schema.get("items"), dict):
            schema = schema | {"items": schema["items"] | {_PRESERVE: True}}
        for word in ("items", "additionalProperties", "not"):
            if isinstance(schema.get(word), dict):
                result[word] = self._convert(schema[word], structural and word != "not")
        fields = {
            name: self._convert(field or {}, structural) for name, field in (schema.get("properties") or {}).items()
        }
        if schema.get("x-kubernetes-embedded-resource"):
            fields = _OBJECT_FIELDS | fields | {"metadata": self._metadata(schema)}
            result["required"] = list(dict.fromkeys((*result.get("required", ()), "apiVersion", "kind")))
        is_open = schema.get(_PRESERVE) or schema.get("additionalProperties") not in (
            None,
            False,
        )
        if structural and schema.get("type") == "object" and not is_open:
            result["additionalProperties"] = False
        # With no `properties` at all, the library would not name the unknown fields.
        return result | {"properties": fields or {"\0": {}}} if fields or "additionalProperties" in result else result

    def _metadata(self, schema: Schema) -> Schema:
        return self._convert((schema.get("properties") or {}).get("metadata") or {}, structural=False)

    def problems(self, data: Data) -> list[Problem]:
        repeats: list[Problem] = []
        try:
            return self._validator.problems(_defaulted(data, self._schema, (), repeats)) + repeats
        except TemplaterError as error:
            raise TemplaterError(error.message, self._at, error.hint) from None
        except (TypeError, AttributeError):
            raise self._unusable() from None


def _defaulted(value: Any, schema: Schema | None, path: Path, repeats: list[Problem]) -> Any:
    """Drops nulls and fills defaults, as the server does before it validates, and notes repeated list items."""
    if schema is None or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        each = child_schema(schema, 0)
        default = each.get("default") if each and not each.get("nullable") else None
        items = [
            _defaulted(default if item is None else item, each, (*path, i), repeats) for i, item in enumerate(value)
        ]
        repeats += _repeats(items, schema, path)
        return items
    fields = schema.get("properties") or {}
    schema, result = schema | {"properties": fields}, {}
    for key, item in value.items():
        child = child_schema(schema, key)
        if item is not None or child is None or child.get("nullable"):
            result[key] = _defaulted(item, child, (*path, key), repeats)
    for key, child in fields.items():
        if key not in result and child and child.get("default") is not None:
            result[key] = _defaulted(child["default"], child, (*path, key), repeats)
    return result


def _repeats(items: list[Any], schema: Schema, path: Path) -> Iterator[Problem]:
    kind, keys = schema.get("x-kubernetes-list-type"), schema.get("x-kubernetes-list-map-keys") or ()
    if kind == "set":
        yield from unique(
            [json.dumps(item, sort_keys=True) for item in items], lambda index: (*path, index), "an earlier item"
        )
    elif kind == "map":
        names = [repr([item.get(key) for key in keys]) if isinstance(item, dict) else None for item in items]
        yield from unique(names, lambda index: (*path, index), f"the {' and '.join(keys)} of an earlier item")
