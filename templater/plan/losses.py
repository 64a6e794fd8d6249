"""What survives the loss of a zone, a node or any other domain."""

from collections.abc import Iterator, Mapping, Sequence

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.plan.controllers import Controller, Manager, Waiting
from templater.plan.nodes import NodeSet, members
from templater.plan.reasons import Reason
from templater.plan.result import Damage, Loss
from templater.wording import suggest


def losses(manager: Manager, controllers: Sequence[Controller], lose: str) -> Iterator[Loss]:
    """The loss of each domain of the node label `lose`, or of one if it is `key=value`."""
    key, equals, value = lose.partition("=")
    state = manager.state
    domains = {name: nodes for name, nodes in state.nodes.domains(key).items() if nodes & state.present}
    if not domains:
        keys = state.nodes.label_names
        short = next((f"did you mean {name}?" for name in keys if name.endswith(f"/{key}")), None)
        raise TemplaterError(f"no node has the label {key}", Origin("--lose"), short or suggest(key, keys))
    if equals and value not in domains:
        raise TemplaterError(f"no node has {lose}", Origin("--lose"), suggest(value, domains))
    order = {controller: index for index, controller in enumerate(controllers)}
    for name in [value] if equals else sorted(domains):
        damage = _lose(manager, order, domains[name])
        yield Loss(domain=f"{key}={name}", nodes=(domains[name] & state.present).bit_count(), damage=damage)


def _lose(manager: Manager, order: Mapping[Controller, int], lost: NodeSet) -> list[Damage]:
    """Lost nodes stay in the cluster, unreachable, as they do in an outage, so a spread still counts their domains."""
    state = manager.state
    residents = [resident for node in members(lost) for resident in manager.residents[node]]
    hit = sorted({controller for controller, _ in residents}, key=order.__getitem__)
    before = [len(controller.placed) for controller in hit]
    state.lost = lost
    with state.what_if():
        for controller, ordinal in residents:
            controller.stop(ordinal)
        for node in members(lost):
            for pod in list(state.running[node].elements()):
                state.stop(pod, node)
        survive = [len(controller.placed) for controller in hit]
        waiting = Waiting()
        for controller in hit:
            if controller.replaces_lost_pods:
                controller.fill()
                waiting.retry(all_of_them=False)
                waiting.add(controller)
        waiting.retry(all_of_them=bool(state.nodes.growing))
        damage = list(map(_damage, hit, before, survive))
    state.lost = 0
    return damage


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
