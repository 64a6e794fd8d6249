"""The one rule that makes strings, for holes, `~`, `string`, `join` and `format`."""

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from templater.engine.runtime.budget import SMALL, spend_size
from templater.engine.runtime.undefined import Misfit, defined
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.yamlio.nodes import Flag, Node, Spelled, Text, kind_of, place, spell, text


def to_text(value: Node, name: str = "the value", at: Origin | None = None) -> str:
    """A string, number or boolean as text. `name` and `at` describe the expression in the error for any other."""
    if isinstance(value, str):
        return value
    if isinstance(value, int | float):
        return text(spell(value), place(value))
    if defined(value, at) is None:
        raise TemplaterError(f"{name} is absent, so it cannot be part of a string", at, "set it, or use `| default(…)`")
    hint = "give it a hole of its own, splice it with `<<:`, or use to_json, to_yaml or join"
    if callable(value):
        hint = f"call it: {name}()"
    raise Misfit(f"{name} is {kind_of(value)}, so it cannot be part of a string", at, hint, value)


def concatenate(parts: Sequence[str], at: Origin | None = None) -> str:
    """One string, blamed on the last of its parts that came from the highest layer."""
    size = 0
    for part in parts:
        size += len(part)
        if type(part) is Text and (at is None or (part.at.rank >= at.rank and part.at.rank > TEMPLATE)):
            at = part.at
    if size > SMALL:
        spend_size(size)
    return text("".join(parts), at)


def tilde(values: Iterable[Node]) -> str:
    """`a ~ b`: the values as one string."""
    return concatenate([to_text(value) for value in values])


def join(separator: Node, values: Iterable[Node]) -> str:
    """The values as one string, with the separator between them."""
    between = to_text(separator)
    parts: list[str] = []
    for value in values:
        parts += (between, to_text(value))
    return concatenate(parts[1:])


class _Truth(Flag):
    def __str__(self) -> str:
        return spell(bool(self))


def _argument(value: Node) -> Node:
    """A value that `%s` and `{}` spell by our rule, and that `%d` still takes as a number."""
    spelling = to_text(value)
    spend_size(len(spelling))
    if type(value) is float and "." not in spelling and "e" not in spelling:
        return int(value)
    return _Truth(value) if isinstance(value, bool) else value


def _spend_widths(pattern: str) -> None:
    for digits in re.findall(r"[0-9]{4,}", pattern):
        spend_size(int(digits[:18]))


class _Arguments(dict[str, Node]):
    def __getitem__(self, name: str) -> Node:
        return _argument(super().__getitem__(name))


def percent_format(pattern: str, arguments: Node) -> str:
    """`pattern % arguments`, with values spelt by our rule."""
    for conversion in re.findall(r"%(?:\([^)]*\))?([-+ #0-9.*]*[^-+ #0-9.*])", pattern):
        if "*" in conversion:
            raise TemplaterError("a `*` width is not supported", hint="write the width into the format")
        _spend_widths(conversion)
    if isinstance(arguments, dict):
        if re.search(r"%[^(]", pattern.replace("%%", "")):
            to_text(arguments)
        return pattern % _Arguments(arguments)
    return pattern % tuple(map(_argument, arguments if isinstance(arguments, tuple) else (arguments,)))


class _Formatter(string.Formatter):
    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        # Python would follow `{0.__class__}` out of the sandbox.
        if not re.fullmatch(r"\w*", field_name):
            raise TemplaterError("a format field is a position or a name", hint="look the value up in the argument")
        value, key = super().get_field(field_name, args, kwargs)
        return _argument(value), key

    def format_field(self, value: Any, format_spec: str) -> Any:
        _spend_widths(format_spec)
        as_number = re.search(r"[bcdeEfFgGnoxX%]$|^[-+ #0]|[,_]", format_spec)
        return format(value if as_number or not isinstance(value, Spelled) else str(value), format_spec)


def brace_format(pattern: str, *args: Node, **kwargs: Node) -> str:
    """`pattern.format(…)`, whose fields cannot look into their arguments."""
    return _Formatter().vformat(pattern, args, kwargs)


def replace(value: str, old: Node, new: Node, count: int | None = None) -> str:
    """`str.replace`, within the limits on size."""
    old, new = to_text(old), to_text(new)
    spend_size(len(value) + value.count(old) * max(0, len(new) - len(old)))
    return value.replace(old, new, -1 if count is None else count)
