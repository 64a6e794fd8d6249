"""The placement rules that need only one workload."""

from collections.abc import Iterator, Mapping

from templater.findings import Finding
from templater.kube.affinity import (
    HOSTNAME,
    REGION,
    ZONE,
    PodSelector,
    RawTerm,
    node_requirements,
    node_terms,
)
from templater.kube.manifest import Data
from templater.kube.rollout import rolling_bounds
from templater.kube.selectors import NOTHING, VARIES, Labels, Selector, contradiction, describe, implies, matches
from templater.kube.workloads import Workload
from templater.origins import BUILTIN_PREFIX, Path

Term = tuple[RawTerm, PodSelector]

_DEPRECATED_LABELS = {
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    "failure-domain.beta.kubernetes.io/region": REGION,
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "node-role.kubernetes.io/master": "node-role.kubernetes.io/control-plane",
}
_LEGACY_ANNOTATIONS = {
    "scheduler.alpha.kubernetes.io/affinity": "affinity",
    "scheduler.alpha.kubernetes.io/tolerations": "tolerations",
    "scheduler.alpha.kubernetes.io/critical-pod": "priorityClassName",
}
# Pods that share a domain of the first key also share one of the second.
_NESTED = {(HOSTNAME, ZONE), (HOSTNAME, REGION), (ZONE, REGION)}


def outdated(workload: Workload, terms: list[Term]) -> Iterator[Finding]:
    manifest = workload.manifest
    for key, path, is_key in _node_labels(workload.pod, terms):
        if key in _DEPRECATED_LABELS:
            message, hint = f"the node label {key} is deprecated", f"use {_DEPRECATED_LABELS[key]}"
            yield manifest.finding("placement/deprecated-label", (*workload.pod_path, *path), message, hint, key=is_key)
    for path, metadata in {
        (): manifest.metadata,
        workload.kind.template: workload.template.get("metadata", {}),
    }.items():
        for key in metadata.get("annotations", ()):
            if key in _LEGACY_ANNOTATIONS:
                message, hint = (
                    "no current scheduler reads this annotation",
                    f"use the pod's {_LEGACY_ANNOTATIONS[key]} field",
                )
                here = (*path, "metadata", "annotations", key)
                yield manifest.finding("placement/legacy-annotation", here, message, hint, key=True)


def _node_labels(pod: Data, terms: list[Term]) -> Iterator[tuple[str, Path, bool]]:
    for key in pod.get("nodeSelector", ()):
        yield key, ("nodeSelector", key), True
    for raw in node_terms(pod):
        for index, item in enumerate(raw.term.get("matchExpressions", ())):
            yield item["key"], (*raw.path, "matchExpressions", index, "key"), False
    for raw, _ in terms:
        yield raw.term["topologyKey"], (*raw.path, "topologyKey"), False


def unsatisfiable(workload: Workload, terms: list[Term], replicas: int) -> Iterator[Finding]:
    for path, message in _contradictions(workload, terms, replicas):
        hint = "remove one of the rules, or make it preferred"
        yield workload.manifest.finding("placement/unsatisfiable", (*workload.pod_path, *path), message, hint)


def _contradictions(workload: Workload, terms: list[Term], replicas: int) -> Iterator[tuple[Path, str]]:
    if required := [raw for raw in node_terms(workload.pod) if raw.weight is None]:
        alternatives = node_requirements(workload.pod)
        keys = [contradiction(selector) for selector in alternatives]
        if None not in keys:
            expressions = required[0].term.get("matchExpressions", ())
            last = [("matchExpressions", i, "key") for i, item in enumerate(expressions) if item["key"] == keys[0]][-1:]
            clash = describe(tuple(item for item in alternatives[0] if item[0] == keys[0]))
            message = f"no node can have {clash}" if keys[0] else "an empty node selector term matches no node"
            yield (*required[0].path, *(last[0] if last else ())), message
    near = [term for term in terms if term[0].section == "podAffinity" and term[0].weight is None]
    if not near:
        return
    together = tuple(requirement for _, selector in near for requirement in _known(selector.labels))
    if key := contradiction(together):
        clash = describe(tuple(item for item in together if item[0] == key))
        yield near[-1][0].path, f"one pod must match every required affinity term, and none can have {clash}"
    elif replicas > 1 or not all(_selects_itself(workload, selector) for _, selector in near):
        for raw, apart in terms:
            if (
                raw.section == "podAntiAffinity"
                and raw.weight is None
                and any(_forbids(raw, apart, term, together) for term in near)
            ):
                yield raw.path, f"its pods must be both beside and away from pods with {describe(apart.labels)}"


def _known(selector: Selector) -> Selector:
    return tuple(requirement for requirement in selector if VARIES not in requirement[2])


def _forbids(raw: RawTerm, apart: PodSelector, near: Term, wanted: Selector) -> bool:
    keys = (near[0].term["topologyKey"], raw.term["topologyKey"])
    everywhere = apart.namespace_labels == ()
    covered = everywhere or (
        near[1].namespace_labels in (None, apart.namespace_labels) and {*near[1].namespaces} <= {*apart.namespaces}
    )
    certain = NOTHING not in (apart.labels, near[1].labels) and apart.labels == _known(apart.labels)
    return (keys[0] == keys[1] or keys in _NESTED) and covered and certain and implies(wanted, apart.labels)


def _selects_itself(workload: Workload, selector: PodSelector) -> bool:
    """Whether it may: the labels of its namespace are not at hand."""
    reaches = selector.namespace_labels is not None or workload.manifest.namespace in selector.namespaces
    return reaches and matches(selector.labels, workload.labels)


def rollout_deadlock(
    workload: Workload, terms: list[Term], replicas: int, namespaces: Mapping[str, Labels]
) -> Finding | None:
    if workload.manifest.kind != "Deployment" or not replicas:
        return None
    for raw, selector in terms:
        if raw.section != "podAntiAffinity" or raw.weight is not None:
            continue
        bounds = rolling_bounds(workload.owner_spec, replicas)
        if not bounds or bounds.unavailable:
            return None
        old_pod = workload.labels | {"pod-template-hash": "old"}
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
