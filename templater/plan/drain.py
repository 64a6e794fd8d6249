"""A node upgrade: each node in turn is cordoned, emptied through the eviction API, and brought back."""

from collections.abc import Sequence

from templater.plan.controllers import Controller, Manager, Waiting
from templater.plan.disruptions import Budgets
from templater.plan.nodes import members
from templater.plan.result import Drain

Resident = tuple[Controller, int]
"""A pod, as its controller and ordinal."""


def drain(manager: Manager, controllers: Sequence[Controller], budgets: Budgets) -> Drain:
    """Stops at the first node that cannot be emptied. Nodes that a pool adds on the way are new, and are left alone."""
    state = manager.state
    nodes = list(members(state.present))
    running = {controller: len(controller.placed) for controller in controllers}
    waiting = Waiting()
    for controller in controllers:
        if controller.replaces_lost_pods:
            waiting.add(controller)
    for emptied, node in enumerate(nodes):
        with state.cordoned(node):
            if left := _empty(manager, node, budgets, waiting):
                reason = budgets.why_refused([controller.placed[ordinal][0] for controller, ordinal in left])
                return Drain(nodes=len(nodes), emptied=emptied, stopped_at=state.nodes.list[node].name, reason=reason)
        waiting.retry(all_of_them=True)
    down = [controller.workload.manifest.ref for controller, count in running.items() if len(controller.placed) < count]
    return Drain(nodes=len(nodes), emptied=len(nodes), left_down=down)


def _empty(manager: Manager, node: int, budgets: Budgets, waiting: Waiting) -> list[Resident]:
    """Evicts all that the budgets allow, lets the replacements start, and tries again. Returns the pods that stay."""
    left = [(controller, ordinal) for controller, ordinal in manager.residents[node] if controller.is_evicted]
    while left:
        refused = []
        evicted_from: dict[Controller, None] = {}
        for controller, ordinal in left:
            if budgets.allow(controller.placed[ordinal][0]):
                controller.stop(ordinal)
                evicted_from[controller] = None
            else:
                refused.append((controller, ordinal))
        if not evicted_from:
            break
        replacing = [controller for controller in evicted_from if controller.replaces_lost_pods]
        for controller in replacing:
            controller.fill()
            waiting.add(controller)
        waiting.retry(all_of_them=True)
        left = refused
    return left
