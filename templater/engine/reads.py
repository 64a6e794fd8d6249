"""Which values a chart's templates read, from their syntax, so that branches not taken count too."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from jinja2 import nodes

from templater.engine.chart_files import LIBRARIES, ChartFiles, library_files, library_macros
from templater.engine.compiler.codegen import chain
from templater.engine.compiler.template import Role, Template
from templater.engine.renderer import file_owner
from templater.errors import TemplaterError
from templater.values.reads import Reads

_NEVER_TEXTS = ("templates/", "crds/", "charts/", "values.", "Chart.")
_CHAIN_LINKS = (nodes.Name, nodes.Getattr, nodes.Getitem, nodes.Call, nodes.Compare)


class _Uses(NamedTuple):
    """What one file refers to. None stands for a name that is known only at run time."""

    chains: list[tuple[tuple[str, ...], bool]]
    macros: list[tuple[str, str | None]]
    imports: list[str | None]
    texts: list[str | None]


def reads_of(chart: ChartFiles, templates: Iterable[Template]) -> Reads:
    reads = Reads()
    queue = [(chart, template) for template in templates]
    seen = set(queue)
    for sources, template in queue:
        uses = _uses(template)
        for steps, whole in uses.chains:
            reads.add(steps, whole)
        for found in _reached(chart, sources, uses):
            if found not in seen:
                seen.add(found)
                queue.append(found)
    return reads


def _reached(chart: ChartFiles, sources: ChartFiles, uses: _Uses) -> Iterator[tuple[ChartFiles, Template]]:
    imports = [(sources, path) for name in uses.imports for path in ([name] if name else sources.importable())]
    for library, name in uses.macros:
        imports += [(library_files(), path) for key, path in library_macros(library).items() if name in (key, None)]
    texts = [file_owner(chart, sources, path) for path in uses.texts if path]
    if None in uses.texts:
        paths = [(owner, path) for owner in {chart: None, sources: None} for path in owner.listing("")]
        texts += [(owner, path) for owner, path in paths if not path.startswith(_NEVER_TEXTS)]
    for index, (owner, path) in enumerate(imports + texts):
        try:
            yield owner.imported(path) if index < len(imports) else (owner, owner.template(path, Role.TEXT))
        except TemplaterError:
            continue  # a file that cannot be loaded reads nothing, and rendering reports it if it is ever reached


@lru_cache(maxsize=4096)
def _uses(template: Template) -> _Uses:
    uses = _Uses([], [], [], [])
    done = set(map(id, _shadowed(template)))
    tested: set[int] = set()
    for node in template.nodes:
        if isinstance(node, nodes.If | nodes.CondExpr):
            tested.add(id(node.test))
        elif isinstance(node, nodes.Not) or (isinstance(node, nodes.And | nodes.Or) and id(node) in tested):
            tested.update(map(id, node.iter_child_nodes()))
        elif isinstance(node, nodes.Test) and node.name in ("defined", "undefined", "none"):
            tested.add(id(node.node))
        elif isinstance(node, nodes.Import | nodes.FromImport):
            uses.imports.append(_constant(node.template))
        elif isinstance(node, nodes.Name) and node.name == "text" and id(node) not in done and node.ctx == "load":
            uses.texts.append(None)
        elif isinstance(node, nodes.Call) and getattr(node.node, "name", None) == "text" and node.args:
            uses.texts.append(_constant(node.args[0]))
            done.add(id(node.node))
        elif isinstance(node, _CHAIN_LINKS) and id(node) not in done:
            root, steps = _asked(node)
            if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
                done.add(id(node.node))  # the name of a method is not a key
            if isinstance(root, nodes.Name) and root.ctx == "load" and id(root) not in done:
                if root.name == "values":
                    uses.chains.append((steps, id(node) not in tested and not isinstance(node, nodes.Compare)))
                    done.add(id(root))
                elif root.name in LIBRARIES:
                    uses.macros.append((root.name, steps[0] if steps else None))
                    done.add(id(root))
    return uses


def _shadowed(template: Template) -> Iterator[nodes.Name]:
    """The uses of a loop variable or parameter that is itself named `values`."""
    for node in template.nodes:
        if isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock):
            bound = [node.target, *node.target.find_all(nodes.Name)] if isinstance(node, nodes.For) else node.args
            if any(getattr(name, "name", None) == "values" for name in bound):
                yield from (name for part in node.body for name in part.find_all(nodes.Name) if name.name == "values")


def _asked(node: nodes.Node) -> tuple[nodes.Node | None, tuple[str, ...]]:
    """The root and keys of `a.b["c"]`, `a.get("b").c` or `"c" in a.b`. The root is None for other expressions."""
    if isinstance(node, nodes.Compare):
        key = _constant(node.expr)
        if key is None or len(node.ops) != 1 or node.ops[0].op not in ("in", "notin"):
            return None, ()
        root, steps = _asked(node.ops[0].expr)
        return root, (*steps, key)
    start, after = chain(node)
    rest = tuple(map(str, after))
    if not isinstance(start, nodes.Call):
        return start, rest
    if not isinstance(start.node, nodes.Getattr):
        return None, ()
    root, steps = _asked(start.node.node)
    if isinstance(root, nodes.Name) and root.name in LIBRARIES:
        return root, steps or (start.node.attr,)
    key = _constant(start.args[0]) if start.node.attr == "get" and start.args else None
    if key is not None:
        return root, (*steps, key, *rest)
    # Any other method, such as items(), uses the whole value: the chain ends at what it is called on.
    return None, ()


def _constant(node: nodes.Node) -> str | None:
    return str(node.value) if isinstance(node, nodes.Const) else None
