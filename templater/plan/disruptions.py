"""Whether a pod may be evicted, as the disruption controller and the eviction API decide it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from templater.kube.budgets import budget_of
from templater.kube.manifest import Manifest
from templater.kube.quantity import scaled
from templater.plan.controllers import Controller
from templater.plan.reasons import Reason
from templater.plan.state import Pod, State, Tally
from templater.wording import counted, listed

_WITHOUT_SCALE = ("DaemonSet", "Job", "Node")


class _Guard(NamedTuple):
    """A budget, and the pods that it counts."""

    ref: str
    ready: Tally
    controllers: list[Controller]
    expected: int
    needed: int
    fault: Reason | None
    """Why it allows no eviction, however many pods are ready."""


class Budgets:
    """The budgets of a cluster. Of two with one name the later counts."""

    def __init__(self, state: State, objects: Iterable[Manifest], controllers: Sequence[Controller]) -> None:
        owners = {pod: controller for controller in controllers for pod in _pods_of(controller)}
        self._guards: dict[Tally, list[_Guard]] = {}
        for manifest in {item.identity: item for item in objects if item.kind == "PodDisruptionBudget"}.values():
            if guard := _guard(state, manifest, owners):
                self._guards.setdefault(guard.ready, []).append(guard)

    def _over(self, pod: Pod) -> list[_Guard]:
        return [guard for tally in pod.counted_in for guard in self._guards.get(tally, ())]

    def allow(self, pod: Pod) -> bool:
        guards = self._over(pod)
        return len(guards) < 2 and all(not guard.fault and guard.ready.total > guard.needed for guard in guards)

    def why_refused(self, pods: Sequence[Pod]) -> Reason:
        """Why the first of the pods that are left on a node cannot be evicted."""
        pod = pods[0]
        guard, *others = guards = self._over(pod)
        if others:
            names = listed([item.ref for item in guards])
            why = f"{names} all cover {pod.owner}, and the server evicts no pod that has more than one budget"
            return Reason(why, "keep one budget for these pods")
        refusal = f"{guard.ref} allows no eviction of {pod.owner}"
        if guard.fault:
            return Reason(f"{refusal}, as {guard.fault.why}", guard.fault.fix)
        why = f"{refusal}: it needs {counted(guard.needed, 'ready pod')}, and has {guard.ready.total:,}"
        short = next((item for item in guard.controllers if item.pending and item.replaces_lost_pods), None)
        if not short:
            return Reason(why, _loosened(guard, max(1, guard.expected - guard.ready.total + 1)))
        still_here = sum(guard.ready in other.counted_in for other in pods)
        pending = short.reason()
        why += f"; {short.workload.manifest.ref} has {counted(short.pending, 'pod')} pending: {pending.why}"
        return Reason(why, f"{pending.fix}; or {_loosened(guard, guard.expected - guard.ready.total + still_here)}")


def _loosened(guard: _Guard, unavailable: int) -> str:
    return f"give {guard.ref} the limit maxUnavailable: {unavailable}"


def _pods_of(controller: Controller) -> list[Pod]:
    pending = [controller.next_scheduler().pod] if controller.pending else []
    return [*(pod for pod, _ in controller.placed.values()), *pending]


def _owner_kind(controller: Controller) -> str | None:
    """None for a pod that nothing owns."""
    manifest = controller.workload.manifest
    if manifest.kind != "Pod":
        return manifest.kind
    return next((item["kind"] for item in manifest.metadata.get("ownerReferences", ())), None)


def _guard(state: State, manifest: Manifest, owners: Mapping[Pod, Controller]) -> _Guard | None:
    if not (budget := budget_of(manifest)):
        return None
    ready = state.counting((budget.selector,), "", state.nodes.all)
    controllers = list(dict.fromkeys(owners[pod] for pod in ready.pods if pod in owners))
    kinds = [_owner_kind(controller) for controller in controllers]
    expected = sum(controller.wanted for controller, kind in zip(controllers, kinds, strict=True) if kind)
    limit = scaled(budget.amount, expected, round_up=True)
    fault = None
    if budget.field is None:
        fault = Reason("it has no limit", f"give {manifest.ref} the limit maxUnavailable: 1")
    elif budget.field == "maxUnavailable" or isinstance(budget.amount, str):
        # These limits are worked out from the replicas of the pods' owners.
        unscaled = next((f"a {kind}" for kind in kinds if kind in _WITHOUT_SCALE), None if expected else "no owner")
        if unscaled:
            why = f"its limit needs a number of replicas, and it covers pods of {unscaled}"
            fault = Reason(why, f"give {manifest.ref} a whole number as minAvailable, or narrow its selector")
    needed = limit if budget.field == "minAvailable" else max(0, expected - limit)
    return _Guard(ref=manifest.ref, ready=ready, controllers=controllers, expected=expected, needed=needed, fault=fault)
