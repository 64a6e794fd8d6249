"""Opens a chart of ours with all that its Chart.yaml depends on."""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from templater import files, limits
from templater.engine.chart_files import BUILTIN, ChartFiles
from templater.errors import TemplaterError
from templater.origins import BUILTIN_PREFIX, TEMPLATE, Origin, Path
from templater.sources.contents import Contents, Folder
from templater.sources.layout import has_go_templates, template_paths
from templater.sources.packed import PackedFiles
from templater.values.layers import GLOBAL_KEY, OWN_KEY, parse_layer
from templater.wording import suggest
from templater.yamlio.nodes import Map, Node, spell, text
from templater.yamlio.shape import ConfigField

BUILTIN_CHARTS = ("app", "toolkit", "salt")

_FILE = "file://"
_INSTEAD_OF = {
    "tags": "write `condition: NAME.enabled`",
    "enabled": "write `condition: NAME.enabled`",
    "import-values": "take the value with `!ref NAME.KEY` in values.yaml",
}


class OpenedChart(NamedTuple):
    """A chart whose dependencies are all found. Its libraries are in `files`."""

    files: ChartFiles
    metadata: Map
    applications: "list[Application]"


class Application(NamedTuple):
    """A dependency that makes objects."""

    key: str
    """Its alias, or else its name."""
    conditions: list[Path]
    chart: OpenedChart


class _Place(NamedTuple):
    folder: str
    shown: str
    packed: Contents | None = None


def open_chart(reference: str, named_at: Origin | None, packed: Contents | None) -> OpenedChart:
    """The chart in the folder that `reference` names, or else `packed` in an archive."""
    if packed:
        place = _inside(packed)
    elif reference.startswith(BUILTIN_PREFIX):
        place = _built_in(reference.removeprefix(BUILTIN_PREFIX), named_at, also=["namespaces"])
    else:
        place = _Place(reference, reference)
    return _Walk().open(place, named_at, ())


def _inside(packed: Contents) -> _Place:
    return _Place(packed.shown, packed.shown, packed)


def _built_in(name: str, named_at: Origin | None, also: Sequence[str] = ()) -> _Place:
    shown = BUILTIN_PREFIX + name
    if name not in BUILTIN_CHARTS:
        hint = suggest(shown, (BUILTIN_PREFIX + other for other in (*BUILTIN_CHARTS, *also)))
        raise TemplaterError(f"there is no built-in chart named {name}", named_at or Origin(shown), hint)
    return _Place(os.path.join(BUILTIN, "charts", name), shown)


class _Walk:
    """Counts the charts that it opens, as aliases of aliases multiply."""

    def __init__(self) -> None:
        self._opened = 0

    def open(self, place: _Place, named_at: Origin | None, dependents: tuple[str, ...]) -> OpenedChart:
        libraries: dict[str, ChartFiles] = {}
        chart = PackedFiles(place.packed, libraries) if place.packed else ChartFiles(*place[:2], libraries)
        file = _chart_file(chart, place, named_at)
        if (real := os.path.realpath(place.folder)) in dependents:
            raise TemplaterError(f"{place.shown} depends on itself", named_at, "move what is shared to a third chart")
        self._count(len(dependents), named_at)
        entries = _entries(file)
        if not (chart.has_folder("templates") or chart.listing("crds") or entries):
            hint = "add templates/NAME.yaml.j2, or crds/NAME.yaml"
            raise TemplaterError("the chart has no templates folder", Origin(place.shown), hint)
        if dependents and has_go_templates(chart):
            message = f"the dependency {file['name'].text()} is a Helm chart, which a chart of ours cannot hold"
            raise TemplaterError(message, named_at, "make it a release of its own in fleet.yaml")
        vendored = _vendored(place) if entries and not place.shown.startswith(BUILTIN_PREFIX) else []
        applications = []
        for key, entry in entries.items():
            dependency = self.open(_find(entry, place, vendored), entry.at, (*dependents, real))
            _refuse_other_version(entry, dependency.metadata.get("version"))
            if dependency.metadata.get("type") == "library":
                libraries[key] = _library(entry, dependency)
            else:
                applications.append(_application(key, entry, dependency))
        opened = OpenedChart(files=chart, metadata=file.node, applications=applications)
        _refuse_unlisted(opened, list(entries.values()), vendored)
        return opened

    def _count(self, depth: int, at: Origin | None) -> None:
        self._opened += 1
        if depth > limits.SUBCHART_DEPTH or self._opened > limits.DEPENDENCIES:
            limit = f"{limits.DEPENDENCIES:,} charts or {limits.SUBCHART_DEPTH} levels"
            raise TemplaterError(f"the dependencies are over the limit of {limit}", at, "split the chart into releases")


def _chart_file(chart: ChartFiles, place: _Place, named_at: Origin | None) -> ConfigField:
    if not chart.has("Chart.yaml"):
        hint = "a chart is a folder with a Chart.yaml, or builtin:app, builtin:toolkit or builtin:salt"
        if not (place.packed or os.path.exists(place.folder)):
            hint = files.similar_file(place.folder) or hint
        raise TemplaterError(f"{place.shown} is not a chart: it has no Chart.yaml", named_at, hint)
    return _parse_chart_file(chart.text("Chart.yaml"), chart.shown("Chart.yaml"))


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


