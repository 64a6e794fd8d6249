"""What the input depends on that the planner does not model."""

from collections.abc import Callable, Iterator, Sequence

from templater.kube.manifest import Data, Manifest
from templater.kube.workloads import POD_KINDS, Workload
from templater.plan.controllers import Controller, Manager
from templater.plan.result import Note
from templater.wording import listed

_AUTOSCALED_NODES = (
    "karpenter.sh/",
    "cluster-autoscaler",
    "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
)


def _has_runtime_class(workload: Workload) -> bool:
    return bool(workload.pod.get("runtimeClassName"))


def _has_other_scheduler(workload: Workload) -> bool:
    return workload.pod.get("schedulerName", "") not in ("", "default-scheduler")


_OF_WORKLOADS: dict[str, Callable[[Workload], object]] = {
    "resource claims are not modelled": lambda workload: workload.pod.get("resourceClaims"),
    "a RuntimeClass's overhead and node selector are not modelled": _has_runtime_class,
    "other schedulers are planned as if they were the default one": _has_other_scheduler,
}
_OF_KINDS = {
    "LimitRange": "the requests that a LimitRange adds are not modelled",
    "ResourceQuota": "quotas are not modelled",
    "ScaledObject": "KEDA's scaling is not modelled",
}


# The fields by which custom resources usually describe pods, and the kinds that need none to get some.
_POD_FIELDS = {"replicas", "instances", "image", "containers", "podTemplate", "affinity", "tolerations", "nodeSets"}
_OPERATED_KINDS = ("Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler", "RabbitmqCluster", "Kafka")
_POD_FIELD_DEPTH = 3


def runs_pods(manifest: Manifest) -> bool:
    """Whether it looks like a custom resource for which an operator runs pods."""
    group = manifest.group
    if "." not in group or group.endswith(".k8s.io") or (group, manifest.kind) in POD_KINDS:
        return False
    spec = manifest.data.get("spec")
    return manifest.kind in _OPERATED_KINDS or (isinstance(spec, dict) and _describes_pods(spec, _POD_FIELD_DEPTH))


def _describes_pods(spec: Data, depth: int) -> bool:
    resources = spec.get("resources")
    if spec.keys() & _POD_FIELDS or (isinstance(resources, dict) and resources.keys() & {"requests", "limits"}):
        return True
    return depth > 1 and any(_describes_pods(value, depth - 1) for value in spec.values() if isinstance(value, dict))


def caveats(
    manifests: Sequence[Manifest], controllers: Sequence[Controller], manager: Manager, trouble: bool
) -> Iterator[Note]:
    """One note for each, with the objects that it concerns. Some matter only if the plan is in `trouble`."""
    workloads = [controller.workload for controller in controllers]
    affected = {text: [item.manifest for item in workloads if test(item)] for text, test in _OF_WORKLOADS.items()}
    affected |= {text: [item for item in manifests if item.kind == kind] for kind, text in _OF_KINDS.items()}
    affected["the pods that an operator makes are not counted"] = list(filter(runs_pods, manifests))
    if trouble:
        affected["preemption is not modelled, and pods with a priority may evict others"] = [
            item.manifest for item in workloads if item.pod.get("priorityClassName") or item.pod.get("priority")
        ]
    yield from (Note(text, objects) for text, objects in affected.items() if objects)
    yield from (Note(f"{doubt}: {listed(list(claims))}") for doubt, claims in manager.volumes.doubts.items())
    nodes = manager.state.nodes
    if trouble and not nodes.growing and any(key.startswith(_AUTOSCALED_NODES) for key in nodes.label_names):
        yield Note(
            "these nodes look as if an autoscaler may add more; to plan with those, sketch a pool that has a `max`"
        )
