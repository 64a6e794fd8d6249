"""Which files of the other releases can bear on the verdict about a selection.

Parsing and checking them all would make one release cost as much as its environment, so they are picked by a glance
at their text. A file that is not laid out as we write it is always picked.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from templater.checks.namespaces import unmade_namespaces
from templater.checks.placement.selection import PodIndex, Pods
from templater.checks.references.names import kinds_behind
from templater.checks.summary import CheckSummary
from templater.fleet.layout import Files
from templater.kube.manifest import Manifest
from templater.kube.selectors import VARIES, Selector
from templater.kube.workloads import POD_KINDS, pod_labels
from templater.origins import Origin
from templater.pipeline.facts import PROVIDING_KINDS

_KIND = re.compile(rb"\nkind: (\w+)\n")
_NAME = re.compile(rb"\nmetadata:\n(?:  .*\n)*?  name: ([\w.:@-]+)\n")
_MATCH_LABELS = re.compile(rb"\n  selector:\n    matchLabels:\n((?:      [\w./-]+: .*\n)+)")
_LABEL = re.compile(rb"      ([\w./-]+): (?!null\n)([a-zA-Z][\w.-]*)\n")
_NAMESPACE = re.compile(rb"\nmetadata:\n(?:  .*\n)*?  namespace: (.*)\n")
_TARGET = re.compile(rb"\n  scaleTargetRef:\n(?:    apiVersion: .*\n)?    kind: (\w+)\n    name: ([\w.-]+)\n")
_AUTOSCALERS = ("HorizontalPodAutoscaler", "ScaledObject")
_WORKLOAD_KINDS = frozenset(kind for _, kind in POD_KINDS)


def _head(content: bytes) -> tuple[str, str] | None:
    """The kind and name of the one object in a file."""
    kind, name = _KIND.search(content), _NAME.search(content)
    return (kind[1].decode(), name[1].decode()) if kind and name and b"\n---" not in content else None


def _target(autoscaler: bytes) -> tuple[str, str] | None:
    """The kind and name of what it scales."""
    match = _TARGET.search(autoscaler)
    return (match[1].decode(), match[2].decode()) if match else None


class Neighbour:
    """The files of a release that is not selected, each with the kind and name that a glance shows."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.heads = {path: _head(content) for path, content in files.items()}


def providing(neighbour: Neighbour) -> Files:
    """The files that may hold facts for others. An autoscaler of its own workload holds none."""
    files, heads = neighbour.files, neighbour.heads
    by_head = {head: files[path] for path, head in heads.items() if head}

    def scales_its_own(content: bytes) -> bool:
        target = _target(content)
        return target in by_head and _NAMESPACE.findall(by_head[target]) == _NAMESPACE.findall(content)

    return {
        path: files[path]
        for path, head in heads.items()
        if not head or (head[0] in PROVIDING_KINDS and not (head[0] in _AUTOSCALERS and scales_its_own(files[path])))
    }


class Interest:
    """What the rules across releases will ask about the `own` summaries, given the `others` that are known so far.

    It can grow with those: a budget that covers a neighbour's pods makes their autoscalers and budgets count.
    """

    def __init__(self, own: Sequence[CheckSummary], others: Sequence[CheckSummary]) -> None:
        known = [*own, *others]
        # These look for what is missing, or for the nearest thing to it, which may be anywhere.
        self._is_in_all = any(summary.unmatched or summary.references.target_ports for summary in own) or bool(
            unmade_namespaces(known)
        )
        self._objects = {(kind, name) for summary in own for (_, kind, _, name), _, _ in summary.definitions}
        self._kinds = {"Namespace", *kinds_behind(want for summary in own for want in summary.references.wants)}
        self._node_ports = {b"%d" % port.number for summary in own for port in summary.references.node_ports}
        selectors = [placed.budget.selector for summary in own for placed in summary.budgets]
        self._budgets = {selector.labels for selector in selectors}
        index = PodIndex((pods for summary in known for pods in summary.pods), {})
        covered = [pods for selector in selectors for pods in index.select(selector)]
        self._covered_names = {pods.owner[2] for pods in covered}
        self._covered_labels = _labels_of(covered)

    def among(self, neighbour: Neighbour) -> Files:
        """The files that may matter."""
        if self._is_in_all:
            return neighbour.files
        return {
            path: content for path, content in neighbour.files.items() if self._is_in(neighbour.heads[path], content)
        }

    def _is_in(self, head: tuple[str, str] | None, content: bytes) -> bool:
        if not head or head in self._objects or head[0] in self._kinds:
            return True
        kind = head[0]
        if kind == "Service":
            return b"nodePort" in content and any(port in content for port in self._node_ports)
        if kind in _WORKLOAD_KINDS:
            return any(_may_match(selector, content) for selector in self._budgets)
        if kind == "PodDisruptionBudget":
            return bool(self._covered_names) and self._may_share_pods(content)
        if kind in _AUTOSCALERS:
            target = _target(content)
            return not target or target[1] in self._covered_names
        return False

    def _may_share_pods(self, budget: bytes) -> bool:
        block = _MATCH_LABELS.search(budget)
        labels = [(key.decode(), value.decode()) for key, value in _LABEL.findall(block[1] if block else b"")]
        return all(not self._covered_labels.isdisjoint([(key, value), (key, VARIES)]) for key, value in labels)


def _labels_of(pods: Iterable[Pods]) -> set[tuple[str, str]]:
    return {label for item in pods for label in item.labels.items()}


def _may_match(selector: Selector, workload: bytes) -> bool:
    """A workload spells out the value of each label of its pods, but for those that the cluster adds."""
    return all(
        key in _added_labels() or any(_spelling(value).search(workload) for value in values)
        for key, operator, values in selector
        if operator == "In"
    )


@cache
def _spelling(value: str) -> re.Pattern[bytes]:
    return re.compile(re.escape(value).encode() + rb"(?![\w.-])")


@cache
def _added_labels() -> frozenset[str]:
    blanks = ((Manifest({"kind": kind}, Origin("")), pods) for (_, kind), pods in POD_KINDS.items())
    return frozenset(key for blank, pods in blanks for key in pod_labels(blank, pods))
