"""Each turn of a loop has its own variables, so what a `set` gives one is gone when the turn ends."""

from collections.abc import Iterable, Iterator, Sequence

from jinja2 import nodes

from templater.engine.compiler.top_level import imported_names

_Lost = dict[str, nodes.Name]
"""The targets of `set` in the loops that have ended, by name, until the name is bound again."""


def lost_set(tree: nodes.Template) -> nodes.Name | None:
    """The target of the first `set` in a loop that a later turn, or what follows the loop, seems to count on."""
    search = _Search()
    search.block(tree.body, {})
    return min(search.found, key=lambda name: name.lineno, default=None)


class _Search:
    def __init__(self) -> None:
        self.found: list[nodes.Name] = []

    def block(self, body: Iterable[nodes.Node], lost: _Lost) -> _Lost:
        """Notes each read of a lost value, and returns what is lost at the end."""
        for statement in body:
            lost = self._statement(statement, lost)
        return lost

    def _statement(self, node: nodes.Node, lost: _Lost) -> _Lost:
        if isinstance(node, nodes.For):
            return self._loop(node, lost)
        if isinstance(node, nodes.If):
            return self._branches(node, lost)
        if lost:
            self._read(node.iter_child_nodes(exclude=("body",)), lost)
        if body := getattr(node, "body", None):
            parameters = [*getattr(node, "args", ()), *getattr(node, "targets", ())]
            self.block(body, _without(lost, _stored(parameters)))
        return _without(lost, _bound_by(node)) if lost else lost

    def _branches(self, node: nodes.If, lost: _Lost) -> _Lost:
        branches = [node, *node.elif_]
        self._read([branch.test for branch in branches], lost)
        ends = [self.block(body, lost) for body in (*(branch.body for branch in branches), node.else_)]
        bound_again = {name for end in ends for name in lost if name not in end}
        return _without({name: target for end in ends for name, target in end.items()}, bound_again)

    def _loop(self, loop: nodes.For, lost: _Lost) -> _Lost:
        own = _stored([loop.target])
        self._read([loop.iter], lost)
        self._read(filter(None, [loop.test]), _without(lost, own))
        self.block(loop.else_, lost)
        of_inner_loops = self.block(loop.body, _without(lost, own))
        firsts: _Lost = {}
        for statement in _sets(loop.body):
            for target in _names([statement.target], "store"):
                if target.name not in own and target.name not in firsts:
                    firsts[target.name] = target
                    if _counts(statement, target.name):
                        self.found.append(target)
        if firsts:
            self.found += _kept_for_the_next_turn(loop, firsts)
        return lost | _without(of_inner_loops, {*own, *firsts}) | firsts

    def _read(self, expressions: Iterable[nodes.Node], lost: _Lost) -> None:
        if lost:
            self.found += (lost[name.name] for name in _names(expressions, "load") if name.name in lost)


def _sets(body: Iterable[nodes.Node]) -> Iterator[nodes.Assign | nodes.AssignBlock]:
    """The `set`s of one scope, in order."""
    for statement in body:
        if isinstance(statement, nodes.Assign | nodes.AssignBlock):
            yield statement
        elif isinstance(statement, nodes.If):
            yield from _sets([*statement.body, *statement.elif_, *statement.else_])


def _counts(statement: nodes.Assign | nodes.AssignBlock, name: str) -> bool:
    """Whether it is `set n = n + 1`, which gives the same in every turn."""
    value = statement.node if isinstance(statement, nodes.Assign) else None
    if not isinstance(value, nodes.Add | nodes.Sub):
        return False
    return isinstance(value.left, nodes.Name) and value.left.name == name and isinstance(value.right, nodes.Const)


def _kept_for_the_next_turn(loop: nodes.For, targets: _Lost) -> Iterator[nodes.Name]:
    """The targets that a turn reads before it sets them, and never after."""
    uses = [name for statement in loop.body for name in _in_running_order(statement)]
    last_read = {name.name: index for index, name in enumerate(uses) if name.ctx == "load"}
    first_bound = {name.name: index for index, name in reversed(list(enumerate(uses))) if name.ctx != "load"}
    return (target for name, target in targets.items() if 0 <= last_read.get(name, -1) < first_bound[name])


def _in_running_order(node: nodes.Node) -> Iterator[nodes.Name]:
    if isinstance(node, nodes.Name):
        yield node
    children = list(node.iter_child_nodes())
    if isinstance(node, nodes.Assign | nodes.AssignBlock):
        children = [*children[1:], node.target]
    for child in children:
        yield from _in_running_order(child)


def _names(expressions: Iterable[nodes.Node], *uses: str) -> Iterator[nodes.Name]:
    return (name for expression in expressions for name in _in_running_order(expression) if name.ctx in uses)


def _stored(targets: Sequence[nodes.Node]) -> set[str]:
    return {name.name for name in _names(targets, "store", "param")}


def _bound_by(node: nodes.Node) -> set[str]:
    if isinstance(node, nodes.Assign | nodes.AssignBlock):
        return _stored([node.target])
    return {node.name} if isinstance(node, nodes.Macro) else imported_names(node)


def _without(lost: _Lost, names: set[str]) -> _Lost:
    return {name: target for name, target in lost.items() if name not in names} if names & lost.keys() else lost
