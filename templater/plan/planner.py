"""Places every workload, then asks what happens next: updates, scaling up, the loss of a domain, and a drain."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from templater.kube.affinity import ZONE
from templater.kube.manifest import Manifest
from templater.kube.workloads import namespace_labels
from templater.plan.caveats import caveats
from templater.plan.concerns import at_largest_size, shared_claims, unknown_topologies
from templater.plan.controllers import Controller, DaemonSet, Manager, Waiting
from templater.plan.inventory import Running, controllers_of, keeper_of, start_running_pods
from templater.plan.losses import losses
from templater.plan.nodes import ClusterNode, Nodes, members
from templater.plan.result import Drain, Growth, Outcome, Plan, Verdict
from templater.plan.state import State
from templater.plan.updates import has_update, why_update_sticks
from templater.plan.volumes import Volumes
from templater.wording import listed


class Cluster(NamedTuple):
    """What a plan starts from."""

    nodes: list[ClusterNode]
    objects: list[Manifest]
    """The Pods, Namespaces, storage and budgets that are already there."""


def plan(manifests: Sequence[Manifest], cluster: Cluster, lose: str | None = None, drain: bool = False) -> Plan:
    """Where the pods land, what losing each domain of the label `lose` does, and whether the nodes can be drained.

    The objects must be as the API server reads them.
    """
    everything = [*cluster.objects, *manifests]
    state = State(Nodes(cluster.nodes), namespace_labels(everything))
    manager = Manager(state, Volumes(everything, state.nodes))
    by_key = controllers_of(manager, manifests)
    running = start_running_pods(manager, by_key, everything)
    controllers = list(by_key.values())
    lasting = [controller for controller in controllers if not _runs_now_and_then(controller)]
    _place_all(state, lasting)

    concerns = [concern for item in controllers for concern in unknown_topologies(item.workload, state.nodes)]
    concerns += shared_claims(manager.volumes, lasting)
    outcomes = [_outcome(controller) for controller in controllers]
    scaled = [
        at_largest_size(item, not outcome.in_trouble) for item, outcome in zip(controllers, outcomes, strict=True)
    ]
    concerns += [stuck for _, stuck in scaled if stuck]
    drained = _drain(manager, lasting, running, everything) if drain else None
    in_trouble = any(outcome.in_trouble for outcome in outcomes) or bool(drained and drained.stopped_at)
    placements = _placements(state, lasting)
    planned = Counter(node for _, node in placements)
    present = list(members(state.present))
    return Plan(
        nodes=[cluster.nodes[node] for node in present],
        zones={node.name: node.labels.get(ZONE, "") for node in cluster.nodes},
        outcomes=outcomes,
        placements=[(manifest, cluster.nodes[node].name) for manifest, node in placements],
        others=[state.running[node].total() - planned[node] for node in present],
        free=[state.free[node] for node in present],
        growth=list(_growth(state)),
        losses=list(losses(manager, lasting, lose)) if lose else [],
        drain=drained,
        concerns=concerns,
        warnings=[
            *(too_large for too_large, _ in scaled if too_large),
            *(f"{concern.manifest.ref}: {concern.reason}" for concern in concerns),
            *_left_out(running, drained),
        ],
        notes=list(caveats(manifests, controllers, manager, trouble=in_trouble)),
    )


def _runs_now_and_then(controller: Controller) -> bool:
    return controller.workload.manifest.kind == "CronJob"


def _place_all(state: State, controllers: Sequence[Controller]) -> None:
    """Each workload in turn replaces its old pods, and then those that were left pending try again."""
    # An autoscaler packs its nodes full, but each got its daemon pods when it was new.
    first = [controller for controller in controllers if state.nodes.growing and isinstance(controller, DaemonSet)]
    waiting = Waiting()
    for controller in dict.fromkeys([*first, *controllers]):
        for pod, node in controller.old.values():
            state.stop(pod, node)
        controller.fill(Counter(node for _, node in controller.old.values()))
        waiting.retry(all_of_them=bool(controller.old))
        waiting.add(controller)
    # A daemon pod may have come to a new node before the pod that it must be near.
    for controller in first:
        controller.fill()
    # A pool's next node may get other daemon pods than the one that a pending pod was tried on.
    waiting.retry(all_of_them=bool(first))


def _placements(state: State, controllers: Sequence[Controller]) -> list[tuple[Manifest, int]]:
    """Each planned pod's workload and node, in the order that they were placed."""
    owners = {pod: controller.workload.manifest for controller in controllers for pod, _ in controller.placed.values()}
    return [(owners[pod], node) for pod, node, _ in state.journal if pod in owners]


def _outcome(controller: Controller) -> Outcome:
    """A CronJob's pod is tried beside all the others, and takes no room from them."""
    state, manifest = controller.state, controller.workload.manifest
    with state.what_if():
        if _runs_now_and_then(controller):
            controller.fill()
        verdict: Verdict | None = None
        reason = None
        if controller.pending:
            reason = controller.reason()
        elif has_update(controller):
            reason = why_update_sticks(controller)
            verdict = "stuck" if reason else "completes"
        placed = controller.placed.values()
        counts = Counter(node for _, node in placed)
        tied = Counter(node for pod, node in placed if pod.claims and any(claim.ties for claim in pod.claims))
        return Outcome(
            manifest=manifest,
            scheduled=len(placed),
            pending=controller.pending,
            rollout=verdict if manifest.kind == "Deployment" else None,
            update=None if manifest.kind == "Deployment" else verdict,
            reason=reason,
            nodes={state.nodes.list[node].name: counts[node] for node in sorted(counts)},
            tied={state.nodes.list[node].name: count for node, count in tied.items()},
        )


def _drain(manager: Manager, planned: Sequence[Controller], running: Running, objects: Sequence[Manifest]) -> Drain:
    from templater.plan.disruptions import Budgets
    from templater.plan.drain import drain

    with manager.state.what_if():
        controllers = [*planned, *(keeper_of(manager, manifest, placed) for manifest, placed in running.others)]
        return drain(manager, controllers, Budgets(manager.state, objects, controllers))


def _growth(state: State) -> Iterator[Growth]:
    for pool, nodes in state.nodes.growing.items():
        count = (nodes & ~state.nodes.spare).bit_count()
        size = (nodes & state.present).bit_count()
        if peak := state.peaks.get(pool):
            yield Growth(pool=pool, initial=count, added=size - count, peak=peak, max=nodes.bit_count())


def _left_out(running: Running, drained: Drain | None) -> Iterator[str]:
    if running.strays:
        yield f"these pods are on nodes that are not in the list, and are left out: {listed(running.strays)}"
    if drained and drained.left_down:
        yield f"these have fewer pods after the drain than before it: {listed(drained.left_down)}"
