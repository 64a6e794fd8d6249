"""Finds what is wrong with a syntax tree before any of it runs, so that a branch not taken hides nothing."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from jinja2 import nodes

from templater.engine.compiler.syntax import ALLOWED, Refusal, why_refused
from templater.engine.runtime.filters import FILTERS
from templater.engine.runtime.functions import TESTS
from templater.wording import suggest

_SURROGATE = re.compile("[\ud800-\udfff]")


def refuse_mistakes(all_nodes: Sequence[nodes.Node]) -> None:
    """`all_nodes` are those of one tree, parents first."""
    for node in all_nodes:
        if type(node) not in ALLOWED:
            message, hint = why_refused(node)
            raise Refusal(message, node.lineno, hint)
        if check := _CHECKS.get(type(node)):
            check(node)
    tree, kinds = all_nodes[0], set(map(type, all_nodes))
    assert isinstance(tree, nodes.Template)
    if kinds & {nodes.Break, nodes.Continue}:
        _check_jumps(tree.body, in_loop=False)
    if nodes.For in kinds and kinds & {nodes.Assign, nodes.AssignBlock}:
        _check_sets(tree)


def _check_constant(node: nodes.Const) -> None:
    if not (text := str(node.value)).isascii() and _SURROGATE.search(text):
        raise Refusal("half of a surrogate pair is not text", node.lineno, "write the character itself")


def _check_tuple(node: nodes.Tuple) -> None:
    if nodes.Slice in map(type, node.items):
        raise Refusal("a slice cannot stand beside another index", node.lineno, "give each its own brackets")


def _check_call(node: nodes.Call | nodes.Filter | nodes.Test) -> None:
    if len(node.kwargs) > 1:
        _refuse_repeats([str(keyword.key) for keyword in node.kwargs], "argument", node)


def _check_filter(node: nodes.Filter | nodes.Test) -> None:
    what, known = ("filter", FILTERS) if type(node) is nodes.Filter else ("test", TESTS)
    if node.name not in known:
        raise Refusal(f"there is no {what} named {node.name}", node.lineno, suggest(node.name, known))
    _check_call(node)


def _check_macro(node: nodes.Macro | nodes.CallBlock) -> None:
    _refuse_repeats([parameter.name for parameter in node.args], "parameter", node)


def _refuse_repeats(names: Collection[str], what: str, node: nodes.Node) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise Refusal(f"the {what} {name} is repeated", node.lineno, "remove or rename one")
        seen.add(name)


def _check_jumps(body: Iterable[nodes.Node], in_loop: bool) -> None:
    for node in body:
        if type(node) in (nodes.Break, nodes.Continue) and not in_loop:
            hint = "it can leave only a loop around it, in the same macro or call block"
            raise Refusal(f"`{type(node).__name__.lower()}` is outside a loop", node.lineno, hint)
        if type(node) is nodes.For:
            _check_jumps(node.body, in_loop=True)
            _check_jumps(node.else_, in_loop and not node.recursive)
        elif type(node) is nodes.If:
            _check_jumps([*node.body, *node.elif_, *node.else_], in_loop)
        else:
            _check_jumps(getattr(node, "body", ()), in_loop and type(node) not in (nodes.Macro, nodes.CallBlock))


def _check_sets(tree: nodes.Template) -> None:
    from templater.engine.compiler.lost_sets import lost_set

    if lost := lost_set(tree):
        message = f"this value of {lost.name} is lost when the loop's turn ends, but {lost.name} is read after that"
        hint = (
            f"write `{{% set kept = namespace({lost.name}=…) %}}` before the loop, and use kept.{lost.name}; "
            "if the value is for this turn only, give it another name"
        )
        raise Refusal(message, lost.lineno, hint)


_CHECKS: dict[type, Callable[[Any], None]] = {
    nodes.Call: _check_call,
    nodes.CallBlock: _check_macro,
    nodes.Const: _check_constant,
    nodes.Filter: _check_filter,
    nodes.Macro: _check_macro,
    nodes.Test: _check_filter,
    nodes.Tuple: _check_tuple,
}
