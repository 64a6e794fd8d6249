"""Places every workload, then asks what happens next: rollouts, scaling up, and the loss of a domain."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from templater import limits
from templater.errors import TemplaterError
from templater.kube.manifest import Manifest
from templater.kube.rollout import rolling_bounds
from templater.kube.workloads import Workload, WorkloadKey, autoscalers, namespace_labels, own_scale, workload_of
from templater.plan import rollout
from templater.plan.caveats import caveats
from templater.plan.controllers import Controller, Waiting, controller_of
from templater.plan.filters import new_pod
from templater.plan.losses import losses
from templater.plan.nodes import ClusterNode, Nodes
from templater.plan.reasons import Reason
from templater.plan.result import Outcome, Plan
from templater.plan.state import State
from templater.wording import listed
from templater.yamlio.nodes import dig


class Cluster(NamedTuple):
    """What a plan starts from."""

    nodes: list[ClusterNode]
    objects: list[Manifest]
    """The Pods and Namespaces that are already there."""


def plan(manifests: Sequence[Manifest], cluster: Cluster, lose: str | None = None) -> Plan:
    """Where the pods land, and what losing each domain of the label `lose` does.

    The objects must be as the API server reads them.
    """
    everything = [*cluster.objects, *manifests]
    state = State(Nodes(cluster.nodes), namespace_labels(everything))
    by_key = _controllers(state, manifests)
    strays = _start_running_pods(state, by_key, everything)
    controllers = list(by_key.values())
    _place_all(state, controllers)

    outcomes = [_outcome(controller) for controller in controllers]
    placements = _placements(state, controllers)
    planned = Counter(node for _, node in placements)
    warnings = list(_warnings(controllers, strays))
    in_trouble = any(outcome.in_trouble for outcome in outcomes)
    return Plan(
        nodes=cluster.nodes,
        outcomes=outcomes,
        placements=[(manifest, cluster.nodes[node].name) for manifest, node in placements],
        others=[running.total() - planned[node] for node, running in enumerate(state.running)],
        free=state.free,
        losses=list(losses(state, controllers, lose)) if lose else [],
        warnings=warnings,
        notes=list(caveats(manifests, controllers, cluster.nodes, trouble=in_trouble)),
    )


def _place_all(state: State, controllers: Sequence[Controller]) -> None:
    """Each workload in turn replaces its old pods, and then those that were left pending try again."""
    waiting = Waiting()
    for controller in controllers:
        for pod, node in controller.old:
            state.stop(pod, node)
        controller.fill(Counter(node for _, node in controller.old))
        waiting.retry(all_of_them=bool(controller.old))
        waiting.add(controller)


def _placements(state: State, controllers: Sequence[Controller]) -> list[tuple[Manifest, int]]:
    """Each planned pod's workload and node, in the order that they were placed."""
    owners = {pod: controller.workload.manifest for controller in controllers for pod, _ in controller.placed.values()}
    return [(owners[pod], node) for pod, node, _ in state.journal if pod in owners]


def _warnings(controllers: Sequence[Controller], strays: list[str]) -> Iterator[str]:
    for controller in controllers:
        yield from _scale_up(controller)
    if strays:
        yield f"these pods are on nodes that are not in the list, and are left out: {listed(strays)}"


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


def _controllers(state: State, manifests: Sequence[Manifest]) -> dict[WorkloadKey, Controller]:
    """One for each workload that runs pods now, and that no other in the input owns."""
    workloads = {
        _key(workload): workload
        for workload in map(workload_of, manifests)
        if workload and workload.manifest.kind != "CronJob" and not _is_over(workload.manifest)
    }
    scales = autoscalers(manifests)
    controllers = {}
    pods = 0
    for key, workload in workloads.items():
        if any(owner in workloads and owner != key for owner in _owners(workload.manifest)):
            continue
        autoscaled = workload.kind.scales and key in scales
        controllers[key] = controller_of(state, workload, scales[key] if autoscaled else own_scale(workload))
        pods += controllers[key].wanted
        if pods > limits.PLANNED_PODS:
            message = f"the input asks for more than the limit of {limits.PLANNED_PODS:,} pods"
            raise TemplaterError(message, workload.manifest.origin(workload.kind.replicas_path), "check this count")
    return controllers


def _start_running_pods(
    state: State, controllers: dict[WorkloadKey, Controller], manifests: Sequence[Manifest]
) -> list[str]:
    """Returns the names of those whose node is unknown."""
    strays = []
    pods = (item for item in manifests if (item.group, item.kind) == ("", "Pod"))
    running = {_name(item): item for item in pods if item.data["spec"].get("nodeName")}
    for key, manifest in running.items():
        spec = manifest.data["spec"]
        if _is_over(manifest):
            continue
        if (node := state.nodes.index.get(spec["nodeName"])) is None:
            strays.append(manifest.name)
            continue
        owner = next((controllers[target] for target in (key, *_owners(manifest)) if target in controllers), None)
        name = f"the old {owner.workload.manifest.ref}" if owner and key not in controllers else manifest.ref
        pod = new_pod(state, name, manifest.namespace, manifest.metadata.get("labels", {}), spec)
        state.start(pod, node)
        if key in controllers:
            controllers[key].placed[0] = pod, node
        elif owner:
            owner.old.append((pod, node))
    return strays


def _outcome(controller: Controller) -> Outcome:
    manifest = controller.workload.manifest
    counts = Counter(node for _, node in controller.placed.values())
    verdict: Literal["completes", "stuck"] | None = None
    reason = None
    if controller.pending:
        reason = controller.reason()
    elif manifest.kind == "Deployment":
        reason = _why_rollout_sticks(controller)
        verdict = "stuck" if reason else "completes"
    return Outcome(
        manifest=manifest,
        scheduled=len(controller.placed),
        pending=controller.pending,
        rollout=verdict,
        reason=reason,
        nodes={controller.state.nodes.list[node].name: counts[node] for node in sorted(counts)},
    )


def _why_rollout_sticks(controller: Controller) -> Reason | None:
    """Plays an update from the pods that the cluster runs, or if it has none, from the planned ones."""
    state = controller.state
    planned = list(controller.placed.values())
    with state.what_if():
        if controller.old:
            for pod, node in planned:
                state.stop(pod, node)
            for pod, node in controller.old:
                state.start(pod, node)
        return rollout.play(
            old=controller.old or planned,
            new=controller.scheduler(revision="next"),
            replicas=controller.wanted,
            bounds=rolling_bounds(controller.workload.owner_spec, controller.wanted),
        )


def _scale_up(controller: Controller) -> Iterator[str]:
    least, most = controller.scale
    if most > least and not controller.pending:
        with controller.what_if():
            controller.wanted = most
            controller.fill()
            if controller.pending:
                ref = controller.workload.manifest.ref
                room = f"only {len(controller.placed):,} of its autoscaler's maximum of {most:,}"
                yield f"{ref} can scale to {room}: {controller.reason()}"
