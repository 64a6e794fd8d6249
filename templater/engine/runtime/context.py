"""What a compiled template is run with."""

from collections.abc import Callable
from typing import Any

from templater.engine.runtime.access import Module
from templater.yamlio.nodes import Node

Variables = dict[str, Any]
"""What is bound inside a macro, loop or block. Each of those starts with a copy of the variables around it."""


class Context(dict[str, Any]):
    """One run of a file, which holds the names that its top level binds. `__missing__` gives any other name."""

    def module(self, name: Node, variables: Variables | None) -> Module:
        """What `{% import name %}` gives. `variables` are the importer's own, for an import `with context`."""
        raise NotImplementedError

    def shared(self, macro: Callable[..., Node]) -> Callable[..., Node]:
        """What to call for a top-level macro of an imported file that has no parameters."""
        raise NotImplementedError


Expression = Callable[[Variables, Context], Node]
Statement = Callable[[Variables, Context, list[Node]], None]
"""Adds pieces of text and the values of their holes to the list, in turn."""
