"""Which values a chart's templates read, from their syntax, so that branches not taken count too."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import nodes

from templater.engine.chart_files import LIBRARIES, ChartFiles, library_files, library_macros
from templater.engine.compiler.outline import Outline, Role
from templater.engine.compiler.template import Template
from templater.engine.compiler.wording import chain
from templater.engine.renderer import file_owner
from templater.errors import TemplaterError
from templater.values.reads import Reads

_NEVER_TEXTS = ("templates/", "crds/", "charts/", "tests/", "values.", "Chart.")
_CHAIN_LINKS = (nodes.Name, nodes.Getattr, nodes.Getitem, nodes.Call, nodes.Compare)
_TESTERS = (nodes.If, nodes.CondExpr, nodes.Compare, nodes.Test, nodes.Not, nodes.And, nodes.Or)
_ROOTS = ("values", *LIBRARIES)


class _ValueRead(NamedTuple):
    keys: tuple[str, ...]
    whole: bool
    """False where the template only asks whether the value is there."""


class _LibraryCall(NamedTuple):
    library: str
    macro: str | None


class _Uses(NamedTuple):
    """What one file refers to. None stands for a name that is known only at run time."""

    values: list[_ValueRead]
    macros: list[_LibraryCall]
    imports: list[str | None]
    texts: list[str | None]


def reads_of(chart: ChartFiles, templates: Iterable[Template]) -> Reads:
    """The values that the templates read, themselves or through the files that they import or render."""
    reads = Reads()
    queue = [(chart, template) for template in templates]
    seen = set(queue)
    for owner, template in queue:
        uses = _worded(_uses(template.outline), template)
        for read in uses.values:
            reads.add(read.keys, read.whole)
        for found in _reached(chart, owner, uses):
            if found not in seen:
                seen.add(found)
                queue.append(found)
    return reads


def _worded(uses: _Uses, template: Template) -> _Uses:
    """The uses of an outline as those of one of its files."""

    def name(constant: Any) -> Any:
        return None if constant is None else str(template.wording.word(constant))

    return _Uses(
        values=[_ValueRead(tuple(map(name, keys)), whole) for keys, whole in uses.values],
        macros=[_LibraryCall(library, name(macro)) for library, macro in uses.macros],
        imports=list(map(name, uses.imports)),
        texts=list(map(name, uses.texts)),
    )


def _reached(chart: ChartFiles, caller: ChartFiles, uses: _Uses) -> Iterator[tuple[ChartFiles, Template]]:
    """A file that cannot be loaded reads nothing, and rendering reports it if it is ever reached."""
    for owner, name in _imported_files(caller, uses):
        with suppress(TemplaterError):
            yield owner.imported(name)
    for owner, path in _text_files(chart, caller, uses):
        with suppress(TemplaterError):
            yield owner, owner.template(path, Role.TEXT)


def _imported_files(caller: ChartFiles, uses: _Uses) -> Iterator[tuple[ChartFiles, str]]:
    for name in uses.imports:
        candidates = [name] if name else caller.importable()
        yield from ((caller, candidate) for candidate in candidates)
    for call in uses.macros:
        paths = library_macros(call.library)
        called = [call.macro] if call.macro else paths
        yield from ((library_files(), paths[macro]) for macro in called if macro in paths)


def _text_files(chart: ChartFiles, caller: ChartFiles, uses: _Uses) -> Iterator[tuple[ChartFiles, str]]:
    yield from (file_owner(chart, caller, path) for path in uses.texts if path)
    if None in uses.texts:
        for owner in dict.fromkeys((chart, caller)):
            yield from ((owner, path) for path in owner.listing("") if not path.startswith(_NEVER_TEXTS))


@lru_cache(maxsize=4096)
def _uses(outline: Outline) -> _Uses:
    chains = list(_chains(outline))
    tested = _only_tested(outline)
    imports: list[nodes.Import | nodes.FromImport] = outline.nodes_of(nodes.Import, nodes.FromImport)
    return _Uses(
        values=[_ValueRead(keys, id(node) not in tested) for node, root, keys in chains if root == "values"],
        macros=[_LibraryCall(root, keys[0] if keys else None) for _, root, keys in chains if root in LIBRARIES],
        imports=[_constant(node.template) for node in imports],
        texts=list(_text_paths(outline)),
    )


def _chains(outline: Outline) -> Iterator[tuple[nodes.Node, str, tuple[str, ...]]]:
    """The longest chain from each use of `values` or a library: its node, its root's name and its keys."""
    done = set(map(id, _shadowed(outline)))
    for node in outline.nodes_of(*_CHAIN_LINKS):  # parents come first, so a chain is met before its shorter beginnings
        if id(node) in done:
            continue
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            done.add(id(node.node))  # the name of a method is not a key
        root, keys = _asked(node)
        if isinstance(root, nodes.Name) and root.ctx == "load" and root.name in _ROOTS and id(root) not in done:
            done.add(id(root))
            yield node, root.name, keys


def _only_tested(outline: Outline) -> set[int]:
    """The ids of the expressions of which the template asks only whether they are true, or there."""
    tested: set[int] = set()
    for node in outline.nodes_of(*_TESTERS):
        if isinstance(node, nodes.If | nodes.CondExpr):
            tested.add(id(node.test))
        elif isinstance(node, nodes.Compare):
            tested.add(id(node))  # as a chain, this is `"key" in values.map`
        elif isinstance(node, nodes.Test):
            if node.name in ("defined", "undefined", "none"):
                tested.add(id(node.node))
        elif isinstance(node, nodes.Not) or id(node) in tested:
            tested.update(map(id, node.iter_child_nodes()))
    return tested


def _text_paths(outline: Outline) -> Iterator[str | None]:
    """The path of each `text(…)`, and None for each place where the function is passed on instead."""
    called: set[int] = set()
    for node in outline.nodes_of(nodes.Call, nodes.Name):
        if isinstance(node, nodes.Call) and getattr(node.node, "name", None) == "text" and node.args:
            called.add(id(node.node))
            yield _constant(node.args[0])
        elif isinstance(node, nodes.Name) and node.name == "text" and node.ctx == "load" and id(node) not in called:
            yield None


def _shadowed(outline: Outline) -> Iterator[nodes.Name]:
    """The uses of a loop variable or parameter that is itself named `values`."""
    binders: list[nodes.For | nodes.Macro | nodes.CallBlock] = outline.nodes_of(nodes.For, nodes.Macro, nodes.CallBlock)
    for node in binders:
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
    rest = tuple(map(_as_key, after))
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
    return _as_key(node.value) if isinstance(node, nodes.Const) else None


def _as_key(constant: object) -> str:
    """A `Word` must stay one."""
    return constant if isinstance(constant, str) else str(constant)
