"""What the placement rules make of one workload."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from templater.checks.placement import pod_rules
from templater.checks.placement.selection import Pods, Selection
from templater.findings import Finding
from templater.kube.affinity import pod_selector
from templater.kube.selectors import Labels
from templater.kube.workloads import (
    Scale,
    Workload,
    WorkloadKey,
    least_replicas,
    port_names,
    running_containers,
    workload_key,
)


class WorkloadPlacement(NamedTuple):
    """The findings that a workload earns alone, and what the rules about the whole input need of it."""

    pods: Pods
    findings: list[Finding]
    deadlock: Finding | None
    """Stands unless a plan shows that the rollout finishes."""
    selections: list[Selection]


def placement_of(
    workload: Workload, autoscalers: Mapping[WorkloadKey, Scale], namespaces: Mapping[str, Labels]
) -> WorkloadPlacement:
    manifest = workload.manifest
    key = workload_key(manifest)
    replicas = least_replicas(workload, autoscalers)
    drains_keep_some = workload.kind.scales or manifest.kind == "Pod"
    raw_terms = workload.pod_terms + workload.spread_terms
    terms = [(raw, pod_selector(raw.term, manifest.namespace, workload.labels)) for raw in raw_terms]
    return WorkloadPlacement(
        pods=Pods(key, workload.labels, replicas if drains_keep_some else None, _port_names(workload)),
        findings=[*pod_rules.outdated(workload, terms), *pod_rules.unsatisfiable(workload, terms, replicas)],
        deadlock=pod_rules.rollout_deadlock(workload, terms, replicas, namespaces),
        selections=list(_selections(workload, terms)),
    )


def _port_names(workload: Workload) -> list[str]:
    containers = running_containers(workload.pod)
    return [name for container in containers for name in port_names(container)]


def _selections(workload: Workload, terms: list[pod_rules.Term]) -> Iterator[Selection]:
    manifest = workload.manifest
    for raw, selector in terms:
        if "matchLabelKeys" in raw.term or "mismatchLabelKeys" in raw.term:
            selector = pod_selector(raw.term, manifest.namespace, {})  # they tell apart pods that the input cannot
        yield Selection(selector, manifest, (*workload.pod_path, *raw.path, "labelSelector"))
