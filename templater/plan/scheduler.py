"""Chooses among the nodes that pass the filters: by preferred rules, then by free room, then by order."""

from collections.abc import Iterable
from functools import partial

from templater.kube.affinity import HOSTNAME, SOFT_SPREAD, ZONE, node_selector, node_terms, pod_terms
from templater.kube.manifest import Data
from templater.kube.taints import PREFER_NO_SCHEDULE
from templater.plan.claims import can_bind_all
from templater.plan.filters import Rules
from templater.plan.nodes import NodeSet, members, node_set
from templater.plan.state import Tally

Scores = dict[float, NodeSet]
"""Nodes, grouped by their score."""

_DEFAULT_SKEWS = {HOSTNAME: 3, ZONE: 5}


class Scheduler:
    """Places copies of one pod. `siblings` selects the pods that the scheduler spreads it from when it has no rule."""

    def __init__(self, rules: Rules, siblings: Data | None) -> None:
        self.rules = rules
        self.pod = rules.pod
        self._state = rules.state
        nodes, spec = self._state.nodes, rules.spec
        self._liked = [(nodes.matching(node_selector(raw.term)), raw.weight) for raw in node_terms(spec) if raw.weight]
        self._disliked = [
            (where, -1)
            for taint, where in nodes.tainted.items()
            if taint.effect == PREFER_NO_SCHEDULE and not taint.tolerated_by(rules.tolerations)
        ]
        self._pulls: list[tuple[Tally, int | None]] = [
            (
                self._state.counting((rules.selector(raw.term),), raw.term["topologyKey"], nodes.all),
                raw.weight if raw.section == "podAffinity" else -raw.weight,
            )
            for raw in pod_terms(spec)
            if raw.weight
        ]
        self._spreads = [spread.tally for spread in rules.spreads(SOFT_SPREAD)]
        self._by_default: list[Tally] = []
        if siblings and not spec.get("topologySpreadConstraints"):
            defaults = [
                {"topologyKey": key, "maxSkew": skew, "labelSelector": siblings} for key, skew in _DEFAULT_SKEWS.items()
            ]
            self._by_default = [spread.tally for spread in rules.spreads(SOFT_SPREAD, defaults)]

    def place(self, only: NodeSet = -1, home: NodeSet = 0) -> int | None:
        """Starts one pod on a node of `only`, and returns the node. Other things being equal it stays in `home`."""
        state = self._state
        feasible = self.rules.feasible() & only
        claims = self.rules.claims
        if len(claims) > 1 and any(claim.supply.offers and claim.tied_to is None for claim in claims):
            feasible = node_set(node for node in members(feasible) if can_bind_all(claims, node))
        while candidates := feasible & ~state.too_small.get(self.pod.size, 0):
            best = self._preferred(candidates)
            best = (best & home) or best
            if self._by_default and best.bit_count() > 1:
                best = _best(_scored(best, _levels((tally, -1) for tally in self._by_default)))
            for room in sorted(state.by_room, reverse=True):
                for node in members(state.by_room[room] & best):
                    if state.has_room(self.pod, node):
                        state.start(self.pod, node)
                        return node
                    state.too_small[self.pod.size] = state.too_small.get(self.pod.size, 0) | 1 << node
        return None

    def place_or_grow(self, home: NodeSet = 0) -> int | None:
        """As `place`. If no node takes the pod, the first pool whose new node would take it grows by that node."""
        state = self._state
        if (node := self.place(home=home)) is not None or not state.absent:
            return node
        groups = (group & state.absent & self.rules.possible for group in state.nodes.spare_groups)
        for spare in sorted(next(members(group)) for group in groups if group):
            if state.add_node_for(spare, partial(self._starts_on, spare)):
                return spare
        return None

    def _starts_on(self, node: int) -> bool:
        return self.place(only=1 << node) is not None

    def _preferred(self, candidates: NodeSet) -> NodeSet:
        """Each kind of preference is scaled to one range and weighted, as the scheduler's default profile does."""
        spread = _levels((tally, -1) for tally in self._spreads)
        for tally in self._spreads:
            spread.append((~self._state.nodes.having(tally.key), -1 - max(tally.levels, default=0)))
        pulls = _levels((*self._pulls, *self.pod.felt))
        kinds = ((3, self._disliked), (2, self._liked), (2, pulls), (2, spread))
        points: list[tuple[NodeSet, float]] = []
        for weight, parts in kinds:
            if parts and len(scores := _scored(candidates, parts)) > 1:
                low, high = min(scores), max(scores)
                points += [(nodes, weight * (score - low) / (high - low)) for score, nodes in scores.items()]
        return _best(_scored(candidates, points))


def _levels(tallies: Iterable[tuple[Tally, int | None]]) -> list[tuple[NodeSet, int]]:
    return [(nodes, weight * count) for tally, weight in tallies if weight for count, nodes in tally.levels.items()]


def _scored(nodes: NodeSet, parts: Iterable[tuple[NodeSet, float]]) -> Scores:
    """Groups the nodes by the sum of the points of the parts that hold them."""
    scores: Scores = {0: nodes}
    for where, points in parts:
        if where & nodes:
            split: Scores = {}
            for score, group in scores.items():
                for key, part in ((round(score + points, 6), group & where), (score, group & ~where)):
                    if part:
                        split[key] = split.get(key, 0) | part
            scores = split
    return scores


def _best(scores: Scores) -> NodeSet:
    return scores[max(scores)]
