"""Strategic merge as Kustomize does it, and so Kyverno. It keys and orders lists otherwise than kubectl."""

from collections.abc import Hashable
from typing import NamedTuple

from templater.kube.merging import UNKNOWN, Shape
from templater.yamlio.nodes import Map, Node, Seq, origin, place, placed

_Keys = tuple[str, ...]
"""The fields that tell a list's items apart. With none, the items are scalars and stand for themselves."""

_DIRECTIVE = "$patch"
# Kustomize has the schemas of Kubernetes 1.21 built in, and replaces a list that came later.
_LATER_LISTS = frozenset(("evictionResponders", "matchConditions", "resourceClaims", "schedulingGates", "variables"))


class ItemPatch(NamedTuple):
    """In a list of a patch: a patch for the existing item at a position, whatever its keys are."""

    position: int
    patch: Node


def kustomize_merge(current: Node, patch: Node, shape: Shape) -> Node:
    """A patched copy of `current`, or None if the patch deletes it."""
    if isinstance(patch, list):
        return _merge_list(current if isinstance(current, list) else [], patch, shape)
    if isinstance(patch, dict):
        return _merge_map(current, patch, shape)
    return patch


def _merge_map(current: Node, patch: dict[str, Node], shape: Shape) -> Node:
    directive = patch.get(_DIRECTIVE)
    if directive == "delete":
        return None
    if isinstance(current, dict) and directive != "replace":
        result = placed(Map(current), place(current))
    else:
        result = placed(Map(), origin(patch))
    for key, value in patch.items():
        if key == _DIRECTIVE:
            continue
        merged = kustomize_merge(result.get(key), value, UNKNOWN if key in _LATER_LISTS else shape.field(key))
        if merged is None:
            result.pop(key, None)
        else:
            result[key] = merged
    # A patch that only removes keys does not create their map.
    only_removes = patch and not result and _DIRECTIVE not in patch
    return None if current is None and only_removes else result


def _keys(shape: Shape) -> _Keys | None:
    """None for a list that is replaced whole."""
    if not shape.merges_items:
        return None
    return shape.map_keys or ((shape.merge_key,) if shape.merge_key else ())


def _merge_list(current: list[Node], patch: list[Node], shape: Shape) -> Node:
    keys = _keys(shape)
    changes = [item for item in patch if item != {_DIRECTIVE: "replace"}]
    told_to_replace = len(changes) < len(patch)
    only_by_position = bool(changes) and all(isinstance(item, ItemPatch) for item in changes)
    keeps_items = not told_to_replace and (keys is not None or only_by_position)
    items = dict(enumerate(current)) if keeps_items else {}

    patches = _by_position(changes, items, keys, first_free=len(current))
    for position, change in patches:
        unpatched = current[position] if position < len(current) else None
        items[position] = kustomize_merge(items.get(position, unpatched), change, shape.item())

    # The patch's items come first. Where there are two keys, or none, those that were there stay in place.
    moves_existing = keys is not None and len(keys) < 2
    first = [position for position, _ in patches if moves_existing or position >= len(current)]
    order = dict.fromkeys((*first, *items))
    at = place(current) if keys is not None and current else origin(patch)
    return placed(Seq(items[position] for position in order if items[position] is not None), at)


def _by_position(changes: list[Node], items: dict[int, Node], keys: _Keys | None, first_free: int) -> list[ItemPatch]:
    """Gives each change the position of the item that has its keys, or else a new one."""
    known = {} if keys is None else {_identity(item, keys): position for position, item in items.items()}
    patches = []
    for free, change in enumerate(changes, first_free):
        if isinstance(change, ItemPatch):
            patches.append(change)
        else:
            position = free if keys is None else known.setdefault(_identity(change, keys), free)
            patches.append(ItemPatch(position, change))
    return patches


def _identity(item: Node, keys: _Keys) -> Hashable:
    if not isinstance(item, dict):
        return repr(item)
    if not keys or item.get(keys[0]) is None:
        return id(item)
    return tuple(str(item.get(key) or ("TCP" if key == "protocol" else "")) for key in keys)
