"""The scheduler's filters: which nodes a pod may use."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from templater.kube.affinity import HARD_SPREAD, PodSelector, node_requirements, pod_selector, pod_terms
from templater.kube.manifest import Data
from templater.kube.resources import host_ports, pod_requests
from templater.kube.selectors import NODE_NAME, NOTHING, Labels, describe
from templater.kube.taints import NO_EXECUTE, NO_SCHEDULE, PREFER_NO_SCHEDULE
from templater.plan.claims import Claim
from templater.plan.nodes import CORDON, NodeSet, Taint
from templater.plan.state import Pod, State, Tally

_UNREACHABLE = Taint("node.kubernetes.io/unreachable", "", NO_SCHEDULE)
_CORDON = Taint(CORDON, "", NO_SCHEDULE)
# Kubernetes' own taints: of the control plane, and of nodes that are unwell.
_RESERVED_TAINTS = ("node-role.kubernetes.io/", "node.kubernetes.io/", "CriticalAddonsOnly")


def _tolerate(effect: str, *conditions: str) -> list[Data]:
    return [{"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect} for name in conditions]


_EVERY_PODS_TOLERATIONS = _tolerate(NO_EXECUTE, "not-ready", "unreachable")
_DAEMON_TOLERATIONS = _tolerate(NO_SCHEDULE, "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")


def _tolerations(spec: Data, *, daemon: bool) -> list[Data]:
    """The pod's own, and those that the cluster adds."""
    tolerations = [*spec.get("tolerations", ()), *_EVERY_PODS_TOLERATIONS]
    if daemon:
        tolerations += _DAEMON_TOLERATIONS
        if spec.get("hostNetwork"):
            tolerations += _tolerate(NO_SCHEDULE, "network-unavailable")
    return tolerations


class Filter(NamedTuple):
    """The nodes that a rule allows. `rule` says what the others do, as in "3 are cordoned"."""

    allowed: NodeSet
    rule: str
    fix: str
    is_last_resort: bool = False
    """Whether its fix is to be named only if no node is left without it."""


class Spread(NamedTuple):
    """A topology spread constraint, with the running count of the pods that it selects."""

    tally: Tally
    max_skew: int
    counts_itself: bool
    domains: int
    min_domains: int


class PodRule(NamedTuple):
    """The nodes that a rule about other pods allows now. "others" is their anti-affinity against this pod."""

    allowed: NodeSet
    kind: Literal["spread", "affinity", "anti-affinity", "others"]
    tally: Tally
    selector: PodSelector | None = None


def new_pod(state: State, owner: str, namespace: str, labels: Labels, spec: Data, claims: Sequence[Claim]) -> Pod:
    """A pod as others see it: its labels, what it takes, and the terms that it holds against them."""
    pod = Pod(owner, namespace, labels, pod_requests(spec), host_ports(spec), claims)
    state.introduce(pod)
    for section, weight, term, _ in pod_terms(spec):
        state.impose(pod, pod_selector(term, namespace, labels), term["topologyKey"], _pull(section, weight))
    return pod


def _pull(section: str, weight: int | None) -> int | None:
    """How strongly a term draws the pods that it selects. None bars them."""
    if section == "podAffinity":
        return weight or 1  # a required affinity has the scheduler's default weight
    return None if weight is None else -weight


