"""Checks the objects of one release, and keeps the little that the rules about a whole environment need."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.checks.api.server import Server, Verdict
from templater.checks.apply import duplicate_keys
from templater.checks.placement.hazards import single_writer_rollouts, slipped_topologies
from templater.checks.placement.selection import (
    PlacedBudget,
    PodIndex,
    Pods,
    Selection,
    Unmatched,
    placed_budget,
    unmatched_among,
)
from templater.checks.placement.workload import placement_of
from templater.checks.references.summary import References, references_of
from templater.checks.references.within import millibytes_of_claim, mistakes_within
from templater.findings import Finding, Ignores, failed, without_ignored
from templater.kube.affinity import PodSelector
from templater.kube.budgets import budget_of
from templater.kube.crds import Crds, is_namespaced
from templater.kube.ignores import idle_ignores
from templater.kube.kinds import is_system_namespace
from templater.kube.manifest import Identity, Manifest
from templater.kube.selectors import Labels, equalities
from templater.kube.workloads import (
    POD_KINDS,
    Workload,
    WorkloadKey,
    autoscalers,
    namespace_labels,
    pod_labels,
    workload_key,
)
from templater.origins import Origin, Path
from templater.steps import Steps

RuleLines = dict[tuple[Identity, Path], Origin]


Definition = tuple[Identity, str, Origin]
"""An object's identity, the namespace that its findings name even if its kind has none, and where it is written.

A fleet has one for each object, and a named tuple is slow to make and to send between processes.
"""


class CheckSummary(NamedTuple):
    """It holds no tree of origins but in `accepted`, as those are slow to send between processes."""

    findings: list[Finding]
    definitions: list[Definition]
    pods: list[Pods]
    unmatched: list[Unmatched]
    budgets: list[PlacedBudget]
    deadlocks: list[tuple[WorkloadKey, Finding]]
    autoscaled: dict[WorkloadKey, int]
    """The fewest replicas that each autoscaler allows."""
    namespaces: dict[str, Labels]
    used_namespaces: dict[str, Origin]
    """The first line that puts an object in each namespace, but for Kubernetes' own."""
    references: References
    accepted: list[Manifest]
    """The objects that the server accepts, as it reads them."""
    ignores: Ignores
    release: str = ""
    node_rule_lines: RuleLines = {}
    """Where the node rules of `accepted` were typed, once those have lost their trees."""

    def as_background(self) -> "CheckSummary":
        """The same objects for others to be checked against, with nothing to report of their own."""
        budgets = [PlacedBudget(item.budget, finding=None) for item in self.budgets]
        return self._replace(
            findings=[],
            unmatched=[],
            deadlocks=[],
            budgets=budgets,
            used_namespaces={},
            references=self.references.as_background(),
        )


