"""Differences between manifests, by object and field."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from templater.diff.sequences import edits
from templater.kube.manifest import Identity, Manifest
from templater.kube.secrets import is_secret_with_data, secret_in
from templater.origins import Path

MISSING: Any = object()
"""The side of a change that lacks the field."""

HIDDEN = "(hidden)"

_PUBLIC_PARTS = ("apiVersion", "kind", "metadata", "type", "immutable")


Verb = Literal["added", "removed", "changed"]


class Named(str):
    """A step into a list, by the item's name."""


class FieldChange(NamedTuple):
    """A field that differs. Either side may be MISSING."""

    path: Path
    old: Any
    new: Any
    hidden: bool = False
    """In a Secret: `old` and `new` tell only whether there was and is a value."""


class ObjectChange(NamedTuple):
    """An object that comes, goes or differs."""

    place: str
    """The environment and release, or the namespace."""
    manifest: Manifest
    verb: Verb
    fields: list[FieldChange]


def diff_manifests(
    old: Iterable[Manifest], new: Iterable[Manifest], place: str | None = None
) -> Iterator[ObjectChange]:
    """Every difference, with objects matched by identity and list items by name."""
    before, after = _by_identity(old), _by_identity(new)
    for key, manifest in (before | after).items():
        where = place or str(manifest.metadata.get("namespace") or "")
        if key not in before or key not in after:
            yield ObjectChange(where, manifest, "added" if key in after else "removed", [])
        elif fields := list(_field_changes(before[key], manifest)):
            yield ObjectChange(where, manifest, "changed", fields)


def without_secrets(node: Any) -> Any:
    """A copy in which every Secret, at any depth or as text, shows only its keys and its public parts."""
    if isinstance(node, list):
        return [without_secrets(item) for item in node]
    if not isinstance(node, dict):
        return node if secret_in(node) is None else HIDDEN
    if is_secret_with_data(node):
        return public_parts(node)
    return {key: without_secrets(value) for key, value in node.items()}


def public_parts(secret: dict[str, Any]) -> dict[str, Any]:
    """A Secret with only the keys of its data and annotations."""
    shown = {key: without_secrets(part) if key in _PUBLIC_PARTS else _keys_of(part) for key, part in secret.items()}
    metadata = shown.get("metadata")
    if isinstance(metadata, dict) and "annotations" in metadata:
        return shown | {"metadata": metadata | {"annotations": _keys_of(metadata["annotations"])}}
    return shown


def _keys_of(part: Any) -> Any:
    return dict.fromkeys(part, HIDDEN) if isinstance(part, dict) else HIDDEN


def _by_identity(manifests: Iterable[Manifest]) -> dict[tuple[Identity, int], Manifest]:
    """Objects with one identity are told apart by their order."""
    found = {}
    seen: Counter[Identity] = Counter()
    for manifest in manifests:
        seen[manifest.identity] += 1
        found[manifest.identity, seen[manifest.identity]] = manifest
    return found


def _field_changes(old: Manifest, new: Manifest) -> Iterator[FieldChange]:
    compare = _secret_changes if new.is_secret else _changes
    return compare(old.data, new.data, ())


def _secret_changes(old: dict[str, Any], new: dict[str, Any], path: Path) -> Iterator[FieldChange]:
    for change in _map_changes(_with_secret_maps(old), _with_secret_maps(new), ()):
        inner = change.path
        # Annotations can hold a copy of the data: kubectl's last-applied-configuration does.
        if inner[0] not in _PUBLIC_PARTS or inner[:2] == ("metadata", "annotations") or inner == ("metadata",):
            change = _hidden(change._replace(path=inner[: 3 if inner[0] == "metadata" else 2]))
        yield change._replace(path=(*path, *change.path))


def _hidden(change: FieldChange) -> FieldChange:
    was, now = (side if side is MISSING else None for side in (change.old, change.new))
    return FieldChange(change.path, was, now, hidden=True)


def _with_secret_maps(data: dict[str, Any]) -> dict[str, Any]:
    """So that a map that appears or goes is shown key by key."""
    return {"data": {}, "stringData": {}} | data


def _fingerprint(value: Any) -> str:
    """Unlike `==`, it tells 1 from true."""
    return json.dumps(value, sort_keys=True)


def _changes(old: Any, new: Any, path: Path) -> Iterator[FieldChange]:
    if isinstance(old, dict) and isinstance(new, dict):
        compare = _secret_changes if is_secret_with_data(old) or is_secret_with_data(new) else _map_changes
        yield from compare(old, new, path)
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        yield from _list_changes(old, new, path)
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        change = FieldChange(path, old, new)
        yield change if secret_in([old, new]) is None else _hidden(change)


def _map_changes(old: dict[str, Any], new: dict[str, Any], path: Path) -> Iterator[FieldChange]:
    for key in old | new:
        yield from _changes(old.get(key, MISSING), new.get(key, MISSING), (*path, key))


def _by_name(items: list[Any]) -> dict[str, Any] | None:
    named: dict[str, Any] = {
        Named(item["name"]): item for item in items if isinstance(item, dict) and isinstance(item.get("name"), str)
    }
    return named if len(named) == len(items) else None


def _list_changes(old: list[Any], new: list[Any], path: Path) -> Iterator[FieldChange]:
    if (before := _by_name(old)) and (after := _by_name(new)):
        yield from _map_changes(before, after, path)
        # Order matters to init containers and to variables that refer to each other.
        old_order = [str(name) for name in before if name in after]
        new_order = [str(name) for name in after if name in before]
        if old_order != new_order:
            yield FieldChange((*path, "(order)"), old_order, new_order)
        return
    for edit in edits(list(map(_fingerprint, old)), list(map(_fingerprint, new))):
        for was, now in zip_longest(edit.old, edit.new):
            old_item = MISSING if was is None else old[was]
            new_item = MISSING if now is None else new[now]
            yield from _changes(old_item, new_item, (*path, was if now is None else now))
