"""A template that is one `{% if %}` is often turned off, and then only its condition needs compiling."""

from typing import NamedTuple

from jinja2 import nodes


class Guard(NamedTuple):
    """A template makes nothing unless `condition` holds, which may use the `imports` before it."""

    imports: list[nodes.Node]
    condition: nodes.Expr


def guard_of(tree: nodes.Template) -> Guard | None:
    """The guard of a template that holds only imports and then an `if` with no other branch."""
    statements = [statement for statement in tree.body if not _is_empty_lines(statement)]
    if not statements:
        return None
    *imports, last = statements
    if not isinstance(last, nodes.If) or last.elif_ or last.else_:
        return None
    if not all(isinstance(statement, nodes.Import | nodes.FromImport) for statement in imports):
        return None
    assert isinstance(last.test, nodes.Expr)
    return Guard(imports, last.test)


def _is_empty_lines(statement: nodes.Node) -> bool:
    return isinstance(statement, nodes.Output) and all(
        isinstance(child, nodes.TemplateData) and not child.data.strip("\n") for child in statement.nodes
    )
