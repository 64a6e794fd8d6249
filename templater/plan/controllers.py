"""The pods that each kind of workload asks for, and the order in which it asks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain

from templater.kube.selectors import VARIES
from templater.kube.workloads import POD_INDEX, POD_NAME, Scale, Workload
from templater.plan.claims import Claim
from templater.plan.filters import Rules, new_pod
from templater.plan.nodes import holds, members, node_set
from templater.plan.reasons import Reason, explain, explain_on
from templater.plan.scheduler import Scheduler
from templater.plan.state import Placed, State
from templater.plan.volumes import Volumes


class Manager:
    """What the controllers of one cluster share."""

    def __init__(self, state: State, volumes: Volumes) -> None:
        self.state = state
        self.volumes = volumes
        self.residents: defaultdict[int, dict[tuple[Controller, int], None]] = defaultdict(dict)
        """For each node, the controller and ordinal of its pods."""

    def controller(self, workload: Workload, scale: Scale) -> "Controller":
        kinds = {"StatefulSet": StatefulSet, "DaemonSet": DaemonSet, "Pod": BarePod}
        return kinds.get(workload.manifest.kind, Controller)(self, workload, scale)


class Controller:
    """Keeps a number of identical pods, as a Deployment or a Job does. The state's `what_if` undoes its changes."""

    replaces_lost_pods = True
    is_evicted = True
    """Whether a drain evicts its pods."""

    def __init__(self, manager: Manager, workload: Workload, scale: Scale) -> None:
        self.manager = manager
        self.state = manager.state
        self.workload = workload
        self.scale = scale
        self.wanted = max(0, scale.least)
        self.placed: dict[int, Placed] = {}
        """By ordinal."""
        self.old: dict[str, Placed] = {}
        """The pods of its old revision, by name."""
        # The ordinals without a pod are the gaps, and all from `_unused` on.
        self._gaps: set[int] = set()
        self._unused = 0
        self._schedulers: dict[tuple[object, ...], Scheduler] = {}

    @property
    def pending(self) -> int:
        return self.wanted - len(self.placed)

    def _own_labels(self, ordinal: int) -> dict[str, str]:
        return {}

    def _claims(self, ordinal: int) -> list[Claim]:
        return self.manager.volumes.claims_of(self.workload.manifest.namespace, self.workload.pod)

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
            claims = self._claims(ordinal)
            pod = new_pod(self.state, manifest.ref, manifest.namespace, shared | own, workload.pod, claims)
            rules = Rules(self.state, pod, workload.pod, daemon=manifest.kind == "DaemonSet")
            self._schedulers[key] = Scheduler(rules, {"matchLabels": shared} if workload.kind.scales else None)
        return self._schedulers[key]

    def _place(self, ordinal: int, home: int = 0) -> bool:
        scheduler = self.scheduler(ordinal)
        if (node := scheduler.place_or_grow(home)) is not None:
            self.adopt(ordinal, (scheduler.pod, node))
        return node is not None

    def adopt(self, ordinal: int, placed: Placed) -> None:
        """Counts a running pod as its own."""
        self._record(ordinal, placed)
        self.state.on_undo(partial(self._forget, ordinal))

    def stop(self, ordinal: int) -> None:
        placed = self.placed[ordinal]
        self.state.stop(*placed)
        self._forget(ordinal)
        self.state.on_undo(partial(self._record, ordinal, placed))

    def _record(self, ordinal: int, placed: Placed) -> None:
        self.placed[ordinal] = placed
        self.manager.residents[placed[1]][self, ordinal] = None
        if ordinal >= self._unused:
            self._gaps.update(range(self._unused, ordinal))
            self._unused = ordinal + 1
        self._gaps.discard(ordinal)

    def _forget(self, ordinal: int) -> None:
        _, node = self.placed.pop(ordinal)
        del self.manager.residents[node][self, ordinal]
        self._gaps.add(ordinal)

    def want(self, count: int) -> None:
        """Asks for this many pods from now on. It must have no pod with a higher ordinal."""
        self.state.on_undo(partial(self._resize, self.wanted))
        self._resize(count)

    def _resize(self, count: int) -> None:
        self.wanted = count
        if self._unused > count:
            self._gaps.difference_update(range(count, self._unused))
            self._unused = count

    def _waits_for_each(self) -> bool:
        """Whether a pod that fits nowhere means that no later one can start."""
        return True

    def _vacant(self) -> Iterator[int]:
        return chain(sorted(self._gaps), range(self._unused, self.wanted))

    def missing(self) -> int:
        """The lowest ordinal that has no pod. There must be one."""
        return next(self._vacant())

    def fill(self, homes: Counter[int] | None = None) -> int:
        """Starts as many of its missing pods as fit, and returns how many. `homes` has the nodes of its old pods."""
        before = len(self.placed)
        home = node_set(homes or ())
        for ordinal in self._vacant():
            if self._place(ordinal, home):
                _, node = self.placed[ordinal]
                if homes and homes[node]:
                    homes[node] -= 1
                    if not homes[node]:
                        home &= ~(1 << node)
            elif self._waits_for_each():
                break
        return len(self.placed) - before

    def next_scheduler(self) -> Scheduler:
        return self.scheduler(self.missing())

    def reason(self) -> Reason:
        """Why its pending pods fit nowhere."""
        return explain(self.next_scheduler().rules)


