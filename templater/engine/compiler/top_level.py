"""An imported file runs once for all releases, so its top level must not depend on any."""

from jinja2 import nodes

from templater.engine.runtime.undefined import GLOBAL_NAMES

_NOT_CONSTANT = {*GLOBAL_NAMES, "namespace", "cycler", "joiner"}


def first_line_with_state(tree: nodes.Template) -> int | None:
    """The first line that is not a macro, an import or a constant `set`."""
    defined: set[str] = set()
    callables: set[str] = set()  # the names that may hold a macro, which may read the release
    for node in tree.body:
        stray: nodes.Node | None = None
        if isinstance(node, nodes.Macro):
            callables.add(node.name)
        elif isinstance(node, nodes.Output):
            stray = next((child for child in node.nodes if not _is_blank(child)), None)
        elif isinstance(node, nodes.Import | nodes.FromImport | nodes.Assign | nodes.AssignBlock):
            names = list(node.find_all(nodes.Name))
            made = {name.name for name in names if name.ctx == "store"} | _imported_names(node)
            stray = next((name for name in names if name.ctx == "load" and name.name in _NOT_CONSTANT - defined), None)
            if _imported_names(node) or any(name.name in callables for name in names):
                callables |= made
                stray = stray or node.find(nodes.Call)
            defined |= made
        else:
            stray = node
        if stray:
            text = stray.data if isinstance(stray, nodes.TemplateData) else ""
            return stray.lineno + text[: len(text) - len(text.lstrip())].count("\n")
    return None


def _imported_names(node: nodes.Node) -> set[str]:
    if isinstance(node, nodes.FromImport):
        return {name if isinstance(name, str) else name[1] for name in node.names}
    return {node.target} if isinstance(node, nodes.Import) else set()


def _is_blank(node: nodes.Node) -> bool:
    """Whether it is only white space and YAML comments."""
    return isinstance(node, nodes.TemplateData) and all(
        line.lstrip()[:1] in ("", "#") for line in node.data.split("\n")
    )
