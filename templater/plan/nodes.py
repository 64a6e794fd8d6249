"""The nodes of a cluster. A set of nodes is an integer with one bit for each, so filters cost the same at any size."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from templater.kube.affinity import ZONE
from templater.kube.manifest import Data
from templater.kube.selectors import NODE_NAME, Selector, matches

NodeSet = int

CORDON = "node.kubernetes.io/unschedulable"


class Taint(NamedTuple):
    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"

    def tolerated_by(self, tolerations: Iterable[Data]) -> bool:
        return any(
            item.get("effect", "") in ("", self.effect)
            and item.get("key", "") in ("", self.key)
            and (item.get("operator") == "Exists" or item.get("value", "") == self.value)
            for item in tolerations
        )


class ClusterNode(NamedTuple):
    """All that placement sees of a node."""

    name: str
    labels: dict[str, str]
    allocatable: dict[str, int]
    taints: tuple[Taint, ...] = ()
    cordoned: bool = False
    pool: str = ""
    """Empty unless it is sketched."""
    spare: bool = False
    """Whether it is there only once its pool has grown."""


def node_set(indexes: Iterable[int]) -> NodeSet:
    """The set of these nodes, none of which may repeat."""
    return sum(1 << index for index in indexes)


def holds(nodes: NodeSet, index: int) -> bool:
    """Whether a node is in a set."""
    return bool(nodes >> index & 1)


def members(nodes: NodeSet) -> Iterator[int]:
    """The index of each node of a set, lowest first."""
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


class Nodes:
    """A cluster's nodes, with remembered answers about their labels."""

    def __init__(self, nodes: Sequence[ClusterNode]) -> None:
        self.list = nodes
        self.all: NodeSet = (1 << len(nodes)) - 1
        self.index = {node.name: index for index, node in enumerate(nodes)}
        self.cordoned: NodeSet = 0
        self.tainted: dict[Taint, NodeSet] = {}
        self.spare: NodeSet = 0
        pools: dict[str, NodeSet] = {}
        groups: dict[tuple[str, str | None], NodeSet] = {}
        for index, node in enumerate(nodes):
            if node.cordoned:
                self.cordoned |= 1 << index
            if node.pool:
                pools[node.pool] = pools.get(node.pool, 0) | 1 << index
            if node.spare:
                self.spare |= 1 << index
                group = (node.pool, node.labels.get(ZONE))
                groups[group] = groups.get(group, 0) | 1 << index
            for taint in node.taints:
                self.tainted[taint] = self.tainted.get(taint, 0) | 1 << index
        self.sketched: NodeSet = sum(pools.values())
        self.growing = {name: pool for name, pool in pools.items() if pool & self.spare}
        """The nodes, spare or not, of each pool that can grow."""
        self.spare_groups = list(groups.values())
        """The spare nodes, in sets that are alike but for their names."""
        self._domains: dict[str, dict[str, NodeSet]] = {}
        self._matching: dict[Selector, NodeSet] = {}
        self._domain_counts: dict[tuple[str, NodeSet], int] = {}

    @cached_property
    def label_names(self) -> dict[str, None]:
        return dict.fromkeys(name for node in self.list for name in node.labels)

    def domains(self, key: str) -> dict[str, NodeSet]:
        """The nodes that have each value of a label."""
        if key not in self._domains:
            found = self._domains[key] = {}
            for index, node in enumerate(self.list):
                if (value := node.name if key == NODE_NAME else node.labels.get(key)) is not None:
                    found[value] = found.get(value, 0) | 1 << index
        return self._domains[key]

    def having(self, key: str) -> NodeSet:
        return self.matching(((key, "Exists", ()),))

    def count_domains(self, key: str, among: NodeSet) -> int:
        if len(self.domains(key)) == len(self.list):
            return (among & self.all).bit_count()
        if (key, among) not in self._domain_counts:
            self._domain_counts[key, among] = sum(1 for nodes in self.domains(key).values() if nodes & among)
        return self._domain_counts[key, among]

    def matching(self, selector: Selector) -> NodeSet:
        if selector not in self._matching:
            result = self.all
            for requirement in selector:
                key, operator, values = requirement
                domains = self.domains(key)
                # Start from the verdict on nodes without the label, and flip the values that differ from it.
                without = matches((requirement,), {})
                passing = self.all if without else 0
                may_differ = set(values) & domains.keys() if operator in ("In", "NotIn") else domains
                for value in may_differ:
                    if matches((requirement,), {key: value}) != without:
                        passing ^= domains[value]
                result &= passing
            self._matching[selector] = result
        return self._matching[selector]
