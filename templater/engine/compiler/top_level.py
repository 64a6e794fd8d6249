"""An imported file runs once for all releases, so its top level must not depend on any."""

from jinja2 import nodes

from templater.engine.runtime.undefined import GLOBAL_NAMES

_NOT_CONSTANT = {*GLOBAL_NAMES, "namespace", "cycler", "joiner"}


def first_line_with_state(tree: nodes.Template) -> int | None:
    """The first line that is not a macro, an import or a constant `set`."""
    scope = _Scope()
    for statement in tree.body:
        if stray := scope.take(statement):
            return _first_line(stray)
    return None


class _Scope:
    """The names that the top level has made so far."""

    def __init__(self) -> None:
        self._defined: set[str] = set()
        self._callables: set[str] = set()  # the names that may hold a macro, which may read the release

    def take(self, statement: nodes.Node) -> nodes.Node | None:
        """Notes the names that a statement makes, and returns the part of it that is not constant, if any."""
        if isinstance(statement, nodes.Macro):
            self._callables.add(statement.name)
            return None
        if isinstance(statement, nodes.Output):
            return next((child for child in statement.nodes if not _is_blank(child)), None)
        if isinstance(statement, nodes.Import | nodes.FromImport | nodes.Assign | nodes.AssignBlock):
            return self._take_binding(statement)
        return statement

    def _take_binding(self, statement: nodes.Node) -> nodes.Node | None:
        names = list(statement.find_all(nodes.Name))
        imported = imported_names(statement)
        made = imported | {name.name for name in names if name.ctx == "store"}
        changing = _NOT_CONSTANT - self._defined
        stray = next((name for name in names if name.ctx == "load" and name.name in changing), None)
        self._defined |= made
        if imported or any(name.name in self._callables for name in names):
            self._callables |= made
            return stray or statement.find(nodes.Call)
        return stray


def _first_line(node: nodes.Node) -> int:
    """A node's line; for text, the first that is not empty."""
    if not isinstance(node, nodes.TemplateData):
        return node.lineno
    leading_space = node.data.removesuffix(node.data.lstrip())
    return node.lineno + leading_space.count("\n")


def imported_names(node: nodes.Node) -> set[str]:
    """The names that a statement binds, if it is an import."""
    if isinstance(node, nodes.FromImport):
        return {name if isinstance(name, str) else name[1] for name in node.names}
    return {node.target} if isinstance(node, nodes.Import) else set()


def _is_blank(node: nodes.Node) -> bool:
    """Whether it is only white space and YAML comments."""
    if not isinstance(node, nodes.TemplateData):
        return False
    return all(line.lstrip()[:1] in ("", "#") for line in node.data.split("\n"))


def exported_names(tree: nodes.Template) -> list[str]:
    """The file's own macros and constants, less those that start with `_`."""
    names: dict[str, None] = {}
    for statement in tree.body:
        if isinstance(statement, nodes.Macro):
            names[statement.name] = None
        elif isinstance(statement, nodes.Assign | nodes.AssignBlock):
            targets = (statement.target, *statement.target.find_all(nodes.Name))
            names |= {target.name: None for target in targets if isinstance(target, nodes.Name)}
        for name in imported_names(statement):
            names.pop(name, None)
    return [name for name in names if not name.startswith("_")]
