"""The tests and plain functions of the template language."""

from typing import Any

from jinja2 import tests as jinja_tests
from jinja2.utils import Cycler, Joiner, Namespace

from templater.engine.runtime import access
from templater.engine.runtime.adapters import is_missing, users_origin
from templater.engine.runtime.budget import spend_size
from templater.engine.runtime.host import HOST, Function
from templater.engine.runtime.strings import to_text
from templater.engine.runtime.undefined import defined
from templater.errors import TemplaterError
from templater.values.unused import report_unused
from templater.wording import misspelt, nearest
from templater.yamlio.nodes import Node, is_boolean

_JINJA_TESTS: dict[str, Any] = jinja_tests.TESTS


def _same(value: Node, other: Node) -> bool:
    return bool(value) == bool(other) if is_boolean(value) and is_boolean(other) else value is other


def _matching(value: Node, pattern: Node) -> bool:
    from templater.regex import compile_regex

    expression = compile_regex(to_text(pattern))
    if value is None:
        return False
    spend_size(len(subject := to_text(value)))
    return expression.search(subject) is not None


_TESTS: dict[str, Function] = {
    **{name: test for name, test in _JINJA_TESTS.items() if name != "escaped"},
    "boolean": is_boolean,
    "false": lambda value: _same(value, False),
    "in": access.contains,
    "integer": lambda value: isinstance(value, int) and not is_boolean(value),
    "list": lambda value: isinstance(value, list | tuple),
    "matching": _matching,
    "none": lambda value: value is None,
    "number": lambda value: isinstance(value, int | float) and not is_boolean(value),
    "sameas": _same,
    "true": lambda value: _same(value, True),
}


def _strict(test: Function) -> Function:
    adopted = HOST.adopt(test)
    return lambda value, *args: adopted(defined(value), *args)


TESTS: dict[str, Function] = {
    **{name: _strict(test) for name, test in _TESTS.items()},
    "defined": lambda value: not is_missing(value),
    "undefined": is_missing,
}
HOST.tests = TESTS


def _fail(message: Node, at: Node = None, hint: Node = None) -> None:
    raise TemplaterError(to_text(message), users_origin(at), None if hint is None else to_text(hint))


def _warn_unused(path: Node, at: Node = None, hint: Node = None) -> None:
    field, advice = to_text(path), None if hint is None else to_text(hint)
    spend_size(len(field) + len(advice or ""))
    report_unused(field, users_origin(at), advice)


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
    "warn_unused": _warn_unused,
}
