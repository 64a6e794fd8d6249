"""Runs a chart's templates for one release after another."""

from base64 import b64encode
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from types import SimpleNamespace
from typing import Any, cast

from jinja2.runtime import Context
from jinja2.utils import missing

from templater.engine.chart_files import LIBRARIES, LIBRARY_PREFIX, ChartFiles, library_files, library_macros
from templater.engine.compiler.outline import Role
from templater.engine.compiler.parsing import ENVIRONMENT
from templater.engine.compiler.template import Template
from templater.engine.components import AskedComponents
from templater.engine.runtime.access import Module
from templater.engine.runtime.budget import fresh_budget, spend_size
from templater.engine.runtime.functions import FUNCTIONS
from templater.engine.runtime.macros import LazyMacro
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
        self._results: dict[LazyMacro, Node] = {}
        self.components = AskedComponents()
        self._scope: dict[str, Any] = {**FUNCTIONS, **{name: _Library(self, name) for name in LIBRARIES}}
        # A template of documents keeps its variables to itself, so one context serves every run.
        self._context = _Context(self, chart, self._scope)

    def render(self, templates: Iterable[Template], names: Mapping[str, Node]) -> list[tuple[Node, Origin]]:
        """The documents that the templates make, each with its place."""
        self._scope.update(names)
        self._results.clear()
        self.components = AskedComponents()
        with fresh_budget():
            documents = [document for template in templates for document in self._run(template)]
        self.components.refuse_slips(self._chart.written_strings)
        return documents

    def _run(self, template: Template) -> Any:
        try:
            return template.run(self._context)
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
                context = _Context(self, owner, self._scope)
                template.run(context)
            finally:
                del self._modules[key]
            context.vars.update({name: self._shared(item) for name, item in context.vars.items()})
            self._modules[key] = Module(context.get_exported())
        if (module := self._modules[key]) is None:
            raise TemplaterError(f"{name} imports itself", hint="move the shared macros to a third file")
        return module

    def module_with_context(self, caller: ChartFiles, name: str, scope: dict[str, Any]) -> Module:
        """What `{% import name with context %}` gives. Its macros see `scope`, so no other import shares them."""
        owner, template = caller.imported(name)
        context = _Context(self, owner, scope)
        template.run(context)
        return Module(context.get_exported())

    def _shared(self, macro: Any) -> Any:
        """A macro without parameters gives the same data throughout a release, so it runs once."""
        if not isinstance(macro, LazyMacro) or macro.has_parameters:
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

    def text(self, caller: ChartFiles, path: Node, names: Mapping[str, Node]) -> Any:
        """`text(path, …)`: a file rendered as text, with `names` added to the release's."""
        owner, path = file_owner(self._chart, caller, to_text(path))
        return owner.template(path, Role.TEXT).run(_Context(self, owner, {**self._scope, **names}))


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


@lru_cache(maxsize=1024)
def _undefined(name: str) -> Undefined:
    """Jinja asks for each variable that a branch may set, on every run."""
    return Undefined(name=name)


class _Context(Context):
    """What generated code calls to import, and to find `file` and `text`, which depend on the file that asks."""

    def __init__(self, renderer: Renderer, owner: ChartFiles, scope: dict[str, Any]) -> None:
        super().__init__(ENVIRONMENT, scope, None, {})
        self._renderer, self._owner = renderer, owner

    def resolve(self, key: str) -> Any:
        if key in self.vars:
            return self.vars[key]
        if key in self.parent:
            return self.parent[key]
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
        return _undefined(key)

    def module(self, name: Node, variables: dict[str, Any] | None) -> Module:
        """`variables` are the importer's own, for an import `with context`."""
        if variables is None:
            return self._renderer.module(self._owner, to_text(name))
        assigned = {key: value for key, value in variables.items() if value is not missing}
        # A copy of the parent would keep this release's names for the next one.
        scope = cast(dict[str, Any], ChainMap(assigned, self.parent))
        return self._renderer.module_with_context(self._owner, to_text(name), scope)

    def exports(self, name: Node, variables: dict[str, Any] | None) -> SimpleNamespace:
        return SimpleNamespace(**self.module(name, variables), __name__=name)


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
