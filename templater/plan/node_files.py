"""Reads nodes: the Node objects of a dump, or the pools of a sketch."""

from collections.abc import Sequence

from templater import limits
from templater.errors import TemplaterError
from templater.kube.affinity import HOSTNAME, ZONE
from templater.kube.manifest import Manifest
from templater.kube.quantity import parse_quantity
from templater.kube.resources import amounts
from templater.kube.taints import EFFECTS
from templater.plan.nodes import ClusterNode, Taint
from templater.yamlio.shape import ConfigField

_USUAL_ROOM = {"pods": "110"}
# Every real node has a disk, so a sketch that does not size it must not make a pod wait for one.
_SKETCHED_ROOM = _USUAL_ROOM | {"ephemeral-storage": "4Ei"}
_QUANTITY_HINT = "write it like 4, 3500m or 16Gi"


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
