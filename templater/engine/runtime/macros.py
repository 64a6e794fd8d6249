"""The macros of an imported file. Most renders call few of them, so each is compiled when it is first called."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from jinja2.runtime import Context, Macro


class LazyMacro:
    """Calls the macro that `define` makes for the file's context."""

    def __init__(self, define: Callable[[Context], Macro], has_parameters: bool, context: Context) -> None:
        self.has_parameters = has_parameters
        self._define, self._context = define, context

    @cached_property
    def _macro(self) -> Macro:
        return self._define(self._context)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._macro(*args, **kwargs)
