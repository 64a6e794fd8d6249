"""Strategic merge: maps merge key by key, and the lists that Kubernetes gives keys merge item by item."""

from collections.abc import Hashable
from typing import NamedTuple

from templater.yamlio.nodes import Map, Node, Seq, origin, place, placed

_Keys = tuple[str, ...]
"""The fields that tell a list's items apart. With none, the items are scalars and stand for themselves."""

_DIRECTIVE = "$patch"
_LIST_KEYS: dict[str, _Keys] = {
    "containers": ("name",),
    "initContainers": ("name",),
    "ephemeralContainers": ("name",),
    "env": ("name",),
    "volumes": ("name",),
    "imagePullSecrets": ("name",),
    "volumeMounts": ("mountPath",),
    "volumeDevices": ("devicePath",),
    "hostAliases": ("ip",),
    "ownerReferences": ("uid",),
    "finalizers": (),
    "topologySpreadConstraints": ("topologyKey", "whenUnsatisfiable"),
}


class ItemPatch(NamedTuple):
    """In a list of a patch: a patch for the existing item at a position, whatever its keys are."""

    position: int
    patch: Node


def strategic_merge(tree: Node, patch: Node, kind: str | None) -> Node:
    """A patched copy of `tree`, or None if the patch deletes it.

    `kind` is None for a custom resource, all of whose lists are replaced whole.
    """
    return _Merger(kind).merge(tree, patch, ())


class _Merger:
    def __init__(self, kind: str | None) -> None:
        self._kind = kind

    def merge(self, current: Node, patch: Node, path: tuple[str, ...]) -> Node:
        """None removes the value."""
        if isinstance(patch, list):
            return self._merge_list(current if isinstance(current, list) else [], patch, path)
        if isinstance(patch, dict):
            return self._merge_map(current, patch, path)
        return patch

    def _merge_map(self, current: Node, patch: dict[str, Node], path: tuple[str, ...]) -> Node:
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
            merged = self.merge(result.get(key), value, (*path, key))
            if merged is None:
                result.pop(key, None)
            else:
                result[key] = merged
        # A patch that only removes keys does not create their map.
        only_removes = patch and not result and _DIRECTIVE not in patch
        return None if current is None and only_removes else result

    def _keys(self, path: tuple[str, ...]) -> _Keys | None:
        """None for a list that is replaced whole."""
        if self._kind is None or (self._kind, *path) == ("ServiceAccount", "imagePullSecrets"):
            return None
        if path[-1] != "ports":
            return _LIST_KEYS.get(path[-1])
        if self._kind == "Service":
            return ("port", "protocol")
        in_container = len(path) > 1 and path[-2].lower().endswith("containers")
        return ("containerPort", "protocol") if in_container else None

    def _merge_list(self, current: list[Node], patch: list[Node], path: tuple[str, ...]) -> Node:
        keys = self._keys(path)
        changes = [item for item in patch if item != {_DIRECTIVE: "replace"}]
        told_to_replace = len(changes) < len(patch)
        only_by_position = bool(changes) and all(isinstance(item, ItemPatch) for item in changes)
        keeps_items = not told_to_replace and (keys is not None or only_by_position)
        items = dict(enumerate(current)) if keeps_items else {}

        patches = _by_position(changes, items, keys, first_free=len(current))
        for position, change in patches:
            unpatched = current[position] if position < len(current) else None
            items[position] = self.merge(items.get(position, unpatched), change, path)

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
