"""The filters, tests and plain functions of the template language."""

import base64
import functools
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from jinja2 import filters as jinja_filters
from jinja2 import tests as jinja_tests
from jinja2.utils import Cycler, Joiner, Namespace, pass_environment

from templater import limits
from templater.engine import access, strings
from templater.engine.budget import SMALL, spend_size, spend_steps
from templater.engine.strings import to_text
from templater.engine.undefined import Undefined, defined
from templater.engine.version import Version
from templater.errors import TEMPLATE, Origin, TemplaterError
from templater.values.merge import drop_nulls, merge
from templater.wording import misspelt, nearest
from templater.yamlio.convert import Copier
from templater.yamlio.nodes import Map, Node, is_boolean, kind_of, origin, place, text
from templater.yamlio.reader import parse
from templater.yamlio.writer import dump

Function = Callable[..., Any]


def _is_missing(value: Node) -> bool:
    return value is None or type(value) is Undefined


def _default(value: Node, default_value: Node = "", boolean: bool = False) -> Node:
    return default_value if _is_missing(value) or (boolean and not value) else value


def _written(value: Node, write: Callable[[Any], str]) -> str:
    result = write(Copier(limits.OUTPUT_BYTES).copy(defined(value)))
    spend_size(len(result))
    return result


_JSON = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False)


def _from_yaml(value: Node) -> Node:
    if value is None:
        return None
    at = origin(value) or Origin("from_yaml", rank=TEMPLATE)
    try:
        documents = parse(to_text(value), lambda _: at)
    except TemplaterError as error:
        raise TemplaterError(f"from_yaml: {error.message}", origin(value), error.hint) from None
    if len(documents) > 1:
        raise TemplaterError("from_yaml takes one document", hint="split the text at `---` first")
    root = documents[0].root if documents else None
    return drop_nulls(root) if isinstance(root, dict) else root


def _b64decode(value: str) -> str:
    try:
        return base64.b64decode("".join(value.split()), validate=True).decode()
    except ValueError:
        raise TemplaterError("b64decode needs the base64 of UTF-8 text", origin(value), "check the value") from None


def _merge(*maps: Node) -> Node:
    layers = []
    for item in maps:
        if defined(item) is not None and not isinstance(item, dict):
            raise TemplaterError(f"merge takes maps, not {kind_of(item)}", _users_origin(item), "write a map here")
        if item is not None:
            spend_size(8 * len(item))
            layers.append(_with_nulls(item))
    return drop_nulls(merge(layers))


def _with_nulls(node: dict[str, Node]) -> dict[str, Node]:
    spend_steps(1)
    result = _like(node, {key: _with_nulls(item) if isinstance(item, dict) else item for key, item in node.items()})
    if isinstance(node, access.WrittenMap):
        result.update(dict.fromkeys(sorted(node.nulled)))
    return result


def _like(original: dict[str, Node], entries: dict[str, Node]) -> Map:
    result = Map(entries)
    if isinstance(original, Map):
        result.at, result.nulled = place(original), original.nulled
    return result


def _users_origin(value: Node) -> Origin | None:
    at = origin(value)
    return at if at and at.rank > TEMPLATE else None


def _strings(value: Node) -> Node:
    if isinstance(value, dict | list | tuple):
        spend_steps(1)
        spend_size(8 * len(value))
    if isinstance(value, dict):
        return _like(value, {key: _strings(item) for key, item in value.items() if item is not None})
    if isinstance(value, list | tuple):
        return [_strings(item) for item in value if item is not None]
    return None if value is None else to_text(value)


