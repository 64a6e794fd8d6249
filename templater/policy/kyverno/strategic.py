"""patchStrategicMerge: the anchors are resolved against the object, and what remains is merged into it."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from templater.policy.kyverno.patterns import ANCHOR, fits
from templater.policy.kyverno.refusals import refused
from templater.yamlio.nodes import Map, Node, Seq, dig, origin, place, text

_IF, _GLOBAL, _ADD = "", "<", "+"
_DIRECTIVE = "$patch"
_LIST_KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        ("containers", "initContainers", "ephemeralContainers", "env", "volumes", "imagePullSecrets"), ("name",)
    ),
    "volumeMounts": ("mountPath",),
    "volumeDevices": ("devicePath",),
    "hostAliases": ("ip",),
    "ownerReferences": ("uid",),
    "finalizers": (),
    "topologySpreadConstraints": ("topologyKey", "whenUnsatisfiable"),
}


def anchors(node: Node) -> Iterator[tuple[str, str]]:
    """The sign and key of every anchor in a patch."""
    if isinstance(node, dict):
        for key, value in node.items():
            if key.endswith(")") and (match := ANCHOR.fullmatch(key)):
                yield match[1], key
            yield from anchors(value)
    elif isinstance(node, list):
        for item in node:
            yield from anchors(item)


def refuse_validation_anchors(patch: Node) -> None:
    for sign, key in anchors(patch):
        if sign not in (_IF, _GLOBAL, _ADD):
            raise refused(f"the anchor {sign}()", origin(key))


def strategic_merge(tree: Node, patch: Node, kind: str | None) -> Node:
    """`kind` is None for a custom resource, all of whose lists are replaced whole."""
    try:
        resolved = _resolve(patch, tree)
    except _Unmet:
        return tree
    return tree if resolved is _NOTHING else _Merger(kind).merge(tree, resolved, ()) or tree


class _Unmet(Exception):
    def __init__(self, sign: str) -> None:
        self.sign = sign


class _Picked(NamedTuple):
    """A patch for the existing list item at a position."""

    position: int
    patch: Node


_NOTHING = object()


def _resolve(patch: Node, current: Node) -> Node:
    """The patch without its anchors, or _NOTHING if they were all that it had."""
    if not patch or not isinstance(patch, dict | list):
        return patch
    result: Map | Seq
    if isinstance(patch, dict):
        result = Map(_resolve_map(patch, current if isinstance(current, dict) else {}))
    else:
        result = Seq(_resolve_list(patch, current if isinstance(current, list) else []))
    result.at = origin(patch)
    return result or _NOTHING


def _resolve_map(patch: dict[str, Node], current: dict[str, Node]) -> Iterator[tuple[str, Node]]:
    for key, value in patch.items():
        if key.endswith(")") and (match := ANCHOR.fullmatch(key)):
            sign, key = match[1], text(match[2], origin(key))
            if sign != _ADD and not (key in current and fits(current[key], value)):
                raise _Unmet(sign)
            if sign == _IF and isinstance(value, dict):
                value = {name: item for name, item in value.items() if name.startswith("+(")} or _NOTHING
            elif sign != _ADD or current.get(key) is not None:
                continue
        if (value := _resolve(value, current.get(key))) is not _NOTHING:
            yield key, value


def _resolve_list(patch: list[Node], current: list[Node]) -> Iterator[Node]:
    picked = []
    for item in patch:
        if not (signs := {sign for sign, _ in anchors(item)}):
            yield item
            continue
        fitting, global_failed = [], not current
        for position, existing in enumerate(current):
            try:
                fitting.append(_Picked(position, _resolve(item, existing)))
            except _Unmet as unmet:
                global_failed |= unmet.sign == _GLOBAL
        if _GLOBAL in signs:
            if global_failed and not fitting:
                raise _Unmet(_GLOBAL)
            continue
        named = [(position, rest) for position, rest in fitting if dig(current[position], ("name",))]
        # Items that need no change are picked too, so that they keep their place among the others.
        if any(isinstance(rest, dict) for _, rest in named):
            for position, rest in named:
                fields = rest.items() if isinstance(rest, dict) else ()
                picked.append(_Picked(position, {key: value for key, value in fields if key != "name"}))
    yield from picked


class _Merger:
    def __init__(self, kind: str | None) -> None:
        self._kind = kind

    def merge(self, current: Node, patch: Node, path: tuple[str, ...]) -> Node:
        """None removes the value."""
        if isinstance(patch, list):
            return self._merge_list(current if isinstance(current, list) else [], patch, path)
        if not isinstance(patch, dict):
            return patch
        if patch.get(_DIRECTIVE) == "delete":
            return None
        kept = isinstance(current, dict) and patch.get(_DIRECTIVE) != "replace"
        result = Map(current if kept else ())
        result.at = place(current) if kept else origin(patch)
        for key, value in patch.items():
            if key != _DIRECTIVE:
                result[key] = self.merge(result.get(key), value, (*path, key))
                if result[key] is None:
                    del result[key]
        # A patch that only removes keys does not create their map.
        return None if current is None and not result and patch and _DIRECTIVE not in patch else result

    def _keys(self, path: tuple[str, ...]) -> tuple[str, ...] | None:
        if self._kind is None or (self._kind, *path) == ("ServiceAccount", "imagePullSecrets"):
            return None
        if path[-1] != "ports":
            return _LIST_KEYS.get(path[-1])
        if self._kind == "Service":
            return ("port", "protocol")
        return ("containerPort", "protocol") if len(path) > 1 and path[-2].lower().endswith("containers") else None

    def _merge_list(self, current: list[Node], patch: list[Node], path: tuple[str, ...]) -> Node:
        keys = self._keys(path)
        items = [item for item in patch if item != {_DIRECTIVE: "replace"}]
        picks_only = all(isinstance(item, _Picked) for item in items) and bool(items)
        existing = dict(enumerate(current if len(items) == len(patch) and (keys is not None or picks_only) else ()))
        positions = {_identity(item, keys): position for position, item in existing.items()} if keys is not None else {}
        touched: dict[int, None] = {}
        for number, item in enumerate(items, len(current)):
            if isinstance(item, _Picked):
                position, item = item
                existing.setdefault(position, current[position])
            else:
                position = number if keys is None else positions.setdefault(_identity(item, keys), number)
            existing[position] = self.merge(existing.get(position), item, path)
            touched[position] = None
        # The patch's items come first. Where there are two keys, or none, those that were there stay in place.
        first = [position for position in touched if position >= len(current) or (keys is not None and len(keys) < 2)]
        result = Seq(
            existing[position] for position in dict.fromkeys((*first, *existing)) if existing[position] is not None
        )
        result.at = place(current) if keys is not None and current else origin(patch)
        return result


def _identity(item: Node, keys: tuple[str, ...]) -> Hashable:
    if not isinstance(item, dict):
        return repr(item)
    if not keys or item.get(keys[0]) is None:
        return id(item)
    return tuple(str(item.get(key) or ("TCP" if key == "protocol" else "")) for key in keys)
