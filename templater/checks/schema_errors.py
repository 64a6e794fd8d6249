"""JSON Schema errors in our own words. The library's messages quote the value, which may be a secret."""

from collections.abc import Callable, Iterable
from typing import Any

from templater.checks.problem import Problem, Problems
from templater.origins import Path
from templater.wording import listed
from templater.yamlio.nodes import dig, kind_of

_TYPES = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "object": "a map",
    "array": "a list",
    "null": "null",
}
_FIXED_MESSAGES = {
    "uniqueItems": "must not repeat an item",
    "anyOf": "must fit one of the schema's alternatives",
    "oneOf": "must fit exactly one of the schema's alternatives",
    "falseSchema": "is not allowed",
    "not": "is not allowed",
}
_LIMITS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be above {}",
    "exclusiveMaximum": "must be below {}",
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "minProperties": "must have at least {} keys",
    "maxProperties": "must have at most {} keys",
}


DescribeFormat = Callable[[str], tuple[str, str | None]]
"""From a format's name to the message and hint for a value that is not in it."""


def problems_of(errors: Iterable[Any], data: Any, describe_format: DescribeFormat) -> Problems:
    """The rules are `unknown-field`, `type`, `required` and `invalid`."""
    for error in errors:
        path = _path(data, error.instance_path)
        kind = error.kind
        if kind.name in ("additionalProperties", "unevaluatedProperties"):
            yield from (Problem("unknown-field", (*path, key), "unknown field", key=True) for key in kind.unexpected)
        elif kind.name == "required":
            yield Problem("required", (*path, kind.property), "is required", "add it")
        elif kind.name == "type":
            yield _wrong_type(path, dig(data, path), kind.types)
        elif kind.name == "propertyNames":
            message, hint = _describe(kind.error.kind, describe_format)
            yield Problem("invalid", (*path, kind.error.instance), f"the key {message}", hint, key=True)
        else:
            yield Problem("invalid", path, *_describe(kind, describe_format))


def _path(data: Any, steps: Iterable[str | int]) -> Path:
    """The library turns a key such as "8080" into an index."""
    path: list[str | int] = []
    for step in steps:
        if isinstance(data, dict) and isinstance(step, int):
            step = next((key for key in data if key.lstrip("+").isdecimal() and int(key) == step), str(step))
        path.append(step)
        data = dig(data, (step,))
    return tuple(path)


def _wrong_type(path: Path, value: Any, types: list[str]) -> Problem:
    wanted = " or ".join(words for name, words in _TYPES.items() if name in types)
    hint = f"write {wanted}"
    if "string" in types and isinstance(value, int | float):
        hint = 'quote it; in a template, write "{{ … }}" or `| strings`'
    elif isinstance(value, str) and {"integer", "number", "boolean"}.intersection(types):
        hint = f"write {wanted}, without quotes"
    elif "string" in types and isinstance(value, dict):
        hint = "write a string; in a --set key, a dot that is part of a name is `\\.`"
    elif "array" in types:
        hint = "write a list: start each item with `- `"
    return Problem("type", path, f"must be {wanted}, not {kind_of(value)}", hint)


def _describe(kind: Any, describe_format: DescribeFormat) -> tuple[str, str | None]:
    return describe_format(kind.format) if kind.name == "format" else (_message(kind), None)


def _message(kind: Any) -> str:
    match kind.name:
        case "minLength" | "minItems" | "minProperties" if kind.limit == 1:
            return "must not be empty"
        case name if name in _LIMITS:
            return _LIMITS[name].format(kind.limit)
        case "enum":
            return f"must be one of {listed([str(option) for option in kind.options if option != ''], 20)}"
        case "pattern":
            return f"must match {kind.pattern}"
        case "const":
            return f"must be {kind.expected_value}"
        case "multipleOf":
            return f"must be a multiple of {kind.multiple_of}"
        case name:
            return _FIXED_MESSAGES.get(name, f"breaks the schema's `{name}` rule")
