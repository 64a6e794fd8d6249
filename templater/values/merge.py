"""Helm's merge: map over map key by key, and anything else replaced whole."""

from collections.abc import Iterable
from typing import Any

from templater.yamlio.nodes import Map, Node, place
from templater.yamlio.tags import MaybeMap

_NO_NAMES = Map.nulled
_MERGEABLE = (dict, MaybeMap)


class Overlay(MaybeMap):
    """A merge that waits for a `!ref` on either side."""

    __slots__ = ("above", "below")

    def __init__(self, below: Node, above: Node) -> None:
        self.below, self.above = below, above
        self.at = above.at if isinstance(above, MaybeMap) else below.at

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.below, self.above


def _merge_maps(base: dict[str, Node], later: dict[str, Node]) -> Map:
    merged = Map(base)
    merged.update(later)
    merged.at = place(later)
    if nulled := getattr(base, "nulled", _NO_NAMES) | getattr(later, "nulled", _NO_NAMES):
        merged.nulled = nulled
    for key, value in later.items():
        if not (isinstance(value, _MERGEABLE) and isinstance(earlier := base.get(key), _MERGEABLE)):
            continue
        if isinstance(value, dict) and isinstance(earlier, dict):
            merged[key] = _merge_maps(earlier, value)
        else:
            merged[key] = Overlay(earlier, value)
    return merged


def merge(maps: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Later maps win. Null is an ordinary value here; the arguments are left untouched."""
    result: dict[str, Any] = {}
    for later in maps:
        result = _merge_maps(result, later) if result else later
    return result


def over(below: Node, above: Node) -> Node:
    """The merge of two values of any kind."""
    return merge(({"": below}, {"": above}))[""]


def drop_nulls(tree: dict[str, Node]) -> dict[str, Node]:
    """Removes the nulls that are not inside a list, and remembers their names in each map's `nulled`."""
    changes: dict[str, Node] = {}
    for key, value in tree.items():
        if value is None:
            changes[key] = None
        elif isinstance(value, dict) and (kept := drop_nulls(value)) is not value:
            changes[key] = kept
    if not changes:
        return tree
    result = Map((key, value) for key, value in (tree | changes).items() if value is not None)
    result.at = place(tree)
    result.nulled = getattr(tree, "nulled", _NO_NAMES) | {key for key, value in changes.items() if value is None}
    return result
