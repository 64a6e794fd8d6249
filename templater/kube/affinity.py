"""The placement rules of a pod spec, read into selectors."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from templater.kube.manifest import Data
from templater.kube.selectors import (
    NODE_NAME,
    NOTHING,
    Labels,
    Selector,
    equalities,
    expressions,
    label_selector,
    matches,
)
from templater.origins import Path

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
HARD_SPREAD = "DoNotSchedule"
SOFT_SPREAD = "ScheduleAnyway"
HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
NAMESPACE_NAME = "kubernetes.io/metadata.name"
BETA_LABELS = {
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    "failure-domain.beta.kubernetes.io/region": REGION,
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
}
"""The node labels that were renamed as they left beta, each with its new name."""


class RawTerm(NamedTuple):
    """An affinity term as the pod spells it. `section` is its key under `affinity`."""

    section: str
    weight: int | None
    """None for a required term."""
    term: Data
    path: Path
    """From the pod spec."""


def pod_terms(pod: Data) -> list[RawTerm]:
    """The required and preferred terms of the pod's affinity and anti-affinity to other pods."""
    found = []
    for section, rules in pod.get("affinity", {}).items():
        if section in ("podAffinity", "podAntiAffinity"):
            for index, term in enumerate(rules.get(REQUIRED, ())):
                found.append(RawTerm(section, None, term, ("affinity", section, REQUIRED, index)))
            for index, item in enumerate(rules.get(PREFERRED, ())):
                path = ("affinity", section, PREFERRED, index, "podAffinityTerm")
                found.append(RawTerm(section, item["weight"], item["podAffinityTerm"], path))
    return found


def spread_terms(pod: Data) -> list[RawTerm]:
    """The pod's topology spread constraints, which select pods as those terms do."""
    spreads = enumerate(pod.get("topologySpreadConstraints", ()))
    return [RawTerm("spread", None, spread, ("topologySpreadConstraints", index)) for index, spread in spreads]


def meant_topology(word: str) -> str | None:
    """The well-known label that an everyday word for it stands for."""
    return {"host": HOSTNAME, "hostname": HOSTNAME, "node": HOSTNAME, "zone": ZONE, "region": REGION}.get(
        word.lower().removesuffix("s")
    )


def node_terms(pod: Data) -> Iterator[RawTerm]:
    """The pod's node affinity terms, the required ones first."""
    section = "nodeAffinity"
    if rules := pod.get("affinity", {}).get(section):
        for index, term in enumerate(rules.get(REQUIRED, {}).get("nodeSelectorTerms", ())):
            yield RawTerm(section, None, term, ("affinity", section, REQUIRED, "nodeSelectorTerms", index))
        for index, item in enumerate(rules.get(PREFERRED, ())):
            path = ("affinity", section, PREFERRED, index, "preference")
            yield RawTerm(section, item["weight"], item.get("preference", {}), path)


def node_selector(term: Data) -> Selector:
    """Unlike a label selector, an empty node selector term matches nothing."""
    fields = tuple((NODE_NAME, operator, values) for _, operator, values in expressions(term.get("matchFields", ())))
    return expressions(term.get("matchExpressions", ())) + fields or NOTHING


def node_requirements(pod: Data) -> tuple[Selector, ...]:
    """A node must match one of these."""
    always = equalities(pod.get("nodeSelector", {}))
    return tuple(always + node_selector(raw.term) for raw in node_terms(pod) if raw.weight is None) or (always,)


_NAMESPACE = "\0namespace"


def with_namespace(labels: Labels, namespace: str) -> Labels:
    """A pod's labels as an index needs them to answer `PodSelector.for_index`."""
    return {**labels, _NAMESPACE: namespace}


class PodSelector(NamedTuple):
    """The pods that a rule counts."""

    labels: Selector
    namespaces: tuple[str, ...]
    namespace_labels: Selector | None = None

    @property
    def for_index(self) -> Selector:
        """Narrows the search in an index of `with_namespace` labels. Without `namespace_labels` it is exact."""
        return self.labels if self.namespace_labels is not None else (*self.labels, (_NAMESPACE, "In", self.namespaces))

    def covers(self, namespace: str, known: Mapping[str, Labels]) -> bool:
        """`known` has the labels of the Namespace objects at hand."""
        if namespace in self.namespaces:
            return True
        wanted = self.namespace_labels
        return wanted is not None and matches(wanted, {**known.get(namespace, {}), NAMESPACE_NAME: namespace})


def pod_selector(term: Data, namespace: str, own_labels: Labels) -> PodSelector:
    """What an affinity term or spread constraint of a pod selects, with its label keys filled from the pod's own."""
    selector = label_selector(term.get("labelSelector"))
    for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")):
        if field in term and selector is not NOTHING:
            selector += tuple((key, operator, (own_labels[key],)) for key in term[field] if key in own_labels)
    if "namespaceSelector" in term:
        return PodSelector(selector, tuple(term.get("namespaces", ())), label_selector(term["namespaceSelector"]))
    return PodSelector(selector, tuple(term.get("namespaces") or (namespace,)))
