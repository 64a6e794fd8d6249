"""The placement rules that match selectors against all the pods of the input."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.findings import Finding
from templater.kube.affinity import NAMESPACE_NAME, PodSelector, with_namespace
from templater.kube.quantity import scaled
from templater.kube.selectors import VARIES, LabelIndex, Labels
from templater.kube.workloads import WorkloadKey
from templater.wording import counted, nearest

MATCHES_NOTHING = "placement/selector-matches-nothing"
BLOCKS_DRAIN = "placement/budget-blocks-drain"

Pods = tuple[WorkloadKey, Labels, int | None]
"""A workload, its pods' labels, and its replicas if a drain has to keep some of them."""


class Budget(NamedTuple):
    selector: PodSelector
    field: str | None
    amount: int | str
    finding: Finding | None
    """Lacks its message. None if the object ignores the rule."""


class PodIndex:
    def __init__(self, pods: Iterable[Pods], namespaces: Mapping[str, Labels]) -> None:
        self._index: LabelIndex[Pods] = LabelIndex()
        self._namespaces = namespaces
        for entry in pods:
            self._index.add(with_namespace(entry[1], entry[0][0]), entry)

    def select(self, selector: PodSelector) -> Iterator[Pods]:
        return (pods for pods in self._index.select(selector.for_index) if self._may_cover(selector, pods[0][0]))

    def _may_cover(self, selector: PodSelector, namespace: str) -> bool:
        """Of a namespace that is not in the input, only the name is known."""
        if namespace not in self._namespaces and selector.namespace_labels:
            by_name = tuple(item for item in selector.namespace_labels if item[0] == NAMESPACE_NAME)
            selector = selector._replace(namespace_labels=by_name)
        return selector.covers(namespace, self._namespaces)

    def hint(self, selector: PodSelector) -> str | None:
        if elsewhere := next(self._index.select(selector.labels), None):
            namespace, kind, name = elsewhere[0]
            return f"the pods of {kind}/{name} match, but they are in the namespace {namespace}"
        for key, operator, values in selector.labels:
            known = [value for value in self._index.values_of(key) if value != VARIES]
            if operator == "In" and values and values[0] not in known and (match := nearest(values[0], known)):
                return f"did you mean {key}={match}?"
        return None


def unmatched(claims: Iterable[tuple[PodSelector, Finding]], index: PodIndex) -> Iterator[Finding]:
    hints = 0
    for selector, finding in claims:
        if next(index.select(selector), None) is None:
            hints += 1
            yield finding._replace(hint=(index.hint(selector) if hints <= _MOST_HINTS else None) or finding.hint)


_MOST_HINTS = 100


def blocked_drains(
    budgets: Sequence[Budget], index: PodIndex, autoscaled: Mapping[WorkloadKey, int]
) -> Iterator[Finding]:
    selected = [list(index.select(budget.selector)) for budget in budgets]
    cover = Counter(pods[0] for group in selected for pods in group if pods[2])
    for (_, field, amount, finding), group in zip(budgets, selected, strict=True):
        total = sum([autoscaled.get(target, replicas) for target, _, replicas in group if replicas is not None])
        if not finding or not total:
            continue
        allowed = scaled(amount, total, round_up=True)
        if field and (total - allowed if field == "minAvailable" else allowed) <= 0:
            yield finding._replace(
                message=f"it lets none of its {counted(total, 'pod')} be evicted, so a node drain waits for ever"
            )
        elif shared := next((target for target, _, _ in group if cover[target] > 1), None):
            message = f"another budget also covers {shared[1]}/{shared[2]}, and the server evicts no pod that has two"
            yield finding._replace(message=message, hint="keep one budget for these pods")
