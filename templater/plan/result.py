"""What a plan found."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from templater.kube.manifest import Manifest
from templater.origins import Path
from templater.plan.nodes import ClusterNode
from templater.plan.reasons import Reason
from templater.wording import listed

Verdict = Literal["completes", "stuck"]


class Outcome(NamedTuple):
    """What became of one workload. `nodes` has its pod count on each, by name."""

    manifest: Manifest
    scheduled: int
    pending: int
    rollout: Verdict | None
    """Of a Deployment."""
    update: Verdict | None
    """Of a StatefulSet or DaemonSet."""
    reason: Reason | None
    """Why pods are pending, or the rollout is stuck."""
    nodes: dict[str, int]
    tied: dict[str, int]
    """How many of those on each node a volume ties to some of the nodes."""

    @property
    def verdict(self) -> Verdict | None:
        return self.rollout or self.update

    @property
    def in_trouble(self) -> bool:
        return bool(self.pending) or self.verdict == "stuck"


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


class Growth(NamedTuple):
    """How a pool grew."""

    pool: str
    initial: int
    added: int
    """For the planned pods."""
    peak: int
    """Its largest size, with updates, CronJobs, autoscalers and a drain."""
    max: int


class Drain(NamedTuple):
    """How far the nodes can be emptied, one at a time."""

    nodes: int
    emptied: int
    stopped_at: str | None = None
    reason: Reason | None = None
    left_down: Sequence[str] = ()
    """The workloads whose evicted pods did not all come back."""


class Concern(NamedTuple):
    """A warning about a field of a workload, with the rule that the checks report it under."""

    rule: str
    manifest: Manifest
    path: Path
    reason: Reason


class Note(NamedTuple):
    """Something that the input depends on and is not modelled, with any objects that it concerns."""

    text: str
    objects: Sequence[Manifest] = ()

    def __str__(self) -> str:
        return f"{self.text}: {listed([item.ref for item in self.objects])}" if self.objects else self.text


class Plan(NamedTuple):
    """Where the pods land, and all that was found on the way."""

    nodes: Sequence[ClusterNode]
    zones: dict[str, str]
    """The zone of each node by name, spare ones included. Empty for one that has none."""
    outcomes: list[Outcome]
    placements: list[tuple[Manifest, str]]
    """Each planned pod's workload and node, in the order that they were placed."""
    others: list[int]
    """For each node, the running pods that belong to no planned workload."""
    free: list[dict[str, int]]
    growth: list[Growth]
    losses: list[Loss]
    drain: Drain | None
    concerns: list[Concern]
    warnings: list[str]
    """All of them as text, the concerns included."""
    notes: list[Note]

    @property
    def in_trouble(self) -> bool:
        return any(outcome.in_trouble for outcome in self.outcomes) or bool(self.drain and self.drain.stopped_at)
