"""A template without its name, its text and the words of its tags, which is all that parsing depends on.

Copies of a chart, and templates that a script wrote, have their outlines in common, and so are parsed once.
"""

import enum
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TypeVar, cast

from jinja2 import nodes

from templater.engine.compiler.indenting import self_indenting_names
from templater.engine.compiler.mistakes import refuse_mistakes
from templater.engine.compiler.parsing import OutlinePart, parse
from templater.engine.compiler.syntax import Refusal
from templater.engine.compiler.top_level import exported_names, first_line_with_state
from templater.engine.runtime.macros import IMPLICIT

_WORDING = re.compile(r"\w")

_Node = TypeVar("_Node", bound=nodes.Node)


class Role(enum.Enum):
    """What a file is run for: YAML documents, macros to import, or the result of `text()`."""

    DOCUMENTS = enum.auto()
    MACROS = enum.auto()
    TEXT = enum.auto()


class Outline:
    """A checked syntax tree. Mistakes are raised as `TemplateSyntaxError`."""

    def __init__(self, parts: Sequence[OutlinePart], role: Role) -> None:
        self.role = role
        self.tree = parse(parts)
        self.nodes = _all_nodes(self.tree)
        """Every node of the tree, parents first."""
        refuse_mistakes(self.nodes)
        if role is Role.MACROS and (line := first_line_with_state(self.tree)):
            message = "the top level of an imported file holds only macros, imports and constant `set`s"
            hint = "move this into a macro; here it would be carried from one release into the next"
            raise Refusal(message, line, hint)

    def nodes_of(self, *types: type[_Node]) -> list[_Node]:
        """The nodes of exactly these types, parents first. `isinstance` is slow on Jinja's classes."""
        wanted = frozenset(types)
        return cast(list[_Node], [node for node in self.nodes if type(node) in wanted])

    @cached_property
    def names(self) -> set[str]:
        """Those of all its variables."""
        return {node.name for node in self.nodes_of(nodes.Name)}

    @cached_property
    def exported(self) -> list[str]:
        """The names that an importer gets."""
        return exported_names(self.tree)

    @cached_property
    def self_indenting(self) -> set[str]:
        """The variables and macros whose text is indented by hand."""
        return self_indenting_names(self.nodes)

    def implicit(self, macro: nodes.Macro | nodes.CallBlock) -> set[str]:
        """The parameters that a macro has by reading them, before it binds such a name itself."""
        if not (wanted := self.names.intersection(IMPLICIT)):
            return wanted
        uses = [*macro.args, *(name for statement in macro.body for name in statement.find_all(nodes.Name))]
        first_uses = {name.name: name.ctx for name in reversed(uses)}
        return {name for name in wanted if first_uses.get(name) == "load"}


def read_early(macro: nodes.Macro | nodes.CallBlock) -> set[str]:
    """The parameters that are read by their own default, or by one before it."""
    unbound: set[str] = set()
    found: set[str] = set()
    for parameter, default in zip(reversed(macro.args), reversed(macro.defaults), strict=False):
        unbound.add(parameter.name)
        if type(default) is not nodes.Const:
            found |= unbound.intersection(node.name for node in _all_nodes(default) if type(node) is nodes.Name)
    return found


_shared = lru_cache(maxsize=4096)(Outline)


def outline_of(parts: Sequence[OutlinePart], role: Role) -> Outline:
    """An imported file keeps its text, as its top level may hold YAML comments and no other text."""
    return _shared(tuple(parts if role is Role.MACROS else map(_without_wording, parts)), role)


def _without_wording(part: OutlinePart) -> OutlinePart:
    """Blanks and punctuation stay, as `self_indenting_names` tells them from other text."""
    line, content = part
    return (line, "text") if isinstance(content, str) and _WORDING.search(content) else part


def _all_nodes(tree: nodes.Node) -> list[nodes.Node]:
    found: list[nodes.Node] = [tree]
    for node in found:
        # This is `iter_child_nodes`, without its two generators for each node, which slow every start.
        for field in node.fields:
            child = getattr(node, field)
            if isinstance(child, nodes.Node):
                found.append(child)
            elif isinstance(child, list):
                found += [item for item in child if isinstance(item, nodes.Node)]
    return found
