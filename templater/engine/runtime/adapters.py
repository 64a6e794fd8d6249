"""Makes ordinary functions, Jinja's among them, follow our rules for strings and absent values."""

from collections.abc import Iterator
from typing import Any

from jinja2 import filters as jinja_filters

from templater.engine.runtime.budget import SMALL, spend_size
from templater.engine.runtime.host import HOST, Function
from templater.engine.runtime.strings import to_text
from templater.engine.runtime.undefined import Undefined, defined
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.yamlio.nodes import Node, kind_of, origin, text

_CONSTANT_TIME = (len, jinja_filters.FILTERS["first"], jinja_filters.FILTERS["last"])


def is_missing(value: Node) -> bool:
    """Whether a value is absent or undefined."""
    return value is None or type(value) is Undefined


def users_origin(value: Node) -> Origin | None:
    """Where a value was written, unless that was in a template."""
    at = origin(value)
    return at if at and at.rank > TEMPLATE else None


def on_text(function: Function) -> Function:
    """A filter of strings: its input is made by our rule, and its result keeps the input's origin."""
    adopted = HOST.adopt(function)

    def apply(subject: Node, /, *args: Any, **kwargs: Any) -> Any:
        value = to_text(subject)
        result = adopted(value, *args, **kwargs)
        if not isinstance(result, str):
            return result
        spend_size(len(result))
        return text(str.__str__(result), origin(value))

    return apply


def on_collection(function: Function, empty: Node = ()) -> Function:
    """A filter of maps or lists: absent is empty, and the result is never lazy."""
    adopted = HOST.adopt(function)
    kinds, wanted = ((dict,), "a map") if empty == {} else ((dict, list, tuple, str), "a list")

    def apply(value: Node, /, *args: Any, **kwargs: Any) -> Any:
        if value is None:
            value = empty
        elif not isinstance(value, kinds):
            message = f"expected {wanted}, not {kind_of(defined(value))}"
            raise TemplaterError(message, users_origin(value), f"write {wanted} here")
        elif len(value) > SMALL and function not in _CONSTANT_TIME:
            spend_size(len(value))
        result = adopted(value, *args, **kwargs)
        if isinstance(result, Iterator):
            return [defined(item) for item in result]
        # Jinja gives Undefined for the first, last, least or greatest of nothing.
        return None if type(result) is Undefined and not value else result

    return apply
