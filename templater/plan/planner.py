"""Places every workload, then asks what happens next: rollouts, scaling up, and the loss of a domain."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
from templater.plan.result import Outcome, Plan
from templater.plan.state import State
from templater.wording import listed
from templater.yamlio.nodes import dig


class Cluster(NamedTuple):
    nodes: list[ClusterNode]
    objects: list[Manifest]
    """The Pods and Namespaces that are already there."""


def plan(manifests: Sequence[Manifest], cluster: Cluster, lose: str | None = None) -> Plan:
    """The objects must be as the API server reads them."""
    state = State(Nodes(cluster.nodes), namespace_labels([*cluster.objects, *manifests]))
    controllers = _controllers(state, manifests)
    strays = _start_running_pods(state, controllers, [*cluster.objects, *manifests])
    waiting = Waiting()
    for controller in controllers.values():
        for pod, node in controller.old:
            state.stop(pod, node)
        controller.fill(Counter(node for _, node in controller.old))
        waiting.retry(all_of_them=bool(controller.old))
        waiting.add(controller)
    ordered = list(controllers.values())
    outcomes = [_outcome(controller) for controller in ordered]
    owners = {pod: controller.workload.manifest for controller in ordered for pod, _ in controller.placed.values()}
    placements = [(owners[pod], node) for pod, node, _ in state.journal if pod in owners]
    planned = Counter(node for _, node in placements)
    warnings = [warning for controller in ordered for warning in _scale_up(controller)]
    if strays:
        warnings.append(f"these pods are on nodes that are not in the list, and are left out: {listed(strays)}")
    return Plan(
        cluster.nodes,
        outcomes,
        [(manifest, cluster.nodes[node].name) for manifest, node in placements],
        [running.total() - planned[node] for node, running in enumerate(state.running)],
        state.free,
        list(losses(state, ordered, lose)) if lose else [],
        warnings,
        list(caveats(manifests, ordered, cluster.nodes, any(outcome.in_trouble for outcome in outcomes))),
    )


def _owners(manifest: Manifest) -> Iterator[WorkloadKey]:
    """The workloads that a pod or ReplicaSet may belong to. A Deployment names its ReplicaSets `<name>-<hash>`."""
    for reference in manifest.metadata.get("ownerReferences", ()):
        if reference["kind"] == "ReplicaSet":
            yield from (
                (manifest.namespace, kind, reference["name"].rpartition("-")[0])
                for kind in ("Deployment", "Rollout", "Stack")
            )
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
    workloads: dict[WorkloadKey, Workload] = {}
    for workload in filter(None, map(workload_of, manifests)):
        if workload.manifest.kind != "CronJob" and not _is_over(workload.manifest):
            workloads[_key(workload)] = workload
    scales, found, total = autoscalers(manifests), {}, 0
    for key, workload in workloads.items():
        if not any(owner in workloads and owner != key for owner in _owners(workload.manifest)):
            found[key] = controller_of(
                state, workload, (workload.kind.scales and scales.get(key)) or own_scale(workload)
            )
            if (total := total + found[key].wanted) > limits.PLANNED_PODS:
                message = f"the input asks for more than the limit of {limits.PLANNED_PODS:,} pods"
                raise TemplaterError(message, workload.manifest.origin(workload.kind.replicas_path), "check this count")
    return found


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
    state, manifest = controller.state, controller.workload.manifest
    counts = Counter(node for _, node in controller.placed.values())
    nodes = {state.nodes.list[node].name: counts[node] for node in sorted(counts)}
    outcome = Outcome(manifest, len(controller.placed), controller.pending, None, None, nodes)
    if controller.pending:
        return outcome._replace(reason=controller.reason())
    if manifest.kind != "Deployment":
        return outcome
    with state.what_if():
        running = list(controller.placed.values())
        if controller.old:
            for placed in running:
                state.stop(*placed)
            for placed in controller.old:
                state.start(*placed)
        bounds = rolling_bounds(controller.workload.owner_spec, controller.wanted)
        stuck = rollout.play(
            controller.old or running, controller.scheduler(revision="next"), controller.wanted, bounds
        )
    return outcome._replace(rollout="stuck" if stuck else "completes", reason=stuck)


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
