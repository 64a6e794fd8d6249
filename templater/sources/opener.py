"""From a chart's reference to its source: pulls it if need be, and decides whether it is ours or Helm's."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from templater import files, limits
from templater.cache import NO_CACHE, Cache
from templater.errors import TemplaterError
from templater.origins import BUILTIN_PREFIX, Origin
from templater.sources.contents import Archive, Contents, Folder
from templater.sources.namespaces import Namespaces
from templater.sources.reference import ChartReference
from templater.sources.source import Source
from templater.yamlio.nodes import dig, origin, spell

if TYPE_CHECKING:
    from templater.sources.helm.pulling import Puller


class ChartOpener:
    """Opens charts of every kind. It pulls and reads each once, and leaves no temporary file behind."""

    def __init__(self, cache: Cache = NO_CACHE) -> None:
        self._cache = cache
        self._pulled: dict[ChartReference, bytes | TemplaterError] = {}
        self._contents: dict[ChartReference, Folder | Archive] = {}

    def open(self, reference: ChartReference, at: Origin | None = None) -> Source:
        """The chart as a source. `at` is where it was named."""
        if reference.is_namespaces:
            return Namespaces()
        source: Source
        if self.is_helms(reference, at):
            from templater.sources.helm.chart import HelmChart

            source = HelmChart(self.contents_of(reference, at), at)
        else:
            from templater.sources.jinja_chart import JinjaChart

            is_packed = reference.remote or os.path.isfile(reference.chart)
            source = JinjaChart(reference.chart, at, self.contents_of(reference, at) if is_packed else None)
        if reference.version and not reference.remote:
            _refuse_other_version(self.contents_of(reference, at), reference.version, at)
        return source

    def is_helms(self, reference: ChartReference, at: Origin | None = None) -> bool:
        """Whether Helm renders the chart."""
        if reference.helm:
            return True
        if not reference.remote and (reference.chart.startswith(BUILTIN_PREFIX) or _has_jinja(reference.chart)):
            return False
        contents = self.contents_of(reference, at)
        if contents.traits.is_ours or (isinstance(contents, Folder) and _depends_on_ours(contents, set())):
            return False
        return contents.traits.has_templates or bool(contents.subcharts or _repositories(contents))

    def pull_all(self, references: Mapping[ChartReference, Origin], jobs: int | None) -> None:
        """Pulls the remote charts side by side. A failure is raised when its chart is opened."""
        from templater.workers import parallel_map, worker_count

        wanted = [reference for reference in references if reference.remote]
        for reference in wanted:
            with suppress(TemplaterError):
                if archive := self._puller.cached(reference, references[reference]):
                    self._pulled[reference] = archive

        def attempt(reference: ChartReference) -> bytes | TemplaterError:
            try:
                return self._puller.pull(reference, references[reference])
            except TemplaterError as error:
                return error

        missing = [reference for reference in wanted if reference not in self._pulled]
        archives = parallel_map(attempt, missing, worker_count(len(missing), 1, jobs))
        self._pulled.update(zip(missing, archives, strict=True))

    @cached_property
    def _puller(self) -> "Puller":
        from templater.sources.helm.pulling import Puller

        return Puller(self._cache)

    def contents_of(self, reference: ChartReference, at: Origin | None = None) -> Folder | Archive:
        """The chart's files."""
        if reference not in self._contents:
            self._contents[reference] = self._remote(reference, at) if reference.remote else self._local(reference, at)
        return self._contents[reference]

    def _remote(self, reference: ChartReference, at: Origin | None) -> Archive:
        archive = self._pulled.get(reference) or self._puller.cached(reference, at) or self._puller.pull(reference, at)
        if isinstance(archive, TemplaterError):
            raise archive
        # The name alone, as an address may hold a password or a token.
        name = re.split("[@:]", reference.chart.partition("?")[0].rpartition("/")[2])[0]
        return Archive(archive, name, self._cache)

    def _local(self, reference: ChartReference, at: Origin | None) -> Folder | Archive:
        path = reference.chart
        if path.startswith(BUILTIN_PREFIX) and not reference.helm:
            from templater.engine.chart_files import BUILTIN

            return Folder(os.path.join(BUILTIN, "charts", path.removeprefix(BUILTIN_PREFIX)))
        if os.path.isfile(path) and not path.endswith((".yaml", ".yml")):
            return Archive(files.read_bytes(path), str(path), self._cache)
        if os.path.isfile(os.path.join(path, "Chart.yaml")):
            return Folder(path, self._cache)
        hint = "a chart is a folder with a Chart.yaml, a .tgz, builtin:NAME, or a remote chart with its version"
        similar = None if os.path.exists(path) else files.similar_file(path)
        raise TemplaterError(f"{path} is not a chart: it has no Chart.yaml", at, similar or hint)


def _has_jinja(folder: str) -> bool:
    """Settles most charts of ours without reading a file."""
    templates = os.path.join(folder, "templates")
    return os.path.isdir(templates) and any(path.endswith(".j2") for path in files.walk(templates))


def _repositories(contents: Contents) -> list[str]:
    dependencies = contents.metadata("dependencies")
    return [str(dig(entry, ["repository"])) for entry in dependencies] if isinstance(dependencies, list) else []


def _depends_on_ours(chart: Folder, seen: set[str]) -> bool:
    """Whether a `file://` dependency, or one of its own, is ours."""
    if b"file://" not in chart.files.get("Chart.yaml", b"") or len(seen) > limits.DEPTH:
        return False
    paths = [name.removeprefix("file://") for name in _repositories(chart) if name.startswith("file://")]
    for folder in (os.path.realpath(os.path.join(chart.path, path)) for path in paths if "\0" not in path):
        if folder not in seen and os.path.isfile(os.path.join(folder, "Chart.yaml")):
            seen.add(folder)
            dependency = Folder(folder)
            if dependency.traits.is_ours or _depends_on_ours(dependency, seen):
                return True
    return False


def _refuse_other_version(contents: Contents, wanted: str, at: Origin | None) -> None:
    stated = contents.metadata("version")
    actual = "none" if stated is None else spell(stated)
    if actual.removeprefix("v") != wanted.removeprefix("v"):
        message = f"version {wanted} is asked for, but this chart's version is {actual}"
        raise TemplaterError(message, origin(wanted) or at, "a local chart needs no version: remove it, or correct it")
