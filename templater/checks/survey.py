"""Checks objects in two steps, so that the releases of a fleet can take the first one apart, in parallel.

`survey` checks each object and keeps the few facts that the rules about the whole input need; `conclude` applies those.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from templater.checks.api.server import NO_SCHEMA, Server
from templater.checks.placement import pod_rules
from templater.checks.placement.selection import (
    BLOCKS_DRAIN,
    MATCHES_NOTHING,
    Budget,
    PodIndex,
    Pods,
    blocked_drains,
    unmatched,
)
from templater.findings import Finding, without_ignored
from templater.kube.affinity import PodSelector, RawTerm, pod_selector, pod_terms
from templater.kube.crds import Crds, crds_in, is_namespaced
from templater.kube.manifest import Identity, Manifest, ignores_of
from templater.kube.selectors import NOTHING, describe, equalities, label_selector
from templater.kube.workloads import (
    POD_KINDS,
    Scale,
    Workload,
    WorkloadKey,
    autoscalers,
    namespace_labels,
    own_scale,
    pod_labels,
    workload_key,
)
from templater.origins import Origin, Path

DUPLICATE = "api/duplicate-object"


class Survey(NamedTuple):
    findings: list[Finding]
    objects: list[tuple[Identity, str, int | None]]
    """Each with its file and line."""
    pods: list[Pods]
    claims: list[tuple[PodSelector, Finding]]
    """The selectors that match none of these pods, each with what to report if it matches no others either."""
    budgets: list[Budget]
    deadlocks: list[tuple[WorkloadKey, Finding]]
    autoscaled: dict[WorkloadKey, int]
    namespaces: dict[str, dict[str, str]]
    readable: list[Manifest]
    """The objects that the server accepts, as it reads them."""
    source: str = ""
    """The release that they are from, if any."""


def survey(manifests: Sequence[Manifest], server: Server, crds: Crds) -> Survey:
    crds = {**crds, **own} if (own := crds_in(manifests)) else crds
    verdicts = [server.judge(manifest, crds) for manifest in manifests]
    readable = [verdict.read for verdict in verdicts if verdict.read]
    scales = autoscalers(readable)
    autoscaled = {target: scale.least for target, scale in scales.items()}
    result = Survey([], [], [], [], [], [], autoscaled, namespace_labels(manifests), [])
    selectors: list[tuple[PodSelector, Manifest, Path]] = []
    for manifest, (findings, read, workload) in zip(manifests, verdicts, strict=True):
        findings = without_ignored(findings, ignores_of([manifest]))
        result.findings.extend(findings)
        if manifest.name and not manifest.ignores(DUPLICATE):
            namespace = manifest.namespace if is_namespaced(manifest, crds) else ""
            result.objects.append(((manifest.group, manifest.kind, namespace, manifest.name), *manifest.at[:2]))
        if read and not any(finding.severity == "error" for finding in findings):
            result.readable.append(read)
        if workload:
            selectors += _workload(result, workload, scales.get(workload_key(manifest)) or own_scale(workload))
        elif kind := POD_KINDS.get((manifest.group, manifest.kind)):
            result.pods.append((workload_key(manifest), pod_labels(manifest, kind), None))
        elif read and manifest.kind in ("Service", "PodDisruptionBudget"):
            selectors += _selecting(result, read)
    if selectors:
        index = PodIndex(result.pods, result.namespaces)
        for selector, manifest, path in selectors:
            if next(index.select(selector), None) is None and not manifest.ignores(MATCHES_NOTHING):
                result.claims.append((selector, _matches_nothing(selector, manifest, path)))
    return result


def _workload(result: Survey, workload: Workload, scale: Scale) -> Iterator[tuple[PodSelector, Manifest, Path]]:
    """Records a workload, and yields its selectors."""
    manifest, target = workload.manifest, workload_key(workload.manifest)
    result.pods.append(
        (target, workload.labels, scale.least if workload.kind.scales or manifest.kind == "Pod" else None)
    )
    raws = pod_terms(workload.pod)
    for index, item in enumerate(workload.pod.get("topologySpreadConstraints", ())):
        raws.append(RawTerm("spread", None, item, ("topologySpreadConstraints", index)))
    terms = [(raw, pod_selector(raw.term, manifest.namespace, workload.labels)) for raw in raws]
    found = (*pod_rules.outdated(workload, terms), *pod_rules.unsatisfiable(workload, terms, scale.least))
    result.findings.extend(finding for finding in found if not manifest.ignores(finding.rule))
    deadlock = pod_rules.rollout_deadlock(workload, terms, scale.least, result.namespaces)
    if deadlock and not manifest.ignores(deadlock.rule):
        result.deadlocks.append((target, deadlock))
    for raw, selector in terms:
        if "matchLabelKeys" in raw.term or "mismatchLabelKeys" in raw.term:
            selector = pod_selector(raw.term, manifest.namespace, {})  # they tell apart pods that the input cannot
        yield selector, manifest, (*workload.pod_path, *raw.path, "labelSelector")


def _selecting(result: Survey, manifest: Manifest) -> Iterator[tuple[PodSelector, Manifest, Path]]:
    """Yields the selector of a Service or a budget, and records the budget."""
    spec, here = manifest.data.get("spec", {}), (manifest.namespace,)
    if manifest.api_version == "v1" and spec.get("selector") and spec.get("type") != "ExternalName":
        yield PodSelector(equalities(spec["selector"]), here), manifest, ("spec", "selector")
    elif manifest.group == "policy":
        selector = PodSelector(label_selector(spec.get("selector")), here)
        field = next((name for name in ("minAvailable", "maxUnavailable") if name in spec), None)
        hint = "write maxUnavailable: 1, or run more replicas than minAvailable"
        finding = manifest.finding(BLOCKS_DRAIN, ("spec", field or "selector"), "", hint)
        result.budgets.append(
            Budget(selector, field, spec.get(field, 0), None if manifest.ignores(BLOCKS_DRAIN) else finding)
        )
        yield selector, manifest, ("spec", "selector")


def _matches_nothing(selector: PodSelector, manifest: Manifest, path: Path) -> Finding:
    if selector.labels == NOTHING:
        return manifest.finding(MATCHES_NOTHING, path, "is missing, so it selects no pod", "add the pods' labels")
    hint = (
        f"compare it with the pods' labels; if they come from elsewhere, annotate `templater/ignore: {MATCHES_NOTHING}`"
    )
    message = f"no pod in the input has {describe(selector.labels)}"
    return manifest.finding(MATCHES_NOTHING, path, message, hint).moved(manifest.supplier(path))


def conclude(surveys: Sequence[Survey], finishing: Iterable[WorkloadKey] = ()) -> list[Finding]:
    """All findings. `finishing` has the Deployments whose rollout is known to finish."""
    findings = [finding for part in surveys for finding in part.findings]
    findings += _duplicates(surveys)
    claims = [claim for part in surveys for claim in part.claims]
    budgets = [budget for part in surveys for budget in part.budgets]
    if claims or budgets:
        namespaces = {name: labels for part in surveys for name, labels in part.namespaces.items()}
        index = PodIndex((pods for part in surveys for pods in part.pods), namespaces)
        findings += unmatched(claims, index)
        findings += blocked_drains(
            budgets, index, {key: count for part in surveys for key, count in part.autoscaled.items()}
        )
    fine = set(finishing)
    findings += (finding for part in surveys for target, finding in part.deadlocks if target not in fine)
    return once_per_group(findings)


def once_per_group(findings: Iterable[Finding]) -> list[Finding]:
    """Keeps the first warning about each group that has no schema."""
    kept: dict[object, Finding] = {}
    for position, finding in enumerate(findings):
        kept.setdefault(finding.message if finding.rule == NO_SCHEMA else position, finding)
    return list(kept.values())


def _duplicates(surveys: Sequence[Survey]) -> Iterator[Finding]:
    seen: dict[Identity, tuple[str, int | None, str]] = {}
    for part in surveys:
        for identity, file, line in part.objects:
            here = (file, line, part.source)
            if (first := seen.setdefault(identity, here)) is not here:
                place = f" at {Origin(*first[:2])}" if first[0] else ""
                message = f"the same object is already defined{place}"
                if first[2] != part.source:
                    message = f"the releases {first[2]} and {part.source} both make this object, the first{place}"
                ref = f"{identity[1]}/{identity[3]}"
                yield Finding(
                    "error", DUPLICATE, message, ref, "metadata.name", file or None, line, "rename one, or remove it"
                )
