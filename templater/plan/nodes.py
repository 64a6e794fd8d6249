"""The nodes of a cluster. A set of nodes is an integer with one bit for each, so filters cost the same at any size."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from templater import limits
from templater.errors import TemplaterError
from templater.kube.affinity import HOSTNAME, ZONE
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import parse_quantity
from templater.kube.resources import amounts
from templater.kube.selectors import NODE_NAME, Selector, matches
from templater.kube.taints import EFFECTS
from templater.yamlio.shape import ConfigField

NodeSet = int

CORDON = "node.kubernetes.io/unschedulable"
_USUAL_ROOM = {"pods": "110"}
# Every real node has a disk, so a sketch that does not size it must not make a pod wait for one.
_SKETCHED_ROOM = _USUAL_ROOM | {"ephemeral-storage": "4Ei"}
_QUANTITY_HINT = "write it like 4, 3500m or 16Gi"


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
    name: str
    labels: dict[str, str]
    allocatable: dict[str, int]
    taints: tuple[Taint, ...] = ()
    cordoned: bool = False
    pool: str = ""
    """Empty unless it is sketched."""
    spare: bool = False
    """Whether it is there only once its pool has grown."""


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
            self.cordoned |= node.cordoned << index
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
                for value in set(values) & domains.keys() if operator in ("In", "NotIn") else domains:
                    if matches((requirement,), {key: value}) != without:
                        passing ^= domains[value]
                result &= passing
            self._matching[selector] = result
        return self._matching[selector]


def node_of(manifest: Manifest) -> ClusterNode:
    """A Node object, as `kubectl get nodes` gives it."""
    spec, status = manifest.data.get("spec", {}), manifest.data.get("status", {})
    field = "allocatable" if "allocatable" in status else "capacity"
    if field not in status:
        raise TemplaterError(f"{manifest.ref} has no status.allocatable", manifest.at, "add its cpu and memory there")
    for name, value in status[field].items():
        if parse_quantity(value) is None:
            raise TemplaterError(f"{name} is not a quantity", manifest.origin(("status", field, name)), _QUANTITY_HINT)
    return ClusterNode(
        name=manifest.name,
        labels=manifest.metadata.get("labels", {}),
        allocatable=amounts(_USUAL_ROOM | status[field]),
        taints=tuple(Taint(taint["key"], taint.get("value", ""), taint["effect"]) for taint in spec.get("taints", ())),
        cordoned=spec.get("unschedulable", False),
    )


def sketched_nodes(sketch: ConfigField) -> list[ClusterNode]:
    """The nodes of `pools: […]`. Each pool is dealt over its zones in turn, up to its `max`."""
    nodes: list[ClusterNode] = []
    for number, pool in enumerate(sketch.only("pools")["pools"].required().items(), 1):
        nodes += _pool_nodes(pool, default_name=f"pool{number}", earlier=nodes)
    return nodes


def _pool_nodes(pool: ConfigField, default_name: str, earlier: Sequence[ClusterNode]) -> list[ClusterNode]:
    pool.only("name", "count", "max", "zones", "cpu", "memory", "pods", "resources", "labels", "taints")
    allocatable = _allocatable(pool)
    taints = tuple(map(_taint, pool["taints"].items()))
    zones = pool["zones"].texts()
    shared_labels = {"kubernetes.io/os": "linux", **pool["labels"].text_map()}
    prefix = pool["name"].text(default_name)
    if any(node.name == f"{prefix}-1" for node in earlier):
        raise pool["name"].error("is used by an earlier pool", "give each pool its own name")
    room = limits.PLANNED_NODES - len(earlier)
    count = pool["count"].integer(0, room)
    nodes = []
    for index in range(pool["max"].integer(count, room, default=count)):
        name = f"{prefix}-{index + 1}"
        labels = shared_labels | {HOSTNAME: name}
        if zones:
            labels[ZONE] = zones[index % len(zones)]
        plain_labels = {str(key): str(value) for key, value in labels.items()}
        nodes.append(
            ClusterNode(
                name=name,
                labels=plain_labels,
                allocatable=allocatable,
                taints=taints,
                pool=str(prefix),
                spare=index >= count,
            )
        )
    return nodes


def _allocatable(pool: ConfigField) -> dict[str, int]:
    sizes = {"cpu": pool["cpu"].required(), "memory": pool["memory"].required(), **dict(pool["resources"].entries())}
    if pool["pods"]:
        sizes["pods"] = pool["pods"]
    for size in sizes.values():
        if (parse_quantity(size.text()) or 0) <= 0:
            raise size.error("must be a quantity above 0", _QUANTITY_HINT)
    return amounts(_SKETCHED_ROOM | {name: size.text() for name, size in sizes.items()})


def _taint(field: ConfigField) -> Taint:
    """A map, or `key=value:Effect` as kubectl takes it."""
    if not isinstance(field.node, str):
        field.only("key", "value", "effect")
        return Taint(str(field["key"].text()), str(field["value"].text("")), field["effect"].choice(EFFECTS))
    pair, _, effect = field.node.rpartition(":")
    key, _, value = pair.partition("=")
    if not key or effect not in EFFECTS:
        raise field.error("is not a taint", "write key=value:NoSchedule, or {key: …, value: …, effect: NoSchedule}")
    return Taint(key, value, effect)
