"""Reads fleet.yaml."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from templater import files
from templater.errors import TemplaterError
from templater.fleet.entries import Shared, instances_of
from templater.fleet.inheritance import checked_vars
from templater.fleet.model import Environment, Fleet, ReleaseInstance
from templater.fleet.paths import FleetPaths
from templater.fleet.placeholders import as_placeholders, has_placeholder
from templater.fleet.schema import ENVIRONMENT_KEYS, FLEET_KEYS, RELEASE_KEYS
from templater.kube.schemas import kube_version
from templater.origins import Origin
from templater.values.layers import read_layer
from templater.yamlio.shape import ConfigField

_FOLDER_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")


def read_fleet(file: str) -> Fleet:
    """Every mistake is named at its line."""
    root = _root(file)
    folder = os.path.dirname(file)
    paths = FleetPaths(folder)
    policies = root["policies"].texts()
    environments = {name: _environment(name, field, policies, paths) for name, field in _named(root["environments"])}
    shared = Shared(
        environments=environments,
        layers=root["layers"].texts(),
        defaults=root["defaults"].only(*RELEASE_KEYS),
        paths=paths,
    )
    entries = dict(_named(root["releases"]))
    instances = [instance for name, field in entries.items() for instance in instances_of(name, field, shared)]
    if not instances:
        raise root["releases"].error("has none that runs in any environment", "see each release's `environments`")
    patterns = dict.fromkeys((*shared.layers, *(slot.pattern for instance in instances for slot in instance.slots)))
    output = _output(root, paths)
    _refuse_manifests_in(output, instances)
    return Fleet(
        file=file,
        folder=folder,
        output=output,
        crds=[paths.resolve(name) for name in root["crds"].texts()],
        environments=environments,
        releases=list(entries),
        instances=instances,
        patterns=list(filter(has_placeholder, patterns)),
        namespaces=_namespaces(environments, instances),
    )


def output_of(file: str) -> str:
    """The output folder of a fleet file, whatever else is wrong with its releases."""
    return _output(_root(file), FleetPaths(os.path.dirname(file)))


def _root(file: str) -> ConfigField:
    if not os.path.lexists(file):
        hint = "run this in the fleet's folder, name the file with --fleet, or start one with `templater init`"
        raise TemplaterError("there is no such fleet file", Origin(file), hint)
    root = ConfigField(read_layer(file).tree, Origin(file, 1))
    return root.only(*FLEET_KEYS)


def _output(root: ConfigField, paths: FleetPaths) -> str:
    name = root["output"].text("rendered") or "."
    if has_placeholder(name):
        raise root["output"].error("cannot hold a placeholder", "each environment already has its own folder below it")
    return paths.resolve(name)


def _refuse_manifests_in(output: str, instances: Sequence[ReleaseInstance]) -> None:
    """A build would read what the last one wrote, or remove its own input as stale."""
    named_at = {instance.chart.chart: instance.chart_at for instance in instances if instance.chart.plain}
    for path, at in named_at.items():
        if files.inside(path, output) or files.inside(output, path):
            message = f"the manifests {path} overlap the output folder {output}"
            raise TemplaterError(message, at, "keep them in a folder of their own, outside the output")


def _namespaces(environments: Iterable[str], instances: Sequence[ReleaseInstance]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {name: [] for name in environments}
    for instance in instances:
        if instance.namespace:
            named[instance.environment.name].append(instance.namespace)
    return {environment: list(dict.fromkeys(names)) for environment, names in named.items()}


def _environment(name: str, field: ConfigField, shared_policies: Sequence[str], paths: FleetPaths) -> Environment:
    version = field.only(*ENVIRONMENT_KEYS)["kubeVersion"]
    return Environment(
        name=name,
        vars=checked_vars(field),
        placeholders=as_placeholders(name, field["vars"].map()),
        kube=kube_version(version.text() if version else None, version.at),
        api_versions=field["apiVersions"].texts(),
        nodes=paths.resolve(field["nodes"].text()) if field["nodes"] else None,
        policies=[paths.resolve(path) for path in (*shared_policies, *field["policies"].texts())],
    )


def _named(field: ConfigField) -> Iterator[tuple[str, ConfigField]]:
    """The entries of a map whose keys become folders. With none, a build would empty the tree."""
    if not field.map():
        raise field.error("needs at least one entry", "add one; `templater init` writes an example")
    seen: dict[str, str] = {}
    for name, entry in field.entries():
        if not _FOLDER_NAME.fullmatch(name):
            raise entry.error("cannot be a folder's name", "use letters, digits, `-`, `_` and `.`")
        if (earlier := seen.setdefault(name.lower(), name)) != name:
            raise entry.error(f"differs from {earlier} only by case", "rename one: some disks take them for one folder")
        yield str(name), entry
