"""What fleet.yaml says, once it is read. Every path is as seen from the working directory."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from templater.fleet.secrets import SecretRules
from templater.kube.schemas import KubeVersion
from templater.origins import Origin
from templater.sources.reference import ChartReference
from templater.values.layers import Layer
from templater.yamlio.nodes import Node


class Environment(NamedTuple):
    """One cluster, or one share of it."""

    name: str
    vars: dict[str, Node]
    placeholders: Mapping[str, str]
    """`environment` and its own vars, as text."""
    kube: KubeVersion
    api_versions: list[str]
    nodes: str | None
    policies: list[str]


class LayerSlot(NamedTuple):
    """Where a release looks for one of its layers."""

    pattern: str
    path: str
    exists: bool


class ReleaseInstance(NamedTuple):
    """One release in one environment."""

    environment: Environment
    release: str
    """Its key in fleet.yaml, which names its folder."""
    folder: str
    """`<environment>/<release>`."""
    name: str
    vars: Mapping[str, Node]
    """The environment's, with the fleet's defaults below them and the release's own above."""
    chart: ChartReference
    chart_at: Origin
    namespace: str | None
    slots: Sequence[LayerSlot]
    settings: Sequence[Layer]
    """Its `set`, a layer for each key."""
    secrets: SecretRules

    @property
    def layers(self) -> list[str]:
        """The values files that it loads."""
        return [slot.path for slot in self.slots if slot.exists]


class Scope(NamedTuple):
    """The folders of the tree that a run is about, in lower case. Empty means all, even those of no release."""

    environments: frozenset[str] = frozenset()
    releases: frozenset[str] = frozenset()

    def covers_environment(self, name: str) -> bool:
        return not self.environments or name.lower() in self.environments

    def covers(self, environment: str, release: str) -> bool:
        return self.covers_environment(environment) and (not self.releases or release.lower() in self.releases)


class Selection(NamedTuple):
    """What `-e` and `-r` chose."""

    scope: Scope
    instances: Sequence[ReleaseInstance]


class Fleet(NamedTuple):
    """A whole fleet.yaml."""

    file: str
    folder: str
    output: str
    crds: list[str]
    environments: dict[str, Environment]
    releases: list[str]
    instances: list[ReleaseInstance]
    patterns: list[str]
    """The layers that hold a placeholder, as typed."""
    namespaces: Mapping[str, Sequence[str]]
    """By environment: each `namespace` of its releases, which knows the first line that names it."""
