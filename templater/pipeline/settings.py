"""What all the releases of one run, or of one environment, share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from templater.errors import TemplaterError
from templater.kube.crds import Crd, Crds, crds_in
from templater.kube.inputs import read_manifests
from templater.kube.schemas import KubeVersion
from templater.origins import Origin
from templater.sources.source import Capabilities

if TYPE_CHECKING:
    from templater.checks.api.server import Server
    from templater.policy.policies import Policies


class Settings(NamedTuple):
    """The cluster that releases are made for, and how far they are checked."""

    cluster: Capabilities
    crds: Crds = {}
    policies: "Policies | None" = None
    nodes: str | None = None
    """The file of nodes to plan on."""
    check_values: bool = True
    check_objects: bool = True

    @property
    def server(self) -> "Server":
        from templater.checks.api.server import server_of

        return server_of(self.cluster.kube.bundled)


def read_settings(kube: KubeVersion, crds: Sequence[str], policies: Sequence[str], *, mutates: bool = True) -> Settings:
    """The settings of a run without a fleet, from the paths of its CRDs and policies. Every check is on."""
    given = read_crds(crds)
    return Settings(
        cluster=Capabilities(kube).with_crds(given), crds=given, policies=read_policies(policies, mutates=mutates)
    )


def read_crds(paths: Sequence[str]) -> Crds:
    """The CRDs in files or folders, each of which must hold one."""
    crds: dict[tuple[str, str], Crd] = {}
    for path in paths:
        if not (found := crds_in(read_manifests([path]))):
            hint = "give a CustomResourceDefinition of apiextensions.k8s.io/v1"
            raise TemplaterError("there is no usable CRD here", Origin(path), hint)
        crds |= found
    return crds


def read_policies(paths: Sequence[str], *, mutates: bool = True) -> "Policies | None":
    """The policies in files or folders. None without any, which spares loading their libraries."""
    if not paths:
        return None
    from templater.policy.policies import Policies

    return Policies(paths, mutates=mutates)
