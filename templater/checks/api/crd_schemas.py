"""What the server requires of the schemas in a CustomResourceDefinition."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from templater.checks.api.custom import (
    EMBEDDED,
    INT_OR_STRING,
    LIST_TYPE,
    MAP_KEYS,
    PRESERVE,
    RULES,
    CustomSchema,
)
from templater.checks.api.rules import invalid, required
from templater.checks.api.validator import Validator
from templater.checks.problem import Problem, Problems
from templater.errors import TemplaterError
from templater.kube.manifest import Manifest
from templater.kube.schemas import Schema, decoded
from templater.origins import Origin, Path
from templater.wording import suggest

_MAP_TYPE = "x-kubernetes-map-type"
_CHOICES = {
    "type": ("array", "boolean", "integer", "number", "object", "string"),
    LIST_TYPE: ("atomic", "map", "set"),
    _MAP_TYPE: ("atomic", "granular"),
}
_NEEDED_TYPES = {LIST_TYPE: "array", _MAP_TYPE: "object", EMBEDDED: "object"}
_UNSUPPORTED = frozenset(
    "$ref $schema id definitions dependencies patternProperties additionalItems uniqueItems".split()
)
_ONLY_OUTSIDE = frozenset(
    (
        *"type title description nullable additionalProperties".split(),
        *_NEEDED_TYPES,
        PRESERVE,
        INT_OR_STRING,
        MAP_KEYS,
        RULES,
    )
)
_COMBINATIONS = ("allOf", "anyOf", "oneOf")
_INT_OR_STRING_SPELT_OUT = [{"type": "integer"}, {"type": "string"}]
_PLAIN = frozenset(("type", "description", "default", "properties", "items"))
_PLAIN_TYPES = {"string": str, "boolean": bool, "integer": int}
_OBJECT_TYPES = {"apiVersion": "string", "kind": "string", "metadata": "object"}


class _Part(NamedTuple):
    """A schema within a CRD."""

    schema: Schema
    path: Path
    is_condition: bool = False
    """Whether it is within `anyOf` or its kin."""
    is_paired: bool = True
    """Whether a value here can be matched with its earlier version."""


def malformed_schemas(crd: Manifest, shape: Validator, has_nulls: bool) -> list[Problem]:
    """`crd` is as the server reads it, and `shape` is the bundled schema of a schema."""
    problems: list[Problem] = []
    for index, version in enumerate(crd.data["spec"]["versions"]):
        path = ("spec", "versions", index, "schema", "openAPIV3Schema")
        if (root := version["schema"].get("openAPIV3Schema")) is None:
            problems.append(required(path))
        else:
            problems += _version(_Part(root, path), shape, has_nulls)
    return problems


def _version(root: _Part, shape: Validator, has_nulls: bool) -> list[Problem]:
    """Each stage relies on those before it."""
    if has_nulls:
        root = root._replace(schema=_without_nulls(root.schema, shape))
    parts, misshapen = _parts(root, shape)
    if misshapen:
        return misshapen
    if problems := [*_root(root), *(problem for part in parts for problem in _keywords(part))]:
        return problems
    if with_rules := [part for part in parts if part.schema.get(RULES)]:
        from templater.checks.api.crd_rule_forms import malformed_rules

        for schema, path, _, is_paired in with_rules:
            typed = schema | {EMBEDDED: True} if path == root.path else schema
            problems += malformed_rules(typed, path, is_paired)
    return [*problems, *(problem for part in parts if "default" in part.schema for problem in _default(part))]


def _without_nulls(schema: Schema, shape: Validator) -> Schema:
    """The bundled schema says nothing of `items` and `additionalProperties`, so decoding has stopped at them."""
    result: Schema = decoded(schema, shape.root, shape.definitions)
    for word in ("items", "additionalProperties"):
        if isinstance(result.get(word), dict):
            result[word] = _without_nulls(result[word], shape)
    if isinstance(fields := result.get("properties"), dict):
        result["properties"] = {
            name: _without_nulls(field, shape) if isinstance(field, dict) else field for name, field in fields.items()
        }
    return result


def _parts(root: _Part, shape: Validator) -> tuple[list[_Part], list[Problem]]:
    """Every schema whose keywords have the right types, and what is wrong with the others."""
    parts, misshapen = [root], []
    for part in parts:
        for child in _children(part):
            is_unchecked = len(child.path) == len(part.path) + 1
            found = shape.problems(child.schema) if is_unchecked else []
            # Here the server passes over unknown keywords.
            if wrong := [
                item._replace(path=(*child.path, *item.path)) for item in found if item.rule != "unknown-field"
            ]:
                misshapen += wrong
            else:
                parts.append(child)
    return parts, misshapen


def _children(part: _Part) -> Iterator[_Part]:
    schema, path, is_condition, is_paired = part
    for name, field in schema.get("properties", {}).items():
        yield _Part(field, (*path, "properties", name), is_condition, is_paired)
    if isinstance(items := schema.get("items"), dict):
        yield _Part(items, (*path, "items"), is_condition, is_paired and schema.get(LIST_TYPE) == "map")
    if isinstance(others := schema.get("additionalProperties"), dict):
        yield _Part(others, (*path, "additionalProperties"), is_condition, is_paired)
    if "not" in schema:
        yield _Part(schema["not"], (*path, "not"), is_condition=True)
    for word in _COMBINATIONS:
        if word in schema and not (word == "anyOf" and schema[word] == _INT_OR_STRING_SPELT_OUT):
            yield from (_Part(each, (*path, word, index), is_condition=True) for index, each in enumerate(schema[word]))


def _root(root: _Part) -> Problems:
    schema, path = root.schema, root.path
    if schema.get("type") not in ("object", "", None):
        yield invalid((*path, "type"), "must be object at the root")
    for word in ("nullable", "additionalProperties"):
        if schema.get(word):
            yield invalid((*path, word), "is not allowed at the root")
    yield from _object_fields(schema, path)
    for word, value in schema.get("properties", {}).get("metadata", {}).items():
        is_allowed = word == "type" or (word == "properties" and value.keys() <= {"name", "generateName"})
        if value and not is_allowed:
            yield invalid((*path, "properties", "metadata", word), "may say nothing but of name and generateName")
    for condition in _children(root):
        if condition.is_condition:
            yield from _undeclared(condition, schema)


def _undeclared(condition: _Part, declared: Schema) -> Problems:
    for child in _children(condition):
        word, *name = child.path[len(condition.path) :]
        outside = declared.get("properties", {}).get(*name) if word == "properties" else declared
        outside = declared.get("items") if word == "items" else outside
        if isinstance(outside, dict):
            yield from _undeclared(child, outside)
        elif not declared.get("additionalProperties"):
            yield invalid(child.path, "must also be declared outside allOf, anyOf, oneOf and not")


def _object_fields(schema: Schema, path: Path) -> Problems:
    for name, kind in _OBJECT_TYPES.items():
        if name in schema.get("properties", ()) and schema["properties"][name].get("type") != kind:
            yield invalid((*path, "properties", name, "type"), f"must be {kind}")


def _keywords(part: _Part) -> Problems:
    schema, path = part.schema, part.path
    if not _UNSUPPORTED.isdisjoint(schema):
        for word in schema:
            if word in _UNSUPPORTED and schema[word]:
                hint = f"use {LIST_TYPE}: set" if word == "uniqueItems" else "remove it, and write the schema out"
                yield Problem("invalid", (*path, word), "is not supported in a CRD", hint, key=True)
    if schema.get("pattern"):
        yield from _pattern(schema["pattern"], (*path, "pattern"))
    if not isinstance(schema.get("items", {}), dict):
        yield invalid((*path, "items"), "must be one schema")
    elif part.is_condition:
        for word in schema:
            if word == "default" or (word in _ONLY_OUTSIDE and schema[word]):
                yield invalid((*path, word), "is not allowed within allOf, anyOf, oneOf or not")
    else:
        yield from _structure(schema, path)
        if not schema.keys() <= _PLAIN:
            yield from _extensions(schema, path)


def _pattern(pattern: str, path: Path) -> Problems:
    from templater.regex import compile_regex

    try:
        compile_regex(pattern)
    except TemplaterError as error:
        yield Problem("invalid", path, "must be a regular expression", error.hint)


def _structure(schema: Schema, path: Path) -> Problems:
    kind = schema.get("type")
    if not (kind or schema.get(INT_OR_STRING) or schema.get(PRESERVE)):
        yield required((*path, "type"), hint=f"add it, or {PRESERVE}: true for a value of any type")
    elif kind and kind not in _CHOICES["type"]:
        yield _not_a_choice(schema, path, "type")
    elif kind == "array" and "items" not in schema:
        yield required((*path, "items"), "for an array")
    if schema.get("properties") and schema.get("additionalProperties", True) is not True:
        yield Problem("conflict", (*path, "additionalProperties"), "cannot stand beside properties", "remove it")


def _not_a_choice(schema: Schema, path: Path, word: str) -> Problem:
    message = f"must be one of {', '.join(_CHOICES[word])}"
    return Problem("invalid", (*path, word), message, suggest(schema[word], _CHOICES[word]))


def _extensions(schema: Schema, path: Path) -> Problems:
    for word in (LIST_TYPE, _MAP_TYPE):
        if word in schema and schema[word] not in _CHOICES[word]:
            yield _not_a_choice(schema, path, word)
    for word, kind in _NEEDED_TYPES.items():
        if schema.get(word) and schema.get("type") != kind:
            yield invalid((*path, "type"), f"must be {kind}, beside {word}")
    if schema.get(PRESERVE) is False:
        yield invalid((*path, PRESERVE), "must be true, or left out")
    if schema.get(INT_OR_STRING) and schema.get(PRESERVE):
        yield Problem("conflict", (*path, PRESERVE), f"cannot stand beside {INT_OR_STRING}", "remove it")
    if schema.get(EMBEDDED):
        yield from _object_fields(schema, path)
        if not (schema.get("properties") or schema.get(PRESERVE)):
            yield required((*path, "properties"), "for an embedded resource", f"add them, or {PRESERVE}: true")
    if schema.get(MAP_KEYS) and schema.get(LIST_TYPE) != "map":
        yield invalid((*path, LIST_TYPE), f"must be map, beside {MAP_KEYS}")
    if schema.get(LIST_TYPE) in ("set", "map") and "items" in schema:
        yield from _unique_items(schema, path)


def _unique_items(schema: Schema, path: Path) -> Problems:
    items = schema["items"]
    if items.get("nullable"):
        yield invalid((*path, "items", "nullable"), f"is not allowed in a {schema[LIST_TYPE]} list")
    if schema[LIST_TYPE] == "map":
        yield from _map_keys(schema.get(MAP_KEYS, []), items, path)
    elif items.get("type") == "object" and items.get(_MAP_TYPE) != "atomic":
        yield invalid((*path, "items", _MAP_TYPE), "must be atomic in a set")
    elif items.get(LIST_TYPE, "atomic") != "atomic":
        yield invalid((*path, "items", LIST_TYPE), "must be atomic in a set")


def _map_keys(keys: list[str], items: Schema, path: Path) -> Problems:
    if not keys:
        yield required((*path, MAP_KEYS), "for a map list")
    if items.get("type") != "object":
        yield invalid((*path, "items", "type"), "must be object in a map list")
    fields, needed = items.get("properties", {}), set(items.get("required", ()))
    firsts = {key: index for index, key in reversed(list(enumerate(keys)))}
    for index, key in enumerate(keys):
        at = (*path, MAP_KEYS, index)
        if firsts[key] != index:
            yield Problem("duplicate", at, "repeats an earlier key", "remove it")
        elif key not in fields:
            yield Problem("invalid", at, "must be a property of the items", suggest(key, fields))
        elif fields[key].get("type") in ("array", "object") or fields[key].get("nullable"):
            yield invalid(at, "must be a property that is a scalar, and not nullable")
        elif key not in needed and "default" not in fields[key]:
            yield invalid(at, "must be a property that is required or has a default")


def _default(part: _Part) -> Problems:
    schema = part.schema
    if schema.keys() <= _PLAIN and type(schema["default"]) is _PLAIN_TYPES.get(schema.get("type", "")):
        return
    for problem in _default_problems(json.dumps(schema | {"description": ""})):
        yield problem._replace(path=(*part.path, "default", *problem.path[1:]))


@lru_cache(maxsize=1024)
def _default_problems(spelt: str) -> list[Problem]:
    """Large CRDs have the same few small schemas hundreds of times."""
    schema = json.loads(spelt)
    holder = CustomSchema({"type": "object", "properties": {"value": schema}}, Origin(""))
    problems = holder.problems({"apiVersion": "", "kind": "", "value": schema["default"]})
    return [problem for problem in problems if problem.rule != "duplicate"]
