"""Finds, loads and renders a chart."""

import os
import posixpath
from functools import cached_property, lru_cache

from templater import files, limits
from templater.cache import digest
from templater.engine.chart_files import BUILTIN, ChartFiles, is_macro_file
from templater.engine.compiler.outline import Role
from templater.engine.compiler.template import Template
from templater.engine.reads import reads_of
from templater.engine.renderer import Renderer
from templater.errors import TemplaterError
from templater.kube.kinds import install_order
from templater.kube.manifest import EXTENSIONS, Manifest, manifests_of
from templater.origins import BUILTIN_PREFIX, DEFAULT, TEMPLATE, Origin
from templater.sources.contents import Contents, Folder
from templater.sources.packed import PackedFiles, packed_dependency
from templater.sources.source import Capabilities, ReleaseInfo, Source, Values
from templater.values.layers import parse_layer
from templater.values.reads import Reads
from templater.values.schema import SCHEMA_FILE, ValuesSchema
from templater.wording import suggest
from templater.yamlio.convert import Copier
from templater.yamlio.nodes import Map, Node, origin
from templater.yamlio.reader import read
from templater.yamlio.shape import ConfigField

BUILTIN_CHARTS = ("app", "toolkit", "salt")

# A chart is read afresh for each load, and parsed again only if its text has changed.
_parse_defaults = lru_cache(maxsize=256)(parse_layer)


class JinjaChart(Source):
    """A chart of Jinja templates, in the folder that `reference` names, or else `packed` in an archive."""

    hooks = "refuse"

    def __init__(self, reference: str, named_at: Origin | None = None, packed: Contents | None = None) -> None:
        self._packed = packed
        shown = packed.shown if packed else reference
        self._files, self._metadata = _open(_folder(shown, named_at), shown, named_at, (), packed)
        if self._metadata.get("type") == "library":
            hint = "name it under `dependencies` in another chart, and import its macros there"
            raise TemplaterError("a library chart cannot be rendered", origin(self._metadata["type"]), hint)
        self.folder = None if packed else self._files.folder
        self._template_paths = _template_paths(self._files)
        self.defaults_text = self._files.text("values.yaml") if self._files.has("values.yaml") else ""
        self.defaults = _parse_defaults(self.defaults_text, self._files.shown("values.yaml"), DEFAULT)
        if self._files.has(SCHEMA_FILE):
            self.schema = ValuesSchema(self._files.text, self._files.shown)
        self._renderer = Renderer(self._files)

    def _digest(self) -> str:
        return digest([self._packed.shown, self._packed.digest]) if self._packed else _files_digest(self._files)

    @cached_property
    def _templates(self) -> list[Template]:
        return [self._files.template(path, Role.DOCUMENTS) for path in self._template_paths]

    @cached_property
    def reads(self) -> Reads:
        return reads_of(self._files, self._templates)

    @cached_property
    def _crds(self) -> list[Manifest]:
        paths = _crd_paths(self._files)
        return [crd for path in paths for crd in _read_crds(self._files.text(path), self._files.shown(path))]

    def packed_text(self, path: str) -> str:
        return self._files.text(path)

    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> list[Manifest]:
        """The chart's CRDs, then its objects in Helm's install order."""
        _check_kube_version(self._metadata, cluster.kube.wanted)
        names = {"values": values.merged, "release": _SeenRelease(release, cluster), "chart": self._metadata}
        documents = self._renderer.render(self._templates, names)
        manifests = manifests_of(documents, Copier(limits.OUTPUT_BYTES))
        return self._crds + sorted(manifests, key=lambda manifest: install_order(manifest.kind))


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
    return digest([chart.shown(""), Folder(chart.folder).digest, *map(_files_digest, chart.dependencies.values())])


def _folder(reference: str, named_at: Origin | None) -> str:
    if not reference.startswith(BUILTIN_PREFIX):
        return reference
    if (name := reference.removeprefix(BUILTIN_PREFIX)) not in BUILTIN_CHARTS:
        hint = suggest(reference, (BUILTIN_PREFIX + name for name in (*BUILTIN_CHARTS, "namespaces")))
        raise TemplaterError(f"there is no built-in chart named {name}", named_at or Origin(reference), hint)
    return os.path.join(BUILTIN, "charts", name)


