"""The placement rules that match selectors against all the pods of the input."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.checks.placement.provided import selects_cluster_pods
from templater.findings import Finding
from templater.kube.affinity import NAMESPACE_NAME, PodSelector, with_namespace
from templater.kube.budgets import Budget
from templater.kube.manifest import Manifest
from templater.kube.selectors import NOTHING, VARIES, LabelIndex, Labels, describe
from templater.kube.workloads import WorkloadKey
from templater.origins import Path
from templater.wording import counted, misspelt

MATCHES_NOTHING = "placement/selector-matches-nothing"
BLOCKS_DRAIN = "placement/budget-blocks-drain"

_MOST_HINTS = 100
_UNSCALED = ("Job", "CronJob", "DaemonSet")


class Pods(NamedTuple):
    """The pods of one workload."""

    owner: WorkloadKey
    labels: Labels
    replicas: int | None
    """None if a drain does not have to keep any of them."""
    port_names: list[str] | None = None
    """None if they are not known."""

    @property
    def namespace(self) -> str:
        return self.owner[0]

    @property
    def owner_ref(self) -> str:
        return "/".join(self.owner[1:])


class Selection(NamedTuple):
    """A selector, and the field of an object where it stands."""

    selector: PodSelector
    manifest: Manifest
    path: Path


class Unmatched(NamedTuple):
    """A selector that has matched no pod so far, with what to report if no other release has one for it."""

    selector: PodSelector
    finding: Finding


class PlacedBudget(NamedTuple):
    """A budget, with a finding at its line that lacks only a message. None for one that is not to be judged."""

    budget: Budget
    finding: Finding | None


class PodIndex:
    """Finds the pods that a selector may match."""

    def __init__(self, pods: Iterable[Pods], namespaces: Mapping[str, Labels]) -> None:
        self._index: LabelIndex[Pods] = LabelIndex()
        self._namespaces = namespaces
        for entry in pods:
            self._index.add(with_namespace(entry.labels, entry.namespace), entry)

    def select(self, selector: PodSelector) -> Iterator[Pods]:
        found = self._index.select(selector.for_index)
        if selector.namespace_labels is None:
            return found
        return (pods for pods in found if self._may_cover(selector, pods.namespace))

    def matches(self, selector: PodSelector) -> bool:
        return next(self.select(selector), None) is not None

    def _may_cover(self, selector: PodSelector, namespace: str) -> bool:
        """Of a namespace that is not in the input, only the name is known."""
        if namespace not in self._namespaces and selector.namespace_labels:
            by_name = tuple(item for item in selector.namespace_labels if item[0] == NAMESPACE_NAME)
            selector = selector._replace(namespace_labels=by_name)
        return selector.covers(namespace, self._namespaces)

    def hint(self, selector: PodSelector) -> str | None:
        """What a selector that matches nothing probably meant."""
        if elsewhere := next(self._index.select(selector.labels), None):
            return f"the pods of {elsewhere.owner_ref} match, but they are in the namespace {elsewhere.namespace}"
        for requirement in selector.labels:
            key, operator, values = requirement
            if operator != "In" or not values:
                continue
            others = tuple(item for item in selector.labels if item != requirement)
            # Only a value that would make the whole selector match can be the one that was meant.
            known = {pods.labels.get(key, VARIES): None for pods in self.select(selector._replace(labels=others))}
            if match := misspelt(values[0], (value for value in known if value != VARIES)):
                return f"did you mean {key}={match}?"
        return None


def unmatched_among(selections: Sequence[Selection], index: PodIndex) -> list[Unmatched]:
    """The selectors that none of these pods match."""
    return [Unmatched(item.selector, _matches_nothing(item)) for item in selections if not index.matches(item.selector)]


def _matches_nothing(selection: Selection) -> Finding:
    selector, manifest, path = selection
    if selector.labels == NOTHING:
        return manifest.finding(MATCHES_NOTHING, path, "is missing, so it selects no pod", "add the pods' labels")
    message = f"no pod in the input has {describe(selector.labels)}"
    hint = "compare it with the pods' labels; if they come from elsewhere, ignore this rule for the object"
    return manifest.finding(MATCHES_NOTHING, path, message, hint).moved(manifest.supplier(path))


def still_unmatched(candidates: Iterable[Unmatched], index: PodIndex) -> Iterator[Finding]:
    """The findings of the selectors that no pod of the whole input matches either.

    The cluster has pods of its own, so a selector for those is reported only if it nearly matches one of ours.
    """
    lonely = (item for item in candidates if not index.matches(item.selector))
    for count, (selector, finding) in enumerate(lonely):
        hint = index.hint(selector) if count < _MOST_HINTS else None
        if hint or selector.labels == NOTHING or not selects_cluster_pods(selector):
            yield finding._replace(hint=hint or finding.hint)


def placed_budget(manifest: Manifest, budget: Budget) -> PlacedBudget:
    hint = "write maxUnavailable: 1, or run more replicas than minAvailable"
    return PlacedBudget(budget, manifest.finding(BLOCKS_DRAIN, ("spec", budget.field or "selector"), "", hint))


def blocked_drains(
    budgets: Sequence[PlacedBudget], index: PodIndex, autoscaled: Mapping[WorkloadKey, int]
) -> Iterator[Finding]:
    """The budgets that allow no eviction, or share a pod. `autoscaled` has each autoscaler's minimum."""
    selected = [list(index.select(item.budget.selector)) for item in budgets]
    budgets_over = Counter(pods.owner for group in selected for pods in group if pods.replicas)
    for (budget, finding), group in zip(budgets, selected, strict=True):
        total = sum([autoscaled.get(pods.owner, pods.replicas) for pods in group if pods.replicas is not None])
        if not finding or not total:
            continue
        if not budget.allowed_evictions(total):
            message = f"it lets none of its {counted(total, 'pod')} be evicted, so a node drain waits for ever"
            yield finding._replace(message=message)
        elif budget.needs_scale and (job := next((pods for pods in group if pods.owner[1] in _UNSCALED), None)):
            message = f"it allows no eviction while {job.owner_ref} has pods, as those have no scale"
            yield finding._replace(message=message, hint="select by a label that only the long-running pods have")
        elif shared := next((pods for pods in group if budgets_over[pods.owner] > 1), None):
            message = f"another budget also covers {shared.owner_ref}, and the server evicts no pod that has two"
            yield finding._replace(message=message, hint="keep one budget for these pods")
