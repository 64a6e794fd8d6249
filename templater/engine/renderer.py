"""Runs a chart's templates for one release after another."""

from base64 import b64encode
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, cast

from templater.engine.chart_files import LIBRARIES, LIBRARY_PREFIX, ChartFiles, library_files, library_macros
from templater.engine.compiler.outline import Role
from templater.engine.compiler.template import Template
from templater.engine.components import AskedComponents
from templater.engine.runtime.access import Module
from templater.engine.runtime.blocks import traced
from templater.engine.runtime.budget import fresh_budget, spend_size
from templater.engine.runtime.context import Context, Variables
from templater.engine.runtime.functions import FUNCTIONS
from templater.engine.runtime.skeleton import as_documents, as_text
from templater.engine.runtime.stack import DEEP_STACK
from templater.engine.runtime.strings import to_text
from templater.engine.runtime.undefined import Undefined
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.yamlio.nodes import Node, text


class Renderer:
    """Imported files are run once; their macros find each release's names in the scope that they all share."""

    def __init__(self, chart: ChartFiles) -> None:
        self._chart = chart
        self._modules: dict[tuple[ChartFiles, str], Module | None] = {}
        self._results: dict[Callable[..., Node], Node] = {}
        self.components = AskedComponents()
        self._scope: dict[str, Any] = {**FUNCTIONS, **{name: _Library(self, name) for name in LIBRARIES}}

    def render(self, templates: Iterable[Template], names: Mapping[str, Node]) -> list[tuple[Node, Origin]]:
        """The documents that the templates make, each with its place."""
        self._scope.update(names)
        self._results.clear()
        self.components = AskedComponents()
        with fresh_budget(), DEEP_STACK:
            documents = [document for template in templates for document in self._run(template)]
        self.components.refuse_slips(self._chart.written_strings)
        return documents

    def _run(self, template: Template) -> list[tuple[Node, Origin]]:
        context = _Context(self, self._chart, self._scope)
        context.update(self._scope)  # it serves this release alone, and finds its own keys fastest
        try:
            return as_documents(template.run(context))
        except Exception as error:
            from templater.engine.failures import explain

            raise explain(error, template) from None

    def module(self, caller: ChartFiles, name: str) -> Module:
        """What `{% import name %}` gives a file of `caller`."""
        key = (caller, name)
        if key not in self._modules:
            owner, template = caller.imported(name)
            self._modules[key] = None
            try:
                exported = _exported(template, _Context(self, owner, self._scope))
            finally:
                del self._modules[key]
            self._modules[key] = exported
        if (module := self._modules[key]) is None:
            raise TemplaterError(f"{name} imports itself", hint="move the shared macros to a third file")
        return module

    def module_with_context(self, caller: ChartFiles, name: str, scope: Mapping[str, Any]) -> Module:
        """What `{% import name with context %}` gives. Its macros see `scope`, so no other import shares them."""
        owner, template = caller.imported(name)
        return _exported(template, _Context(self, owner, scope))

    def shared(self, macro: Callable[..., Node], scope: Mapping[str, Any]) -> Callable[..., Node]:
        """A macro without parameters that sees only the release gives the same data throughout, so it runs once."""
        if scope is not self._scope:
            return macro
        results = self._results

        def once(*args: Node, **kwargs: Node) -> Node:
            if args or kwargs:
                return macro(*args, **kwargs)
            if macro not in results:
                results[macro] = macro()
            return results[macro]

        return once

    def file(self, caller: ChartFiles, path: Node, base64: bool) -> str:
        """`file(path)`: a file's text as it is, or the base64 of its very bytes."""
        owner, path = file_owner(self._chart, caller, to_text(path))
        at = Origin(owner.shown(path), None, TEMPLATE)
        if base64:
            content = owner.content(path)
            spend_size(len(content) * 4 // 3)
            return text(b64encode(content).decode(), at)
        try:
            return text(owner.text(path), at)
        except TemplaterError as error:
            if not (error.file == at.file and error.line):
                raise
            hint = "save it as UTF-8; for binary data, write `file(path, base64=true)`"
            raise TemplaterError(error.message, error.at, hint) from None

    @cached_property
    def _all_files(self) -> list[str]:
        return self._chart.listing("")

    def files(self, pattern: Node) -> list[str]:
        """`files(pattern)`: the chart's paths that match."""
        return [path for path in self._all_files if fnmatchcase(path, to_text(pattern))]

    def text(self, caller: ChartFiles, path: Node, names: Mapping[str, Node]) -> str:
        """`text(path, …)`: a file rendered as text, with `names` added to the release's."""
        owner, path = file_owner(self._chart, caller, to_text(path))
        template = owner.template(path, Role.TEXT)
        output = template.run(_Context(self, owner, {**self._scope, **names}))
        try:
            return as_text(output)
        except Exception as error:
            raise traced(error, template, None) from None


def file_owner(chart: ChartFiles, caller: ChartFiles, path: str) -> tuple[ChartFiles, str]:
    """Whose file `file(path)` reads: the chart's, else that of the library chart whose macro asks, or that it names."""
    head, _, rest = path.partition("/")
    candidates = [(chart, path), (caller, path)]
    if head in caller.dependencies:
        candidates.append((caller.dependencies[head], rest))
    return next(((owner, name) for owner, name in candidates if owner.has(name)), candidates[0])


def _both_affinities(first: Node, second: Node) -> Node:
    """For the `placement` macros: two values of a pod's `affinity` as one. Absent if both are."""
    if not (first and second):
        return first or second or None
    from templater.edits.placement import both_affinities
    from templater.yamlio.shape import ConfigField

    fields = (ConfigField(node, Origin(LIBRARY_PREFIX), ("affinity",)) for node in (first, second))
    return both_affinities(*fields)


def _exported(template: Template, context: Context) -> Module:
    template.run(context)
    return Module({name: context[name] for name in template.outline.exported})


class _Context(Context):
    """Adds `scope`, and `file` and `text`, which depend on the file that asks."""

    def __init__(self, renderer: Renderer, owner: ChartFiles, scope: Mapping[str, Any]) -> None:
        self._renderer, self._owner, self._scope = renderer, owner, scope

    def __missing__(self, key: str) -> Any:
        if key in self._scope:
            return self._scope[key]
        if key == "file":
            return lambda path, *, base64=False: self._renderer.file(self._owner, path, bool(base64))
        if key == "both_affinities" and self._owner is library_files():
            return _both_affinities
        if key == "note_component" and self._owner is library_files():
            return self._renderer.components.note
        if key == "files":
            return self._renderer.files
        if key == "text":
            return lambda path, /, **names: self._renderer.text(self._owner, path, names)
        return Undefined(name=key)

    def module(self, name: Node, variables: Variables | None) -> Module:
        if variables is None:
            return self._renderer.module(self._owner, to_text(name))
        # A copy of the scope would keep this release's names for the next one.
        scope = ChainMap({**self, **variables}, cast(dict[str, Any], self._scope))
        return self._renderer.module_with_context(self._owner, to_text(name), scope)

    def shared(self, macro: Callable[..., Node]) -> Callable[..., Node]:
        return self._renderer.shared(macro, self._scope)


class _Library(Module):
    """`toolkit`, `salt` or `placement`, whose macros are loaded as they are asked for."""

    def __init__(self, renderer: Renderer, name: str) -> None:
        self._renderer, self._name = renderer, name

    def __iter__(self) -> Iterator[str]:
        return iter(library_macros(self._name))

    def __missing__(self, name: str) -> Callable[..., Node]:
        macro: Callable[..., Node] = self._renderer.module(library_files(), library_macros(self._name)[name])[name]
        self[name] = macro
        return macro
