"""patchStrategicMerge: the anchors are resolved against the object, and what remains is merged into it."""

from collections.abc import Iterator

from templater.edits.kustomize_merge import ItemPatch, kustomize_merge
from templater.kube.merging import Shape
from templater.policy.kyverno.patterns import ANCHOR, fits
from templater.policy.refusals import refused
from templater.yamlio.nodes import Map, Node, Seq, dig, origin, placed, text

# The signs before an anchor's `(key)`.
_IF = ""
_GLOBAL = "<"
_ADD = "+"

_NOTHING = object()


class _Unmet(Exception):
    """The object does not meet the condition of an anchor with this sign."""

    def __init__(self, sign: str) -> None:
        self.sign = sign


def refuse_validation_anchors(patch: Node) -> None:
    for sign, key in _anchors(patch):
        if sign not in (_IF, _GLOBAL, _ADD):
            raise refused(f"the anchor {sign}()", origin(key))


def anchored_merge(tree: Node, patch: Node, shape: Shape) -> Node:
    """The patched object, or `tree` itself if it does not meet the anchors."""
    try:
        resolved = _resolve(patch, tree)
    except _Unmet:
        return tree
    if resolved is _NOTHING:
        return tree
    return kustomize_merge(tree, resolved, shape) or tree


def _anchors(node: Node) -> Iterator[tuple[str, str]]:
    """The sign and key of every anchor in a patch."""
    if isinstance(node, dict):
        for key, value in node.items():
            if key.endswith(")") and (match := ANCHOR.fullmatch(key)):
                yield match[1], key
            yield from _anchors(value)
    elif isinstance(node, list):
        for item in node:
            yield from _anchors(item)


def _resolve(patch: Node, current: Node) -> Node:
    """The patch without its anchors, or _NOTHING if they were all that it had."""
    if not patch or not isinstance(patch, dict | list):
        return patch
    if isinstance(patch, dict):
        entries = _resolve_map(patch, current if isinstance(current, dict) else {})
        return placed(Map(entries), origin(patch)) or _NOTHING
    items = _resolve_list(patch, current if isinstance(current, list) else [])
    return placed(Seq(items), origin(patch)) or _NOTHING


def _resolve_map(patch: dict[str, Node], current: dict[str, Node]) -> Iterator[tuple[str, Node]]:
    for key, value in patch.items():
        if key.endswith(")") and (anchor := ANCHOR.fullmatch(key)):
            key = text(anchor[2], origin(key))
            value = _under_anchor(anchor[1], key, value, current)
        resolved = _resolve(value, current.get(key))
        if resolved is not _NOTHING:
            yield key, resolved


def _under_anchor(sign: str, key: str, value: Node, current: dict[str, Node]) -> Node:
    """The part of an anchor's value that is a patch rather than a condition."""
    if sign == _ADD:
        return value if current.get(key) is None else _NOTHING
    if key not in current or not fits(current[key], value):
        raise _Unmet(sign)
    if sign == _IF and isinstance(value, dict):
        return {name: item for name, item in value.items() if name.startswith("+(")} or _NOTHING
    return _NOTHING


def _resolve_list(patch: list[Node], current: list[Node]) -> list[Node]:
    plain_items = []
    picked: list[ItemPatch] = []
    for item in patch:
        signs = {sign for sign, _ in _anchors(item)}
        if not signs:
            plain_items.append(item)
            continue
        fitting, unmet_signs = _try_on_each(item, current)
        if _GLOBAL not in signs:
            picked += _of_named_items(fitting, current)
        elif not fitting and (not current or _GLOBAL in unmet_signs):
            raise _Unmet(_GLOBAL)
    return [*plain_items, *picked]


def _try_on_each(patch: Node, items: list[Node]) -> tuple[list[ItemPatch], set[str]]:
    """What the patch comes to for the items that meet its anchors, and the signs of those that the others fail."""
    fitting = []
    unmet_signs = set()
    for position, item in enumerate(items):
        try:
            fitting.append(ItemPatch(position, _resolve(patch, item)))
        except _Unmet as unmet:
            unmet_signs.add(unmet.sign)
    return fitting, unmet_signs


def _of_named_items(fitting: list[ItemPatch], current: list[Node]) -> Iterator[ItemPatch]:
    """An anchor changes only items that have a name, and never the name."""
    named = [item for item in fitting if dig(current[item.position], ("name",))]
    # Items that need no change are picked too, so that they keep their place among the others.
    if any(isinstance(item.patch, dict) for item in named):
        for position, patch in named:
            fields = patch if isinstance(patch, dict) else {}
            yield ItemPatch(position, {key: value for key, value in fields.items() if key != "name"})