class Rules:
    """The hard rules of one pod."""

    def __init__(self, state: State, pod: Pod, spec: Data, *, daemon: bool = False) -> None:
        self.state = state
        self.pod = pod
        self.spec = spec
        self.tolerations = _tolerations(spec, daemon=daemon)
        self.is_daemon = daemon
        self.claims = () if spec.get("nodeName") else pod.claims
        """Those that the scheduler looks at."""
        self._heeds_cordon = not spec.get("nodeName") and not _CORDON.tolerated_by(self.tolerations)
        nodes = state.nodes
        self._wanted = node_requirements(spec)
        self._selected = 0
        for selector in self._wanted:
            self._selected |= nodes.matching(selector)
        self._repelling = {
            taint: where
            for taint, where in nodes.tainted.items()
            if taint.effect != PREFER_NO_SCHEDULE and not taint.tolerated_by(self.tolerations)
        }
        self.fixed = list(self._fixed_filters())
        """The filters whose verdict does not depend on other pods."""
        self.possible = nodes.all
        """The nodes that pass those."""
        for item in self.fixed:
            self.possible &= item.allowed

        near = self._required_terms("podAffinity")
        apart = self._required_terms("podAntiAffinity")
        # Every required affinity term must match the same pod.
        together = tuple(selector for selector, _ in near)
        self._near = [(selector, state.counting(together, key, nodes.all)) for selector, key in near]
        self._may_be_first = all(state.selects(selector, pod) for selector in together)
        self._apart = [(selector, state.counting((selector,), key, nodes.all)) for selector, key in apart]
        self._spreads = self.spreads(HARD_SPREAD)

    def _required_terms(self, section: str) -> list[tuple[PodSelector, str]]:
        """The selector and topology key of each."""
        return [
            (self.selector(raw.term), raw.term["topologyKey"])
            for raw in pod_terms(self.spec)
            if raw.section == section and raw.weight is None
        ]

    def selector(self, term: Data) -> PodSelector:
        return pod_selector(term, self.pod.namespace, self.pod.labels)

    def _fixed_filters(self) -> Iterator[Filter]:
        nodes, name = self.state.nodes, self.spec.get("nodeName")
        if self.state.lost:
            yield Filter(~self.state.lost, "are lost", "add nodes elsewhere", is_last_resort=True)
        if self.spec.get("schedulingGates"):
            yield Filter(0, "are closed by its schedulingGates", "remove the gates")
        if name:
            named = nodes.matching(((NODE_NAME, "In", (name,)),))
            yield Filter(named, f"are not its nodeName {name}", "remove nodeName")
        elif nodes.cordoned and self._heeds_cordon:
            yield Filter(~nodes.cordoned, "are cordoned", "uncordon a node")
        if self._selected != nodes.all:
            wanted = " or ".join(map(describe, self._wanted))
            yield Filter(
                self._selected,
                f"do not match its node selector or affinity ({wanted})",
                "label nodes to match, or relax the rule",
            )
        for taint, where in self._repelling.items():
            if not name or self.is_daemon or taint.effect == NO_EXECUTE:
                is_reserved = taint.key.startswith(_RESERVED_TAINTS)
                fix = "uncordon a node" if taint.key == CORDON else f"tolerate {taint.key}"
                yield Filter(~where, f"have the taint {taint}", fix, is_last_resort=is_reserved)

    def fixed_now(self) -> list[Filter]:
        """The fixed filters, and that of a drain which is under way."""
        if not (self.state.draining and self._heeds_cordon):
            return self.fixed
        return [Filter(~self.state.draining, "are being drained", "add a node", is_last_resort=True), *self.fixed]

    def spreads(self, action: str, constraints: Sequence[Data] | None = None) -> list[Spread]:
        """The pod's constraints whose `whenUnsatisfiable` is `action`, or `constraints` in their place."""
        own = [item for item in self.spec.get("topologySpreadConstraints", ()) if item["whenUnsatisfiable"] == action]
        keyed = self.state.nodes.all
        for item in own:
            keyed &= self.state.nodes.having(item["topologyKey"])
        return [self._spread(item, keyed) for item in constraints or own]

    def _spread(self, constraint: Data, keyed: NodeSet) -> Spread:
        honours_affinity = constraint.get("nodeAffinityPolicy", "Honor") == "Honor"
        among = keyed & self._selected if honours_affinity else keyed
        honours_taints = constraint.get("nodeTaintsPolicy") == "Honor"
        if honours_taints:
            among &= self._tolerated_nodes()
        selector = self.selector(constraint)
        key = constraint["topologyKey"]
        # The scheduler counts no pods for an empty selector. A daemon pod is tied to its node, its only domain.
        counts_none = not selector.labels or (self.is_daemon and honours_affinity)
        counted = selector._replace(labels=NOTHING) if counts_none else selector
        return Spread(
            tally=self.state.counting((counted,), key, among, skips_cordon=honours_taints and self._heeds_cordon),
            max_skew=constraint["maxSkew"],
            counts_itself=self.state.selects(selector, self.pod),
            domains=self.state.nodes.count_domains(key, among),
            min_domains=constraint.get("minDomains", 1),
        )

    def _tolerated_nodes(self) -> NodeSet:
        """A lost node is tainted as unreachable."""
        nodes = self.state.nodes.all if _UNREACHABLE.tolerated_by(self.tolerations) else ~self.state.lost
        for where in self._repelling.values():
            nodes &= ~where
        return nodes

    def spread_allows(self, key: str, change: Data) -> NodeSet:
        """The nodes that its required spread over `key` would allow now, with some fields changed."""
        changed = [
            item | change
            for item in self.spec["topologySpreadConstraints"]
            if (item["topologyKey"], item["whenUnsatisfiable"]) == (key, HARD_SPREAD)
        ]
        return self._within_skew(self.spreads(HARD_SPREAD, changed)[0])

    def _within_skew(self, spread: Spread) -> NodeSet:
        state = self.state
        tally, max_skew, itself, domains, min_domains = spread
        if gone := state.unusable(with_cordon=tally.skips_cordon):
            domains = state.nodes.count_domains(tally.key, tally.among & ~gone)
        lowest = min(tally.levels) if len(tally.counts) >= max(domains, min_domains) else 0
        allowed = state.nodes.having(tally.key)
        for count, where in tally.levels.items():
            if count + itself - lowest > max_skew:
                allowed &= ~where
        return allowed

    def among_pods(self) -> Iterator[PodRule]:
        """Each rule about other pods. A pod with a nodeName never meets the scheduler."""
        if self.spec.get("nodeName"):
            return
        nodes = self.state.nodes
        for spread in self._spreads:
            yield PodRule(self._within_skew(spread), "spread", spread.tally)
        first = self._may_be_first and not any(tally.counts for _, tally in self._near)
        for selector, tally in self._near:
            yield PodRule(nodes.having(tally.key) if first else tally.occupied, "affinity", tally, selector)
        for selector, tally in self._apart:
            yield PodRule(~tally.occupied, "anti-affinity", tally, selector)
        for tally, weight in self.pod.felt:
            if weight is None:
                yield PodRule(~tally.occupied, "others", tally)

    def feasible(self) -> NodeSet:
        """The nodes that pass every filter but room and host ports."""
        state = self.state
        allowed = self.possible & ~state.unusable(with_cordon=self._heeds_cordon)
        for claim in self.claims:
            allowed &= 0 if claim.is_held else claim.reachable_from()
        for rule in self.among_pods():
            allowed &= rule.allowed
        return allowed

    def hope(self) -> int:
        """Changes when pods start, or nodes come, that could let this one in."""
        near = sum(tally.changes for _, tally in self._near)
        return near + sum(spread.tally.changes + self.state.present.bit_count() for spread in self._spreads)
