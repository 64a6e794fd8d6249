"""Loads and renders a chart of ours."""

import json
from collections.abc import Iterator
from functools import cached_property, lru_cache

from templater import limits
from templater.cache import digest
from templater.engine.chart_files import ChartFiles
from templater.engine.compiler.outline import Role
from templater.engine.compiler.template import Template
from templater.engine.reads import reads_of
from templater.engine.renderer import Renderer
from templater.engine.runtime.budget import fresh_budget
from templater.errors import TemplaterError
from templater.kube.kinds import install_order
from templater.kube.manifest import Manifest, manifests_of
from templater.origins import DEFAULT, TEMPLATE, Origin
from templater.sources.contents import Contents, Folder
from templater.sources.dependencies import OpenedChart, open_chart
from templater.sources.layout import crd_paths, template_paths
from templater.sources.packed import PackedFiles
from templater.sources.source import Capabilities, ReleaseInfo, Source, Subchart, Values
from templater.sources.subcharts import charts_in_use, defaults_with_subcharts, keys_of_subcharts
from templater.values.layers import Layer, parse_layer
from templater.values.reads import Reads
from templater.values.schema import SCHEMA_FILE, ValuesSchema
from templater.yamlio.convert import Copier
from templater.yamlio.nodes import Map, Node, origin
from templater.yamlio.reader import read

# A chart is read afresh for each load, and parsed again only if its text has changed.
_parse_defaults = lru_cache(maxsize=256)(parse_layer)


class JinjaChart(Source):
    """A chart of Jinja templates: in the folder that `chart` names, `packed` in an archive, or opened by its parent."""

    hooks = "refuse"

    def __init__(
        self, chart: str | OpenedChart, named_at: Origin | None = None, packed: Contents | None = None
    ) -> None:
        opened = open_chart(chart, named_at, packed) if isinstance(chart, str) else chart
        self._files, self._metadata = opened.files, opened.metadata
        if self._metadata.get("type") == "library":
            hint = "name it under `dependencies` in another chart, and import its macros there"
            raise TemplaterError("a library chart cannot be rendered", origin(self._metadata["type"]), hint)
        self.folder = None if isinstance(self._files, PackedFiles) else self._files.folder
        self._template_paths = template_paths(self._files)
        self.subcharts = [
            Subchart(key, conditions, JinjaChart(inner)) for key, conditions, inner in opened.applications
        ]
        self.defaults_text = self._files.text("values.yaml") if self._files.has("values.yaml") else ""
        self._own_defaults = _parse_defaults(self.defaults_text, self._files.shown("values.yaml"), DEFAULT)
        self.defaults = defaults_with_subcharts(self._own_defaults, self.subcharts)
        if self._files.has(SCHEMA_FILE):
            self.schema = ValuesSchema(self._files.text, self._files.shown)
        self._renderer = Renderer(self._files)

    def _digest(self) -> str:
        return digest([_files_digest(self._files), *(subchart.source.digest for subchart in self.subcharts)])

    @property
    def own_defaults(self) -> Layer:
        return self._own_defaults

    @cached_property
    def _templates(self) -> list[Template]:
        return [self._files.template(path, Role.DOCUMENTS) for path in self._template_paths]

    @cached_property
    def reads(self) -> Reads:
        return reads_of(self._files, self._templates)

    @property
    def known_keys(self) -> list[Reads]:
        return [*super().known_keys, *keys_of_subcharts(self.subcharts)]

    @cached_property
    def _crds(self) -> list[Manifest]:
        paths = crd_paths(self._files)
        return [crd for path in paths for crd in _read_crds(self._files.text(path), self._files.shown(path))]

    def packed_text(self, path: str) -> str:
        return self._files.text(path)

    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> Iterator[Manifest]:
        """The CRDs of the chart and its subcharts, then all their objects in Helm's install order."""
        crds: list[list[Manifest]] = []
        documents: list[tuple[Node, Origin]] = []
        with fresh_budget():
            for use in charts_in_use(self, values.merged):
                chart = use.source
                assert isinstance(chart, JinjaChart)
                info = release._replace(name="-".join((release.name, *use.path))) if use.path else release
                documents += chart._documents(use.values, info, cluster)
                crds.append(chart._crds)
        return _objects(crds, documents)

    def _documents(self, values: Node, release: ReleaseInfo, cluster: Capabilities) -> list[tuple[Node, Origin]]:
        _check_kube_version(self._metadata, cluster.kube.wanted)
        names = {"values": values, "release": _SeenRelease(release, cluster), "chart": self._metadata}
        return self._renderer.render(self._templates, names)


def _objects(crds_by_chart: list[list[Manifest]], documents: list[tuple[Node, Origin]]) -> Iterator[Manifest]:
    yield from _equal_ones_once(crds_by_chart)
    manifests = manifests_of(documents, Copier(limits.OUTPUT_BYTES))
    yield from sorted(manifests, key=lambda manifest: install_order(manifest.kind))


def _equal_ones_once(crds_by_chart: list[list[Manifest]]) -> list[Manifest]:
    """Two copies of a subchart bring the same CRDs. Unequal ones stay, for the checks to report."""
    if len(crds_by_chart) == 1:
        return crds_by_chart[0]
    by_text = {json.dumps(crd.data, sort_keys=True): crd for crds in crds_by_chart for crd in crds}
    return list(by_text.values())


def _check_kube_version(metadata: Map, wanted: str) -> None:
    if not (supported := metadata.get("kubeVersion")):
        return

    from templater.version_ranges import VersionRange, parse_version

    version = parse_version(wanted)
    assert version
    if not VersionRange(supported, origin(supported)).allows(version):
        message = f"the chart's kubeVersion is {supported}, which Kubernetes {wanted} does not meet"
        hint = "give the cluster's version with --kube-version, or as the environment's kubeVersion in fleet.yaml"
        raise TemplaterError(message, origin(supported), hint)


class _SeenRelease(dict[str, Node]):
    """A template's `release`. Its `apiVersions` take the schemas to list, so they wait until they are asked for."""

    def __init__(self, release: ReleaseInfo, cluster: Capabilities) -> None:
        super().__init__(name=release.name, namespace=release.namespace or "default", kubeVersion=cluster.kube.wanted)
        if release.environment is not None:
            self.update(environment=release.environment, vars=release.vars)
        self._cluster = cluster

    @cached_property
    def _api_versions(self) -> list[str]:
        return self._cluster.served()

    def __missing__(self, key: str) -> Node:
        if key != "apiVersions":
            raise KeyError(key)
        return self._api_versions

    def __contains__(self, key: object) -> bool:
        return key == "apiVersions" or super().__contains__(key)

    def get(self, key: str, default: Node = None) -> Node:
        return self[key] if key in self else default  # noqa: SIM401 - this is `get`


@lru_cache(maxsize=256)
def _read_crds(source: str, file: str) -> list[Manifest]:
    return list(manifests_of(read(source, file, TEMPLATE)))


def _files_digest(chart: ChartFiles) -> str:
    contents = chart.contents if isinstance(chart, PackedFiles) else Folder(chart.folder)
    return digest([chart.shown(""), contents.digest, *map(_files_digest, chart.dependencies.values())])
