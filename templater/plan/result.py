"""What a plan found."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from templater.kube.manifest import Manifest
from templater.plan.nodes import ClusterNode
from templater.plan.reasons import Reason


class Outcome(NamedTuple):
    """What became of one workload. `nodes` has its pod count on each, by name."""

    manifest: Manifest
    scheduled: int
    pending: int
    rollout: Literal["completes", "stuck"] | None
    reason: Reason | None
    """Why pods are pending, or the rollout is stuck."""
    nodes: dict[str, int]

    @property
    def in_trouble(self) -> bool:
        return bool(self.pending) or self.rollout == "stuck"


class Damage(NamedTuple):
    """What the loss of a domain does to one workload."""

    manifest: Manifest
    survive: int
    placed_again: int
    down: int
    reason: Reason | None


class Loss(NamedTuple):
    """What the loss of one domain does."""

    domain: str
    nodes: int
    damage: list[Damage]
    """Only for the workloads that had pods there."""


class Plan(NamedTuple):
    nodes: Sequence[ClusterNode]
    outcomes: list[Outcome]
    placements: list[tuple[Manifest, str]]
    """Each planned pod's workload and node, in the order that they were placed."""
    others: list[int]
    """For each node, the running pods that belong to no planned workload."""
    free: list[dict[str, int]]
    losses: list[Loss]
    warnings: list[str]
    notes: list[str]
    """What the input depends on that is not modelled."""

    @property
    def in_trouble(self) -> bool:
        return any(outcome.in_trouble for outcome in self.outcomes)
