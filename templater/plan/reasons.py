"""Why a pod fits nowhere, and the smallest change that would let it in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from templater.kube.affinity import HOSTNAME, ZONE, meant_topology
from templater.kube.claims import ONE_POD
from templater.kube.resources import show_amount
from templater.kube.selectors import describe
from templater.plan.claims import Claim, can_bind_all
from templater.plan.filters import Filter, PodRule, Rules
from templater.plan.nodes import Nodes, NodeSet, holds, members, node_set
from templater.plan.state import Pod, Tally
from templater.wording import counted, listed, nearest

_NODES_NAMED = 50
_MOST_FIXES = 2


class Reason(NamedTuple):
    """Why pods fit nowhere, and what would let them in. `fix` is empty if nothing would."""

    why: str
    fix: str

    def __str__(self) -> str:
        return f"{self.why}. To fix it, {self.fix}" if self.fix else self.why


def explain(rules: Rules) -> Reason:
    """Why neither a node of the cluster takes the pod, nor one that a pool could add."""
    state = rules.state
    parts, fixes = _refusals(rules, state.present)
    whys = [_of_nodes(state.present, parts)]
    for pool, nodes in state.nodes.growing.items():
        if spare := nodes & state.absent & ~state.lost:
            node = next(members((spare & rules.possible) or spare))
            with state.what_if():
                state.add_node(node)
                parts, of_new_node = _refusals(rules, 1 << node)
            _, first_rule = parts[0]
            whys.append(f"the pool {pool} does not grow, as its new nodes {first_rule}")
            fixes += of_new_node
        elif nodes & rules.possible and not nodes & state.absent:
            whys.append(f"the pool {pool} is at its max of {nodes.bit_count():,}")
            fixes = [fix.replace("add a node", f"raise the max of the pool {pool} to add a node", 1) for fix in fixes]
    return Reason("; ".join(whys), _either(fixes))


def explain_on(rules: Rules, among: NodeSet) -> Reason:
    """Why these nodes do not take a pod that can use no other, as a daemon pod cannot."""
    parts, fixes = _refusals(rules, among)
    return Reason(_of_nodes(among, parts), _either(fixes))


def meant_label(key: str, nodes: Nodes) -> str | None:
    """The label of the nodes that a topology key which none has may stand for."""
    labels = nodes.label_names
    last_part = key.rpartition("/")[2]
    candidates = (meant_topology(last_part), *(name for name in labels if name.endswith(f"/{last_part}")))
    return next((name for name in candidates if name in labels), None) or nearest(key, labels)


def _of_nodes(among: NodeSet, parts: Sequence[tuple[int, str]]) -> str:
    if not among:
        return "the cluster has no node yet"
    return f"of {counted(among.bit_count(), 'node')}, " + "; ".join(f"{count:,} {rule}" for count, rule in parts)


def _either(fixes: Iterable[str]) -> str:
    return "; or ".join(islice(dict.fromkeys(fixes), _MOST_FIXES)) or "add a node"


def _refusals(rules: Rules, among: NodeSet) -> tuple[list[tuple[int, str]], list[str]]:
    """How many nodes each filter is the first to refuse, and the fixes, smallest first."""
    filters = [item for item in rules.fixed_now() if among & ~item.allowed]
    left = among
    for item in filters:
        left &= item.allowed
    for item in (*_about_claims(rules, among), *_pod_filters(rules, among, left)):
        filters.append(item)
        left &= item.allowed
    judged = left | _one_of_each_kind(rules, filters, among & ~left)
    filters += _shortages(rules, judged, left)
    parts = []
    left = among
    for item in filters:
        if refused := left & ~item.allowed:
            parts.append((refused.bit_count(), item.rule))
            left &= item.allowed
    return parts, _smallest_fixes(filters, judged)


def _one_of_each_kind(rules: Rules, filters: Sequence[Filter], refused: NodeSet) -> NodeSet:
    """Of the nodes that the same filters refuse, one with room if there is one. It speaks for the others."""
    kinds = [refused] if refused else []
    for item in filters:
        kinds = [part for kind in kinds for part in (kind & item.allowed, kind & ~item.allowed) if part]
    chosen = 0
    for kind in kinds:
        with_room = (node for node in members(kind) if rules.state.has_room(rules.pod, node))
        chosen |= 1 << next(with_room, next(members(kind)))
    return chosen


def _smallest_fixes(filters: Sequence[Filter], among: NodeSet) -> list[str]:
    """A fix helps only if it leaves some node with nothing else against the pod. Later filters have smaller fixes."""
    ordinary = among
    for item in filters:
        if item.is_last_resort:
            ordinary &= item.allowed
    usable = ordinary or among
    refused = refused_twice = 0
    for item in filters:
        refused_twice |= refused & ~item.allowed
        refused |= ~item.allowed
    if enough := [item.fix for item in reversed(filters) if usable & ~refused_twice & ~item.allowed]:
        return enough
    against = ([item.fix for item in filters if not holds(item.allowed, node)] for node in members(usable))
    fewest: list[str] = min(against, key=len, default=[])
    return ["; and ".join(dict.fromkeys(fewest))] if fewest else []


def _owners(pods: Iterable[Pod]) -> str:
    return listed(list(dict.fromkeys(pod.owner for pod in pods)), 3)


def _about_claims(rules: Rules, among: NodeSet) -> Iterator[Filter]:
    claims = rules.claims
    left = among
    for claim in claims:
        if among & ~(reachable := claim.reachable_from()):
            left &= reachable
            yield _about_volume(rules, claim, reachable)
        if claim.is_held:
            rule = f"cannot mount the {ONE_POD} claim {claim.name}, which another pod holds"
            yield Filter(0, rule, "give each pod a claim of its own, as a StatefulSet does")
    if len(claims) > 1 and (short := node_set(node for node in members(left) if not can_bind_all(claims, node))):
        yield Filter(~short, "have too few free volumes for all its claims", "add a PersistentVolume for each claim")


def _about_volume(rules: Rules, claim: Claim, reachable: NodeSet) -> Filter:
    if claim.tied_to is None and claim.supply.has_provisioner:
        rule = f"are where the StorageClass of its claim {claim.name} makes no volumes"
        return Filter(reachable, rule, "add their zone to the allowedTopologies of that class")
    if claim.tied_to is None:
        rule = f"have no free PersistentVolume that suits its claim {claim.name}"
        return Filter(reachable, rule, f"add a PersistentVolume for the claim {claim.name}")
    nodes = rules.state.nodes
    zones = [zone for zone, where in nodes.domains(ZONE).items() if where & reachable]
    names = [nodes.list[node].name for node in members(reachable)]
    if zones and reachable == sum(nodes.domains(ZONE)[zone] for zone in zones):
        place = f"in the zone {listed(zones)}"
    else:
        place = f"on {listed(names, 3) or 'none of these nodes'}"
    rule = f"cannot reach the volume of its claim {claim.name}, which is {place}"
    return Filter(reachable, rule, f"move the data of the claim {claim.name} to a new volume", is_last_resort=True)


def _pod_filters(rules: Rules, among: NodeSet, closest: NodeSet) -> Iterator[Filter]:
    by_own_rule = 0
    for rule in list(rules.among_pods()):
        barred = ~rule.allowed
        if rule.kind == "anti-affinity":
            by_own_rule |= barred
        elif rule.kind == "others" and not barred & ~by_own_rule and _all_of(rules.pod.owner, rule.tally):
            continue  # its own rule, seen from the other side
        if refused := (closest & barred) or (among & barred):
            yield _about_pods(rules, rule, refused)


def _all_of(owner: str, tally: Tally) -> bool:
    return all(pod.owner == owner for pod in tally.pods if pod.nodes)


def _about_pods(rules: Rules, broken: PodRule, refused: NodeSet) -> Filter:
    allowed, kind, tally, selector = broken
    nodes, key = rules.state.nodes, tally.key
    if not refused & nodes.having(key):
        meant = None if nodes.having(key) else meant_label(key, nodes)
        fix = f"write {meant} for {key}" if meant else f"label the nodes with {key}"
        return Filter(allowed, f"lack the label {key}, which its {kind} rule needs", fix)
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
        return Filter(allowed, rule, _spread_fix(rules, key, refused))
    if kind == "affinity":
        rule = f"fail its pod affinity: no pod with {wanted} runs in the same {key}"
        return Filter(
            allowed, rule, f"run a pod with {wanted} in a namespace that the rule covers, or make the rule preferred"
        )
    if kind == "anti-affinity":
        rule = f"fail its pod anti-affinity to {wanted} over {key}, given the pods of {in_the_way}"
        return Filter(allowed, rule, f"{add}, or make the anti-affinity preferred")
    rule = f"are closed to it by the anti-affinity of {in_the_way} over {key}"
    narrow = f"narrow the anti-affinity of {in_the_way}"
    # A daemon pod would be on a new node too.
    return Filter(allowed, rule, narrow if "DaemonSet/" in in_the_way else f"{add}, or {narrow}")


def _spread_fix(rules: Rules, key: str, refused: NodeSet) -> str:
    for field, value in (("nodeTaintsPolicy", "Honor"), ("nodeAffinityPolicy", "Honor"), ("minDomains", 1)):
        if refused & rules.spread_allows(key, {field: value}):
            return f"set {field}: {value} on its spread over {key}"
    return "raise maxSkew, or use ScheduleAnyway"


def _shortages(rules: Rules, among: NodeSet, closest: NodeSet) -> Iterator[Filter]:
    """The figures and names are those of the `closest` nodes, which pass every other filter."""
    state, pod = rules.state, rules.pod
    nodes = list(members(among))
    # No new node helps a pod that is tied to its own.
    can_move = not rules.is_daemon and not rules.spec.get("nodeName")

    def neighbours(where: NodeSet) -> list[Pod]:
        return [other for node in islice(members(where), _NODES_NAMED) for other in state.running[node]]

    for port in pod.ports:
        if where := node_set(node for node in nodes if any(map(port.clashes, state.ports[node]))):
            holders = (other for other in neighbours((where & closest) or where) if any(map(port.clashes, other.ports)))
            rule = f"have host port {port.port}/{port.protocol} taken by {_owners(holders)}"
            yield Filter(~where, rule, "add a node, or drop the host port" if can_move else "drop the host port")
            closest &= ~where
    for resource, request in pod.requests.items():
        if not (where := node_set(node for node in nodes if request > state.free[node].get(resource, 0))):
            continue
        if resource == "pods":
            yield Filter(~where, "run as many pods as they may", "add a node" if can_move else "raise their maxPods")
        else:
            named = (where & closest) or where
            yield _too_little(rules, resource, named, neighbours(named), can_move)._replace(allowed=~where)
        closest &= ~where


def _too_little(rules: Rules, resource: str, nodes: NodeSet, neighbours: list[Pod], can_move: bool) -> Filter:
    most = max(0, *(rules.state.free[node].get(resource, 0) for node in members(nodes)))
    needed = show_amount(resource, rules.pod.requests[resource])
    detail = f"it needs {needed}, and the most is {show_amount(resource, most)}"
    users = [pod for pod in neighbours if resource in pod.requests]
    if users:
        detail += f", beside {_owners(sorted(users, key=lambda pod: -pod.requests[resource]))}"
    more = f"add a node with {needed} {resource} free" if can_move else f"give those nodes more {resource}"
    return Filter(allowed=~nodes, rule=f"have too little {resource} free ({detail})", fix=f"{more}, or request less")
