"""Turns the entries of a fleet into releases that the pipeline can run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from templater.checks.values import unknown_keys
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.fleet.model import Environment, Fleet, ReleaseInstance, Selection
from templater.origins import Origin
from templater.pipeline.release import Release
from templater.pipeline.settings import Settings, read_crds, read_policies
from templater.sources.reference import HelmReference
from templater.sources.source import Capabilities, ReleaseInfo, Source
from templater.values.layers import read_layer
from templater.workers import parallel_map, worker_count


class Loader:
    """Loads each chart, layer and policy once, however many releases use it."""

    def __init__(self, fleet: Fleet, selection: Selection, *, check: bool = True) -> None:
        self._check = check
        self._selected = {(instance.release, instance.chart) for instance in selection.instances}
        self._crds = read_crds(fleet.crds)
        self._read_layer = lru_cache(maxsize=256)(read_layer)
        self._sources: dict[str | HelmReference, Source] = {}
        self._archives: dict[HelmReference, str | TemplaterError] = {}
        self._verdicts: dict[str, list[Finding]] = {}
        self._readers: dict[str, list[ReleaseInstance]] = {}
        for instance in fleet.instances:
            for path in instance.layers:
                self._readers.setdefault(path, []).append(instance)

    def settings(self, environment: Environment) -> Settings:
        return Settings(
            cluster=Capabilities(environment.kube, environment.api_versions),
            crds=self._crds,
            policies=read_policies(environment.policies),
            nodes=environment.nodes,
            check_values=self._check,
            check_objects=self._check,
        )

    def release(self, instance: ReleaseInstance, *, judge_keys: bool) -> Release:
        environment = instance.environment
        files = {path: self._read_layer(path) for path in instance.layers}
        return Release(
            source=self.source(instance),
            layers=[*(files[path] for path in instance.layers), *instance.settings],
            info=ReleaseInfo(instance.name, instance.namespace, environment.name, environment.vars),
            key=instance.release,
            judged={layer: self._verdict(path) for path, layer in files.items()} if judge_keys else {},
        )

    def source(self, instance: ReleaseInstance) -> Source:
        if instance.chart not in self._sources:
            self._sources[instance.chart] = self._open(instance.chart, instance.chart_at)
        return self._sources[instance.chart]

    def _open(self, chart: str | HelmReference, at: Origin) -> Source:
        if isinstance(chart, str):
            from templater.sources.jinja_chart import JinjaChart

            return JinjaChart(chart, at)
        from templater.sources.helm_chart import HelmChart

        path = self._archives.get(chart, chart.chart)
        if isinstance(path, TemplaterError):
            raise path
        return HelmChart(chart, path, at)

    @contextmanager
    def remote_charts(self, instances: Sequence[ReleaseInstance], jobs: int | None) -> Iterator[None]:
        """Pulls each remote chart once, into a folder that lasts as long as the block."""
        places = {instance.chart: instance.chart_at for instance in instances}
        remote = [chart for chart in places if isinstance(chart, HelmReference) and chart.version]
        if not remote:
            yield
            return
        import tempfile

        from templater.sources.helm_chart import pull

        def pulled(chart: HelmReference) -> str | TemplaterError:
            try:
                return pull(chart, places[chart], folder)
            except TemplaterError as error:
                return error

        with tempfile.TemporaryDirectory(prefix="templater-") as folder:
            paths = parallel_map(pulled, remote, worker_count(len(remote), 1, jobs))
            self._archives.update(zip(remote, paths, strict=True))
            yield

    def _verdict(self, path: str) -> list[Finding]:
        """A key of a file is fine if any release that loads the file uses it, so all of those must be selected."""
        if path not in self._verdicts:
            readers = {(instance.release, instance.chart): instance for instance in self._readers[path]}
            if readers.keys() <= self._selected:
                sources = dict.fromkeys(map(self.source, readers.values()))
                self._verdicts[path] = unknown_keys(self._read_layer(path), list(sources))
            else:
                self._verdicts[path] = []
        return self._verdicts[path]
