"""Merges a partial object into a whole one as server-side apply does, for an ApplyConfiguration."""

from collections import deque

from templater.errors import TemplaterError
from templater.kube.defaults import item_identifier
from templater.kube.merging import UNKNOWN, Shape
from templater.kube.server_defaults import DEFAULTS
from templater.origins import Path, dotted
from templater.yamlio.nodes import Map, Node, Seq, origin, place, placed


def apply_merge(node: Node, patch: Node, shape: Shape, path: Path = ()) -> Node:
    """A patched copy. The engines refuse to replace what is atomic, as its old content would be lost unseen."""
    if isinstance(patch, dict):
        if shape.map_type == "atomic":
            raise _atomic(patch, path)
        old = node if isinstance(node, dict) else {}
        merged = {key: apply_merge(old.get(key), item, shape.field(key), (*path, key)) for key, item in patch.items()}
        kept = {key: item for key, item in (old | merged).items() if item is not None or key not in patch}
        return placed(Map(kept), place(node) or place(patch))
    if not isinstance(patch, list) or (shape is UNKNOWN and not node):
        return patch
    if shape.list_type == "atomic":
        raise _atomic(patch, path)
    return placed(
        Seq(_merged_items(node if isinstance(node, list) else [], patch, shape, path)), place(node) or place(patch)
    )


def _merged_items(items: list[Node], patches: list[Node], shape: Shape, path: Path) -> list[Node]:
    """The patch's items keep their order, and a new one goes just before the next that is there already."""
    item_shape = shape.item()
    defaults = DEFAULTS.get(item_shape.definition, {})
    identity = item_identifier(shape)

    present = {identity(item): item for item in items}
    patched = {}
    for index, patch in enumerate(patches):
        for key in shape.map_keys:
            if not isinstance(patch, dict) or (key not in patch and key not in defaults):
                raise TemplaterError(f"has an item of {dotted(path)} without its {key}", origin(patch), "add it")
        if (name := identity(patch)) in patched:
            raise TemplaterError(f"has two items of {dotted(path)} with one key", origin(patch), "join them")
        patched[name] = apply_merge(present.get(name), patch, item_shape, (*path, index))

    waiting = deque(patched)
    shared = deque(key for key in patched if key in present)
    result = []
    for item in items:
        key = identity(item)
        if key not in patched:
            result.append(item)
        elif shared and key == shared[0]:
            while waiting[0] != key:
                result.append(patched[waiting.popleft()])
            result.append(patched[waiting.popleft()])
            shared.popleft()
    return [*result, *(patched[key] for key in waiting)]


def _atomic(patch: Node, path: Path) -> TemplaterError:
    return TemplaterError(f"names {dotted(path)}, which only a JSONPatch may change", origin(patch), "use a JSONPatch")
