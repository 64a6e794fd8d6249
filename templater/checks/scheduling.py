"""The placement rules that need a node list, and the reading of one."""

from collections.abc import Iterator

from templater import limits
from templater.checks.api.server import Server
from templater.errors import TemplaterError
from templater.files import shown
from templater.findings import Finding
from templater.kube.manifest import Manifest, manifests_of
from templater.kube.workloads import POD_KINDS
from templater.origins import Origin
from templater.plan.nodes import node_of, sketched_nodes
from templater.plan.planner import Cluster
from templater.plan.report import trouble
from templater.plan.result import Plan
from templater.yamlio.reader import read_file
from templater.yamlio.shape import ConfigField

_HINT = (
    "give the output of `kubectl get nodes,pods -A -o yaml`, or a sketch: `pools: [{count: 3, cpu: 4, memory: 16Gi}]`"
)


def read_cluster(path: str, server: Server) -> Cluster:
    """Objects from a real cluster may be of a newer version than ours, so only their shape has to be right."""
    cluster, names = Cluster([], []), set()
    for root, at, _ in read_file(path):
        if isinstance(root, dict) and "kind" not in root:
            cluster.nodes.extend(sketched_nodes(ConfigField(root, at)))
            continue
        for manifest in manifests_of([(root, at)]):
            if manifest.kind in ("Node", "Pod", "Namespace") and not manifest.group:
                read = server.read(manifest)
                if read.kind == "Node":
                    cluster.nodes.append(node_of(read))
                else:
                    cluster.objects.append(read)
    for node in cluster.nodes:
        if node.name in names or not node.name:
            message = f"the node {node.name} is listed twice" if node.name else "a node has no name"
            raise TemplaterError(message, Origin(shown(path)), "give each node its own name")
        names.add(node.name)
    if not 0 < len(names) <= limits.PLANNED_NODES:
        message = (
            f"there are more nodes than the limit of {limits.PLANNED_NODES:,}" if names else "there are no nodes here"
        )
        raise TemplaterError(message, Origin(shown(path)), _HINT)
    return cluster


def plan_findings(plan: Plan) -> Iterator[Finding]:
    for outcome in plan.outcomes:
        manifest = outcome.manifest
        rule = "placement/pending" if outcome.pending else "placement/rollout-stuck"
        if outcome.reason:
            message = f"{trouble(outcome)}: {outcome.reason.why}"
            yield manifest.finding(rule, count_path(manifest), message, outcome.reason.fix)


def count_path(manifest: Manifest) -> tuple[str, ...]:
    kind = POD_KINDS.get((manifest.group, manifest.kind))
    return kind.replicas_path if kind and kind.scales else ("spec",)
