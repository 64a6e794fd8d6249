"""The placement rules that need a node list, and the reading of one."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from templater import limits
from templater.checks.api.server import Server
from templater.checks.summary import RuleLines
from templater.errors import TemplaterError
from templater.files import shown
from templater.findings import NO_OBJECT, Finding, found
from templater.kube.manifest import Manifest, manifests_of
from templater.kube.selectors import Selector, equalities, expressions, matches
from templater.kube.workloads import POD_KINDS, workload_of
from templater.origins import Origin, Path
from templater.plan.node_files import node_of, sketched_nodes
from templater.plan.nodes import ClusterNode
from templater.plan.planner import Cluster
from templater.plan.report import trouble
from templater.plan.result import Plan
from templater.yamlio.reader import read_file
from templater.yamlio.shape import ConfigField

STORAGE_AND_BUDGETS = (
    ("", "PersistentVolume"),
    ("", "PersistentVolumeClaim"),
    ("storage.k8s.io", "StorageClass"),
    ("policy", "PodDisruptionBudget"),
)
_KINDS = (("", "Node"), ("", "Pod"), ("", "Namespace"), *STORAGE_AND_BUDGETS)
_HINT = (
    "give the output of `kubectl get nodes,ns,pods,pv,pvc,sc,pdb -A -o yaml`, "
    "or a sketch: `pools: [{count: 3, cpu: 4, memory: 16Gi}]`"
)


def read_cluster(path: str, server: Server) -> Cluster:
    """Objects from a real cluster may be of a newer version than ours, so only their shape has to be right."""
    nodes: list[ClusterNode] = []
    objects: list[Manifest] = []
    for root, at, *_ in read_file(path):
        if isinstance(root, dict) and "kind" not in root:
            nodes += sketched_nodes(ConfigField(root, at))
            continue
        listed = [server.read(item) for item in manifests_of([(root, at)]) if (item.group, item.kind) in _KINDS]
        nodes += [node_of(item) for item in listed if item.kind == "Node"]
        objects += [item for item in listed if item.kind != "Node"]
    _refuse_unusable(nodes, Origin(shown(path)))
    return Cluster(nodes, objects)


def _refuse_unusable(nodes: list[ClusterNode], at: Origin) -> None:
    for name, count in Counter(node.name for node in nodes).items():
        if not name or count > 1:
            message = f"the node {name} is listed twice" if name else "a node has no name"
            raise TemplaterError(message, at, "give each node its own name")
    if not nodes:
        raise TemplaterError("there are no nodes here", at, _HINT)
    if len(nodes) > limits.PLANNED_NODES:
        raise TemplaterError(f"there are more nodes than the limit of {limits.PLANNED_NODES:,}", at, _HINT)


def plan_findings(plan: Plan, rule_lines: RuleLines) -> Iterator[Finding]:
    """An error for each workload with pending pods or a stuck rollout, then the warnings and notes.

    Pods that wait for a label which no node has are reported at that rule, as many workloads may share its line.
    """

    @cache
    def has_node(selector: Selector) -> bool:
        return any(matches(selector, node.labels) for node in plan.nodes)

    for outcome in plan.outcomes:
        manifest = outcome.manifest
        rule = "placement/pending" if outcome.pending else "placement/rollout-stuck"
        if outcome.reason:
            message = f"{trouble(outcome)}: {outcome.reason.why}"
            unmet = (path for selector, path in node_rules(manifest) if outcome.pending and not has_node(selector))
            path = next(unmet, count_path(manifest))
            finding = manifest.finding(rule, path, message, outcome.reason.fix)
            yield finding.moved(at) if (at := rule_lines.get((manifest.identity, path))) else finding
    for concern in plan.concerns:
        yield concern.manifest.finding(concern.rule, concern.path, concern.reason.why, concern.reason.fix)
    for note in plan.notes:
        # A finding for each object, so that each can ignore the rule.
        for subject in [manifest.subject for manifest in note.objects] or [NO_OBJECT]:
            yield found("placement/not-modelled", note.text, at=None, hint=None, subject=subject)


def node_rules(manifest: Manifest) -> Iterator[tuple[Selector, Path]]:
    """Each rule about labels that a node must meet for these pods, whatever else it offers."""
    if not (workload := workload_of(manifest)):
        return
    for key, value in workload.pod.get("nodeSelector", {}).items():
        yield equalities({key: value}), (*workload.pod_path, "nodeSelector", key)
    required = [raw for raw in workload.node_terms if raw.weight is None]
    if len(required) == 1:
        for index, item in enumerate(required[0].term.get("matchExpressions", ())):
            yield expressions([item]), (*workload.pod_path, *required[0].path, "matchExpressions", index)


def count_path(manifest: Manifest) -> tuple[str, ...]:
    """The field to blame for a workload's number of pods."""
    kind = POD_KINDS.get((manifest.group, manifest.kind))
    return kind.replicas_path if kind and kind.scales else ("spec",)
