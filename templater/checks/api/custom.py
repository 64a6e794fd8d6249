"""Custom resources against their CRD's OpenAPI schema, as the server reads it."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from templater.checks.api.formats import PATTERN
from templater.checks.api.rules import unique
from templater.checks.api.validator import Validator
from templater.checks.problem import Problem
from templater.errors import TemplaterError
from templater.kube.crds import Crd
from templater.kube.manifest import Data
from templater.kube.schemas import Schema, child_schema
from templater.origins import Origin, Path

CRD_RULE = "api/crd-rule"
RULE_NOT_RUN = "api/rule-not-run"

_KEPT = frozenset(
    "type enum required minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength "
    "minItems maxItems minProperties maxProperties".split()
)
PRESERVE = "x-kubernetes-preserve-unknown-fields"
EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_TYPE = "x-kubernetes-list-type"
MAP_KEYS = "x-kubernetes-list-map-keys"
RULES = "x-kubernetes-validations"
_FORMATS = ("byte", "date-time", "uuid", "ipv4", "ipv6", "cidr")
_OBJECT_FIELDS: Schema = {"apiVersion": {}, "kind": {}, "metadata": {}}


class CustomSchema:
    """One version's schema of a CRD, compiled. A schema that cannot be used is an error at `at`."""

    def __init__(self, schema: Schema, at: Origin, *, drops_status: bool = False) -> None:
        self.root = schema | {EMBEDDED: True}
        self._drops_status = drops_status
        self._at = at
        self._formats: set[str] = set()
        try:
            self._validator = Validator(self._convert(self.root), {}, self._formats, draft=4)
        except (ValueError, TypeError, AttributeError):
            raise self._unusable() from None

    def _unusable(self) -> TemplaterError:
        return TemplaterError("this CRD's schema is not valid", self._at, "run `templater check` on the CRD itself")

    def _convert(self, schema: Schema, structural: bool = True) -> Schema:
        """As JSON Schema. One inside `anyOf` and its kin is not structural: it adds conditions, and closes no map."""
        result = _kept_keywords(schema)
        if schema.get("format") in _FORMATS:
            result |= self._format(schema["format"])
        if conditions := self._conditions(schema):
            result["allOf"] = conditions
        result |= self._subschemas(schema, structural)
        if schema.get(EMBEDDED):
            result["required"] = list(dict.fromkeys((*result.get("required", ()), "apiVersion", "kind")))
        if structural and _is_closed(schema):
            result["additionalProperties"] = False
        if fields := self._fields(schema, structural):
            result["properties"] = fields
        elif "additionalProperties" in result:
            # With no `properties` at all, the library would not name the unknown fields.
            result["properties"] = {"\0": {}}
        return result

    def _format(self, name: str) -> Schema:
        """Also notes the format, as the validator needs a test for each."""
        self._formats.add(name)
        return {"format": name}

    def _conditions(self, schema: Schema) -> list[Schema]:
        """The pattern and the combinations of schemas, all of which must hold."""
        conditions = []
        if schema.get("pattern"):
            conditions.append(self._format(PATTERN + schema["pattern"]))
        words = ("allOf", "oneOf") if schema.get(INT_OR_STRING) else ("allOf", "anyOf", "oneOf")
        for word in words:
            if schema.get(word):
                combined: Schema = {word: [self._convert(part, structural=False) for part in schema[word]]}
                conditions.append({"anyOf": [{"type": "null"}, combined]} if schema.get("nullable") else combined)
        return conditions

    def _subschemas(self, schema: Schema, structural: bool) -> Schema:
        if schema.get(PRESERVE) and isinstance(schema.get("items"), dict):
            schema = schema | {"items": schema["items"] | {PRESERVE: True}}
        return {
            word: self._convert(schema[word], structural and word != "not")
            for word in ("items", "additionalProperties", "not")
            if isinstance(schema.get(word), dict)
        }

    def _fields(self, schema: Schema, structural: bool) -> Schema:
        declared = schema.get("properties") or {}
        fields = {name: self._convert({} if field is None else field, structural) for name, field in declared.items()}
        if not schema.get(EMBEDDED):
            return fields
        metadata = self._convert(declared.get("metadata") or {}, structural=False)
        return _OBJECT_FIELDS | fields | {"metadata": metadata}

    def problems(self, data: Data) -> list[Problem]:
        """What the schema alone refuses, without its CEL rules."""
        repeats: list[Problem] = []
        try:
            found = self._validator.problems(_defaulted(data, self.root, (), repeats)) + repeats
        except TemplaterError as error:
            raise TemplaterError(error.message, self._at, error.hint) from None
        except (TypeError, AttributeError):
            raise self._unusable() from None
        ignored = ("status",) if self._drops_status else None
        return [problem for problem in found if problem.path[:1] != ignored or problem.rule == "unknown-field"]

    def stored(self, data: Data) -> Data:
        """The object as the server would keep it. `problems` must have been able to read it."""
        defaulted = _defaulted_map(data, self.root, (), [])
        return {key: value for key, value in defaulted.items() if key != "status" or not self._drops_status}


