"""What Jinja's filters ask of their environment. Its own `Environment` would import a compiler that we do not use."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from templater.engine.runtime import access
from templater.engine.runtime.undefined import Undefined, defined
from templater.errors import TemplaterError
from templater.wording import suggest
from templater.yamlio.nodes import Node

Function = Callable[..., Any]


class Host:
    """Is a filter's environment, its context and its evaluation context, whichever it takes."""

    autoescape = is_async = False
    newline_sequence = "\n"
    policies = {"truncate.leeway": 5}
    undefined = Undefined

    def __init__(self) -> None:
        self.environment = self
        self.filters: dict[str, Function] = {}
        self.tests: dict[str, Function] = {}

    def adopt(self, function: Function) -> Function:
        """One of Jinja's filters or tests, as a function whose first argument is the value."""
        return partial(function, self) if hasattr(function, "jinja_pass_arg") else function

    def getitem(self, value: Node, key: Node) -> Node:
        """How filters such as `map(attribute=…)` look into a value."""
        return access.lookup(value, (key,), access.NOWHERE)

    def call_filter(self, name: Node, value: Node, args: Sequence[Node], kwargs: Node, context: object) -> Node:
        return _named(self.filters, "filter", name)(value, *args, **kwargs)

    def call_test(self, name: Node, value: Node, args: Sequence[Node], kwargs: Node, context: object) -> Node:
        return _named(self.tests, "test", name)(value, *args, **kwargs)


def _named(functions: Mapping[str, Function], what: str, name: Node) -> Function:
    if defined(name) not in functions:
        raise TemplaterError(f"there is no {what} named {name}", hint=suggest(str(name), functions))
    return functions[name]


HOST = Host()
