"""What the API server takes from `kubectl create`, and refuses from a server-side apply."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from templater.findings import Finding
from templater.kube.manifest import Data, Manifest
from templater.kube.merging import list_keys
from templater.kube.schemas import bundle, referred_name
from templater.kube.server_defaults import DEFAULTS
from templater.origins import Path


class _Field(NamedTuple):
    """A field that is, or may lead to, a list whose items must differ."""

    keys: tuple[str, ...] | None
    defaults: Data
    """Of its items' keys."""
    below: "dict[str, _Field]"


_Repeat = tuple[Path, tuple[str, ...]]
"""The path of an item, and the keys in which it repeats an earlier one."""


def duplicate_keys(manifest: Manifest, version: str) -> list[Finding]:
    """An error for each list item that has the key of an earlier one. The object must have passed the schema."""
    repeats = _repeats(manifest.data, _fields_of_kind(version, manifest.api_version, manifest.kind))
    return [_finding(manifest, path, keys) for path, keys in repeats] if repeats else []


def _finding(manifest: Manifest, path: Path, keys: tuple[str, ...]) -> Finding:
    what = f"the {' and '.join(keys)} of an earlier item" if keys else "an earlier item"
    message = f"repeats {what}, which server-side apply refuses"
    return manifest.finding("apply/duplicate-key", (*path, *keys[:1]), message, "keep only the one that should count")


@lru_cache(maxsize=1024)
def _fields_of_kind(version: str, api_version: str, kind: str) -> dict[str, _Field]:
    definition = bundle(version).kinds.get(f"{api_version}/{kind}")
    return _fields(version, definition) if definition else {}


@cache
def _fields(version: str, definition: str) -> dict[str, _Field]:
    if definition.endswith(".JSONSchemaProps"):  # it holds itself, and is applied whole
        return {}
    fields = {}
    for name, schema in bundle(version).definitions[definition].get("properties", {}).items():
        child = referred_name(schema.get("items", schema))
        keys = list_keys(version, definition, name)
        below = _fields(version, child) if child and name != "status" else {}
        if below or keys is not None:
            fields[name] = _Field(keys=keys, defaults=DEFAULTS.get(child, {}), below=below)
    return fields


def _repeats(data: Data, fields: dict[str, _Field]) -> list[_Repeat]:
    found: list[_Repeat] = []
    for name in data:
        if name not in fields:
            continue
        value, (keys, defaults, below) = data[name], fields[name]
        if type(value) is dict:
            if not below.keys().isdisjoint(value) and (inner := _repeats(value, below)):
                found += _under((name,), inner)
            continue
        if keys is not None and len(value) > 1:
            for index in _repeated(value, keys, defaults):
                found.append(((name, index), keys))
        for index, item in enumerate(value) if below else ():
            if inner := _repeats(item, below):
                found += _under((name, index), inner)
    return found


def _under(above: Path, repeats: list[_Repeat]) -> list[_Repeat]:
    return [((*above, *path), keys) for path, keys in repeats]


def _repeated(items: list[Any], keys: tuple[str, ...], defaults: Data) -> list[int]:
    firsts = {item.get(keys[0]) for item in items} if keys else set(items)
    if len(firsts) == len(items):
        return []
    identities = [tuple(item.get(key, defaults.get(key)) for key in keys) for item in items] if keys else items
    first_index = {identity: index for index, identity in reversed(list(enumerate(identities)))}
    return [index for index, identity in enumerate(identities) if first_index[identity] != index]