@lru_cache(maxsize=256)
def schema_of(crd: Crd, version: str) -> CustomSchema:
    """The compiled schema of a served version."""
    return CustomSchema(crd.schema(version), crd.at, drops_status=crd.drops_status)


def stops_rules(problems: Iterable[Problem]) -> bool:
    """Whether the object is too far from its schema for CEL rules to make sense of it."""
    return any(item.rule in ("type", "required") or item.message.startswith("must be one of") for item in problems)


def _kept_keywords(schema: Schema) -> Schema:
    """The keywords that JSON Schema shares with OpenAPI, with `type` widened by Kubernetes' own."""
    result = {key: value for key, value in schema.items() if key in _KEPT and value not in (None, [], "")}
    if schema.get(INT_OR_STRING):
        result["type"] = ["integer", "string"]
    if schema.get("nullable") and "type" in result:
        types = [result["type"]] if isinstance(result["type"], str) else result["type"]
        result["type"] = [*types, "null"]
    return result


def _is_closed(schema: Schema) -> bool:
    """Whether it is a map that has only the fields that it names."""
    takes_others = schema.get(PRESERVE) or schema.get("additionalProperties") not in (None, False)
    return schema.get("type") == "object" and not takes_others


def _defaulted(value: Any, schema: Schema | None, path: Path, repeats: list[Problem]) -> Any:
    """Drops nulls and fills defaults, as the server does before it validates, and notes repeated list items."""
    if schema is None:
        return value
    if isinstance(value, list):
        return _defaulted_list(value, schema, path, repeats)
    if isinstance(value, dict):
        return _defaulted_map(value, schema, path, repeats)
    return value


def _defaulted_list(value: list[Any], schema: Schema, path: Path, repeats: list[Problem]) -> list[Any]:
    each = child_schema(schema, 0)
    default = each.get("default") if each and not each.get("nullable") else None
    filled = [default if item is None else item for item in value]
    items = [_defaulted(item, each, (*path, index), repeats) for index, item in enumerate(filled)]
    repeats += _repeats(items, schema, path)
    return items


def _defaulted_map(value: Data, schema: Schema, path: Path, repeats: list[Problem]) -> Data:
    fields = schema.get("properties") or {}
    schema = schema | {"properties": fields}
    result = {}
    for key, item in value.items():
        child = child_schema(schema, key)
        if item is not None or child is None or child.get("nullable"):
            result[key] = _defaulted(item, child, (*path, key), repeats)
    for key, child in fields.items():
        if key not in result and child and child.get("default") is not None:
            result[key] = _defaulted(child["default"], child, (*path, key), repeats)
    return result


def _repeats(items: list[Any], schema: Schema, path: Path) -> Iterator[Problem]:
    kind = schema.get(LIST_TYPE)
    if kind == "set":
        spellings = [json.dumps(item, sort_keys=True) for item in items]
        yield from unique(spellings, lambda index: (*path, index), "an earlier item")
    elif kind == "map":
        keys = schema.get(MAP_KEYS) or ()
        names = [repr([item.get(key) for key in keys]) if isinstance(item, dict) else None for item in items]
        yield from unique(names, lambda index: (*path, index), f"the {' and '.join(keys)} of an earlier item")