class StatefulSet(Controller):
    """Its pods have names, and claims of their own."""

    def _index(self, ordinal: int) -> int:
        return ordinal + int(self.workload.owner_spec.get("ordinals", {}).get("start", 0))

    def pod_name(self, ordinal: int) -> str:
        return f"{self.workload.manifest.name}-{self._index(ordinal)}"

    def _own_labels(self, ordinal: int) -> dict[str, str]:
        return {POD_NAME: self.pod_name(ordinal), POD_INDEX: str(self._index(ordinal))}

    def _claims(self, ordinal: int) -> list[Claim]:
        workload = self.workload
        templates = workload.owner_spec.get("volumeClaimTemplates", ())
        return self.manager.volumes.claims_of(
            workload.manifest.namespace, workload.pod, templates, self.pod_name(ordinal)
        )

    def _waits_for_each(self) -> bool:
        return self.workload.owner_spec.get("podManagementPolicy") != "Parallel" or self.wanted > self.scale.least

    def reason(self) -> Reason:
        why, fix = super().reason()
        waiting = ", and those after it wait" if self._waits_for_each() and self.pending > 1 else ""
        return Reason(f"{self.pod_name(self.missing())} fits nowhere{waiting}: {why}", fix)


class DaemonSet(Controller):
    """It has a pod for each node that it may use, those that a pool adds included."""

    replaces_lost_pods = False
    is_evicted = False

    def __init__(self, manager: Manager, workload: Workload, scale: Scale) -> None:
        super().__init__(manager, workload, scale)
        self._possible = self.scheduler().rules.possible
        self._nodes = list(members(self._possible & self.state.present))
        self.wanted = len(self._nodes)
        self.state.on_new_node.append(self._join)

    def _join(self, node: int) -> None:
        if holds(self._possible, node):
            self._nodes.append(node)
            self.state.on_undo(self._nodes.pop)
            self.want(len(self._nodes))
            self._place(self.wanted - 1)

    def _place(self, ordinal: int, home: int = 0) -> bool:
        scheduler = self.scheduler()
        if (node := scheduler.place(only=1 << self._nodes[ordinal])) is not None:
            self.adopt(ordinal, (scheduler.pod, node))
        return node is not None

    def _waits_for_each(self) -> bool:
        return False

    def reason(self) -> Reason:
        return explain_on(self.scheduler().rules, node_set(self._nodes[ordinal] for ordinal in self._vacant()))


class BarePod(Controller):
    """Nothing makes it again once it is gone."""

    replaces_lost_pods = False


class NodePod(BarePod):
    """A running pod of a DaemonSet that is not planned, or of a kubelet."""

    is_evicted = False


class Waiting:
    """The workloads with pending pods, each tried again when something has happened that could help it."""

    def __init__(self) -> None:
        self._hopes: dict[Controller, tuple[Rules, int]] = {}

    def add(self, controller: Controller) -> None:
        if controller.pending:
            rules = controller.next_scheduler().rules
            self._hopes[controller] = rules, rules.hope()

    def retry(self, all_of_them: bool) -> None:
        """Fills the waiting workloads until none moves. `all_of_them` is for when room was freed, or nodes came."""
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
