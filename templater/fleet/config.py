"""Reads fleet.yaml into the releases of each environment."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.fleet.placeholders import filled, filled_tree, parts
from templater.kube.schemas import KubeVersion, kube_version
from templater.origins import BUILTIN_PREFIX, Origin, Path
from templater.sources.reference import HelmReference
from templater.values.flags import parse_key
from templater.values.layers import Layer, assignment, read_layer
from templater.wording import suggest
from templater.yamlio.nodes import Node, origin, text
from templater.yamlio.shape import ConfigField

_RELEASE_KEYS = ("chart", "helm", "repo", "version", "name", "namespace", "layers", "set", "secrets")
_FOLDER_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")
_EXACT_VERSION = r"v?[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.+-]+)?"


class Environment(NamedTuple):
    name: str
    vars: dict[str, Node]
    kube: KubeVersion
    api_versions: list[str]
    nodes: str | None
    policies: list[str]


class ReleaseInstance(NamedTuple):
    """One release in one environment."""

    environment: Environment
    release: str
    name: str
    chart: str | HelmReference
    chart_at: Origin
    namespace: str | None
    layers: list[str]
    """The files that exist."""
    settings: list[Layer]
    secrets: str

    @property
    def folder(self) -> str:
        return f"{self.environment.name}/{self.release}"


class Fleet:
    """Every path in it is as seen from the working directory."""

    def __init__(self, path: str) -> None:
        if not os.path.lexists(path):
            hint = "run this in the fleet's folder, name the file with --fleet, or start one with `templater init`"
            raise TemplaterError("there is no such fleet file", Origin(path), hint)
        self.file, self.folder = path, os.path.dirname(path)
        root = ConfigField(read_layer(path).tree, Origin(path, 1)).only(
            "output", "layers", "crds", "environments", "releases"
        )
        self.output = self._path(root["output"].text("rendered") or ".")
        self.crds = [self._path(name) for name in root["crds"].texts()]
        self.patterns: dict[str, None] = {}
        """The layers that hold a placeholder, as typed."""
        self._layers: dict[str, str | None] = {}
        self.environments = {name: self._environment(name, field) for name, field in _named(root["environments"])}
        self._names = {
            name: {"environment": name, **ConfigField(item.vars, root.at, ("environments", name, "vars")).text_map()}
            for name, item in self.environments.items()
        }
        shared = root["layers"].texts()
        self.patterns.update((pattern, None) for pattern in shared if len(parts(pattern)) > 1)
        self.releases = {name: list(self._instances(name, field, shared)) for name, field in _named(root["releases"])}
        self.instances = [instance for instances in self.releases.values() for instance in instances]

    def _path(self, name: str) -> str:
        return text(os.path.normpath(os.path.join(self.folder, name)), origin(name))

    def _environment(self, name: str, field: ConfigField) -> Environment:
        field.only("vars", "kubeVersion", "apiVersions", "nodes", "policies")
        for key, value in field["vars"].entries():
            if key in ("environment", "release"):
                raise value.error("is a built-in placeholder", "give the var another name")
        return Environment(
            name,
            field["vars"].map(),
            kube_version(field["kubeVersion"].text() if field["kubeVersion"] else None, field["kubeVersion"].at),
            field["apiVersions"].texts(),
            self._path(field["nodes"].text()) if field["nodes"] else None,
            [self._path(path) for path in field["policies"].texts()],
        )

    def _instances(self, release: str, field: ConfigField, shared_layers: list[str]) -> Iterator[ReleaseInstance]:
        where = field.only(*_RELEASE_KEYS, "environments")["environments"]
        overrides: Mapping[str, ConfigField | None] = dict.fromkeys(self.environments)
        if isinstance(where.node, list):
            overrides = dict.fromkeys(where.texts())
        elif where:
            overrides = {name: item.only(*_RELEASE_KEYS) for name, item in where.entries()}
        usual = None
        for name, override in overrides.items():
            if name not in self.environments:
                raise TemplaterError(
                    f"there is no environment named {name}", origin(name), suggest(name, self.environments)
                )
            if override is not None and override.node:
                settings = _Release(_overridden(field, override), shared_layers, [field["set"], override["set"]])
            else:
                settings = usual = usual or _Release(field, shared_layers, [field["set"]])
            yield self._instance(release, self.environments[name], settings)

    def _instance(self, release: str, environment: Environment, given: "_Release") -> ReleaseInstance:
        names = {**self._names[environment.name], "release": release}
        chart: str | HelmReference = filled(given.chart, names)
        if given.is_helm:
            chart = self._helm_chart(str(chart), given.field, names)
        elif not str(chart).startswith(BUILTIN_PREFIX):
            chart = self._path(str(chart))
        return ReleaseInstance(
            environment,
            str(release),
            filled(given.name, names),
            chart,
            given.chart_at,
            text(filled(given.namespace, names), origin(given.namespace)) or None,
            [path for pattern in given.layers if (path := self._layer(pattern, names))],
            [assignment(path, filled_tree(value, names), at) for path, value, at in given.settings],
            given.secrets,
        )

    def _layer(self, pattern: str, names: Mapping[str, str]) -> str | None:
        name, optional = filled(pattern, names), len(parts(pattern)) > 1
        if optional:
            self.patterns[pattern] = None
        if name not in self._layers:
            path = self._path(name)
            self._layers[name] = path if os.path.lexists(path) else None
        if not (optional or self._layers[name]):
            hint = "create it, or remove it here; only a layer with a {placeholder} may be missing"
            raise TemplaterError(f"the layer {self._path(name)} does not exist", origin(pattern), hint)
        return self._layers[name]

    def _helm_chart(self, chart: str, field: ConfigField, names: Mapping[str, str]) -> HelmReference:
        repo = filled(field["repo"].text(""), names) or None
        if repo is None and "://" not in chart:
            return HelmReference(self._path(chart))
        version = filled(field["version"].text(""), names)
        if not re.fullmatch(_EXACT_VERSION, version):
            raise field["version"].error("must be an exact version, so that builds repeat", "write it like 7.4.1")
        if repo and repo.startswith("oci://"):
            return HelmReference(f"{repo.rstrip('/')}/{chart}", None, version)
        return HelmReference(chart, repo, version)

    def select(self, environments: Sequence[str], releases: Sequence[str]) -> "Selection":
        """An environment is chosen by name, or by VAR=VALUE. No choice means all."""
        pairs = {name: [f"{key}={value}" for key, value in names.items()] for name, names in self._names.items()}
        chosen = set()
        for wanted in environments:
            if not (found := {name for name in pairs if wanted == name or wanted in pairs[name]}):
                choices = dict.fromkeys(pair for group in pairs.values() for pair in group) if "=" in wanted else pairs
                raise TemplaterError(f"no environment fits {wanted}", Origin(self.file), suggest(wanted, choices))
            chosen |= found
        for wanted in releases:
            if wanted not in self.releases:
                raise TemplaterError(
                    f"there is no release named {wanted}", Origin(self.file), suggest(wanted, self.releases)
                )
        scope = Selection(environments=frozenset(chosen) or None, releases=frozenset(releases) or None, instances=())
        covered = [item for item in self.instances if scope.covers(item.environment.name, item.release)]
        return scope._replace(instances=covered)


class Selection(NamedTuple):
    """None stands for all, including those that fleet.yaml no longer has."""

    environments: frozenset[str] | None
    releases: frozenset[str] | None
    instances: Sequence[ReleaseInstance]

    def covers(self, environment: str, release: str) -> bool:
        return (not self.environments or environment in self.environments) and (
            not self.releases or release in self.releases
        )


def _named(field: ConfigField) -> Iterator[tuple[str, ConfigField]]:
    """The entries of a map whose keys become folders."""
    if not field:
        raise field.error("is required", "add it; `templater init` writes an example")
    seen: dict[str, str] = {}
    for name, entry in field.entries():
        if not _FOLDER_NAME.fullmatch(name):
            raise entry.error("cannot be a folder's name", "use letters, digits, `-`, `_` and `.`")
        if seen.setdefault(name.lower(), name) != name:
            raise entry.error(
                f"differs from {seen[name.lower()]} only by case", "rename one: some disks take them for one folder"
            )
        yield str(name), entry


def _overridden(field: ConfigField, override: ConfigField) -> ConfigField:
    replaced = ("chart", "helm", "repo", "version") if override["chart"] else ("chart",) if override["helm"] else ()
    kept = {key: value for key, value in field.map().items() if key not in replaced}
    return ConfigField(kept | override.map(), field.at, field.path)


class _Release:
    """A release's entry, checked, with its placeholders still to fill."""

    def __init__(self, field: ConfigField, shared_layers: list[str], sets: list[ConfigField]) -> None:
        self.field, self.is_helm = field, bool(field["helm"])
        if self.is_helm == bool(field["chart"]):
            raise field.error("needs exactly one of chart and helm", "write `chart: builtin:app`, or a chart's folder")
        for key in ("repo", "version"):
            if not self.is_helm and field[key]:
                raise field[key].error("is only for a `helm:` release", "remove it, or write helm instead of chart")
        source = field["helm" if self.is_helm else "chart"].required()
        self.chart, self.chart_at = source.text(), source.at
        self.name, self.namespace = field["name"].text("{release}"), field["namespace"].text("")
        self.layers = field["layers"].texts() if field["layers"] else shared_layers
        self.secrets = field["secrets"].choice(("refuse", "omit", "allow"), "refuse")
        self.settings = [
            setting
            for item in sets
            for key, value in item.entries()
            for setting in _settings(parse_key(key, value.at), value)
        ]


def _settings(path: Path, field: ConfigField) -> Iterator[tuple[Path, Node, Origin]]:
    """A map sets each of its keys, and leaves the others of the layers below alone."""
    if isinstance(field.node, dict) and field.node:
        for key, value in field.entries():
            yield from _settings((*path, key), value)
    else:
        yield path, field.node, field.at
