"""What runs where, kept so that placing one more pod never has to look at every pod or node."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from templater.kube.affinity import PodSelector, with_namespace
from templater.kube.quantity import UNIT
from templater.kube.resources import HostPort
from templater.kube.selectors import LabelIndex, Labels, Selector, matches
from templater.plan.claims import Claim
from templater.plan.nodes import Nodes, NodeSet, holds

# What the scheduler assumes, when it compares nodes, of a pod that requests nothing.
_NOMINAL = {"cpu": UNIT // 10, "memory": 200 * 2**20 * UNIT}
_ROOM_STEPS = 200


class Tally:
    """Counts some pods in each domain of one topology key, among some nodes."""

    def __init__(self, nodes: Nodes, key: str, among: NodeSet, skips_cordon: bool) -> None:
        self.key = key
        self.among = among
        self.skips_cordon = skips_cordon
        """Whether it leaves out the node that is being drained."""
        self.total = 0
        """Its pods on any node, with the label or without."""
        self._nodes = nodes
        self.counts: dict[str, int] = {}
        self.levels: dict[int, NodeSet] = {}
        """The nodes whose domain holds each count above 0."""
        self.occupied: NodeSet = 0
        self.pods: list[Pod] = []
        self.changes = 0

    def add(self, node: int, amount: int) -> None:
        self.total += amount
        value = self._nodes.list[node].labels.get(self.key)
        if value is None or not holds(self.among, node):
            return
        domain = self._nodes.domains(self.key)[value]
        before = self.counts.pop(value, 0)
        after = before + amount
        if before and (rest := self.levels.pop(before) ^ domain):
            self.levels[before] = rest
        if after:
            self.counts[value] = after
            self.levels[after] = self.levels.get(after, 0) | domain
        if not (before and after):
            self.occupied ^= domain
        self.changes += 1


class Pod:
    """Any number of pods that are alike in all that placement sees."""

    def __init__(
        self,
        owner: str,
        namespace: str,
        labels: Labels,
        requests: dict[str, int],
        ports: tuple[HostPort, ...],
        claims: Sequence[Claim],
    ) -> None:
        self.owner = owner
        self.namespace = namespace
        self.labels = labels
        self.requests = requests
        self.ports = ports
        self.claims = claims
        self.size = (tuple(sorted(requests.items())), ports)
        self.nodes: Counter[int] = Counter()
        self.counted_in: list[Tally] = []
        self.felt: list[tuple[Tally, int | None]] = []
        """Where the pods run whose terms select this one: with a weight, or None if they forbid it."""


Placed = tuple[Pod, int]
"""A running pod and its node."""


class _Watch(NamedTuple):
    """A tally, and the pods that it concerns: those it counts or, if `felt`, those that must heed it."""

    selectors: tuple[PodSelector, ...]
    tally: Tally
    felt: bool
    weight: int | None


class State:
    """The pods on each node, the room that they leave, and the tallies that count them."""

    def __init__(self, nodes: Nodes, namespaces: Mapping[str, Labels]) -> None:
        self.nodes = nodes
        self._namespaces = namespaces
        self.lost: NodeSet = 0
        self.draining: NodeSet = 0
        self.absent = nodes.spare
        """The nodes that pools have yet to add."""
        self.on_new_node: list[Callable[[int], None]] = []
        self.peaks: dict[str, int] = {}
        """The most nodes that each pool which grew has had, in any `what_if` too."""
        self._undo: list[Callable[[], object]] = []
        self._trials = 0
        self.free = [dict(node.allocatable) for node in nodes.list]
        self.ports: list[list[HostPort]] = [[] for _ in nodes.list]
        self.running: list[Counter[Pod]] = [Counter() for _ in nodes.list]
        self.by_room: dict[int, NodeSet] = {_ROOM_STEPS: nodes.all}
        """The nodes by the share of their cpu and memory that is free, in steps."""
        self.too_small: dict[Hashable, NodeSet] = {}
        """For each size of pod, the nodes that it was found not to fit."""
        self._room = [_ROOM_STEPS] * len(nodes.list)
        self._load = [dict.fromkeys(_NOMINAL, 0) for _ in nodes.list]
        self._pods: LabelIndex[Pod] = LabelIndex()
        self._tallies: dict[Hashable, Tally] = {}
        self._watches: dict[tuple[str, str] | None, list[_Watch]] = {}
        self.journal: list[tuple[Pod, int, int]] = []
        """Each pod that started (1) or stopped (-1) on a node, in order."""

    @property
    def present(self) -> NodeSet:
        return self.nodes.all & ~self.absent

    def unusable(self, with_cordon: bool) -> NodeSet:
        """The nodes that are not there yet, and perhaps the one that is being drained."""
        return (self.absent | self.draining) if with_cordon else self.absent

    def selects(self, selector: PodSelector, pod: Pod) -> bool:
        return selector.covers(pod.namespace, self._namespaces) and matches(selector.labels, pod.labels)

    def introduce(self, pod: Pod) -> None:
        """Links a new pod to every tally that concerns it. This must come before it starts anywhere."""
        labels = with_namespace(pod.labels, pod.namespace)
        self._pods.add(labels, pod)
        for label in (None, *labels.items()):
            for watch in self._watches.get(label, ()):
                self._link(watch, pod)

    def counting(
        self, selectors: tuple[PodSelector, ...], key: str, among: NodeSet, skips_cordon: bool = False
    ) -> Tally:
        """The tally of the pods that all the selectors match."""
        return self._watch(selectors, key, among, felt=False, weight=None, skips_cordon=skips_cordon)

    def impose(self, pod: Pod, selector: PodSelector, key: str, weight: int | None) -> None:
        """Makes the pods that a term of `pod` selects heed the domains where it runs."""
        tally = self._watch((selector,), key, self.nodes.all, felt=True, weight=weight)
        tally.pods.append(pod)
        pod.counted_in.append(tally)

    def _watch(
        self,
        selectors: tuple[PodSelector, ...],
        key: str,
        among: NodeSet,
        felt: bool,
        weight: int | None,
        skips_cordon: bool = False,
    ) -> Tally:
        identity = (selectors, key, among, felt, weight, skips_cordon)
        if identity not in self._tallies:
            self._tallies[identity] = Tally(self.nodes, key, among, skips_cordon)
            watch = _Watch(selectors=selectors, tally=self._tallies[identity], felt=felt, weight=weight)
            wanted = selectors[0].for_index
            for label in self._least_watched(wanted):
                self._watches.setdefault(label, []).append(watch)
            for pod in self._pods.select(wanted):
                self._link(watch, pod)
        return self._tallies[identity]

    def _least_watched(self, selector: Selector) -> Sequence[tuple[str, str] | None]:
        """Labels of which every selected pod has one, with the fewest watches so far. None stands for any pod."""
        options = [[(name, value) for value in set(values)] for name, operator, values in selector if operator == "In"]
        if not options:
            return [None]
        return min(options, key=lambda labels: sum(len(self._watches.get(label, ())) for label in labels))

    def _link(self, watch: _Watch, pod: Pod) -> None:
        if not all(self.selects(selector, pod) for selector in watch.selectors):
            return
        if watch.felt:
            pod.felt.append((watch.tally, watch.weight))
            return
        pod.counted_in.append(watch.tally)
        watch.tally.pods.append(pod)
        for node, count in pod.nodes.items():
            if not (watch.tally.skips_cordon and holds(self.draining, node)):
                watch.tally.add(node, count)

    def start(self, pod: Pod, node: int) -> None:
        self.journal.append((pod, node, 1))
        self._change(pod, node, 1)
        for claim in pod.claims:
            if claim.tied_to is None and not claim.is_ephemeral:
                claim.bind(node)
                self.on_undo(claim.unbind)

    def stop(self, pod: Pod, node: int) -> None:
        self.journal.append((pod, node, -1))
        self._change(pod, node, -1)

    def add_node(self, node: int) -> None:
        """Brings in a spare node, with its daemon pods."""
        self._flip(node)
        self.on_undo(lambda: self._flip(node))
        for listener in self.on_new_node:
            listener(node)

    def _flip(self, node: int) -> None:
        self.absent ^= 1 << node

    def add_node_for(self, node: int, start_pod: Callable[[], bool]) -> bool:
        """Brings in a spare node, and keeps it only if a pod then starts."""
        marks = self._begin()
        self.add_node(node)
        started = start_pod()
        self._end(marks, keep=started)
        if started:
            pool = self.nodes.list[node].pool
            self.peaks[pool] = max(self.peaks.get(pool, 0), (self.nodes.growing[pool] & ~self.absent).bit_count())
        return started

    @contextmanager
    def cordoned(self, node: int) -> Iterator[None]:
        """Closes a node to new pods, and taints it, as a drain does."""
        self._recount(node, -1)
        self.draining = 1 << node
        yield
        self.draining = 0
        self._recount(node, 1)

    def _recount(self, node: int, sign: int) -> None:
        for pod, count in self.running[node].items():
            for tally in pod.counted_in:
                if tally.skips_cordon:
                    tally.add(node, sign * count)

    def on_undo(self, undo: Callable[[], object]) -> None:
        """Has `undo` called at the end of the `what_if` that is under way, if one is."""
        if self._trials:
            self._undo.append(undo)

    @contextmanager
    def what_if(self) -> Iterator[None]:
        """Undoes, at its end, all that happened inside it."""
        marks = self._begin()
        yield
        self._end(marks, keep=False)

    def _begin(self) -> tuple[int, int]:
        self._trials += 1
        return len(self.journal), len(self._undo)

    def _end(self, marks: tuple[int, int], keep: bool) -> None:
        self._trials -= 1
        if keep:
            return
        while len(self.journal) > marks[0]:
            pod, node, amount = self.journal.pop()
            self._change(pod, node, -amount)
        while len(self._undo) > marks[1]:
            self._undo.pop()()

    def _change(self, pod: Pod, node: int, amount: int) -> None:
        pod.nodes[node] += amount
        self.running[node][pod] += amount
        if not pod.nodes[node]:
            del pod.nodes[node], self.running[node][pod]
        free, bit = self.free[node], 1 << node
        is_draining = self.draining == bit
        for tally in pod.counted_in:
            if not (is_draining and tally.skips_cordon):
                tally.add(node, amount)
        for claim in pod.claims:
            claim.users[node] += amount
            if not claim.users[node]:
                del claim.users[node]
        for resource, request in pod.requests.items():
            free[resource] = free.get(resource, 0) - amount * request
        if amount > 0:
            self.ports[node] += pod.ports
        else:
            for port in pod.ports:
                self.ports[node].remove(port)
            for size in self.too_small:
                self.too_small[size] &= ~bit
        self._rank_by_room(pod, node, amount)

    def _rank_by_room(self, pod: Pod, node: int, amount: int) -> None:
        load, allocatable, bit = self._load[node], self.nodes.list[node].allocatable, 1 << node
        share = 0.0
        for resource, nominal in _NOMINAL.items():
            load[resource] += amount * pod.requests.get(resource, nominal)
            share += min(1, load[resource] / (allocatable.get(resource) or 1))
        before, after = self._room[node], int(_ROOM_STEPS * (1 - share / len(_NOMINAL)))
        if before != after:
            if rest := self.by_room.pop(before) ^ bit:
                self.by_room[before] = rest
            self.by_room[after] = self.by_room.get(after, 0) | bit
            self._room[node] = after

    def has_room(self, pod: Pod, node: int) -> bool:
        """Whether a node has the pod's host ports and requests free."""
        if any(port.clashes(taken) for port in pod.ports for taken in self.ports[node]):
            return False
        free = self.free[node]
        return all(request <= free.get(name, 0) for name, request in pod.requests.items())
