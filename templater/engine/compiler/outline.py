"""A template without its name, its text and the words of its tags, which is all that parsing and compiling depend on.

Copies of a chart, and templates that a script wrote, have their outlines in common, and so are compiled once.
"""

import enum
import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from typing import TypeVar, cast

from jinja2 import nodes
from jinja2.nodes import Filter, Macro, Test

from templater.engine.compiler.codegen import Code, Generator
from templater.engine.compiler.guards import guard_of
from templater.engine.compiler.indenting import self_indenting_names
from templater.engine.compiler.parsing import ENVIRONMENT, OutlinePart, parse
from templater.engine.compiler.syntax import ALLOWED, Refusal, why_refused
from templater.engine.compiler.top_level import first_line_with_state
from templater.engine.runtime import filters, functions
from templater.wording import suggest

_WORDING = re.compile(r"\w")
_SURROGATE = re.compile("[\ud800-\udfff]")

_Node = TypeVar("_Node", bound=nodes.Node)


class Role(enum.Enum):
    """What a file is run for: YAML documents, macros to import, or the result of `text()`."""

    DOCUMENTS = enum.auto()
    MACROS = enum.auto()
    TEXT = enum.auto()


class Outline:
    """A checked syntax tree, and its code as that is asked for. Mistakes are raised as `TemplateSyntaxError`."""

    def __init__(self, parts: Sequence[OutlinePart], role: Role) -> None:
        self._role = role
        self._tree = parse(parts)
        self._macros: dict[int, Code] = {}
        self.nodes = _all_nodes(self._tree)
        """Every node of the tree, parents first."""
        for node in self.nodes:
            _check(node)
        kinds = set(map(type, self.nodes))
        if nodes.For in kinds and kinds & {nodes.Assign, nodes.AssignBlock}:
            _check_sets(self._tree)
        if role is Role.MACROS and (line := first_line_with_state(self._tree)):
            message = "the top level of an imported file holds only macros, imports and constant `set`s"
            hint = "move this into a macro; here it would be carried from one release into the next"
            raise Refusal(message, line, hint)

    def nodes_of(self, *types: type[_Node]) -> list[_Node]:
        """The nodes of exactly these types, parents first. `isinstance` is slow on Jinja's classes."""
        wanted = frozenset(types)
        return cast(list[_Node], [node for node in self.nodes if type(node) in wanted])

    @cached_property
    def guard(self) -> Code | None:
        """For a template that is one `{% if %}`, the code of its condition."""
        guard = guard_of(self._tree) if self._role is Role.DOCUMENTS else None
        return self._compile(lambda generator: generator.write_guard(guard)) if guard else None

    @cached_property
    def whole(self) -> Code:
        """The code that runs the file."""
        return self._compile(lambda generator: generator.write_file(self._tree, self._role is not Role.MACROS))

    def macro(self, node: Macro) -> Code:
        """The code that makes one of the top-level macros."""
        if id(node) not in self._macros:
            self._macros[id(node)] = self._compile(lambda generator: generator.write_macro(node))
        return self._macros[id(node)]

    @cached_property
    def _indented(self) -> set[str]:
        return self_indenting_names(self.nodes)

    def _compile(self, write: Callable[[Generator], None]) -> Code:
        generator = Generator(ENVIRONMENT, self._role is Role.TEXT, self._indented)
        write(generator)
        return generator.compiled()


_shared = lru_cache(maxsize=4096)(Outline)


def outline_of(parts: Sequence[OutlinePart], role: Role) -> Outline:
    """An imported file keeps its text, as its top level may hold YAML comments and no other text."""
    return _shared(tuple(parts if role is Role.MACROS else map(_without_wording, parts)), role)


def _without_wording(part: OutlinePart) -> OutlinePart:
    """Blanks and punctuation stay, as `guard_of` and `self_indenting_names` tell them from other text."""
    line, content = part
    return (line, "text") if isinstance(content, str) and _WORDING.search(content) else part


def _all_nodes(tree: nodes.Template) -> list[nodes.Node]:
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


def _check(node: nodes.Node) -> None:
    if type(node) not in ALLOWED:
        message, hint = why_refused(node)
        raise Refusal(message, node.lineno, hint)
    if type(node) is Filter:
        _check_name(node, "filter", filters.FILTERS)
    elif type(node) is Test:
        _check_name(node, "test", functions.TESTS)
    elif type(node) is nodes.Const and not (text := str(node.value)).isascii() and _SURROGATE.search(text):
        raise Refusal("half of a surrogate pair is not text", node.lineno, "write the character itself")


def _check_sets(tree: nodes.Template) -> None:
    from templater.engine.compiler.lost_sets import lost_set

    if lost := lost_set(tree):
        message = f"this value of {lost.name} is lost when the loop's turn ends, but {lost.name} is read after that"
        hint = (
            f"write `{{% set kept = namespace({lost.name}=…) %}}` before the loop, and use kept.{lost.name}; "
            "if the value is for this turn only, give it another name"
        )
        raise Refusal(message, lost.lineno, hint)


def _check_name(node: Filter | Test, what: str, known: Collection[str]) -> None:
    # Jinja reports an unknown filter inside an `if` only when that branch runs.
    if node.name not in known:
        raise Refusal(f"there is no {what} named {node.name}", node.lineno, suggest(node.name, known))
