"""What survives the loss of a zone, a node or any other domain."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.plan.controllers import Controller, Waiting
from templater.plan.nodes import NodeSet, members
from templater.plan.reasons import Reason
from templater.plan.result import Damage, Loss
from templater.plan.state import State
from templater.wording import suggest


def losses(state: State, controllers: Sequence[Controller], lose: str) -> Iterator[Loss]:
    """The loss of each domain of the node label `lose`, or of one if it is `key=value`."""
    key, equals, value = lose.partition("=")
    domains = state.nodes.domains(key)
    if not domains:
        keys = dict.fromkeys(name for node in state.nodes.list for name in node.labels)
        short = next((f"did you mean {name}?" for name in keys if name.endswith(f"/{key}")), None)
        raise TemplaterError(f"no node has the label {key}", Origin("--lose"), short or suggest(key, keys))
    if equals and value not in domains:
        raise TemplaterError(f"no node has {lose}", Origin("--lose"), suggest(value, domains))
    owners = {pod: index for index, controller in enumerate(controllers) for pod, _ in controller.placed.values()}
    names = [value] if equals else sorted(domains)
    for name in names:
        hit = {owners[pod] for node in members(domains[name]) for pod in state.running[node] if pod in owners}
        damage = _lose(state, [controllers[index] for index in sorted(hit)], domains[name])
        yield Loss(domain=f"{key}={name}", nodes=domains[name].bit_count(), damage=damage)


def _lose(state: State, controllers: Sequence[Controller], lost: NodeSet) -> list[Damage]:
    """Lost nodes stay in the cluster, unreachable, as they do in an outage, so a spread still counts their domains."""
    with ExitStack() as stack:
        stack.enter_context(state.what_if())
        state.lost = lost
        stack.callback(setattr, state, "lost", 0)
        for node in members(lost):
            for pod in list(state.running[node].elements()):
                state.stop(pod, node)
        counts = []
        for controller in controllers:
            stack.enter_context(controller.what_if())
            before = len(controller.placed)
            controller.placed = {
                ordinal: placed for ordinal, placed in controller.placed.items() if not lost >> placed[1] & 1
            }
            counts.append((before, len(controller.placed)))
        waiting = Waiting()
        for controller in controllers:
            if controller.replaces_lost_pods:
                controller.fill()
                waiting.retry(all_of_them=False)
                waiting.add(controller)
        return [_damage(controller, *count) for controller, count in zip(controllers, counts, strict=True)]


def _damage(controller: Controller, before: int, survive: int) -> Damage:
    placed_again = min(len(controller.placed), before) - survive
    down = before - survive - placed_again
    if not down:
        reason = None
    elif controller.replaces_lost_pods:
        reason = controller.reason()
    else:
        reason = Reason(why="its pods are not placed again elsewhere", fix="")
    return Damage(
        manifest=controller.workload.manifest, survive=survive, placed_again=placed_again, down=down, reason=reason
    )