def summarise(
    manifests: Sequence[Manifest],
    server: Server,
    ignores: Ignores,
    *,
    crds: Crds,
    known_namespaces: Mapping[str, Labels],
    autoscaled: Collection[WorkloadKey],
) -> Steps[CheckSummary]:
    """Applies every rule that needs no more of other releases than their CRDs, Namespaces and autoscalers."""
    verdicts = [server.judge(manifest, crds) for manifest in manifests]
    yield
    of_server = [finding for verdict in verdicts for finding in verdict.findings]
    of_apply = [finding for verdict in verdicts for finding in _apply_findings(verdict, server)]
    readable = [verdict.read for verdict in verdicts if verdict.read]
    workloads = [verdict.workload for verdict in verdicts if verdict.workload]
    scales = autoscalers(readable)
    namespaces: dict[str, Labels] = {**namespace_labels(manifests)}
    yield
    placements = [placement_of(workload, scales, namespaces) for workload in workloads]
    yield
    pods = [*(placement.pods for placement in placements), *_pods_of_invalid_workloads(manifests, verdicts)]
    budgets = [(manifest, budget) for manifest in readable if (budget := budget_of(manifest))]
    index = PodIndex(pods, namespaces)
    services = list(_service_selections(readable))
    selections = [
        *(selection for placement in placements for selection in placement.selections),
        *services,
        *(Selection(budget.selector, manifest, ("spec", "selector")) for manifest, budget in budgets),
    ]
    unmatched = unmatched_among(selections, index)
    yield
    references = references_of(manifests, verdicts, services, index, autoscaled)
    yield
    claims = [manifest for manifest in readable if manifest.kind == "PersistentVolumeClaim" and not manifest.group]
    findings = [
        *of_server,
        *of_apply,
        *(finding for placement in placements for finding in placement.findings),
        *(finding for workload in workloads for finding in mistakes_within(workload, autoscaled, references.offers)),
        *(_pod_security(readable, workloads, known_namespaces, server) if known_namespaces else ()),
        *(finding for claim in claims for finding in millibytes_of_claim(claim)),
        *slipped_topologies(workloads),
        *idle_ignores(manifests if ignores else ()),
    ]
    yield
    return CheckSummary(
        findings=findings,
        definitions=[_definition(manifest, crds) for manifest in manifests if manifest.name],
        pods=pods,
        unmatched=unmatched,
        budgets=[placed_budget(manifest, budget) for manifest, budget in budgets],
        deadlocks=[(placement.pods.owner, placement.deadlock) for placement in placements if placement.deadlock]
        + single_writer_rollouts(workloads, claims, scales),
        autoscaled={key: scale.least for key, scale in scales.items()},
        namespaces=namespaces,
        used_namespaces=_used_namespaces(manifests, crds),
        references=references,
        accepted=[verdict.read for verdict in verdicts if verdict.read and not _is_refused(verdict, ignores)],
        ignores=ignores,
    )


def _apply_findings(verdict: Verdict, server: Server) -> list[Finding]:
    """Less the repeats that the server refuses however the object arrives."""
    if not verdict.read or not (findings := duplicate_keys(verdict.read, server.version)):
        return []
    refused = {str(finding.field).rpartition("[")[0] for finding in verdict.findings if finding.rule == "api/duplicate"}
    return [finding for finding in findings if str(finding.field).rpartition("[")[0] not in refused]


def _pod_security(
    readable: Sequence[Manifest], workloads: Sequence[Workload], namespaces: Mapping[str, Labels], server: Server
) -> Iterator[Finding]:
    from templater.checks.pod_security import refused_labels, refused_pods

    for manifest in readable:
        if manifest.kind == "Namespace" and not manifest.group:
            yield from refused_labels(manifest)
    for workload in workloads:
        yield from refused_pods(workload, namespaces.get(workload.manifest.namespace, {}), server.version)


def _is_refused(verdict: Verdict, ignores: Ignores) -> bool:
    return bool(verdict.findings) and failed(without_ignored(verdict.findings, ignores))


def _definition(manifest: Manifest, crds: Crds) -> Definition:
    namespace = manifest.namespace if is_namespaced(manifest, crds) else ""
    return (manifest.group, manifest.kind, namespace, manifest.name), manifest.namespace, manifest.at


def _used_namespaces(manifests: Sequence[Manifest], crds: Crds) -> dict[str, Origin]:
    firsts = {manifest.namespace: manifest for manifest in reversed(manifests) if is_namespaced(manifest, crds)}
    return {
        name: first.origin(("metadata", "namespace")) for name, first in firsts.items() if not is_system_namespace(name)
    }


def _pods_of_invalid_workloads(manifests: Sequence[Manifest], verdicts: Sequence[Verdict]) -> Iterator[Pods]:
    """Selectors that match these are fine, so that one mistake gives one finding."""
    for manifest, verdict in zip(manifests, verdicts, strict=True):
        if not verdict.workload and (kind := POD_KINDS.get((manifest.group, manifest.kind))):
            yield Pods(workload_key(manifest), pod_labels(manifest, kind), replicas=None)


def _service_selections(readable: Sequence[Manifest]) -> Iterator[Selection]:
    for manifest in readable:
        if manifest.kind == "Service" and manifest.api_version == "v1":
            spec = manifest.data.get("spec", {})
            if spec.get("selector") and spec.get("type") != "ExternalName":
                selector = PodSelector(equalities(spec["selector"]), (manifest.namespace,))
                yield Selection(selector, manifest, ("spec", "selector"))
