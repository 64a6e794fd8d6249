"""Finds the expressions that indent their own lines, which a hole must not indent again."""

import re
from collections.abc import Sequence

from jinja2 import nodes

_LINE_JOINERS = ("join", "replace", "regex_replace")


def self_indenting_names(all_nodes: Sequence[nodes.Node]) -> set[str]:
    """The variables and macros of a file whose text is indented by hand."""
    names: set[str] = set()
    if not any(map(_may_indent, all_nodes)):
        return names  # as in most files, which are spared the searches below
    definitions = [node for node in all_nodes if isinstance(node, nodes.Assign | nodes.AssignBlock | nodes.Macro)]
    for node in sorted(definitions, key=lambda node: node.lineno):
        if isinstance(node, nodes.Macro):
            if _passes_on_indented(node.body, names):
                names.add(node.name)
        elif isinstance(node.target, nodes.Name):
            source = node.node if isinstance(node, nodes.Assign) else node.filter
            body = node.body if isinstance(node, nodes.AssignBlock) else []
            if (source and indents_itself(source, names)) or _passes_on_indented(body, names):
                names.add(node.target.name)
    return names


def _may_indent(node: nodes.Node) -> bool:
    return (isinstance(node, nodes.Filter) and node.name == "indent") or _starts_indented_line(node)


def _passes_on_indented(body: list[nodes.Node], names: set[str]) -> bool:
    """Whether a body is nothing but holes, one of which is indented by hand."""
    outputs = [found for part in body for found in (part, *part.find_all(nodes.Output)) if type(found) is nodes.Output]
    children = [child for output in outputs for child in output.nodes]
    has_text = any(isinstance(child, nodes.TemplateData) and child.data.strip(" \n|-\"'") for child in children)
    return not has_text and any(indents_itself(child, names) for child in children)


def indents_itself(node: nodes.Node, names: set[str]) -> bool:
    """Whether an expression's text went through `indent`, or had its lines joined with `"\\n  "`."""
    match node:
        case nodes.Name():
            return node.name in names
        case nodes.Filter(name="indent"):
            return True
        case nodes.Filter() if node.name in _LINE_JOINERS and any(map(_starts_indented_line, node.args)):
            return True
        case nodes.Call(node=nodes.Getattr() as method) if method.attr in _LINE_JOINERS:
            return any(map(_starts_indented_line, (method.node, *node.args))) or indents_itself(method.node, names)
        case nodes.Filter() | nodes.Call() | nodes.Getattr():
            return node.node is not None and indents_itself(node.node, names)
        case nodes.CondExpr() | nodes.Concat() | nodes.BinExpr():
            return any(indents_itself(child, names) for child in node.iter_child_nodes(exclude=("test",)))
    return False


def _starts_indented_line(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Const) and bool(re.search(r"\n[ \t]", str(node.value)))
