"""Plays the update of a workload, and says why if it cannot finish. Each leaves the cluster as it found it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from templater.kube.quantity import scaled
from templater.kube.rollout import Bounds, rolling_bounds
from templater.plan import rollout
from templater.plan.controllers import Controller, DaemonSet, StatefulSet
from templater.plan.reasons import Reason, explain, explain_on
from templater.plan.state import Placed

_NEXT = "next"


def has_update(controller: Controller) -> bool:
    """Whether Kubernetes' own controllers replace its pods when its template changes."""
    if isinstance(controller, DaemonSet | StatefulSet):
        return bool(controller.workload.owner_spec.get("updateStrategy", {}).get("type") != "OnDelete")
    return controller.workload.manifest.kind == "Deployment"


def why_update_sticks(controller: Controller) -> Reason | None:
    """Starts from the running pods, at the size that an autoscaler gave them, or else from the planned ones."""
    if not controller.old:
        return why_next_update_sticks(controller)
    state = controller.state
    with state.what_if():
        for pod, node in controller.placed.values():
            state.stop(pod, node)
        for pod, node in controller.old.values():
            state.start(pod, node)
        size = max(controller.wanted, min(len(controller.old), controller.scale.most))
        if isinstance(controller, StatefulSet):
            return _of_stateful_set(controller, size, lambda ordinal: controller.old.get(controller.pod_name(ordinal)))
        return _of_pods(controller, list(controller.old.values()), size)


def why_next_update_sticks(controller: Controller) -> Reason | None:
    """Starts from the planned pods, however many are placed now."""
    if isinstance(controller, StatefulSet):
        return _of_stateful_set(controller, len(controller.placed), controller.placed.get)
    return _of_pods(controller, list(controller.placed.values()), len(controller.placed))


def _of_pods(controller: Controller, old: list[Placed], size: int) -> Reason | None:
    if isinstance(controller, DaemonSet):
        return _of_daemon_set(controller, old)
    return _of_deployment(controller, old, size)


def _of_deployment(controller: Controller, old: list[Placed], size: int) -> Reason | None:
    def play(bounds: Bounds | None) -> Reason | None:
        with controller.state.what_if():
            return rollout.play(old=old, new=controller.scheduler(revision=_NEXT), replicas=size, bounds=bounds)

    bounds = rolling_bounds(controller.workload.owner_spec, size)
    if not (reason := play(bounds)):
        return None
    if bounds and not bounds.unavailable and not play(bounds._replace(unavailable=1)):
        smallest = "set strategy.rollingUpdate.maxUnavailable: 1"
    elif bounds and not play(None):
        smallest = "set strategy.type: Recreate"
    else:
        return reason
    return Reason(reason.why, "; or ".join(filter(None, (smallest, reason.fix))))


def _of_stateful_set(controller: StatefulSet, size: int, old: Callable[[int], Placed | None]) -> Reason | None:
    """From the highest ordinal down to the partition, each pod stops before its successor starts."""
    state = controller.state
    partition = _rolling(controller).get("partition", 0)
    with state.what_if():
        if controller.old:
            _stop_surplus(controller, size, old)
        for ordinal in reversed(range(partition, size)):
            if running := old(ordinal):
                state.stop(*running)
            new = controller.scheduler(ordinal, _NEXT)
            if new.place_or_grow(home=1 << running[1] if running else 0) is None:
                why, fix = explain(new.rules)
                return Reason(f"it stops at {controller.pod_name(ordinal)}, whose new pod fits nowhere: {why}", fix)
    return None


def _stop_surplus(controller: StatefulSet, size: int, old: Callable[[int], Placed | None]) -> None:
    """A StatefulSet scales down before it updates."""
    kept = set(map(old, range(size)))
    for pod, node in controller.old.values():
        if pod.nodes and (pod, node) not in kept:
            controller.state.stop(pod, node)


def _of_daemon_set(controller: DaemonSet, old: list[Placed]) -> Reason | None:
    nodes = [node for _, node in controller.placed.values()]
    surges = scaled(_rolling(controller).get("maxSurge", 0), len(nodes), round_up=True) > 0
    with _daemons_replaced(controller, old, nodes, surges) as stuck:
        if not stuck:
            return None
        why, fix = explain_on(controller.scheduler(revision=_NEXT).rules, stuck)
    if not surges:
        return Reason(f"its new pod does not fit where the old one was: {why}", fix)
    with _daemons_replaced(controller, old, nodes, surges=False) as still_stuck:
        smallest = "" if still_stuck else "set updateStrategy.rollingUpdate to maxSurge: 0 and maxUnavailable: 1; or "
    return Reason(f"maxSurge starts the new pod beside the old one, where it does not fit: {why}", smallest + fix)


@contextmanager
def _daemons_replaced(controller: DaemonSet, old: list[Placed], nodes: list[int], surges: bool) -> Iterator[int]:
    """Replaces the pods up to the first node that does not take its new one, and gives that as a set."""
    state, new = controller.state, controller.scheduler(revision=_NEXT)
    old_pods = {node: pod for pod, node in old}
    stuck = 0
    with state.what_if():
        for node in old_pods.keys() - set(nodes):
            state.stop(old_pods[node], node)
        for node in nodes:
            if node in old_pods and not surges:
                state.stop(old_pods[node], node)
            if new.place(only=1 << node) is None:
                stuck = 1 << node
                break
            if node in old_pods and surges:
                state.stop(old_pods[node], node)
        yield stuck


def _rolling(controller: Controller) -> dict[str, int]:
    return dict(controller.workload.owner_spec.get("updateStrategy", {}).get("rollingUpdate", {}))