def _regex_replace(value: str, pattern: str, replacement: Node) -> str:
    # RE2 is what Helm uses, and no pattern can make it hang.
    from templater.regex import group, replace_all

    template = to_text(replacement)

    def expand(match: Any) -> str:
        def piece(escape: re.Match[str]) -> str:
            name = escape[1] or escape[2]
            if (found := group(match, name) if name else {"n": "\n", "t": "\t", "\\": "\\"}[escape[3]]) is None:
                raise TemplaterError(f"the pattern has no group {name}", hint="write \\\\ for a backslash")
            return found

        result = re.sub(r"\\(?:([0-9]{1,2})|g<(\w+)>|([nt\\]))", piece, template)
        spend_steps(1)
        spend_size(len(result))
        return result

    return replace_all(to_text(pattern), value, expand)


@pass_environment
def _join(environment: Any, value: Node, d: Node = "", attribute: Node = None) -> str:
    getter = jinja_filters.make_attrgetter(environment, attribute)
    return strings.join(d, map(getter, access.iterate(value)))


def _format(value: str, *args: Node, **kwargs: Node) -> str:
    return strings.percent_format(value, kwargs or args)


def _indent(value: str, width: int | str = 4, first: bool = False, blank: bool = False) -> str:
    spend_size(len(value) + (value.count("\n") + 1) * (len(width) if isinstance(width, str) else width))
    return jinja_filters.do_indent(value, width, first, blank)


def _center(value: str, width: int = 80) -> str:
    spend_size(width)
    return value.center(width)


def _number(convert: Function) -> Function:
    """Jinja's `int` and `float` turn a mistake into 0. Ours do so only when given a default."""

    def number(value: Node, default: Node = None, *args: Node, **kwargs: Node) -> Node:
        if defined(value) is None:
            return default
        result = convert(value, default, *args, **kwargs)
        if result is None:
            raise TemplaterError("the value is not a number", _users_origin(value), "write a number here")
        return result

    return number


def _subject_index(function: Function) -> int:
    """Jinja passes some filters its environment or context before the value."""
    return int(hasattr(function, "jinja_pass_arg"))


def _on_text(function: Function) -> Function:
    """A filter of strings: its input is made by our rule, and its result keeps the input's origin."""
    index = _subject_index(function)

    @functools.wraps(function)
    def apply(*args: Any, **kwargs: Any) -> Any:
        value = to_text(args[index])
        result = function(*args[:index], value, *args[index + 1 :], **kwargs)
        if not isinstance(result, str):
            return result
        spend_size(len(result))
        return text(str.__str__(result), origin(value))

    return apply


def _on_collection(function: Function, empty: Node = ()) -> Function:
    """A filter of maps or lists: absent is empty, and the result is never lazy."""
    index = _subject_index(function)

    @functools.wraps(function)
    def apply(*args: Any, **kwargs: Any) -> Any:
        value = defined(args[index])
        if value is None:
            args = (*args[:index], empty, *args[index + 1 :])
        elif not isinstance(value, dict if empty == {} else dict | list | tuple | str):
            wanted = "a map" if empty == {} else "a list"
            message = f"expected {wanted}, not {kind_of(value)}"
            raise TemplaterError(message, _users_origin(value), f"write {wanted} here")
        elif len(value) > SMALL and function not in _CONSTANT_TIME:
            spend_size(len(value))
        result = function(*args, **kwargs)
        if isinstance(result, Iterator):
            return [defined(item) for item in result]
        # Jinja gives Undefined for the first, last, least or greatest of nothing.
        return None if type(result) is Undefined and not value else result

    return apply


def _batch(value: Node, linecount: int, fill_with: Node = None) -> Node:
    spend_size(8 * linecount)
    return jinja_filters.do_batch(value, linecount, fill_with)


def _slice(value: Node, slices: int, fill_with: Node = None) -> Node:
    spend_steps(max(slices, 0))
    return jinja_filters.sync_do_slice(value, slices, fill_with)


def _round(value: Node, precision: int = 0, method: Any = "common") -> Node:
    return jinja_filters.do_round(value, max(-300, min(precision, 300)), method)


