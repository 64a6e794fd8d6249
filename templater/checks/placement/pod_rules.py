"""The placement rules that need only one workload."""

from collections.abc import Iterator, Mapping

from templater.findings import Finding
from templater.kube.affinity import (
    BETA_LABELS,
    HOSTNAME,
    REGION,
    ZONE,
    PodSelector,
    RawTerm,
    node_requirements,
)
from templater.kube.rollout import rolling_bounds
from templater.kube.selectors import NOTHING, VARIES, Labels, Selector, contradiction, describe, implies, matches
from templater.kube.workloads import Workload, old_pod_labels
from templater.origins import BUILTIN_PREFIX, Path

Term = tuple[RawTerm, PodSelector]

_DEPRECATED_LABELS = BETA_LABELS | {"node-role.kubernetes.io/master": "node-role.kubernetes.io/control-plane"}
_LEGACY_ANNOTATIONS = {
    "scheduler.alpha.kubernetes.io/affinity": "affinity",
    "scheduler.alpha.kubernetes.io/tolerations": "tolerations",
    "scheduler.alpha.kubernetes.io/critical-pod": "priorityClassName",
}
# Pods that share a domain of the first key also share one of the second.
_NESTED = {(HOSTNAME, ZONE), (HOSTNAME, REGION), (ZONE, REGION)}


def outdated(workload: Workload, terms: list[Term]) -> Iterator[Finding]:
    """Node labels and annotations that Kubernetes has replaced."""
    manifest = workload.manifest
    for key, path, is_key in _node_labels(workload, terms):
        if key in _DEPRECATED_LABELS:
            message = f"the node label {key} is deprecated"
            hint = f"use {_DEPRECATED_LABELS[key]}"
            yield manifest.finding("placement/deprecated-label", (*workload.pod_path, *path), message, hint, key=is_key)
    # For a Pod the two paths are one.
    metadata_at = {(): manifest.metadata, workload.kind.template: workload.template.get("metadata", {})}
    for path, metadata in metadata_at.items():
        for key in metadata.get("annotations", ()):
            if key in _LEGACY_ANNOTATIONS:
                here = (*path, "metadata", "annotations", key)
                message = "no current scheduler reads this annotation"
                hint = f"use the pod's {_LEGACY_ANNOTATIONS[key]} field"
                yield manifest.finding("placement/legacy-annotation", here, message, hint, key=True)


def _node_labels(workload: Workload, terms: list[Term]) -> Iterator[tuple[str, Path, bool]]:
    """Each node label that the pod names, its path, and whether it stands there as a key."""
    for key in workload.pod.get("nodeSelector", ()):
        yield key, ("nodeSelector", key), True
    for raw in workload.node_terms:
        for index, item in enumerate(raw.term.get("matchExpressions", ())):
            yield item["key"], (*raw.path, "matchExpressions", index, "key"), False
    for raw, _ in terms:
        yield raw.term["topologyKey"], (*raw.path, "topologyKey"), False


def unsatisfiable(workload: Workload, terms: list[Term], replicas: int) -> Iterator[Finding]:
    """Required rules that contradict each other on any cluster."""
    for path, message in (*_node_contradictions(workload), *_pod_contradictions(workload, terms, replicas)):
        hint = "remove one of the rules, or make it preferred"
        yield workload.manifest.finding("placement/unsatisfiable", (*workload.pod_path, *path), message, hint)


def _node_contradictions(workload: Workload) -> Iterator[tuple[Path, str]]:
    """Required node terms are alternatives, so all must be impossible. The first is the one reported."""
    first = next((raw for raw in workload.node_terms if raw.weight is None), None)
    if first is None:
        return
    alternatives = node_requirements(workload.pod)
    keys = [contradiction(selector) for selector in alternatives]
    if None in keys:
        return
    if key := keys[0]:
        yield _last_mention(first, key), f"no node can have {_describe_key(alternatives[0], key)}"
    else:
        yield first.path, "an empty node selector term matches no node"


