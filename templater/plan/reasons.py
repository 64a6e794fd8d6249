"""Why a pod fits nowhere, and what would let it in."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from templater.kube.affinity import HOSTNAME, PodSelector
from templater.kube.resources import HostPort, show_amount
from templater.kube.selectors import describe
from templater.plan.filters import Filter, Rules
from templater.plan.nodes import NodeSet, members
from templater.plan.state import Pod, Tally
from templater.wording import counted, listed

_NODES_NAMED = 50


class Reason(NamedTuple):
    """Why pods fit nowhere, and what would let them in. `fix` is empty if nothing would."""

    why: str
    fix: str

    def __str__(self) -> str:
        return f"{self.why}. To fix it, {self.fix}" if self.fix else self.why


def explain(rules: Rules, among: NodeSet) -> Reason:
    """Each node is put down to the first filter that refuses it."""
    left = among
    parts = []
    fixes = []

    def refuse(item: Filter) -> None:
        nonlocal left
        if refused := left & ~item.allowed:
            left &= item.allowed
            parts.append(f"{refused.bit_count():,} {item.rule}")
            fixes.append(item.fix)

    for item in rules.fixed:
        refuse(item)
    for allowed, kind, selector, tally in rules.among_pods():
        if left & ~allowed:
            refuse(_about_pods(rules, allowed, kind, selector, tally, left & ~allowed))
    for item in list(_shortages(rules, left)):
        refuse(item)
    # The last filters refuse the nodes that came closest, so their fixes are the smallest.
    smallest = list(dict.fromkeys(reversed(fixes)))[:2]
    fix = "; or ".join(smallest) or "add nodes"
    return Reason(f"of {counted(among.bit_count(), 'node')}, " + "; ".join(parts), fix)


def _owners(pods: Iterable[Pod]) -> str:
    return listed(list(dict.fromkeys(pod.owner for pod in pods)), 3)


def _about_pods(
    rules: Rules, allowed: NodeSet, kind: str, selector: PodSelector | None, tally: Tally, refused: NodeSet
) -> Filter:
    nodes, key = rules.state.nodes, tally.key
    if not refused & nodes.having(key):
        return Filter(allowed, f"lack the label {key}, which its {kind} rule needs", f"label the nodes with {key}")
    domains = nodes.domains(key)
    in_the_way = _owners(
        pod
        for pod in tally.pods
        if any(domains.get(nodes.list[node].labels.get(key, ""), 0) & refused for node in pod.nodes)
    )
    add = "add a node" if key == HOSTNAME else f"add a node in another {key}"
    wanted = describe(selector.labels) if selector else ""
    if kind == "spread":
        rule = f"would break its topology spread over {key}, given the pods of {in_the_way}"
        return Filter(allowed, rule, f"make room in the emptiest {key}, raise maxSkew, or use ScheduleAnyway")
    if kind == "affinity":
        rule = f"fail its pod affinity: no pod with {wanted} runs in the same {key}"
        return Filter(
            allowed, rule, f"run a pod with {wanted} in a namespace that the rule covers, or make the rule preferred"
        )
    if kind == "anti-affinity":
        rule = f"fail its pod anti-affinity to {wanted} over {key}, given the pods of {in_the_way}"
        return Filter(allowed, rule, f"{add}, or make the anti-affinity preferred")
    rule = f"are closed to it by the anti-affinity of {in_the_way} over {key}"
    return Filter(allowed, rule, f"{add}, or narrow the anti-affinity of {in_the_way}")


def _shortages(rules: Rules, nodes: NodeSet) -> Iterator[Filter]:
    state, pod = rules.state, rules.pod
    short: dict[str | HostPort | None, NodeSet] = {}
    for node in members(nodes):
        lack = state.shortage(pod, node)
        short[lack] = short.get(lack, 0) | 1 << node
    for lack, where in short.items():
        others = [other for node in islice(members(where), _NODES_NAMED) for other in state.running[node]]
        if isinstance(lack, HostPort):
            holders = _owners(other for other in others if any(map(lack.clashes, other.ports)))
            yield Filter(
                ~where,
                f"have host port {lack.port}/{lack.protocol} taken by {holders}",
                "add a node, or drop the host port",
            )
        elif lack == "pods":
            yield Filter(~where, "run as many pods as they may", "add a node")
        elif lack:
            yield _too_little(rules, lack, where, others)


def _too_little(rules: Rules, resource: str, nodes: NodeSet, neighbours: list[Pod]) -> Filter:
    most = max(0, *(rules.state.free[node].get(resource, 0) for node in members(nodes)))
    needed = show_amount(resource, rules.pod.requests[resource])
    detail = f"it needs {needed}, and the most is {show_amount(resource, most)}"
    users = [pod for pod in neighbours if resource in pod.requests]
    if users:
        detail += f", beside {_owners(sorted(users, key=lambda pod: -pod.requests[resource]))}"
    return Filter(
        allowed=~nodes,
        rule=f"have too little {resource} free ({detail})",
        fix=f"add a node with more {resource}, or request less",
    )
