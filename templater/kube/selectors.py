"""Label selectors and node selector terms: what they match, and an index to find it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from templater.kube.manifest import Data

Labels = Mapping[str, str]
Requirement = tuple[str, str, tuple[str, ...]]
"""Key, operator and values."""
Selector = tuple[Requirement, ...]
"""All must hold, so an empty one matches everything."""

NOTHING: Selector = (("", "In", ()),)
VARIES = "\0varies"
"""The value of a label that differs from pod to pod or is not known yet, and so may be any."""
NODE_NAME = "\0name"
"""Stands for the field `metadata.name` among a node's labels."""


def equalities(labels: Labels) -> Selector:
    """The selector for `matchLabels` or a `nodeSelector`."""
    return tuple([(key, "In", (value,)) for key, value in labels.items()])


def expressions(items: Iterable[Data]) -> Selector:
    """The selector for `matchExpressions`."""
    return tuple([(item["key"], item["operator"], tuple(item.get("values", ()))) for item in items])


def label_selector(selector: Data | None) -> Selector:
    """An absent selector matches nothing, and an empty one everything."""
    if selector is None:
        return NOTHING
    return equalities(selector.get("matchLabels", {})) + expressions(selector.get("matchExpressions", ()))


def matches(selector: Selector, labels: Labels) -> bool:
    for key, operator, values in selector:
        value = labels.get(key)
        if operator == "In":
            holds = value in values or (value == VARIES and bool(values))
        elif operator == "NotIn":
            holds = value not in values
        elif operator in ("Exists", "DoesNotExist"):
            holds = (value is not None) == (operator == "Exists")
        else:
            have, limit = _integer(value), _integer(values[0] if len(values) == 1 else None)
            holds = have is not None and limit is not None and (have > limit if operator == "Gt" else have < limit)
        if not holds:
            return False
    return True


def _integer(value: str | None) -> int | None:
    return int(value) if value and re.fullmatch(r"[-+]?[0-9]{1,19}", value) else None


def _witnesses(selector: Selector, key: str) -> Iterator[Labels]:
    """One set of labels for each way in which the requirements on `key` can tell values apart."""
    yield {}
    yield {key: "\0other"}
    mentioned = [value for name, _, values in selector if name == key for value in values]
    for value in mentioned:
        yield {key: value}
        if (number := _integer(value)) is not None:
            yield from ({key: str(number + step)} for step in (-1, 1))


def contradiction(selector: Selector) -> str | None:
    """A key whose requirements no labels can meet."""
    by_key: dict[str, list[Requirement]] = {}
    for requirement in selector:
        by_key.setdefault(requirement[0], []).append(requirement)
    for key, group in by_key.items():
        if len(group) == 1 and group[0][1] == "In" and group[0][2]:
            continue
        if not any(matches(tuple(group), labels) for labels in _witnesses(tuple(group), key)):
            return key
    return None


def implies(narrow: Selector, wide: Selector) -> bool:
    """Whether all that `narrow` matches, `wide` matches too."""
    for requirement in wide:
        own = tuple(other for other in narrow if other[0] == requirement[0])
        witnesses = _witnesses((*own, requirement), requirement[0])
        if any(matches(own, labels) and not matches((requirement,), labels) for labels in witnesses):
            return False
    return True


def describe(selector: Selector) -> str:
    """As kubectl writes a selector."""

    def one(key: str, operator: str, values: tuple[str, ...]) -> str:
        key = "metadata.name" if key == NODE_NAME else key
        if operator in ("Exists", "DoesNotExist"):
            return key if operator == "Exists" else f"!{key}"
        if len(values) == 1:
            return key + {"In": "=", "NotIn": "!=", "Gt": ">", "Lt": "<"}.get(operator, " ") + values[0]
        return f"{key} {operator.lower()} ({','.join(values)})"

    return "nothing" if selector == NOTHING else ",".join(one(*requirement) for requirement in selector) or "everything"


T = TypeVar("T")


class LabelIndex(Generic[T]):
    """Finds what a selector matches by testing only the items that carry its rarest label."""

    def __init__(self) -> None:
        self._all: list[tuple[Labels, T]] = []
        self._by_label: dict[tuple[str, str | None], list[tuple[Labels, T]]] = {}

    def add(self, labels: Labels, item: T) -> None:
        entry = (labels, item)
        self._all.append(entry)
        for label in labels.items():
            self._by_label.setdefault(label, []).append(entry)
            self._by_label.setdefault((label[0], None), []).append(entry)

    def select(self, selector: Selector) -> Iterator[T]:
        best, fewest = [self._all], len(self._all)
        for key, operator, values in selector:
            if fewest <= 1:
                break
            if operator in ("In", "Exists"):
                wanted: Collection[str | None] = dict.fromkeys((*values, VARIES)) if operator == "In" else (None,)
                lists = [self._by_label.get((key, value), []) for value in wanted]
                if (count := sum(map(len, lists))) < fewest:
                    best, fewest = lists, count
        return (item for entries in best for labels, item in entries if matches(selector, labels))
