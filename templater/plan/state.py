"""What runs where, kept so that placing one more pod never has to look at every pod or node."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from templater.kube.affinity import PodSelector, with_namespace
from templater.kube.quantity import UNIT
from templater.kube.resources import HostPort
from templater.kube.selectors import LabelIndex, Labels, Selector, matches
from templater.plan.nodes import Nodes, NodeSet

# What the scheduler assumes, when it compares nodes, of a pod that requests nothing.
_NOMINAL = {"cpu": UNIT // 10, "memory": 200 * 2**20 * UNIT}
_ROOM_STEPS = 200


class Tally:
    """Counts some pods in each domain of one topology key, among some nodes."""

    def __init__(self, nodes: Nodes, key: str, among: NodeSet) -> None:
        self.key = key
        self.among = among
        self._nodes = nodes
        self.counts: dict[str, int] = {}
        self.levels: dict[int, NodeSet] = {}
        """The nodes whose domain holds each count above 0."""
        self.occupied: NodeSet = 0
        self.pods: list[Pod] = []
        self.changes = 0

    def add(self, node: int, amount: int) -> None:
        value = self._nodes.list[node].labels.get(self.key)
        if value is None or not self.among >> node & 1:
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
        self, owner: str, namespace: str, labels: Labels, requests: dict[str, int], ports: tuple[HostPort, ...]
    ) -> None:
        self.owner = owner
        self.namespace = namespace
        self.labels = labels
        self.requests = requests
        self.ports = ports
        self.size = (tuple(sorted(requests.items())), ports)
        self.nodes: Counter[int] = Counter()
        self.counted_in: list[Tally] = []
        self.felt: list[tuple[Tally, int | None]] = []
        """Where the pods run whose terms select this one: with a weight, or None if they forbid it."""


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
        self.free = [dict(node.allocatable) for node in nodes.list]
        self.ports: list[list[HostPort]] = [[] for _ in nodes.list]
        self.running: list[Counter[Pod]] = [Counter() for _ in nodes.list]
        self.by_room: dict[int, NodeSet] = {_ROOM_STEPS: nodes.all}
        self.too_small: dict[Hashable, NodeSet] = {}
        """For each size of pod, the nodes that it was found not to fit."""
        self._room = [_ROOM_STEPS] * len(nodes.list)
        self._load = [dict.fromkeys(_NOMINAL, 0) for _ in nodes.list]
        self._pods: LabelIndex[Pod] = LabelIndex()
        self._tallies: dict[Hashable, Tally] = {}
        self._watches: dict[tuple[str, str] | None, list[_Watch]] = {}
        self.journal: list[tuple[Pod, int, int]] = []
        """Each pod that started (1) or stopped (-1) on a node, in order."""

    def selects(self, selector: PodSelector, pod: Pod) -> bool:
        return selector.covers(pod.namespace, self._namespaces) and matches(selector.labels, pod.labels)

    def introduce(self, pod: Pod) -> None:
        """Links a new pod to every tally that concerns it. This must come before it starts anywhere."""
        labels = with_namespace(pod.labels, pod.namespace)
        self._pods.add(labels, pod)
        for label in (None, *labels.items()):
            for watch in self._watches.get(label, ()):
                self._link(watch, pod)

    def counting(self, selectors: tuple[PodSelector, ...], key: str, among: NodeSet) -> Tally:
        """The tally of the pods that all the selectors match."""
        return self._watch(selectors, key, among, felt=False, weight=None)

    def impose(self, pod: Pod, selector: PodSelector, key: str, weight: int | None) -> None:
        """Makes the pods that a term of `pod` selects heed the domains where it runs."""
        tally = self._watch((selector,), key, self.nodes.all, felt=True, weight=weight)
        tally.pods.append(pod)
        pod.counted_in.append(tally)

    def _watch(
        self, selectors: tuple[PodSelector, ...], key: str, among: NodeSet, felt: bool, weight: int | None
    ) -> Tally:
        identity = (selectors, key, among, felt, weight)
        if identity not in self._tallies:
            self._tallies[identity] = Tally(self.nodes, key, among)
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
            watch.tally.add(node, count)

    def start(self, pod: Pod, node: int) -> None:
        self.journal.append((pod, node, 1))
        self._change(pod, node, 1)

    def stop(self, pod: Pod, node: int) -> None:
        self.journal.append((pod, node, -1))
        self._change(pod, node, -1)

    @contextmanager
    def what_if(self) -> Iterator[None]:
        """Undoes, at its end, all that started and stopped inside it."""
        mark = len(self.journal)
        yield
        while len(self.journal) > mark:
            pod, node, amount = self.journal.pop()
            self._change(pod, node, -amount)

    def _change(self, pod: Pod, node: int, amount: int) -> None:
        pod.nodes[node] += amount
        self.running[node][pod] += amount
        if not pod.nodes[node]:
            del pod.nodes[node], self.running[node][pod]
        for tally in pod.counted_in:
            tally.add(node, amount)
        free, bit = self.free[node], 1 << node
        for resource, request in pod.requests.items():
            free[resource] = free.get(resource, 0) - amount * request
        if amount > 0:
            self.ports[node] += pod.ports
        else:
            for port in pod.ports:
                self.ports[node].remove(port)
            for size in self.too_small:
                self.too_small[size] &= ~bit
        load, allocatable, share = self._load[node], self.nodes.list[node].allocatable, 0.0
        for resource, nominal in _NOMINAL.items():
            load[resource] += amount * pod.requests.get(resource, nominal)
            share += min(1, load[resource] / (allocatable.get(resource) or 1))
        before, after = self._room[node], int(_ROOM_STEPS * (1 - share / len(_NOMINAL)))
        if before != after:
            if rest := self.by_room.pop(before) ^ bit:
                self.by_room[before] = rest
            self.by_room[after] = self.by_room.get(after, 0) | bit
            self._room[node] = after

    def shortage(self, pod: Pod, node: int) -> str | HostPort | None:
        """The resource or host port that keeps a pod off a node."""
        for port in pod.ports:
            if any(map(port.clashes, self.ports[node])):
                return port
        free = self.free[node]
        return next((name for name, request in pod.requests.items() if request > free.get(name, 0)), None)
