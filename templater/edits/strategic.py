"""kubectl's strategic merge patch, and the JSON merge patch that it takes for a custom resource."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence

from templater.kube.merging import Shape
from templater.yamlio.nodes import Map, Node, Seq, place, placed
from templater.yamlio.shape import ConfigField

_PATCH = "$patch"
_RETAIN = "$retainKeys"
_DELETE_FROM = "$deleteFromPrimitiveList/"
_ORDER = "$setElementOrder/"
_DIRECTIVES = (_PATCH, _RETAIN, _DELETE_FROM, _ORDER)


def json_merge(current: Node, patch: ConfigField) -> Node:
    """A copy of `current` patched as RFC 7386 says: maps merge, null removes, and all else replaces."""
    if not isinstance(patch.node, dict):
        _refuse_directives(patch)
        return patch.node
    result = _copy(current, patch)
    for key, change in patch.entries():
        if key.startswith(_DIRECTIVES):
            raise _no_directives(change)
        _put(result, key, json_merge(result.get(key), change))
    return result


def _refuse_directives(patch: ConfigField) -> None:
    for item in patch.items() if isinstance(patch.node, list) else ():
        if isinstance(item.node, dict) and _PATCH in item.node:
            raise _no_directives(item[_PATCH])


def _no_directives(directive: ConfigField) -> Exception:
    hint = "its lists are replaced whole; to change one item, write a JSON patch: [{op: …, path: …}]"
    return directive.error("does not work on a custom resource", hint)


def strategic_merge(current: Node, patch: ConfigField, shape: Shape) -> Node:
    """A patched copy of `current`, or None to remove it. A patch that kubectl would refuse is an error at its line."""
    if isinstance(patch.node, dict):
        return _merge_map(None if shape.strategy == "replace" else current, patch, shape)
    if isinstance(patch.node, list):
        return _merge_list(current if isinstance(current, list) and shape.merges_items else [], patch, shape)
    return patch.node


def deletes(patch: ConfigField) -> bool:
    """Whether a patch is a map with `$patch: delete`."""
    return _directive(patch) == "delete"


def _directive(patch: ConfigField) -> str | None:
    if not isinstance(patch.node, dict) or _PATCH not in patch.node:
        return None
    return patch[_PATCH].choice(("delete", "replace"))


def _copy(current: Node, patch: ConfigField) -> Map:
    return placed(Map(current), place(current)) if isinstance(current, dict) else placed(Map(), patch.at)


def _put(result: Map, key: str, value: Node) -> None:
    if value is None:
        result.pop(key, None)
    else:
        result[key] = value


def _merge_map(current: Node, patch: ConfigField, shape: Shape) -> Node:
    if deletes(patch):
        return placed(Map(), patch.at) if isinstance(current, dict) else None
    before = _retained(_copy(None if _directive(patch) == "replace" else current, patch), patch)
    result = _copy(before, patch)
    for key, change in patch.entries():
        if not key.startswith(_DIRECTIVES):
            _put(result, key, strategic_merge(result.get(key), change, shape.field(key)))
    for key, change in patch.entries():
        name = key.partition("/")[2]
        if key.startswith(_DELETE_FROM) and isinstance(items := result.get(name), list):
            unwanted = {_scalar(item.node) for item in change.items()}
            result[name] = placed(Seq(item for item in items if _scalar(item) not in unwanted), place(items))
        elif key.startswith(_ORDER) and isinstance(items := result.get(name), list):
            of_list = shape.field(name)
            order = [_required_identity(item, of_list) for item in change.items()]
            earlier = before[name] if isinstance(before.get(name), list) else []
            result[name] = placed(Seq(_ordered(items, order, earlier, of_list)), place(items))
    return result


def _retained(current: Map, patch: ConfigField) -> Map:
    """The fields that `$retainKeys` names, or without it all."""
    if not patch[_RETAIN]:
        return current
    kept = set(patch[_RETAIN].texts())
    for key, change in patch.entries():
        if change and key not in kept and not key.startswith(_DIRECTIVES):
            raise change.error(f"is set, but {_RETAIN} leaves it out", f"add {key} to {_RETAIN}")
    return placed(Map({key: value for key, value in current.items() if key in kept}), place(current))


def _merge_list(current: list[Node], patch: ConfigField, shape: Shape) -> Node:
    changes = [item for item in patch.items() if not _directive(item)]
    if not shape.merges_items or any(_directive(item) == "replace" for item in patch.items()):
        _refuse_deletions(patch)
        return placed(Seq(strategic_merge(None, item, shape.item()) for item in changes), patch.at)

    deleted = {_required_identity(item, shape) for item in patch.items() if deletes(item)}
    kept = [item for item in current if _identity(item, shape) not in deleted]
    if not shape.merge_key:
        kept = list({_scalar(item): item for item in kept}.values())
    merged = list(kept)
    positions = _first_positions(_identity(item, shape) for item in kept)
    order = [_required_identity(change, shape) for change in changes]
    for identity, change in zip(order, changes, strict=True):
        position = positions.setdefault(identity, len(merged))
        if position == len(merged):
            merged.append(None)
        merged[position] = strategic_merge(merged[position], change, shape.item())
    return placed(Seq(_ordered(merged, order, kept, shape)), place(current) or patch.at)


def _refuse_deletions(patch: ConfigField) -> None:
    """Passing over such an item would empty the list, where its author meant to lose one item."""
    for item in patch.items():
        if deletes(item):
            hint = "list the items to keep, or write a JSON patch: [{op: remove, path: …}]"
            raise item.error("cannot be deleted, as the patch replaces this list whole", hint)


def _scalar(node: Node) -> Hashable:
    return repr(node) if isinstance(node, dict | list) else node


def _identity(item: Node, shape: Shape) -> Hashable:
    """What tells an item from the others: its merge key, or in a list of scalars itself."""
    return _scalar(item.get(shape.merge_key) if shape.merge_key and isinstance(item, dict) else item)


def _required_identity(item: ConfigField, shape: Shape) -> Hashable:
    if shape.merge_key and not item[shape.merge_key]:
        raise item.error(f"has no {shape.merge_key}", f"this list is merged by {shape.merge_key}, so add it")
    return _identity(item.node, shape)


def _first_positions(identities: Iterable[Hashable]) -> dict[Hashable, int]:
    positions: dict[Hashable, int] = {}
    for position, identity in enumerate(identities):
        positions.setdefault(identity, position)
    return positions


def _ordered(items: Sequence[Node], order: Sequence[Hashable], before: Sequence[Node], shape: Shape) -> list[Node]:
    """The items that `order` names, in that order. Each other item stays ahead of those that it was ahead of."""
    wanted = _first_positions(order)
    earlier = _first_positions(_identity(item, shape) for item in before)

    def position_in(positions: dict[Hashable, int]) -> Callable[[Node], int]:
        return lambda item: positions.get(_identity(item, shape), -1)

    old_position = position_in(earlier)
    named = sorted((item for item in items if _identity(item, shape) in wanted), key=position_in(wanted))
    others = deque(sorted((item for item in items if _identity(item, shape) not in wanted), key=old_position))
    result = []
    for item in named:
        while others and old_position(others[0]) < old_position(item):
            result.append(others.popleft())
        result.append(item)
    return [*result, *others]
