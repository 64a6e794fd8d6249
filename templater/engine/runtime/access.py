"""What an expression may do with a value. This is the sandbox: nothing is reachable unless it is listed here."""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from jinja2.runtime import LoopContext
from jinja2.utils import Cycler, Namespace

from templater.engine.runtime import strings
from templater.engine.runtime.budget import spend_size, spend_steps
from templater.engine.runtime.undefined import Misfit, Undefined, defined
from templater.errors import TemplaterError
from templater.origins import DEFAULT, Origin
from templater.wording import suggest
from templater.yamlio.nodes import Map, Node, Seq, Text, kind_of, place

Site = tuple[str | None, Origin | None]
"""The text of the expression that is being looked into, and its place."""

NOWHERE: Site = (None, None)

_ATTRIBUTES: dict[type, frozenset[str]] = {
    LoopContext: frozenset(
        "index index0 revindex revindex0 first last length depth depth0 previtem nextitem cycle changed".split()
    ),
    Cycler: frozenset(("next", "current", "reset")),
}


class Module(dict[str, Any]):
    """The macros and constants of an imported file, or of a macro library."""


class WrittenMap(Map):
    """A map written in an expression. In `merge`, its `none`s remove keys, as nulls do in a values file."""


def lookup(value: Node, path: tuple[Any, ...], site: Site) -> Node:
    """`value.a.b` and `value[a]`: always a key, never a Python attribute."""
    done = 0
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            value = _missed(value, step, site, path[:done])
        except TemplaterError:
            if type(value) is not Undefined:
                raise
        done += 1  # noqa: SIM113 - enumerate is slower, and nothing runs more often than this
    return value


def _missed(value: Node, step: Any, site: Site, before: tuple[Any, ...]) -> Node:
    if value is None or defined(step) is None:
        return None
    if isinstance(value, dict):
        step = strings.to_text(step)
        if step in value or step in getattr(value, "nulled", ()):
            return value.get(step)
    elif isinstance(step, str) and _has_open_attribute(value, step):
        return getattr(value, step)
    owner = site[0] and ".".join((site[0], *map(str, before)))
    return Undefined(obj=value, name=step, owner=owner, at=site[1])


def _has_open_attribute(value: Node, name: str) -> bool:
    """Whether a template may read this Python attribute."""
    if type(value) is Namespace:
        return not name.startswith("_") and hasattr(value, name)
    if hasattr(type(value), "_fields"):  # `groupby` makes named tuples
        return name in value._fields
    return name in _ATTRIBUTES.get(type(value), ())


def sliced(value: Node, start: Node, stop: Node, step: Node) -> Node:
    """`value[start:stop:step]`. A number is sliced as its text, and absent stays absent."""
    if isinstance(value, int | float):
        value = strings.to_text(value)
    if value is None:
        return None
    spend_size(len(part := value[start:stop:step]))
    return strings.concatenate((part,), place(value)) if isinstance(part, str) else part


def _get(mapping: dict[str, Node], key: Node, default: Node = None) -> Node:
    value = None if key is None else mapping.get(strings.to_text(key))
    return default if value is None else value


def _padded(name: str) -> Callable[..., str]:
    def pad(value: str, width: int, *fill: str) -> str:
        spend_size(width)
        return str(getattr(value, name)(width, *fill))

    return pad


_MAP_METHODS: dict[str, Callable[..., Node]] = {
    "get": _get,
    "items": lambda mapping: list(mapping.items()),
    "keys": list,
    "values": lambda mapping: list(mapping.values()),
}
_LIST_METHODS: dict[str, Callable[..., Node]] = {"count": operator.countOf, "index": operator.indexOf}
_TEXT_METHODS: dict[str, Callable[..., Node]] = {
    **{
        name: getattr(str, name)
        for name in (
            "capitalize casefold count endswith find index isalnum isalpha isascii isdecimal isdigit islower "
            "isnumeric isspace isupper lower lstrip partition removeprefix removesuffix rfind rindex rpartition "
            "rsplit rstrip split splitlines startswith strip swapcase title upper"
        ).split()
    },
    **{name: _padded(name) for name in ("center", "ljust", "rjust", "zfill")},
    "format": strings.brace_format,
    "join": lambda separator, items: strings.join(separator, items or ()),
    "replace": strings.replace,
}
_ONLY_READ = ("is", "startswith", "endswith", "count", "find", "index")
_MUTATORS = frozenset("append extend insert pop popitem remove clear update setdefault sort reverse".split())


