"""Reads one entry under `releases` into its instance in each environment."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.fleet.model import Environment, ReleaseInstance
from templater.fleet.paths import FleetPaths
from templater.fleet.placeholders import filled, filled_tree
from templater.fleet.secrets import SecretRules, secret_rules
from templater.origins import Origin, Path
from templater.sources.reference import ChartReference, chart_reference
from templater.values.flags import parse_key
from templater.values.layers import assignment
from templater.wording import suggest
from templater.yamlio.nodes import Node, key_of, origin, text
from templater.yamlio.shape import ConfigField

_SOURCES = ("chart", "helm", "manifests")
_REMOTE_KEYS = ("repo", "version")
_KEYS = (*_SOURCES, *_REMOTE_KEYS, "name", "namespace", "layers", "set", "secrets")


class Shared(NamedTuple):
    """What the top of fleet.yaml gives to every release."""

    environments: Mapping[str, Environment]
    layers: Sequence[str]
    paths: FleetPaths


class _Setting(NamedTuple):
    path: Path
    value: Node
    at: Origin


class _Entry(NamedTuple):
    """A release's keys, checked, with their placeholders still to fill."""

    field: ConfigField
    source: ConfigField
    """`chart`, `helm` or `manifests`, whichever it has."""
    name: str
    namespace: str
    layers: Sequence[str]
    secrets: SecretRules
    settings: list[_Setting]


def instances_of(release: str, field: ConfigField, shared: Shared) -> Iterator[ReleaseInstance]:
    """The release in each environment where it runs."""
    field.only(*_KEYS, "environments")
    usual = None
    for name, override in _placements(field, shared.environments).items():
        if override is not None and override.node:
            entry = _entry(_overridden(field, override), [field["set"], override["set"]], shared)
        else:
            entry = usual = usual or _entry(field, [field["set"]], shared)
        yield _instance(release, entry, shared.environments[name], shared.paths)


def _placements(field: ConfigField, environments: Mapping[str, Environment]) -> Mapping[str, ConfigField | None]:
    """The environments that a release runs in, each with its overrides."""
    _refuse_blank(field, "environments", "remove the key to run it everywhere, or write [] to run it nowhere")
    where = field["environments"]
    if not where:
        return dict.fromkeys(environments)
    chosen: Mapping[str, ConfigField | None]
    if isinstance(where.node, list):
        chosen = dict.fromkeys(where.texts())
    else:
        chosen = {name: override.only(*_KEYS) for name, override in where.entries()}
    for name in chosen:
        if name not in environments:
            raise TemplaterError(f"there is no environment named {name}", origin(name), suggest(name, environments))
    return chosen


def _refuse_blank(field: ConfigField, key: str, hint: str) -> None:
    """A list whose last item was commented out reads as null, and must not mean the default."""
    if key in field.map() and not field[key]:
        at = origin(key_of(field.map(), key)) or field.at
        raise ConfigField(None, at, (*field.path, key)).error("is blank", hint)


def _overridden(field: ConfigField, override: ConfigField) -> ConfigField:
    replaced: tuple[str, ...] = ()
    if override["chart"] or override["manifests"]:
        replaced = (*_SOURCES, *_REMOTE_KEYS)
    elif override["helm"]:
        replaced = _SOURCES
    kept = {key: value for key, value in field.map().items() if key not in replaced and key not in override.map()}
    return ConfigField(kept | override.map(), field.at, field.path)


def _entry(field: ConfigField, sets: Sequence[ConfigField], shared: Shared) -> _Entry:
    sources = [field[key] for key in _SOURCES if field[key]]
    if len(sources) != 1:
        hint = "write `chart: builtin:app`, or a chart's folder"
        raise field.error("needs exactly one of chart, helm and manifests", hint)
    for key in _REMOTE_KEYS:
        if field["manifests"] and field[key]:
            raise field[key].error("is for a chart, and this release has plain manifests", "remove it")
    _refuse_blank(field, "layers", "remove the key to use the shared layers, or write [] for none")
    return _Entry(
        field=field,
        source=sources[0].required(),
        name=field["name"].text("{release}"),
        namespace=field["namespace"].text(""),
        layers=field["layers"].texts() if field["layers"] else shared.layers,
        secrets=secret_rules(field["secrets"]),
        settings=[
            setting
            for given in sets
            for key, value in given.entries()
            for setting in _settings(parse_key(key, value.at), value)
        ],
    )


def _settings(path: Path, field: ConfigField) -> Iterator[_Setting]:
    """A map sets each of its keys, and leaves the others of the layers below alone."""
    if isinstance(field.node, dict) and field.node:
        for key, value in field.entries():
            yield from _settings((*path, key), value)
    else:
        yield _Setting(path, field.node, field.at)


def _instance(release: str, entry: _Entry, environment: Environment, paths: FleetPaths) -> ReleaseInstance:
    names = {**environment.placeholders, "release": release}
    return ReleaseInstance(
        environment=environment,
        release=release,
        name=filled(entry.name, names),
        chart=_chart(entry, names, paths),
        chart_at=entry.source.at,
        namespace=text(filled(entry.namespace, names), origin(entry.namespace)) or None,
        slots=[paths.slot(pattern, names) for pattern in entry.layers],
        settings=[assignment(path, filled_tree(value, names), at) for path, value, at in entry.settings],
        secrets=entry.secrets,
    )


def _chart(entry: _Entry, names: Mapping[str, str], paths: FleetPaths) -> ChartReference:
    if entry.field["manifests"]:
        return ChartReference(paths.resolve(filled(entry.source.text(), names)), plain=True)
    version = entry.field["version"].text("")
    return chart_reference(
        str(filled(entry.source.text(), names)),
        repo=filled(entry.field["repo"].text(""), names),
        version=text(filled(version, names), origin(version)),
        helm=entry.source.path[-1] == "helm",
        at=entry.source.at,
        resolve=paths.resolve,
    )
