"""The filters of the template language."""

import base64
import hashlib
import json
import re
import urllib.parse
from collections.abc import Callable
from typing import Any, cast

from jinja2 import filters as jinja_filters

from templater import limits
from templater.engine.runtime import access, strings
from templater.engine.runtime.adapters import is_missing, on_collection, on_text, users_origin
from templater.engine.runtime.budget import spend_size, spend_steps
from templater.engine.runtime.host import HOST, Function
from templater.engine.runtime.strings import to_text
from templater.engine.runtime.undefined import defined
from templater.engine.runtime.version import Version
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.values.merge import drop_nulls, merge
from templater.yamlio.convert import Copier
from templater.yamlio.nodes import Map, Node, kind_of, origin, place
from templater.yamlio.reader import parse
from templater.yamlio.writer import dump


def _default(value: Node, default_value: Node = "", boolean: bool = False) -> Node:
    return default_value if is_missing(value) or (boolean and not value) else value


def _written(value: Node, write: Callable[[Any], str]) -> str:
    result = write(Copier(limits.OUTPUT_BYTES).copy(defined(value)))
    spend_size(len(result))
    return result


_JSON = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False)


def _to_yaml(value: Node, sort_keys: bool = False) -> str:
    return _written(value, lambda data: dump(_sorted(data) if sort_keys else data))


def _sorted(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _sorted(data[key]) for key in sorted(data)}
    return list(map(_sorted, data)) if isinstance(data, list) else data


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
            raise TemplaterError(f"merge takes maps, not {kind_of(item)}", users_origin(item), "write a map here")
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


def _join(value: Node, d: Node = "", attribute: Node = None) -> str:
    getter = jinja_filters.make_attrgetter(cast(Any, HOST), attribute)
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
            raise TemplaterError("the value is not a number", users_origin(value), "write a number here")
        return result

    return number


def _batch(value: Node, linecount: int, fill_with: Node = None) -> Node:
    spend_size(8 * linecount)
    return jinja_filters.do_batch(value, linecount, fill_with)


def _slice(value: Node, slices: int, fill_with: Node = None) -> Node:
    spend_steps(max(slices, 0))
    return jinja_filters.sync_do_slice(value, slices, fill_with)


def _round(value: Node, precision: int = 0, method: Any = "common") -> Node:
    return jinja_filters.do_round(value, max(-300, min(precision, 300)), method)


_JINJA: dict[str, Any] = jinja_filters.FILTERS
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
    "url_escape": lambda value: urllib.parse.quote(value, safe=""),
    "version": lambda value: Version(value),
}
_COLLECTION_FILTERS = (
    "count first groupby last length list map max min reject rejectattr reverse select selectattr sort sum unique"
)

FILTERS: dict[str, Function] = {
    **{name: on_text(function) for name, function in _TEXT_FILTERS.items()},
    **{name: on_collection(_JINJA[name]) for name in _COLLECTION_FILTERS.split()},
    **{name: on_collection(_JINJA[name], {}) for name in ("dictsort", "items")},
    **{name: _JINJA[name] for name in ("abs", "filesizeformat")},
    "batch": on_collection(_batch),
    "d": _default,
    "default": _default,
    "float": _number(jinja_filters.do_float),
    "from_yaml": _from_yaml,
    "int": _number(jinja_filters.do_int),
    "join": _join,
    "merge": _merge,
    "round": _round,
    "slice": on_collection(_slice),
    "string": lambda value: to_text(value),
    "strings": _strings,
    "to_json": lambda value: _written(value, _JSON.encode),
    "to_yaml": _to_yaml,
    "urlencode": lambda value: jinja_filters.do_urlencode(_strings(value) if value is not None else to_text(value)),
}
HOST.filters = FILTERS
