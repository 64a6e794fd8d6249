"""Turns the entries of a fleet into releases that the pipeline can run."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from threading import Thread

from templater.cache import NO_CACHE, Cache
from templater.checks.values import KnownKeys, referred_keys
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.fleet.model import Environment, Fleet, ReleaseInstance, Selection
from templater.origins import Path
from templater.pipeline.release import Release, resolved_layers
from templater.pipeline.settings import Settings, read_crds, read_policies
from templater.sources.manifests import ManifestFiles
from templater.sources.namespaces import Namespaces
from templater.sources.opener import ChartOpener
from templater.sources.reference import ChartReference
from templater.sources.source import Capabilities, ReleaseInfo, Source
from templater.values.layers import OWN_KEY, Layer, read_layer
from templater.yamlio.nodes import dig
from templater.yamlio.tags import references_in


class Loader:
    """Loads each chart, layer and policy once, however many releases use it."""

    def __init__(self, fleet: Fleet, selection: Selection, *, check: bool = True, cache: Cache = NO_CACHE) -> None:
        self._namespaces = fleet.namespaces
        self._check = check
        self._folder = fleet.folder or "."
        self._chosen = {instance.folder: instance for instance in selection.instances}
        self._cache = cache
        self._selected = {(instance.release, instance.chart) for instance in selection.instances}
        self._crds = read_crds(fleet.crds)
        self._read_shared_layer = lru_cache(maxsize=None)(read_layer)
        self._known_keys = lru_cache(maxsize=None)(KnownKeys)
        self._read_policies = lru_cache(maxsize=None)(read_policies)
        self._opener = ChartOpener(cache)
        self._sources: dict[ChartReference, Source] = {}
        self._runs_helm: dict[ChartReference, bool] = {}
        self._verdicts: dict[str, list[Finding]] = {}
        self._readers: dict[str, list[ReleaseInstance]] = {}
        for instance in fleet.instances:
            for path in instance.layers:
                self._readers.setdefault(path, []).append(instance)

    def _read_layer(self, path: str) -> Layer:
        """A layer that only one release loads is not kept."""
        return self._read_shared_layer(path) if len(self._readers[path]) > 1 else read_layer(path)

    def settings(self, environment: Environment) -> Settings:
        return Settings(
            cluster=Capabilities(environment.kube, environment.api_versions).with_crds(self._crds),
            crds=self._crds,
            policies=self._read_policies(tuple(environment.policies)),
            nodes=environment.nodes,
            check_values=self._check,
            check_objects=self._check,
        )

    def release(self, instance: ReleaseInstance) -> Release:
        return Release(
            layers=[*map(self._read_layer, instance.layers), *instance.settings],
            source=self.source(instance),
            info=ReleaseInfo(instance.name, instance.namespace, instance.environment.name, instance.vars),
            key=instance.release,
            fleet_folder=self._folder,
        )

    def verdicts(self, instance: ReleaseInstance, release: Release) -> dict[Layer, list[Finding]]:
        """The findings about the keys of each of a release's files, which others may load too."""
        files = zip(instance.layers, release.layers, strict=False)  # those of its `set` follow
        return {layer: self._verdict(path, layer) for path, layer in files}

    def ignore_layers(self, instance: ReleaseInstance) -> list[Layer]:
        """Only the `ignore` of a release's layers, which still counts while the tree stands in for the release."""
        try:
            layers = [*map(self._read_layer, instance.layers), *instance.settings]
            if any(references_in([dig(layer.tree, (OWN_KEY, "ignore")) for layer in layers])):
                layers = resolved_layers(self.release(instance))[1:]
        except TemplaterError:
            return []  # its own faults are not this run's business
        ignores = ((layer.at, dig(layer.tree, (OWN_KEY, "ignore"))) for layer in layers)
        return [Layer(at, {OWN_KEY: {"ignore": rules}}) for at, rules in ignores if rules]

    def source(self, instance: ReleaseInstance) -> Source:
        chart, at = instance.chart, instance.chart_at
        if chart.is_namespaces:
            return Namespaces(self._namespaces[instance.environment.name])
        if chart not in self._sources:
            self._sources[chart] = ManifestFiles(chart.chart, at) if chart.plain else self._opener.open(chart, at)
        return self._sources[chart]

    def pull_charts(self, instances: Sequence[ReleaseInstance], jobs: int | None) -> None:
        """Pulls each remote chart once. Call it before forking workers."""
        self._opener.pull_all({instance.chart: instance.chart_at for instance in instances}, jobs)

    def runs_helm(self, instance: ReleaseInstance) -> bool:
        """Whether Helm renders the release. A chart that cannot be opened is reported by `source`."""
        if instance.chart.plain:
            return False
        if instance.chart not in self._runs_helm:
            try:
                self._runs_helm[instance.chart] = self._opener.is_helms(instance.chart, instance.chart_at)
            except TemplaterError:
                self._runs_helm[instance.chart] = False
        return self._runs_helm[instance.chart]

    def open_ahead(self, instances: Sequence[ReleaseInstance]) -> None:
        """Reads these Helm charts now, so that each worker does not. A failure is reported by `source`."""
        if not instances:
            return
        from templater.sources.helm.program import helm_version

        charts = {instance.chart: instance for instance in instances}

        def read_charts() -> None:
            for chart, instance in charts.items():
                with suppress(TemplaterError):
                    _ = self._opener.contents_of(chart, instance.chart_at).digest

        # Helm takes as long to tell its version as twenty charts take to read.
        reader = Thread(target=read_charts, daemon=True)
        reader.start()
        with suppress(TemplaterError):
            helm_version(at=None)
        reader.join()
        for instance in charts.values():
            with suppress(TemplaterError):
                self.source(instance)

    def has_crds(self, instance: ReleaseInstance) -> bool:
        """Whether its chart is open, and may hold CRDs."""
        return instance.chart in self._sources and self._sources[instance.chart].has_crds

    def _verdict(self, path: str, layer: Layer) -> list[Finding]:
        """A key of a file is fine if any release that loads the file uses it, so all of those must be selected."""
        if path not in self._verdicts:
            readers = {(instance.release, instance.chart): instance for instance in _judges(self._readers[path])}
            if readers and readers.keys() <= self._selected:
                sources = tuple(dict.fromkeys(map(self.source, readers.values())))
                findings = self._judged(layer, sources, ())
                # Only a key in doubt is worth reading every other layer of these releases for.
                if findings and (targets := self._targets(self._readers[path], sources)):
                    findings = self._judged(layer, sources, targets)
                self._verdicts[path] = findings
            else:
                self._verdicts[path] = []
        return self._verdicts[path]

    def _targets(self, instances: Sequence[ReleaseInstance], sources: Sequence[Source]) -> set[Path]:
        """The paths that the references of these releases read."""
        layers = [source.defaults for source in sources if source.mentions is None]
        layers += [layer for item in instances for layer in self._chosen.get(item.folder, item).settings]
        for path in {path for instance in instances for path in instance.layers}:
            with suppress(TemplaterError):  # the release that loads it says so
                layers.append(self._read_layer(path))
        return {target for layer in layers for target in layer.targets}

    def _judged(self, layer: Layer, sources: tuple[Source, ...], targets: Collection[Path]) -> list[Finding]:
        def judge() -> "list[Finding]":
            known = KnownKeys(sources, referred_keys(targets)) if targets else self._known_keys(sources)
            return known.unknown_in(layer)

        if not self._cache or all(source.repeatable for source in sources):
            return judge()
        # A Helm chart's keys take longer to read than all else in a build that changes nothing.
        from templater.fleet.cache import cached_findings
        from templater.fleet.fingerprints import of_verdict

        return cached_findings(self._cache, of_verdict(layer, sources, targets), judge)


def _judges(readers: Sequence[ReleaseInstance]) -> Sequence[ReleaseInstance]:
    """Those of a layer's releases that have a say on its keys. One that takes no values judges only its own layers."""
    if len({instance.release for instance in readers}) == 1:
        return readers
    return [instance for instance in readers if instance.chart.takes_values]
