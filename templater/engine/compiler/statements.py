"""Turns the statements of a syntax tree into blocks, which yield a template's text and its values apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol, cast

from jinja2 import nodes
from jinja2.runtime import LoopContext

from templater.engine.compiler.expressions import BODY, Expressions, constant
from templater.engine.compiler.indenting import indents_itself
from templater.engine.compiler.outline import Outline, Role, read_early
from templater.engine.compiler.parsing import Slot
from templater.engine.compiler.targets import Target, named, target_of
from templater.engine.compiler.wording import Wording
from templater.engine.runtime.access import iterate
from templater.engine.runtime.blocks import Block, Break, Continue, Step, traced
from templater.engine.runtime.context import Context, Expression, Statement, Variables
from templater.engine.runtime.fillers import NOTHING, Hole
from templater.engine.runtime.macros import Signature
from templater.engine.runtime.skeleton import Piece, as_data, as_text
from templater.engine.runtime.undefined import Undefined
from templater.yamlio.nodes import Node

_Turns = Callable[[Node, Variables, Context, list[Node], Callable[..., Node] | None, int], None]
"""Runs a loop over some items. The last two arguments are those of a recursive one: how to go deeper, and its depth."""


class _File(Protocol):
    """What compiling needs of a `Template`."""

    outline: Outline
    wording: Wording

    def blamed(self, step: Callable[[], list[Step]]) -> list[Step]: ...


class Statements:
    """Compiles those of one file."""

    def __init__(self, template: _File) -> None:
        self._template, self._outline, self._wording = template, template.outline, template.wording
        self._expressions = Expressions(template.wording)
        self._result = as_text if template.outline.role is Role.TEXT else as_data

    def block(self, body: Sequence[nodes.Node], at_top: bool = False) -> Block:
        """`at_top` is for statements that are in no macro, loop or block; a branch does not count."""
        return self._block(lambda: [step for node in body for step in self._steps(node, at_top)])

    def _block(self, compile_steps: Callable[[], list[Step]]) -> Block:
        return Block(self._template, partial(self._template.blamed, compile_steps))

    def _steps(self, node: nodes.Node, at_top: bool) -> list[Step]:
        if type(node) is nodes.Output:
            return self._output(node, is_turn=False)
        if type(node) is nodes.CallBlock:
            return [self._block_hole(node, self._expressions.call(node.call, self._macro(node)))]
        if type(node) is nodes.FilterBlock:
            indented = indents_itself(node.filter, self._outline.self_indenting)
            return [self._block_hole(node, self._filtered(node), indented)]
        if type(node) is nodes.For and node.recursive:
            return [self._block_hole(node, self._recursive_loop(node))]
        return [(node.lineno, None, _COMPILERS[type(node)](self, node, at_top))]

    # Text and holes

    def _output(self, node: nodes.Output, is_turn: bool) -> list[Step]:
        """A piece for each hole, and one for any text after the last. `is_turn` if that is all that a loop holds."""
        wording = self._wording
        steps: list[Step] = []
        first = piece = Piece()
        for child in node.nodes:
            if type(child) is nodes.TemplateData:
                piece.add_text(wording.text(cast(Slot, child.data)), wording.at(child))
                continue
            indented = indents_itself(child, self._outline.self_indenting)
            piece.add_hole(Hole(wording.name(child) or "the value", wording.at(child), indented))
            steps.append((child.lineno, piece, self._expressions.of(child, NOTHING)))
            piece = Piece()
        if piece.text:
            steps.append((node.lineno, piece, None))
        if is_turn and first.hole:
            first.turn_length = len(steps)
        return steps

    def _block_hole(self, node: nodes.Node, value: Expression, indented: bool = False) -> Step:
        piece = Piece()
        piece.add_hole(Hole("the block", self._wording.at(node), indented))
        return node.lineno, piece, value

    def _filtered(self, node: nodes.FilterBlock | nodes.AssignBlock) -> Expression:
        """The data of a block, after its filter if it has one."""
        body, result = self.block(node.body), self._result
        apply = node.filter and self._expressions.of(node.filter)

        def value(variables: Variables, context: Context) -> Node:
            inner = variables.copy()
            output: list[Node] = []
            body.run(inner, context, output)
            inner[BODY] = result(output)
            return apply(inner, context) if apply else inner[BODY]

        return value

    # Branches and loops

    def _if(self, node: nodes.If, at_top: bool) -> Statement:
        branches = [
            (branch.lineno, self._expressions.of(branch.test), self.block(branch.body, at_top))
            for branch in (node, *node.elif_)
        ]
        if node.else_:
            branches.append((node.lineno, constant(True), self.block(node.else_, at_top)))
        template = self._template

        def run(variables: Variables, context: Context, output: list[Node]) -> None:
            for line, test, body in branches:
                try:
                    if not test(variables, context):
                        continue
                except Exception as error:
                    raise traced(error, template, line) from None
                body.run(variables, context, output)
                return

        return run

    def _loop(self, node: nodes.For, at_top: bool) -> Statement:
        items, turns = self._items(node), self._turns(node)
        return lambda variables, context, output: turns(items(variables, context), variables, context, output, None, 0)

    def _recursive_loop(self, node: nodes.For) -> Expression:
        items, turns, result = self._items(node), self._turns(node), self._result

        def value(variables: Variables, context: Context) -> Node:
            def level(its_items: Node, deeper: Callable[..., Node], depth: int) -> Node:
                output: list[Node] = []
                turns(iterate(its_items) if depth else its_items, variables, context, output, deeper, depth)
                return result(output)

            return level(items(variables, context), level, 0)

        return value

    def _items(self, node: nodes.For) -> Expression:
        value, name = self._expressions.of(node.iter), self._wording.name(node.iter)
        return lambda variables, context: iterate(value(variables, context), name)

    def _turns(self, node: nodes.For) -> _Turns:
        target = target_of(node.target, self._wording)
        passing = node.test and self._passing(node.test, target)
        otherwise = self.block(node.else_) if node.else_ else None
        has_loop = "loop" in self._outline.names
        if len(node.body) == 1 and type(only := node.body[0]) is nodes.Output:
            body = self._block(lambda: self._output(only, is_turn=True))
        else:
            body = self.block(node.body)

        def run(
            items: Node, variables: Variables, context: Context, output: list[Node], deeper: Any, depth: int
        ) -> None:
            if passing:
                items = passing(items, variables, context)
            if has_loop:
                items = LoopContext(items, Undefined, deeper, depth)
            # As in Jinja, a turn that is left by `break` or `continue` does not keep the `else` from running.
            finished_a_turn = False
            for item in items:
                inner = variables.copy()
                if has_loop:
                    item, inner["loop"] = item
                target(inner, context, item)
                try:
                    body.run(inner, context, output)
                except Break:
                    break
                except Continue:
                    continue
                finished_a_turn = True
            if otherwise and not finished_a_turn:
                otherwise.run(variables.copy(), context, output)

        return run

    def _passing(self, node: nodes.Node, target: Target) -> Callable[[Node, Variables, Context], Iterator[Node]]:
        """The items of `for … if`. Each is tested only in its turn, as the last may have changed a namespace."""
        test, template = self._expressions.of(node), self._template

        def passing(items: Iterable[Node], variables: Variables, context: Context) -> Iterator[Node]:
            inner = variables.copy()
            try:
                for item in items:
                    target(inner, context, item)
                    if test(inner, context):
                        yield item
            except Exception as error:
                raise traced(error, template, node.lineno) from None

        return passing

    def _jump(self, node: nodes.Break | nodes.Continue, at_top: bool) -> Statement:
        jump = Break if type(node) is nodes.Break else Continue

        def run(variables: Variables, context: Context, output: list[Node]) -> None:
            raise jump

        return run

    # Names

    def _do(self, node: nodes.ExprStmt, at_top: bool) -> Statement:
        value = self._expressions.of(node.node)
        return lambda variables, context, output: value(variables, context)

    def _set(self, node: nodes.Assign | nodes.AssignBlock, at_top: bool) -> Statement:
        value = self._expressions.of(node.node) if isinstance(node, nodes.Assign) else self._filtered(node)
        if type(node.target) is nodes.Name:
            return _binding(node.target.name, at_top, value)
        target = target_of(node.target, self._wording, at_top)
        return lambda variables, context, output: target(variables, context, value(variables, context))

    def _with(self, node: nodes.With, at_top: bool) -> Statement:
        targets = [target_of(target, self._wording) for target in node.targets]
        pairs = list(zip(targets, map(self._expressions.of, node.values), strict=True))
        body = self.block(node.body)

        def run(variables: Variables, context: Context, output: list[Node]) -> None:
            inner = variables.copy()
            for target, value in pairs:
                target(inner, context, value(variables, context))
            body.run(inner, context, output)

        return run

    def _definition(self, node: nodes.Macro, at_top: bool) -> Statement:
        macro = self._macro(node)
        if at_top and self._outline.role is Role.MACROS and not node.args:
            return _binding(node.name, at_top, lambda variables, context: context.shared(macro(variables, context)))
        return _binding(node.name, at_top, macro)

    def _macro(self, node: nodes.Macro | nodes.CallBlock) -> Expression:
        """Makes the function that a template calls."""
        parameters = [parameter.name for parameter in node.args]
        defaults = dict(zip(reversed(parameters), map(self._expressions.of, reversed(node.defaults)), strict=False))
        implicit = self._outline.implicit(node)
        name = node.name if type(node) is nodes.Macro else "caller"
        template, line, body, result = self._template, node.lineno, self.block(node.body), self._result
        bind = Signature(name, parameters, defaults, implicit, read_early(node), template, line).bind
        has_parameters = bool(parameters or implicit)

        def define(variables: Variables, context: Context) -> Callable[..., Node]:
            def macro(*args: Node, **kwargs: Node) -> Node:
                inner = variables.copy()
                if has_parameters or args or kwargs:
                    bind(args, kwargs, inner, context)
                output: list[Node] = []
                body.run(inner, context, output)
                try:
                    return result(output)
                except Exception as error:
                    raise traced(error, template, line) from None

            return macro

        return define

    def _import(self, node: nodes.Import, at_top: bool) -> Statement:
        return _binding(node.target, at_top, self._module(node))

    def _import_from(self, node: nodes.FromImport, at_top: bool) -> Statement:
        module, file = self._module(node), self._expressions.of(node.template)
        pairs = [(entry, entry) if isinstance(entry, str) else entry for entry in node.names]
        targets = [(name, named(alias, at_top)) for name, alias in pairs]

        def run(variables: Variables, context: Context, output: list[Node]) -> None:
            exported = module(variables, context)
            for name, target in targets:
                if name in exported:
                    target(variables, context, exported[name])
                else:
                    message = f"{file(variables, context)} does not export the requested name {name!r}"
                    target(variables, context, Undefined(message, name=name))

        return run

    def _module(self, node: nodes.Import | nodes.FromImport) -> Expression:
        name, with_context = self._expressions.of(node.template), node.with_context
        return lambda variables, context: context.module(name(variables, context), variables if with_context else None)


def _binding(name: str, at_top: bool, value: Expression) -> Statement:
    def run(variables: Variables, context: Context, output: list[Node]) -> None:
        (context if at_top else variables)[name] = value(variables, context)

    return run


_COMPILERS: dict[type, Callable[[Statements, Any, bool], Statement]] = {
    nodes.Assign: Statements._set,
    nodes.AssignBlock: Statements._set,
    nodes.Break: Statements._jump,
    nodes.Continue: Statements._jump,
    nodes.ExprStmt: Statements._do,
    nodes.For: Statements._loop,
    nodes.FromImport: Statements._import_from,
    nodes.If: Statements._if,
    nodes.Import: Statements._import,
    nodes.Macro: Statements._definition,
    nodes.With: Statements._with,
}
