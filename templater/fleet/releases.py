"""Renders one release of a fleet."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache

from templater.checks.values import unknown_keys
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.fleet.config import Environment, Fleet, HelmChart, ReleaseInstance
from templater.origins import Origin
from templater.pipeline import ALONE, Made, Pipeline, Surroundings, judge_keys, read_crds
from templater.sources.jinja_chart import Chart, Release
from templater.values.layers import Layer, read_layer
from templater.workers import parallel_map


class Releases:
    """Loads each chart, layer and policy once, however many releases use it."""

    def __init__(self, fleet: Fleet, *, judges_shared_layers: bool) -> None:
        self._crds = read_crds(fleet.crds)
        self._charts: dict[str, Chart] = {}
        self._pipelines: dict[str, Pipeline] = {}
        self._read_layer = lru_cache(maxsize=256)(read_layer)
        self._archives: dict[HelmChart, str | TemplaterError] = {}
        self._judges_shared_layers = judges_shared_layers
        self._loaders: dict[str, list[ReleaseInstance]] = {}
        for target in fleet.targets:
            for path in target.layers:
                self._loaders.setdefault(path, []).append(target)
        self._verdicts: dict[str, list[Finding]] = {}

    def pipeline(self, environment: Environment) -> Pipeline:
        if environment.name not in self._pipelines:
            self._pipelines[environment.name] = Pipeline(environment.kube, self._crds, environment.policies)
        return self._pipelines[environment.name]

    def chart(self, reference: str, at: Origin) -> Chart:
        if reference not in self._charts:
            self._charts[reference] = Chart(reference, at)
        return self._charts[reference]

    def layers(self, target: ReleaseInstance) -> list[Layer]:
        return [*map(self._read_layer, target.layers), *target.settings]

    def pull_helm_charts(self, targets: Sequence[ReleaseInstance], stack: ExitStack) -> None:
        """Pulls each remote chart once, into a folder that lasts as long as `stack`."""
        charts = {target.chart: target.chart_at for target in targets}
        if remote := [chart for chart in charts if isinstance(chart, HelmChart) and chart.version]:
            import tempfile

            from templater.fleet.helm import pull

            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="templater-"))
            pulled = parallel_map(lambda chart: pull(chart, charts[chart], folder), remote, 1)
            self._archives.update(zip(remote, pulled, strict=True))

    def render(self, target: ReleaseInstance, around: Surroundings = ALONE, *, check: bool = True) -> Made:
        environment, layers = target.environment, self.layers(target)
        pipeline = self.pipeline(environment)
        if isinstance(target.chart, HelmChart):
            from templater.fleet import helm

            made = helm.template(target, target.chart, layers, self._archives)
        else:
            chart = self.chart(target.chart, target.chart_at)
            release = Release(target.name, target.namespace, environment.name, environment.vars)
            made = pipeline.render(chart, layers, release, self._unknown_keys(target, chart) if check else None)
        return pipeline.mutate(made, target.namespace, around)

    def _unknown_keys(self, target: ReleaseInstance, chart: Chart) -> list[Finding]:
        findings = judge_keys(target.settings, chart)
        for path in target.layers:
            if path not in self._verdicts:
                loaders = self._loaders[path]
                shared = any((other.release, other.chart) != (target.release, target.chart) for other in loaders)
                self._verdicts[path] = (
                    self._judged_for_all(path, loaders) if self._judges_shared_layers or not shared else []
                )
            findings += self._verdicts[path]
        return findings

    def _judged_for_all(self, path: str, loaders: list[ReleaseInstance]) -> list[Finding]:
        """A key is fine if any release that loads the layer uses it. What a Helm chart uses cannot be known."""
        references = {target.chart: target.chart_at for target in loaders}
        charts = [self.chart(reference, at) for reference, at in references.items() if isinstance(reference, str)]
        return unknown_keys(self._read_layer(path), charts) if len(charts) == len(references) else []
