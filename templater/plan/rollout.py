"""Plays a Deployment's rolling update by the controller's rules."""

import heapq
from collections import Counter
from collections.abc import Sequence

from templater.kube.claims import ONE_NODE
from templater.kube.rollout import Bounds
from templater.plan.claims import Claim
from templater.plan.reasons import Reason, explain
from templater.plan.scheduler import Scheduler
from templater.plan.state import Placed

OWN_CLAIMS = "give each pod a claim of its own, as a StatefulSet does; or make the claim ReadWriteMany"


def play(old: Sequence[Placed], new: Scheduler, replicas: int, bounds: Bounds | None) -> Reason | None:
    """Replaces the `old` pods, which are running, and says why if that gets stuck. No bounds means Recreate."""
    state = new.rules.state
    surge, unavailable = bounds or (0, replicas)
    victims = _Victims(old)
    disks = [claim for claim in new.pod.claims if claim.writer == ONE_NODE]
    unattached: list[int] = []
    created = ready = 0
    while victims or ready < replicas:
        before = (len(victims), created, ready)
        created = max(created, min(replicas, replicas + surge - len(victims)))
        # The controller scales down without waiting for the scheduler.
        for pod, node in victims.take(len(victims) + ready - (replicas - unavailable)):
            state.stop(pod, node)
        while ready + len(unattached) < created and (found := new.place_or_grow(_away_from(disks))) is not None:
            victims.joined(found)
            unattached.append(found)
        waiting = [node for node in unattached if any(disk.attached_elsewhere(node) for disk in disks)]
        ready += len(unattached) - len(waiting)
        unattached = waiting
        if (len(victims), created, ready) == before:
            stop = f"it stops with {ready} of {replicas} pods updated, as maxUnavailable comes to {unavailable}"
            if unattached:
                disk = next(disk for disk in disks if disk.attached_elsewhere(unattached[0]))
                held = f"cannot attach the {ONE_NODE} claim {disk.name} while a pod on another node holds it"
                return Reason(f"{stop} and the next pod {held}", OWN_CLAIMS if replicas > 1 else "")
            why, fix = explain(new.rules)
            return Reason(f"{stop} and the next pod fits nowhere: {why}", fix)
    return None


def _away_from(disks: Sequence[Claim]) -> int:
    """The scheduler does not look at where a disk is attached, so only the pod's own rules keep it on that node."""
    return ~(1 << next(iter(disks[0].users))) if disks and disks[0].users else 0


class _Victims:
    """Old pods in the order that a ReplicaSet removes them: from the most crowded nodes, the youngest first."""

    def __init__(self, pods: Sequence[Placed]) -> None:
        self._left = dict(enumerate(pods))
        self._crowd = Counter(node for _, node in pods)
        self._on_node: dict[int, list[int]] = {}
        self._heap: list[tuple[int, int]] = []
        for age, (_, node) in enumerate(pods):
            self._on_node.setdefault(node, []).append(age)
        for node in self._on_node:
            self._rank(node)

    def __len__(self) -> int:
        return len(self._left)

    def _rank(self, node: int) -> None:
        for age in self._on_node.get(node, ()):
            if age in self._left:
                heapq.heappush(self._heap, (-self._crowd[node], -age))

    def joined(self, node: int) -> None:
        self._crowd[node] += 1
        self._rank(node)

    def take(self, count: int) -> list[Placed]:
        taken: list[Placed] = []
        while len(taken) < count and self._left:
            crowd, age = (-number for number in heapq.heappop(self._heap))
            # An entry is out of date if its pod has gone, or its node's count has changed.
            if age in self._left and self._crowd[self._left[age][1]] == crowd:
                taken.append(self._left.pop(age))
        self._crowd.subtract(node for _, node in taken)
        for node in {node for _, node in taken}:
            self._rank(node)
        return taken
