"""Turns the expressions of a syntax tree into functions, which reach into values only through `access`."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from jinja2 import nodes

from templater.engine.compiler.wording import Wording, chain
from templater.engine.runtime import access
from templater.engine.runtime.access import lookup, make_map, method
from templater.engine.runtime.context import Context, Expression, Variables
from templater.engine.runtime.filters import FILTERS
from templater.engine.runtime.functions import TESTS
from templater.engine.runtime.strings import tilde
from templater.engine.runtime.undefined import defined
from templater.yamlio.nodes import Node

BODY = "the block"
"""The variable in which the filter of a block finds the block's data. No template can spell it."""

_OPERATORS: dict[type, Callable[..., Node]] = {
    nodes.Add: access.add,
    nodes.Sub: operator.sub,
    nodes.Mul: access.multiply,
    nodes.Div: operator.truediv,
    nodes.FloorDiv: operator.floordiv,
    nodes.Mod: access.modulo,
    nodes.Pow: access.power,
    nodes.Neg: operator.neg,
    nodes.Pos: operator.pos,
    nodes.Not: operator.not_,
}
_COMPARISONS: dict[str, Callable[[Node, Node], Node]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "in": access.contains,
    "notin": lambda item, container: not access.contains(item, container),
}

_Many = Callable[[Variables, Context], list[Node]]


def constant(value: Node) -> Expression:
    return lambda variables, context: value


def variable(name: str) -> Expression:
    return lambda variables, context: (variables if name in variables else context)[name]


