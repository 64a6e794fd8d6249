"""What the input depends on that the planner does not model."""

from collections.abc import Callable, Iterator, Sequence

from templater.kube.manifest import Manifest
from templater.kube.workloads import Workload
from templater.plan.controllers import Controller
from templater.plan.nodes import ClusterNode
from templater.wording import listed

_AUTOSCALED_NODES = (
    "karpenter.sh/",
    "cluster-autoscaler",
    "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
)


def _claims_volumes(workload: Workload) -> bool:
    claims = any("persistentVolumeClaim" in item or "ephemeral" in item for item in workload.pod.get("volumes", ()))
    return claims or bool(workload.owner_spec.get("volumeClaimTemplates"))


def _has_runtime_class(workload: Workload) -> bool:
    return bool(workload.pod.get("runtimeClassName"))


def _has_other_scheduler(workload: Workload) -> bool:
    return workload.pod.get("schedulerName", "") not in ("", "default-scheduler")


_OF_WORKLOADS: dict[str, Callable[[Workload], object]] = {
    "volumes are not modelled, and a volume can tie a pod to a zone or node": _claims_volumes,
    "resource claims are not modelled": lambda workload: workload.pod.get("resourceClaims"),
    "a RuntimeClass's overhead and node selector are not modelled": _has_runtime_class,
    "other schedulers are planned as if they were the default one": _has_other_scheduler,
}
_OF_KINDS = {
    "CronJob": "CronJobs are not planned",
    "LimitRange": "the requests that a LimitRange adds are not modelled",
    "ResourceQuota": "quotas are not modelled",
    "ScaledObject": "KEDA's scaling is not modelled",
}


def caveats(
    manifests: Sequence[Manifest], controllers: Sequence[Controller], nodes: Sequence[ClusterNode], trouble: bool
) -> Iterator[str]:
    """One note for each, with the objects that it concerns. Some matter only if the plan is in `trouble`."""
    workloads = [controller.workload for controller in controllers]
    affected = {note: [item.manifest.ref for item in workloads if test(item)] for note, test in _OF_WORKLOADS.items()}
    affected |= {note: [item.ref for item in manifests if item.kind == kind] for kind, note in _OF_KINDS.items()}
    if trouble:
        affected["preemption is not modelled, and pods with a priority may evict others"] = [
            item.manifest.ref for item in workloads if item.pod.get("priorityClassName") or item.pod.get("priority")
        ]
    yield from (f"{note}: {listed(names)}" for note, names in affected.items() if names)
    if trouble and any(key.startswith(_AUTOSCALED_NODES) for node in nodes for key in node.labels):
        yield "node autoscaling is not modelled, and these nodes look as if an autoscaler may add more"
