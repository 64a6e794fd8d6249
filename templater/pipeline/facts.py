"""What the releases of an environment need to know of each other before their objects are final."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from templater.kube.crds import Crds, crds_in
from templater.kube.manifest import Manifest
from templater.kube.selectors import Labels
from templater.kube.workloads import WorkloadKey, namespace_labels, scale_targets

PROVIDING_KINDS = frozenset(("CustomResourceDefinition", "Namespace", "HorizontalPodAutoscaler", "ScaledObject"))
"""The kinds that facts come from."""


class EnvironmentFacts(NamedTuple):
    """CRDs decide scopes and schemas, Namespaces' labels which pods get in, and autoscalers who sets `replicas`."""

    crds: Crds = {}
    namespaces: Mapping[str, Labels] = {}
    namespace_annotations: Mapping[str, Labels] = {}
    autoscaled: Collection[WorkloadKey] = ()


NO_FACTS = EnvironmentFacts()


def facts_of(manifests: Sequence[Manifest], release: str) -> EnvironmentFacts:
    """What these objects of a release provide."""
    return EnvironmentFacts(
        crds=crds_in(manifests, release),
        namespaces=namespace_labels(manifests),
        namespace_annotations=namespace_labels(manifests, "annotations"),
        autoscaled=scale_targets(manifests),
    )


def joined_facts(parts: Sequence[EnvironmentFacts]) -> EnvironmentFacts:
    """What all the parts provide. Of two CRDs for one kind, the first counts."""
    return EnvironmentFacts(
        crds={kind: crd for part in reversed(parts) for kind, crd in part.crds.items()},
        namespaces={name: labels for part in parts for name, labels in part.namespaces.items()},
        namespace_annotations={name: items for part in parts for name, items in part.namespace_annotations.items()},
        autoscaled={key for part in parts for key in part.autoscaled},
    )