class Expressions:
    """Compiles those of one file."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    def of(self, node: nodes.Node, otherwise: Node = None) -> Expression:
        """Where its result is that of an inline `if` that has no `else`, the function gives `otherwise`."""
        if type(node) is nodes.CondExpr:
            return self._choice(node, otherwise)
        if type(node) is nodes.And or type(node) is nodes.Or:
            return self._logic(node, otherwise)
        return _COMPILERS[type(node)](self, node)

    def call(self, node: nodes.Call, caller: Expression | None = None) -> Expression:
        """`caller` makes the macro that a call block passes on."""
        callee, arguments = self._callee(node.node), [self.of(argument) for argument in node.args]
        if caller or not _is_positional(node):
            return self._application(callee, arguments, node, caller)
        return _positional_call(callee, arguments)

    def _choice(self, node: nodes.CondExpr, otherwise: Node) -> Expression:
        test, first = self.of(node.test), self.of(node.expr1, otherwise)
        second = self.of(node.expr2, otherwise) if node.expr2 else constant(otherwise)
        return lambda variables, context: (first if test(variables, context) else second)(variables, context)

    def _logic(self, node: nodes.And | nodes.Or, otherwise: Node) -> Expression:
        left, right = self.of(node.left), self.of(node.right, otherwise)
        if type(node) is nodes.And:
            return lambda variables, context: left(variables, context) and right(variables, context)
        return lambda variables, context: left(variables, context) or right(variables, context)

    def _constant(self, node: nodes.Const) -> Expression:
        return constant(self._wording.word(node.value))

    def _name(self, node: nodes.Name) -> Expression:
        return variable(node.name)

    def _tuple(self, node: nodes.Tuple) -> Expression:
        items = _many([self.of(item) for item in node.items])
        return lambda variables, context: tuple(items(variables, context))

    def _list(self, node: nodes.List) -> Expression:
        constants = [self._wording.word(item.value) for item in node.items if type(item) is nodes.Const]
        if len(constants) == len(node.items):
            return constant(constants)  # no template can change a list
        items = [self.of(item) for item in node.items]
        return lambda variables, context: [defined(item(variables, context)) for item in items]

    def _map(self, node: nodes.Dict) -> Expression:
        pairs = [(self.of(pair.key), self.of(pair.value)) for pair in node.items]
        return lambda variables, context: make_map(
            [(key(variables, context), value(variables, context)) for key, value in pairs]
        )

    def _concatenation(self, node: nodes.Concat) -> Expression:
        parts = _many([self.of(part, "") for part in node.nodes])
        return lambda variables, context: tilde(parts(variables, context))

    def _unary(self, node: nodes.UnaryExpr) -> Expression:
        return self._applied(_OPERATORS[type(node)], self.of(node.node), ())

    def _binary(self, node: nodes.BinExpr) -> Expression:
        return self._applied(_OPERATORS[type(node)], self.of(node.left), [node.right])

    def _applied(self, function: Callable[..., Node], subject: Expression, others: Sequence[nodes.Node]) -> Expression:
        """An operator, filter or test. The commonest forms are written out, which spares each of them a call or two."""
        if not others:
            return lambda variables, context: function(subject(variables, context))
        if len(others) > 1:
            return _positional_call(constant(function), [subject, *map(self.of, others)])
        if type(other := others[0]) is nodes.Const:
            fixed = self._wording.word(other.value)
            return lambda variables, context: function(subject(variables, context), fixed)
        second = self.of(other)
        return lambda variables, context: function(subject(variables, context), second(variables, context))

    def _comparison(self, node: nodes.Compare) -> Expression:
        first = self.of(node.expr)
        if len(node.ops) == 1:
            return self._applied(_COMPARISONS[node.ops[0].op], first, [node.ops[0].expr])
        links = [(_COMPARISONS[link.op], self.of(link.expr)) for link in node.ops]

        def compare(variables: Variables, context: Context) -> bool:
            left = first(variables, context)
            for holds, operand in links:
                right = operand(variables, context)
                if not holds(left, right):
                    return False
                left = right
            return True

        return compare

    def _site(self, node: nodes.Node) -> access.Site:
        return self._wording.name(node), self._wording.at(node)

    def _path(self, node: nodes.Getattr | nodes.Getitem) -> Expression:
        root, steps = chain(node)
        return self._reach(lookup, root, tuple(map(self._wording.word, steps)))

    def _reach(self, into: Callable[[Node, Any, access.Site], Node], node: nodes.Node, key: object) -> Expression:
        """Reaches into the value of `node`. That is nearly always a variable, which is then spared a call."""
        site = self._site(node)
        if type(node) is nodes.Name:
            name = node.name
            return lambda variables, context: into((variables if name in variables else context)[name], key, site)
        owner = self.of(node)
        return lambda variables, context: into(owner(variables, context), key, site)

    def _item(self, node: nodes.Getitem) -> Expression:
        if type(node.arg) is nodes.Const:
            return self._path(node)
        if type(node.arg) is nodes.Slice:
            parts = (node.node, node.arg.start, node.arg.stop, node.arg.step)
            arguments = _many([self.of(part) if part else constant(None) for part in parts])
            return lambda variables, context: access.sliced(*arguments(variables, context))
        owner, key, site = self.of(node.node), self.of(node.arg), self._site(node.node)
        return lambda variables, context: lookup(owner(variables, context), (key(variables, context),), site)

    def _callee(self, node: nodes.Node) -> Expression:
        if type(node) is nodes.Getattr:
            return self._reach(method, node.node, self._wording.word(node.attr))
        return self.of(node)

    def _filter(self, node: nodes.Filter | nodes.Test) -> Expression:
        function = (FILTERS if type(node) is nodes.Filter else TESTS)[node.name]
        subject = self.of(node.node) if node.node else variable(BODY)
        if _is_positional(node):
            return self._applied(function, subject, node.args)
        return self._application(constant(function), [subject, *map(self.of, node.args)], node)

    def _application(
        self,
        callee: Expression,
        positional: Sequence[Expression],
        node: nodes.Call | nodes.Filter | nodes.Test,
        caller: Expression | None = None,
    ) -> Expression:
        """A call that has named arguments, a `*` or a `**`."""
        args = _many(positional)
        named = {str(keyword.key): self.of(keyword.value) for keyword in node.kwargs}
        if caller:
            named["caller"] = caller
        more = self.of(node.dyn_args) if node.dyn_args else constant(())
        more_named = self.of(node.dyn_kwargs) if node.dyn_kwargs else constant({})
        return lambda variables, context: callee(variables, context)(
            *args(variables, context),
            *more(variables, context),
            **{name: argument(variables, context) for name, argument in named.items()},
            **more_named(variables, context),
        )


def _is_positional(node: nodes.Call | nodes.Filter | nodes.Test) -> bool:
    return not (node.kwargs or node.dyn_args or node.dyn_kwargs)


def _positional_call(callee: Expression, arguments: Sequence[Expression]) -> Expression:
    """Python calls a function several times faster when the number of its arguments is written out."""
    match arguments:
        case []:
            return lambda variables, context: callee(variables, context)()
        case [only]:
            return lambda variables, context: callee(variables, context)(only(variables, context))
        case [first, second]:
            return lambda variables, context: callee(variables, context)(
                first(variables, context), second(variables, context)
            )
    every = _many(arguments)
    return lambda variables, context: callee(variables, context)(*every(variables, context))


def _many(expressions: Sequence[Expression]) -> _Many:
    def values(variables: Variables, context: Context) -> list[Node]:
        found = []
        for expression in expressions:  # a comprehension would be one more call
            found.append(expression(variables, context))
        return found

    return values


_COMPILERS: dict[type, Callable[[Expressions, Any], Expression]] = {
    **{kind: Expressions._unary if issubclass(kind, nodes.UnaryExpr) else Expressions._binary for kind in _OPERATORS},
    nodes.Call: Expressions.call,
    nodes.Compare: Expressions._comparison,
    nodes.Concat: Expressions._concatenation,
    nodes.Const: Expressions._constant,
    nodes.Dict: Expressions._map,
    nodes.Filter: Expressions._filter,
    nodes.Getattr: Expressions._path,
    nodes.Getitem: Expressions._item,
    nodes.List: Expressions._list,
    nodes.Name: Expressions._name,
    nodes.Test: Expressions._filter,
    nodes.Tuple: Expressions._tuple,
}