_JINJA: dict[str, Any] = jinja_filters.FILTERS
_JINJA_TESTS: dict[str, Any] = jinja_tests.TESTS
_CONSTANT_TIME = (len, _JINJA["first"], _JINJA["last"])
_TEXT_FILTERS: dict[str, Function] = {
    **{name: _JINJA[name] for name in "capitalize lower upper title trim truncate wordcount wordwrap".split()},
    **{name: _JINJA[name] for name in ("e", "escape", "forceescape", "striptags")},
    "b64decode": _b64decode,
    "b64encode": lambda value: base64.b64encode(value.encode()).decode(),
    "center": _center,
    "dns_name": lambda value: value[:63].rstrip("-"),
    "format": _format,
    "indent": _indent,
    "regex_replace": _regex_replace,
    "replace": strings.replace,
    "sha256": lambda value: hashlib.sha256(value.encode()).hexdigest(),
    "version": lambda value: Version(value),
}
_COLLECTION_FILTERS = (
    "count first groupby last length list map max min reject rejectattr reverse select selectattr sort sum unique"
)

FILTERS: dict[str, Function] = {
    **{name: _on_text(function) for name, function in _TEXT_FILTERS.items()},
    **{name: _on_collection(_JINJA[name]) for name in _COLLECTION_FILTERS.split()},
    **{name: _on_collection(_JINJA[name], {}) for name in ("dictsort", "items")},
    **{name: _JINJA[name] for name in ("abs", "filesizeformat")},
    "batch": _on_collection(_batch),
    "d": _default,
    "default": _default,
    "float": _number(jinja_filters.do_float),
    "from_yaml": _from_yaml,
    "int": _number(jinja_filters.do_int),
    "join": _join,
    "merge": _merge,
    "round": _round,
    "slice": _on_collection(_slice),
    "string": lambda value: to_text(value),
    "strings": _strings,
    "to_json": lambda value: _written(value, _JSON.encode),
    "to_yaml": lambda value: _written(value, dump),
    "urlencode": lambda value: jinja_filters.do_urlencode(_strings(value) if value is not None else to_text(value)),
}


def _same(value: Node, other: Node) -> bool:
    return bool(value) == bool(other) if is_boolean(value) and is_boolean(other) else value is other


_TESTS: dict[str, Function] = {
    **{name: test for name, test in _JINJA_TESTS.items() if name != "escaped"},
    "boolean": is_boolean,
    "false": lambda value: _same(value, False),
    "in": access.contains,
    "integer": lambda value: isinstance(value, int) and not is_boolean(value),
    "list": lambda value: isinstance(value, list | tuple),
    "none": lambda value: value is None,
    "number": lambda value: isinstance(value, int | float) and not is_boolean(value),
    "sameas": _same,
    "true": lambda value: _same(value, True),
}


def _strict(test: Function) -> Function:
    index = _subject_index(test)

    @functools.wraps(test)
    def apply(*args: Any) -> Any:
        defined(args[index])
        return test(*args)

    return apply


TESTS: dict[str, Function] = {
    **{name: _strict(test) for name, test in _TESTS.items()},
    "defined": lambda value: not _is_missing(value),
    "undefined": _is_missing,
}


def _fail(message: Node, at: Node = None, hint: Node = None) -> None:
    raise TemplaterError(to_text(message), _users_origin(at), None if hint is None else to_text(hint))


def _nearest(name: Node, choices: Node, typo: bool = False) -> str | None:
    return (misspelt if typo else nearest)(to_text(name), map(to_text, choices or ()))


def _range(*args: int) -> list[int]:
    numbers = range(*args)
    spend_size(32 * len(numbers))
    return list(numbers)


FUNCTIONS: dict[str, Function] = {
    "cycler": Cycler,
    "dict": lambda *args, **kwargs: access.make_map(dict(*args, **kwargs).items()),
    "fail": _fail,
    "joiner": Joiner,
    "namespace": Namespace,
    "nearest": _nearest,
    "range": _range,
}