def _last_mention(raw: RawTerm, key: str) -> Path:
    """The term's last expression about a label, or the term itself."""
    indexes = [index for index, item in enumerate(raw.term.get("matchExpressions", ())) if item["key"] == key]
    return (*raw.path, "matchExpressions", indexes[-1], "key") if indexes else raw.path


def _describe_key(selector: Selector, key: str) -> str:
    return describe(tuple(requirement for requirement in selector if requirement[0] == key))


def _required(terms: list[Term], section: str) -> list[Term]:
    return [(raw, selector) for raw, selector in terms if raw.section == section and raw.weight is None]


def _pod_contradictions(workload: Workload, terms: list[Term], replicas: int) -> Iterator[tuple[Path, str]]:
    near = _required(terms, "podAffinity")
    if not near:
        return
    together = tuple(requirement for _, selector in near for requirement in _known(selector.labels))
    if key := contradiction(together):
        last, _ = near[-1]
        clash = _describe_key(together, key)
        yield last.path, f"one pod must match every required affinity term, and none can have {clash}"
        return
    # The first pod that meets its own affinity needs no other beside it.
    if replicas <= 1 and all(_selects_itself(workload, selector) for _, selector in near):
        return
    for raw, apart in _required(terms, "podAntiAffinity"):
        if any(_forbids(raw, apart, term, together) for term in near):
            yield raw.path, f"its pods must be both beside and away from pods with {describe(apart.labels)}"


def _known(selector: Selector) -> Selector:
    return tuple(requirement for requirement in selector if VARIES not in requirement[2])


def _forbids(raw: RawTerm, apart: PodSelector, near: Term, wanted: Selector) -> bool:
    """Whether an anti-affinity term keeps the pod away from every pod that the affinity term `near` could accept."""
    near_raw, beside = near
    near_key = near_raw.term["topologyKey"]
    apart_key = raw.term["topologyKey"]
    shares_domain = near_key == apart_key or (near_key, apart_key) in _NESTED
    certain = NOTHING not in (apart.labels, beside.labels) and apart.labels == _known(apart.labels)
    return shares_domain and _covers_namespaces(apart, beside) and certain and implies(wanted, apart.labels)


def _covers_namespaces(wide: PodSelector, narrow: PodSelector) -> bool:
    if wide.namespace_labels == ():  # an empty selector, which matches every namespace
        return True
    return narrow.namespace_labels in (None, wide.namespace_labels) and set(narrow.namespaces) <= set(wide.namespaces)


def _selects_itself(workload: Workload, selector: PodSelector) -> bool:
    """Whether it may: the labels of its namespace are not at hand."""
    reaches = selector.namespace_labels is not None or workload.manifest.namespace in selector.namespaces
    return reaches and matches(selector.labels, workload.labels)


def rollout_deadlock(
    workload: Workload, terms: list[Term], replicas: int, namespaces: Mapping[str, Labels]
) -> Finding | None:
    """A Deployment whose update can neither remove an old pod nor put a new one beside it."""
    if workload.manifest.kind != "Deployment" or not replicas:
        return None
    for raw, selector in _required(terms, "podAntiAffinity"):
        bounds = rolling_bounds(workload.owner_spec, replicas)
        if not bounds or bounds.unavailable:
            return None
        old_pod = old_pod_labels(workload)
        if selector.covers(workload.manifest.namespace, namespaces) and matches(selector.labels, old_pod):
            finding = workload.manifest.finding(
                "placement/rollout-deadlock",
                (*workload.pod_path, *raw.path),
                f"no two of its pods may share a {raw.term['topologyKey']}, and maxUnavailable comes to 0, "
                f"so an update needs {replicas + 1} of them",
                "set strategy.rollingUpdate to maxUnavailable: 1, or keep a spare one",
            )
            built_in = (finding.file or "").startswith(BUILTIN_PREFIX)
            return finding.moved(workload.manifest.origin(workload.kind.replicas_path)) if built_in else finding
    return None
