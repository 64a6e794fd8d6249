"""Differences between manifests, by object and field."""

import json
import os
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from templater.diff.sequences import edits
from templater.kube.manifest import Identity, Manifest, read_manifests
from templater.kube.secrets import is_secret_with_data, secret_in
from templater.origins import Path

MISSING: Any = type("Missing", (), {})()

_FIXED_SELECTORS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job")
_PUBLIC_PARTS = ("apiVersion", "kind", "metadata", "type", "immutable")


class Named(str):
    """A step into a list, by the item's name."""


class FieldChange(NamedTuple):
    path: Path
    old: Any
    new: Any
    hidden: bool = False
    """In a Secret: `old` and `new` tell only whether there was and is a value."""
    immutable: bool = False


class ObjectChange(NamedTuple):
    place: str
    """The environment and release, or the namespace."""
    manifest: Manifest
    verb: Literal["added", "removed", "changed"]
    fields: list[FieldChange]


def diff_manifests(
    old: Iterable[Manifest], new: Iterable[Manifest], place: str | None = None
) -> Iterator[ObjectChange]:
    before, after = _by_identity(old), _by_identity(new)
    for key, manifest in (before | after).items():
        where = place or str(manifest.metadata.get("namespace") or "")
        if key not in before or key not in after:
            yield ObjectChange(where, manifest, "added" if key in after else "removed", [])
        elif fields := list(_field_changes(before[key], manifest)):
            yield ObjectChange(where, manifest, "changed", fields)


def diff_paths(old: str, new: str) -> Iterator[ObjectChange]:
    """An empty folder is a fair side of a comparison, but an empty file or pipe is a command that failed."""
    before, after = (read_manifests([path], may_be_empty=os.path.isdir(path), repeats=True) for path in (old, new))
    both_folders = os.path.isdir(old) and os.path.isdir(new)
    if not (both_folders and (_has_repeats(before) or _has_repeats(after))):
        yield from diff_manifests(before, after)
        return
    # Several environments make the same objects, so each folder is compared with its namesake.
    old_folders, new_folders = _by_folder(before, old), _by_folder(after, new)
    for folder in old_folders | new_folders:
        yield from diff_manifests(old_folders.get(folder, ()), new_folders.get(folder, ()), folder)


def _has_repeats(manifests: list[Manifest]) -> bool:
    return len({manifest.identity for manifest in manifests}) < len(manifests)


def _by_folder(manifests: list[Manifest], top: str) -> dict[str, list[Manifest]]:
    folders: dict[str, list[Manifest]] = {}
    for manifest in manifests:
        folder = os.path.relpath(os.path.dirname(manifest.at.file) or ".", top)
        folders.setdefault(folder, []).append(manifest)
    return folders


def _by_identity(manifests: Iterable[Manifest]) -> dict[tuple[Identity, int], Manifest]:
    found, seen = {}, dict[Identity, int]()
    for manifest in manifests:
        seen[manifest.identity] = repeat = seen.get(manifest.identity, 0) + 1
        found[manifest.identity, repeat] = manifest
    return found


def _field_changes(old: Manifest, new: Manifest) -> Iterator[FieldChange]:
    compare = _secret_changes if new.is_secret else _changes
    for change in compare(old.data, new.data, ()):
        yield change._replace(immutable=new.kind in _FIXED_SELECTORS and change.path[:2] == ("spec", "selector"))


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
        orders = [str(name) for name in before if name in after], [str(name) for name in after if name in before]
        if orders[0] != orders[1]:
            yield FieldChange((*path, "(order)"), *orders)
        return
    for edit in edits(list(map(_fingerprint, old)), list(map(_fingerprint, new))):
        for was, now in zip_longest(edit.old, edit.new):
            sides = MISSING if was is None else old[was], MISSING if now is None else new[now]
            yield from _changes(*sides, (*path, was if now is None else now))
