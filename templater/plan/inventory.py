"""Which workloads a plan has, and which of the running pods are theirs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from templater import limits
from templater.errors import TemplaterError
from templater.kube.manifest import Manifest
from templater.kube.workloads import POD_KINDS, Scale, Workload, WorkloadKey, autoscalers, own_scale, workload_of
from templater.plan.controllers import BarePod, Controller, Manager, NodePod
from templater.plan.filters import new_pod
from templater.plan.nodes import holds
from templater.plan.state import Placed
from templater.yamlio.nodes import dig


class Running(NamedTuple):
    """The running pods that belong to no planned workload."""

    others: list[tuple[Manifest, Placed]]
    strays: list[str]
    """The names of those whose node is unknown."""


def _owners(manifest: Manifest) -> Iterator[WorkloadKey]:
    """The workloads that a pod or ReplicaSet may belong to. A Deployment names its ReplicaSets `<name>-<hash>`."""
    for reference in manifest.metadata.get("ownerReferences", ()):
        if reference["kind"] == "ReplicaSet":
            for kind in ("Deployment", "Rollout", "Stack"):
                yield manifest.namespace, kind, reference["name"].rpartition("-")[0]
        yield manifest.namespace, reference["kind"], reference["name"]


def _is_over(pod: Manifest) -> bool:
    return "deletionTimestamp" in pod.metadata or dig(pod.data, ("status", "phase")) in ("Succeeded", "Failed")


def _name(manifest: Manifest) -> WorkloadKey:
    """Objects with only a generateName are all different."""
    return manifest.namespace, manifest.kind, manifest.name or str(id(manifest))


def _key(workload: Workload) -> WorkloadKey:
    """A StackSet runs as the Stack of its current version; older stacks stay beside it."""
    manifest = workload.manifest
    if manifest.kind == "StackSet":
        return manifest.namespace, "Stack", f"{manifest.name}-{workload.owner_spec.get('version') or 'default'}"
    return _name(manifest)


def _scale(workload: Workload) -> Scale:
    """A CronJob gets on, however slowly, if one of its pods fits."""
    if workload.manifest.kind != "CronJob":
        return own_scale(workload)
    count = 0 if workload.manifest.data["spec"].get("suspend") else min(1, own_scale(workload).least)
    return Scale(count, count)


def controllers_of(manager: Manager, manifests: Sequence[Manifest]) -> dict[WorkloadKey, Controller]:
    """One for each workload that no other in the input owns."""
    workloads = {
        _key(workload): workload
        for workload in map(workload_of, manifests)
        if workload and not _is_over(workload.manifest)
    }
    scales = autoscalers(manifests)
    controllers = {}
    pods = 0
    for key, workload in workloads.items():
        # A CronJob's Job is planned beside it, as the CronJob's own pod takes no room.
        owners = (owner for owner in _owners(workload.manifest) if owner != key and owner[1] != "CronJob")
        if any(owner in workloads for owner in owners):
            continue
        autoscaled = workload.kind.scales and key in scales
        controllers[key] = manager.controller(workload, scales[key] if autoscaled else _scale(workload))
        pods += controllers[key].wanted
        if pods > limits.PLANNED_PODS:
            message = f"the input asks for more than the limit of {limits.PLANNED_PODS:,} pods"
            raise TemplaterError(message, workload.manifest.origin(workload.kind.replicas_path), "check this count")
    return controllers


def start_running_pods(
    manager: Manager, controllers: dict[WorkloadKey, Controller], manifests: Sequence[Manifest]
) -> Running:
    """Starts each pod that has a node, and gives it to its workload if that is planned."""
    state = manager.state
    others, strays = [], []
    pods = (item for item in manifests if (item.group, item.kind) == ("", "Pod"))
    running = {_name(item): item for item in pods if item.data["spec"].get("nodeName")}
    for key, manifest in running.items():
        spec = manifest.data["spec"]
        if _is_over(manifest):
            continue
        node = state.nodes.index.get(spec["nodeName"])
        if node is None or holds(state.absent, node):
            strays.append(manifest.name)
            continue
        owner = next((controllers[target] for target in (key, *_owners(manifest)) if target in controllers), None)
        name = f"the old {owner.workload.manifest.ref}" if owner and key not in controllers else manifest.ref
        claims = manager.volumes.claims_of(manifest.namespace, spec)
        pod = new_pod(state, name, manifest.namespace, manifest.metadata.get("labels", {}), spec, claims)
        state.start(pod, node)
        if key in controllers:
            controllers[key] = keeper_of(manager, manifest, (pod, node))
        elif owner:
            owner.old[key[2]] = pod, node
        else:
            others.append((manifest, (pod, node)))
    return Running(others=others, strays=strays)


def keeper_of(manager: Manager, manifest: Manifest, placed: Placed) -> Controller:
    """Stands in for the owner of a running pod, by starting a copy of the pod when it is gone."""
    owners = {reference["kind"] for reference in manifest.metadata.get("ownerReferences", ())}
    kind = Controller if owners else BarePod
    if owners & {"DaemonSet", "Node"}:
        kind = NodePod
    spec = {field: value for field, value in manifest.data["spec"].items() if field != "nodeName"}
    controller = kind(manager, Workload(manifest, POD_KINDS["", "Pod"], {"spec": spec}), Scale(1, 1))
    controller.adopt(0, placed)
    return controller