def _entries(file: ConfigField) -> dict[str, ConfigField]:
    """The dependencies by alias or name. A key that would have no effect is refused."""
    entries: dict[str, ConfigField] = {}
    for entry in file["dependencies"].items():
        for name, hint in _INSTEAD_OF.items():
            if entry[name]:
                raise entry[name].error("is not supported", hint)
        entry.only("name", "version", "repository", "alias", "condition")
        key = entry["alias"].text(entry["name"].required().text())
        if key in entries:
            raise TemplaterError(f"two dependencies are named {key}", entry.at, "give one of them an `alias`")
        entries[key] = entry
    return entries


def _vendored(place: _Place) -> list[Contents]:
    """The charts in charts/, where `helm dependency update` and `helm package -u` put them."""
    if place.packed:
        return place.packed.subcharts
    has_any = os.path.isdir(os.path.join(place.folder, "charts"))
    return Folder(place.folder, shown=place.shown).subcharts if has_any else []


def _find(entry: ConfigField, parent: _Place, vendored: Sequence[Contents]) -> _Place:
    name, repository = entry["name"].text(), entry["repository"].text("")
    if repository.startswith(BUILTIN_PREFIX):
        if repository != BUILTIN_PREFIX:
            raise entry["repository"].error("holds more than `builtin:`", 'write `{name: app, repository: "builtin:"}`')
        return _built_in(name, entry.at)
    if repository.startswith(_FILE):
        path = posixpath.normpath(repository.removeprefix(_FILE))
        if parent.shown.startswith(BUILTIN_PREFIX):
            return _Place(os.path.join(parent.folder, path), BUILTIN_PREFIX + name)
        if not parent.packed:
            return _Place(os.path.join(parent.folder, path), posixpath.normpath(posixpath.join(parent.shown, path)))
        if f"{path}/Chart.yaml" in parent.packed.files:
            return _inside(parent.packed.subfolder(path))
    namesakes = [chart for chart in vendored if chart.metadata("name") == name]
    if not namesakes:
        hint = "run `helm dependency update` on the chart that names it, or give its folder as `repository: file://…`"
        if parent.packed:
            hint = "run `helm dependency update` on the chart that names it, and pack again with `helm package -u`"
        raise TemplaterError(f"the dependency {name} is not in charts/", entry.at, hint)
    fitting = [chart for chart in namesakes if _fits(entry, chart.metadata("version"))]
    if len(fitting) > 1:
        message = f"the dependency {name} could be {fitting[0].shown} or {fitting[1].shown}"
        raise TemplaterError(message, entry.at, "remove one of them, or narrow `version`")
    return _inside((fitting or namesakes)[0])


def _fits(entry: ConfigField, version: Node) -> bool:
    if not (wanted := entry["version"].text("")):
        return True
    from templater.version_ranges import VersionRange, parse_version

    allowed = VersionRange(wanted, entry["version"].at)
    parsed = None if version is None else parse_version(spell(version))
    return parsed is not None and allowed.allows(parsed)


def _refuse_other_version(entry: ConfigField, version: str | None) -> None:
    if not _fits(entry, version):
        wanted = entry["version"]
        message = (
            f"the dependency {entry['name'].text()} must be {wanted.text()}, but its version is {version or 'none'}"
        )
        raise TemplaterError(message, wanted.at, "change the range, or use another version of the dependency")


def _library(entry: ConfigField, library: OpenedChart) -> ChartFiles:
    if template_paths(library.files) or library.files.listing("crds") or library.applications:
        message = f"the library {entry['name'].text()} makes objects, but a library holds only macros"
        raise TemplaterError(message, entry.at, "remove its `type: library`, or move the objects to another chart")
    if entry["condition"]:
        raise entry["condition"].error("has no effect on a library", "remove it")
    return library.files


def _application(key: str, entry: ConfigField, chart: OpenedChart) -> Application:
    if key in (GLOBAL_KEY, OWN_KEY) or not re.fullmatch(r"[A-Za-z0-9_-]+", key):
        hint = f"give it an `alias` of letters, digits, - and _, other than {GLOBAL_KEY} and {OWN_KEY}"
        raise TemplaterError(f"a subchart cannot be named {key}", entry.at, hint)
    paths = [path.strip() for path in entry["condition"].text("").split(",")]
    return Application(
        key=text(key, entry.at),
        conditions=[tuple(path.split(".")) for path in paths if path],
        # As in Helm, a subchart sees its alias as its name.
        chart=chart._replace(metadata=Map(chart.metadata | {"name": key})),
    )


def _refuse_unlisted(chart: OpenedChart, entries: Sequence[ConfigField], vendored: Sequence[Contents]) -> None:
    """Helm renders whatever lies in charts/, so passing over it would drop objects."""
    names = [entry["name"].text() for entry in entries]
    used = [*chart.files.dependencies.values(), *(application.chart.files for application in chart.applications)]
    listed = {copy.shown for copy in vendored if copy.metadata("name") in names} | {other.shown("") for other in used}
    for path in chart.files.listing("charts"):
        shown = chart.files.shown(path)
        if not any(f"{shown}/".startswith(f"{known}/") for known in listed if known != chart.files.shown("")):
            hint = "name its chart under `dependencies` in Chart.yaml, or remove it"
            raise TemplaterError("this file in charts/ belongs to no dependency", Origin(shown), hint)
