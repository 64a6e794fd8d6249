"""The pods that each kind of workload asks for, and the order in which it asks."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from templater.kube.selectors import VARIES
from templater.kube.workloads import POD_INDEX, POD_NAME, Scale, Workload
from templater.plan.filters import Rules, new_pod
from templater.plan.nodes import members
from templater.plan.reasons import Reason, explain
from templater.plan.rollout import Placed
from templater.plan.scheduler import Scheduler
from templater.plan.state import State


class Controller:
    """Keeps a number of identical pods, as a Deployment or a Job does."""

    replaces_lost_pods = True

    def __init__(self, state: State, workload: Workload, scale: Scale) -> None:
        self.state = state
        self.workload = workload
        self.scale = scale
        self.wanted = max(0, scale.least)
        self.placed: dict[int, Placed] = {}
        """By ordinal."""
        self.old: list[Placed] = []
        """The pods of its old revision."""
        self._schedulers: dict[tuple[object, ...], Scheduler] = {}

    @property
    def pending(self) -> int:
        return self.wanted - len(self.placed)

    def _own_labels(self, ordinal: int) -> dict[str, str]:
        return {}

    def scheduler(self, ordinal: int = 0, revision: str = "planned") -> Scheduler:
        """What places the pod of this ordinal. Pods with the same labels share one."""
        own = self._own_labels(ordinal)
        key = (revision, self.state.lost, *own.values())
        if key not in self._schedulers:
            workload, manifest = self.workload, self.workload.manifest
            stamp = f"{manifest.name}-{revision}"
            shared = {
                name: stamp if value == VARIES else value for name, value in workload.labels.items() if name not in own
            }
            pod = new_pod(self.state, manifest.ref, manifest.namespace, shared | own, workload.pod)
            rules = Rules(self.state, pod, workload.pod, daemon=manifest.kind == "DaemonSet")
            self._schedulers[key] = Scheduler(rules, {"matchLabels": shared} if workload.kind.scales else None)
        return self._schedulers[key]

    def _place(self, ordinal: int, home: int = 0) -> int | None:
        return self.scheduler(ordinal).place(home=home)

    def _waits_for_each(self) -> bool:
        """Whether a pod that fits nowhere means that no later one can start."""
        return True

    def missing(self) -> int:
        """The lowest ordinal that has no pod. There must be one."""
        return next(ordinal for ordinal in range(self.wanted) if ordinal not in self.placed)

    def fill(self, homes: Counter[int] | None = None) -> int:
        """Starts as many of its missing pods as fit, and returns how many. `homes` has the nodes of its old pods."""
        before = len(self.placed)
        home = sum(1 << node for node in homes or ())
        for ordinal in range(self.wanted):
            if ordinal in self.placed:
                continue
            if (node := self._place(ordinal, home)) is not None:
                self.placed[ordinal] = self.scheduler(ordinal).pod, node
                if homes and homes[node]:
                    homes[node] -= 1
                    home ^= (not homes[node]) << node
            elif self._waits_for_each():
                break
        return len(self.placed) - before

    def next_scheduler(self) -> Scheduler:
        return self.scheduler(self.missing())

    def reason(self) -> Reason:
        """Why its pending pods fit nowhere."""
        return explain(self.next_scheduler().rules, self.state.nodes.all)

    @contextmanager
    def what_if(self) -> Iterator[None]:
        """Whatever is placed or wanted inside is undone afterwards."""
        wanted, placed = self.wanted, dict(self.placed)
        with self.state.what_if():
            yield
        self.wanted, self.placed = wanted, placed


class _StatefulSet(Controller):
    def _own_labels(self, ordinal: int) -> dict[str, str]:
        index = ordinal + self.workload.owner_spec.get("ordinals", {}).get("start", 0)
        return {POD_NAME: f"{self.workload.manifest.name}-{index}", POD_INDEX: str(index)}

    def _waits_for_each(self) -> bool:
        return self.workload.owner_spec.get("podManagementPolicy") != "Parallel" or self.wanted > self.scale.least

    def reason(self) -> Reason:
        why, fix = super().reason()
        waiting = ", and those after it wait" if self._waits_for_each() and self.pending > 1 else ""
        return Reason(f"{self._own_labels(self.missing())[POD_NAME]} fits nowhere{waiting}: {why}", fix)


class _DaemonSet(Controller):
    replaces_lost_pods = False

    def __init__(self, state: State, workload: Workload, scale: Scale) -> None:
        super().__init__(state, workload, scale)
        self._nodes = list(members(self.scheduler().rules.possible))
        self.wanted = len(self._nodes)

    def _place(self, ordinal: int, home: int = 0) -> int | None:
        return self.scheduler().place(only=1 << self._nodes[ordinal])

    def _waits_for_each(self) -> bool:
        return False

    def reason(self) -> Reason:
        without = sum(1 << node for ordinal, node in enumerate(self._nodes) if ordinal not in self.placed)
        return explain(self.scheduler().rules, without)


class _BarePod(Controller):
    replaces_lost_pods = False


def controller_of(state: State, workload: Workload, scale: Scale) -> Controller:
    kinds = {"StatefulSet": _StatefulSet, "DaemonSet": _DaemonSet, "Pod": _BarePod}
    return kinds.get(workload.manifest.kind, Controller)(state, workload, scale)


class Waiting:
    """The workloads with pending pods, each tried again when something has happened that could help it."""

    def __init__(self) -> None:
        self._hopes: dict[Controller, tuple[Rules, int]] = {}

    def add(self, controller: Controller) -> None:
        if controller.pending:
            rules = controller.next_scheduler().rules
            self._hopes[controller] = rules, rules.hope()

    def retry(self, all_of_them: bool) -> None:
        """Fills the waiting workloads until none moves. `all_of_them` is for when room was freed."""
        moved = True
        while moved:
            moved = False
            for controller, (rules, hope) in list(self._hopes.items()):
                if all_of_them or rules.hope() != hope:
                    moved |= controller.fill() > 0
                    if controller.pending:
                        self.add(controller)
                    else:
                        del self._hopes[controller]
            all_of_them = False