def _open(
    folder: str, shown: str, named_at: Origin | None, dependents: tuple[str, ...], packed: Contents | None
) -> tuple[ChartFiles, Map]:
    dependencies: dict[str, ChartFiles] = {}
    chart = PackedFiles(packed, dependencies) if packed else ChartFiles(folder, shown, dependencies)
    if not chart.has("Chart.yaml"):
        hint = "a chart is a folder with a Chart.yaml, or builtin:app, builtin:toolkit or builtin:salt"
        if not os.path.exists(folder):
            hint = files.similar_file(folder) or hint
        raise TemplaterError(f"{shown} is not a chart: it has no Chart.yaml", named_at, hint)
    if (real := os.path.realpath(folder)) in dependents:
        raise TemplaterError(f"{shown} depends on itself", named_at, "move the shared macros to a third chart")
    file = _parse_chart_file(chart.text("Chart.yaml"), chart.shown("Chart.yaml"))
    if not chart.has_folder("templates") and not chart.listing("crds"):
        hint = "add templates/NAME.yaml.j2, or crds/NAME.yaml"
        raise TemplaterError("the chart has no templates folder", Origin(shown), hint)
    for entry in file["dependencies"].items():
        name, repository = entry["name"].text(), entry["repository"].text("")
        if not repository.startswith("file://"):
            raise _not_a_library(name, entry)
        path = repository.removeprefix("file://")
        library_shown = (
            BUILTIN_PREFIX + name
            if shown.startswith(BUILTIN_PREFIX)
            else posixpath.normpath(posixpath.join(shown, path))
        )
        inner = packed_dependency(packed, name, path, entry.at) if packed else None
        library_folder = inner.shown if inner else os.path.join(folder, path)
        library, metadata = _open(library_folder, library_shown, entry.at, (*dependents, real), inner)
        if metadata.get("type") != "library" or _template_paths(library) or library.listing("crds"):
            raise _not_a_library(name, entry)
        dependencies[entry["alias"].text(name)] = library
    _refuse_subcharts(chart)
    return chart, file.node


def _refuse_subcharts(chart: ChartFiles) -> None:
    """Helm renders whatever lies in charts/, so passing over it would drop objects. It also packs libraries there."""
    for path in chart.listing("charts"):
        full = os.path.join(chart.folder, path)
        packed = any(path.startswith(f"charts/{name}-") and path.endswith(".tgz") for name in chart.dependencies)
        if not packed and not any(files.inside(full, library.folder) for library in chart.dependencies.values()):
            hint = "make it a release of its own in fleet.yaml, or name a library chart under `dependencies`"
            raise TemplaterError("subcharts are not supported", Origin(chart.shown(path)), hint)


def _not_a_library(name: str, entry: ConfigField) -> TemplaterError:
    return TemplaterError(
        f"the dependency {name} is not supported: only a library chart at a file:// path is, and it holds only macros",
        entry.at,
        "make it a release of its own in fleet.yaml, with `helm:` if it is a Helm chart",
    )


@lru_cache(maxsize=256)
def _parse_chart_file(source: str, name: str) -> ConfigField:
    at = Origin(name, 1, TEMPLATE)
    file = ConfigField(parse_layer(source, name, TEMPLATE).tree, at)
    file["name"].required()
    file["type"].choice(("application", "library"), "application")
    # Helm reads these as strings, so `appVersion: 1.10` is not the number 1.1.
    keys = ("name", "version", "appVersion", "kubeVersion", "description")
    strings = {key: file[key].text() for key in keys if file[key]}
    return ConfigField(Map(file.node | strings), at)


def _crd_paths(chart: ChartFiles) -> list[str]:
    """Any file that is not plain YAML or JSON is refused: skipping it would silently drop its objects."""
    paths = chart.listing("crds")
    for path in paths:
        if not path.lower().endswith(EXTENSIONS):
            hint = "name a CRD NAME.yaml; a template belongs in templates/, and any other file outside crds/"
            raise TemplaterError("crds/ holds only plain YAML or JSON", Origin(chart.shown(path)), hint)
    return paths


def _template_paths(chart: ChartFiles) -> list[str]:
    """Any file that is neither a template nor macros is refused: skipping it would silently drop its objects."""
    paths = []
    for path in chart.listing("templates"):
        if is_macro_file(path) or posixpath.basename(path) == "NOTES.txt":
            continue
        if not path.endswith(".yaml.j2"):
            hint = "name a template NAME.yaml.j2 and a file of macros _NAME.j2; other files belong in files/"
            if path.endswith((".yaml", ".yml", ".tpl")):
                hint += ". A chart is either all Jinja or all Go templates"
            raise TemplaterError("this file is neither a template nor macros", Origin(chart.shown(path)), hint)
        paths.append(path)
    return sorted(paths)
