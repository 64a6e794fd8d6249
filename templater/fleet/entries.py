"""Reads one entry under `releases` into its instance in each environment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.fleet.inheritance import (
    REMOTE_KEYS,
    SOURCE_KEYS,
    Inherited,
    inherited,
    overrides_by_environment,
    refuse_blank,
)
from templater.fleet.model import Environment, ReleaseInstance
from templater.fleet.paths import FleetPaths
from templater.fleet.placeholders import as_placeholders, filled, filled_tree, has_placeholder
from templater.fleet.schema import RELEASE_KEYS
from templater.fleet.secrets import SecretRules, secret_rules
from templater.origins import Origin, Path
from templater.sources.reference import ChartReference, chart_reference
from templater.values.flags import parse_key
from templater.values.layers import Layer, assignment
from templater.yamlio.nodes import Node, origin, text
from templater.yamlio.shape import ConfigField


class Shared(NamedTuple):
    """What the top of fleet.yaml gives to every release."""

    environments: Mapping[str, Environment]
    layers: Sequence[str]
    defaults: ConfigField
    paths: FleetPaths


class _Setting(NamedTuple):
    path: Path
    value: Node
    at: Origin


class _Entry(NamedTuple):
    """A release's keys, checked, with their placeholders still to fill."""

    chart: Callable[[Mapping[str, str]], ChartReference]
    chart_at: Origin
    name: str
    namespace: str
    layers: Sequence[str]
    default_vars: dict[str, Node]
    own_vars: dict[str, Node]
    secrets: SecretRules
    settings: list[_Setting]


def instances_of(release: str, field: ConfigField, shared: Shared) -> Iterator[ReleaseInstance]:
    """The release in each environment where it runs."""
    field.only(*RELEASE_KEYS)
    usual = None
    for name, overrides in overrides_by_environment(shared.defaults, field, shared.environments).items():
        if overrides:
            entry = _entry(inherited(shared.defaults, [field, *overrides]), shared)
        else:
            entry = usual = usual or _entry(inherited(shared.defaults, [field]), shared)
        yield _instance(release, entry, shared.environments[name], shared.paths)


def _entry(given: Inherited, shared: Shared) -> _Entry:
    field = given.keys
    sources = [field[key] for key in SOURCE_KEYS if field[key]]
    if len(sources) != 1:
        hint = "write `chart: builtin:app`, or a chart's folder"
        raise field.error("needs exactly one of chart, helm and manifests", hint)
    for key in REMOTE_KEYS:
        if field["manifests"] and field[key]:
            raise field[key].error("is for a chart, and this release has plain manifests", "remove it")
    refuse_blank(field, "layers", "remove the key to use the shared layers, or write [] for none")
    return _Entry(
        chart=_chart(sources[0].required(), field["version"].text(""), field["repo"].text(""), shared.paths),
        chart_at=sources[0].at,
        name=field["name"].text("{release}"),
        namespace=field["namespace"].text(""),
        layers=field["layers"].texts() if field["layers"] else shared.layers,
        default_vars=given.default_vars,
        own_vars=given.own_vars,
        secrets=secret_rules(field["secrets"]),
        settings=[
            setting
            for pairs in given.sets
            for key, value in pairs.entries()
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
    has_own = entry.default_vars or entry.own_vars
    all_vars = entry.default_vars | environment.vars | entry.own_vars if has_own else environment.vars
    texts = as_placeholders(environment.name, all_vars) if has_own else environment.placeholders
    names = {**texts, "release": release}
    return ReleaseInstance(
        environment=environment,
        release=release,
        folder=f"{environment.name}/{release}",
        name=filled(entry.name, names),
        vars=all_vars,
        chart=entry.chart(names),
        chart_at=entry.chart_at,
        namespace=text(filled(entry.namespace, names), origin(entry.namespace)) or None,
        slots=[paths.slot(pattern, names) for pattern in entry.layers],
        settings=[layer for setting in entry.settings for layer in _layers(setting, names, all_vars)],
        secrets=entry.secrets,
    )


def _layers(setting: _Setting, names: Mapping[str, str], all_vars: Mapping[str, Node]) -> list[Layer]:
    """One layer, unless the value is a var that holds a map."""
    value = filled_tree(setting.value, names, all_vars)
    parts = _settings(setting.path, ConfigField(value, setting.at))
    return [assignment(path, leaf, setting.at) for path, leaf, _ in parts]


def _chart(
    source: ConfigField, version: str, repo: str, paths: FleetPaths
) -> Callable[[Mapping[str, str]], ChartReference]:
    """From placeholders to the chart that they choose. `source` is `chart`, `helm` or `manifests`."""
    key, chart = source.path[-1], source.text()

    def reference(names: Mapping[str, str]) -> ChartReference:
        if key == "manifests":
            return ChartReference(paths.resolve(filled(chart, names)), plain=True)
        return chart_reference(
            filled(chart, names),
            repo=filled(repo, names),
            version=text(filled(version, names), origin(version)),
            helm=key == "helm",
            at=source.at,
            resolve=paths.resolve,
        )

    if any(map(has_placeholder, (chart, version, repo))):
        return reference
    everywhere = reference({})
    return lambda names: everywhere