def method(value: Node, name: str, site: Site) -> Any:
    """The function that `value.name(…)` calls."""
    if isinstance(value, Module):
        return value.get(name) or lookup(value, (name,), site)
    if value is None:
        return partial(_MAP_METHODS[name], {}) if name in _MAP_METHODS else lambda *_, **__: None
    if isinstance(value, dict):
        methods = _MAP_METHODS
    elif isinstance(value, (list, tuple)):
        methods = _LIST_METHODS
    elif isinstance(value, (str, int, float)):
        methods = _TEXT_METHODS
        if name in methods:
            value = strings.to_text(value)
            spend_size(0 if name.startswith(_ONLY_READ) else len(value))
    else:
        return lookup(defined(value), (name,), site)
    if name in methods:
        return partial(methods[name], value)
    if isinstance(value, dict) and callable(value.get(name)):
        return value[name]
    raise _no_such_method(value, name, site, methods)


def _no_such_method(value: Node, name: str, site: Site, known: Iterable[str]) -> TemplaterError:
    expression, called_at = site
    if name in _MUTATORS:
        hint = (
            "make a new one: `a + [b]` for a list, `a | merge(b)` for a map; a `namespace()` carries it out of a loop"
        )
        return TemplaterError(f"values cannot be changed, so there is no {name}()", called_at, hint)
    message = f"{expression or 'the value'} is {kind_of(value)}, which has no {name}()"
    if name not in _MAP_METHODS:
        return TemplaterError(message, called_at, suggest(name, known))
    typed_at = place(value)
    blamed = typed_at if typed_at and typed_at.rank > DEFAULT else called_at
    return TemplaterError(message, blamed, "write a map here")


def iterate(value: Node, name: str | None = None) -> Iterable[Node]:
    """What a loop goes over. Absent is empty; a number, or a string from a values file, is an error."""
    if value is None:
        return ()
    if isinstance(value, (int, float, Text)):
        at = place(value)
        typed_by_user = at is not None and at.rank >= DEFAULT
        if not isinstance(value, Text) or (value and typed_by_user):
            message = f"{name or 'the value'} is {kind_of(value)}, but the template loops over it"
            raise TemplaterError(message, at if typed_by_user else None, "write a list, such as [a, b]")
    spend_steps(len(value))
    items: Iterable[Node] = value
    return items


def contains(item: Node, container: Node) -> bool:
    """`item in container`. Nothing is in an absent value, and a map's keys are compared as text."""
    if not isinstance(item, str) and isinstance(container, (dict, str)):
        return item is not None and strings.to_text(item) in container
    defined(item)
    return container is not None and item in container


def make_map(entries: Iterable[tuple[Node, Node]]) -> Map:
    """A map without its absent entries, whose names stay known."""
    pairs = {strings.to_text(key): _without_absent_items(defined(value)) for key, value in entries}
    result = WrittenMap({key: value for key, value in pairs.items() if value is not None})
    if len(result) != len(pairs):
        result.nulled = frozenset(pairs.keys() - result.keys())
    return result


def _without_absent_items(value: Node) -> Node:
    if type(value) is not list:
        return value
    spend_steps(1)
    return Seq([_without_absent_items(item) for item in value if item is not None])


def add(left: Node, right: Node) -> Node:
    """`+`. Beside a list, an absent value is an empty one."""
    if isinstance(left, str) and isinstance(right, str):
        return strings.concatenate((left, right))
    if isinstance(left, list | None) and isinstance(right, list | None):
        spend_size(len(left or ()) + len(right or ()))
        return None if left is right is None else [*(left or ()), *(right or ())]
    if isinstance(left, tuple) and isinstance(right, tuple):
        spend_size(8 * (len(left) + len(right)))
    try:
        return left + right
    except TypeError:
        odd_first = (right, left) if isinstance(left, list | None) else (left, right)
        message = f"cannot add {kind_of(left)} and {kind_of(right)}".replace("null", "an absent value")
        raise Misfit(message, None, "`+` adds numbers or lists, and `~` joins text", *odd_first) from None


def multiply(left: Node, right: Node) -> Node:
    """`*`, within the limits on size."""
    for sequence, count in ((left, right), (right, left)):
        if isinstance(sequence, str | list | tuple) and isinstance(count, int):
            spend_size(len(sequence) * count * (1 if isinstance(sequence, str) else 8))
    return _bounded(left * right)


def power(base: Node, exponent: Node) -> Node:
    """`**`, within the limit on an integer's size."""
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1 and exponent > _INTEGER_BITS:
        raise OverflowError
    return _bounded(base**exponent)


_INTEGER_BITS = 4096


def _bounded(number: Node) -> Node:
    if isinstance(number, int) and number.bit_length() > _INTEGER_BITS:
        raise OverflowError
    return number


def modulo(left: Node, right: Node) -> Node:
    """`%`: a remainder, or a format for a string."""
    return strings.percent_format(left, right) if isinstance(left, str) else left % right
