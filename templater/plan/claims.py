"""A claim, and the nodes that its volume can be reached from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from templater.kube.claims import ONE_NODE, ONE_POD, single_writer
from templater.kube.manifest import Data, Manifest
from templater.plan.nodes import Nodes, NodeSet, holds

# Nothing is attached for these, so nothing holds them to their access mode.
_UNATTACHED_SOURCES = ("nfs", "hostPath", "local")


@dataclass(eq=False)
class Volume:
    """A PersistentVolume."""

    manifest: Manifest
    nodes: NodeSet
    size: int
    taken: bool

    @property
    def spec(self) -> Data:
        spec: Data = self.manifest.data.get("spec", {})
        return spec


class Supply(NamedTuple):
    """Where a claim that is not bound can get a volume."""

    offers: Sequence[Volume] = ()
    """The existing volumes that would do, smallest first."""
    made_on: NodeSet = 0
    """The nodes for which a provisioner would make one."""
    made_for: str | None = None
    """The label of the nodes that share a volume which is made. None if all do."""
    waits_for_pod: bool = True
    has_provisioner: bool = True


class Claim:
    """A PersistentVolumeClaim. It is bound when its first pod starts, and from then on ties its pods."""

    def __init__(
        self, name: str, size: int, writer: str | None, supply: Supply, nodes: Nodes, is_ephemeral: bool = False
    ) -> None:
        self.name = name
        self.size = size
        self.supply = supply
        self.is_ephemeral = is_ephemeral
        self.volume: Volume | None = None
        self.tied_to: NodeSet | None = None
        self.users: Counter[int] = Counter()
        """How many pods mount it on each node. One with a single writer is attached to the first."""
        self._writer = writer
        self._nodes = nodes

    @property
    def writer(self) -> str | None:
        """The access mode that keeps it to one node or one pod."""
        if self._writer == ONE_NODE and self.volume:
            spec = self.volume.spec
            if any(source in spec for source in _UNATTACHED_SOURCES) or not single_writer(spec.get("accessModes", ())):
                return None
        return self._writer

    @property
    def is_held(self) -> bool:
        """Whether it is for one pod, and has one."""
        return bool(self.users) and self.writer == ONE_POD

    @property
    def ties(self) -> bool:
        """Whether its volume keeps its pods off some nodes."""
        return self.tied_to not in (None, self._nodes.all)

    def attached_elsewhere(self, node: int) -> bool:
        """Whether a pod on this node has to wait for the pods of another to let go."""
        return self.writer == ONE_NODE and next(iter(self.users), node) != node

    def free_offers(self) -> list[Volume]:
        """A class that does not wait for the pod takes the smallest volume, wherever that is."""
        free = [volume for volume in self.supply.offers if not volume.taken]
        return free if self.supply.waits_for_pod else free[:1]

    def reachable_from(self) -> NodeSet:
        if self.tied_to is not None:
            return self.tied_to
        offers = self.free_offers()
        nodes = self.supply.made_on if self.supply.waits_for_pod or not offers else 0
        for volume in offers:
            nodes |= volume.nodes
        return nodes

    def take(self, volume: Volume) -> None:
        volume.taken = True
        self.volume, self.tied_to = volume, volume.nodes

    def bind(self, node: int) -> None:
        """Gives it a volume for a pod on this node."""
        if volume := next((volume for volume in self.free_offers() if holds(volume.nodes, node)), None):
            self.take(volume)
            return
        key = self.supply.made_for
        domain = self._nodes.list[node].labels.get(key) if key else None
        shared_by = self._nodes.domains(key)[domain] if key and domain is not None else self._nodes.all
        self.tied_to = (shared_by & self.supply.made_on) | (1 << node)

    def unbind(self) -> None:
        if self.volume:
            self.volume.taken = False
        self.volume = self.tied_to = None


def can_bind_all(claims: Iterable[Claim], node: int) -> bool:
    """Whether each claim can have a volume of its own for a pod on this node."""
    bound = []
    enough = True
    for claim in claims:
        if claim.tied_to is None:
            if not holds(claim.reachable_from(), node):
                enough = False
                break
            claim.bind(node)
            bound.append(claim)
    for claim in bound:
        claim.unbind()
    return enough
