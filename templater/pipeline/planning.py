"""From objects to a plan: for the `plan` command, and for the checks that have nodes."""

from collections.abc import Iterable, Iterator, Sequence

from templater.checks.across import DUPLICATE
from templater.checks.api.server import Server, Verdict
from templater.checks.scheduling import STORAGE_AND_BUDGETS, count_path, node_rules, plan_findings, read_cluster
from templater.checks.summary import CheckSummary, RuleLines
from templater.errors import TemplaterError
from templater.findings import Finding, without_ignored
from templater.kube.ignores import ignores_of
from templater.kube.kinds import install_order
from templater.kube.manifest import Identity, Manifest
from templater.kube.workloads import POD_KINDS, WorkloadKey, workload_key
from templater.origins import BUILTIN_PREFIX, Origin
from templater.plan.caveats import runs_pods
from templater.plan.concerns import STUCK_WHEN_SCALED
from templater.plan.planner import plan
from templater.plan.result import Plan

_BESIDE_WORKLOADS = ("HorizontalPodAutoscaler", "Namespace", "LimitRange", "ResourceQuota", "ScaledObject")


def plan_objects(
    manifests: Sequence[Manifest], nodes: str, server: Server, lose: str | None = None, drain: bool = False
) -> Plan:
    """Refuses workloads that the API server would refuse: their pods would never exist."""
    relevant = [manifest for manifest in manifests if _shapes_pods(manifest)]
    verdicts = [server.judge(manifest, {}) for manifest in relevant]
    refusals = [finding for verdict in verdicts if not _already_runs(verdict) for finding in verdict.findings]
    findings = without_ignored([*refusals, *_repeats(relevant)], ignores_of(relevant))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise TemplaterError("the API server would refuse these objects, so there is nothing to plan", findings=errors)
    beside = [server.decoded(manifest) for manifest in manifests if _stands_beside_pods(manifest)]
    readable = [read for read in (*(verdict.read for verdict in verdicts), *beside) if read]
    return plan(readable, read_cluster(nodes, server), lose, drain)


def judge_plan(summaries: Sequence[CheckSummary], nodes: str, server: Server) -> tuple[list[Finding], set[WorkloadKey]]:
    """The findings of the releases' plan, and the Deployments whose rollout it shows to finish."""
    accepted = [manifest for summary in summaries for manifest in summary.accepted]
    result = plan(accepted, read_cluster(nodes, server))
    finishing = {workload_key(outcome.manifest) for outcome in result.outcomes if outcome.rollout == "completes"}
    at_risk = {workload_key(concern.manifest) for concern in result.concerns if concern.rule == STUCK_WHEN_SCALED}
    lines = {rule: at for summary in summaries for rule, at in summary.node_rule_lines.items()}
    return list(plan_findings(result, lines)), finishing - at_risk


def for_planning(accepted: Sequence[Manifest], chart_at: Origin) -> list[Manifest]:
    """What a plan needs of a release, with one origin for each object in place of its tree."""
    return [item.reading(item.data, {}, _blamed_line(item, chart_at)) for item in in_planning_order(accepted)]


def node_rule_lines(accepted: Sequence[Manifest]) -> RuleLines:
    """The line of each rule that may leave a workload's pods without a node."""
    return {(item.identity, path): item.supplier(path) for item in accepted for _, path in node_rules(item)}


def in_planning_order(release: Iterable[Manifest]) -> list[Manifest]:
    """The order is one that the files of a tree can reproduce, so that a partial build makes the same plan."""
    return sorted(filter(_matters_to_plan, release), key=lambda item: (install_order(item.kind), item.identity))


def _blamed_line(manifest: Manifest, chart_at: Origin) -> Origin:
    at = manifest.origin(count_path(manifest))
    return chart_at if at.file.startswith(BUILTIN_PREFIX) else at


def _matters_to_plan(manifest: Manifest) -> bool:
    return _shapes_pods(manifest) or _stands_beside_pods(manifest)


def _stands_beside_pods(manifest: Manifest) -> bool:
    return (manifest.group, manifest.kind) in STORAGE_AND_BUDGETS or runs_pods(manifest)


def _shapes_pods(manifest: Manifest) -> bool:
    if manifest.kind in _BESIDE_WORKLOADS:
        return True
    # A workload in a wrong built-in group is to be refused, not passed over.
    any_group = "." not in manifest.group
    return any(manifest.kind == kind and (any_group or manifest.group == group) for group, kind in POD_KINDS)


def _already_runs(verdict: Verdict) -> bool:
    return bool(verdict.read and verdict.read.kind == "Pod" and verdict.read.data["spec"].get("nodeName"))


def _repeats(manifests: Sequence[Manifest]) -> Iterator[Finding]:
    seen: set[Identity] = set()
    for manifest in manifests:
        if manifest.name and manifest.identity in seen and manifest.kind != "Namespace":
            hint = "plan one environment at a time"
            yield manifest.finding(DUPLICATE, ("metadata", "name"), "this object is in the input twice", hint)
        seen.add(manifest.identity)
