"""What the API server takes from `kubectl create`, and refuses from a server-side apply."""

from collections.abc import Iterator
from functools import cache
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


def duplicate_keys(manifest: Manifest, version: str) -> list[Finding]:
    """An error for each list item that has the key of an earlier one. The object must have passed the schema."""
    definition = bundle(version).kinds.get(f"{manifest.api_version}/{manifest.kind}")
    repeats: list[tuple[Path, tuple[str, ...]]] = []
    if definition:
        _collect(manifest.data, _fields(version, definition), (), repeats)
    return [_finding(manifest, path, keys) for path, keys in repeats]


def _finding(manifest: Manifest, path: Path, keys: tuple[str, ...]) -> Finding:
    what = f"the {' and '.join(keys)} of an earlier item" if keys else "an earlier item"
    message = f"repeats {what}, which server-side apply refuses"
    return manifest.finding("apply/duplicate-key", (*path, *keys[:1]), message, "keep only the one that should count")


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


def _collect(data: Data, fields: dict[str, _Field], path: Path, repeats: list[tuple[Path, tuple[str, ...]]]) -> None:
    for name, value in data.items():
        if name not in fields:
            continue
        field, here = fields[name], (*path, name)
        if isinstance(value, dict):
            _collect(value, field.below, here, repeats)
            continue
        if field.keys is not None and len(value) > 1:
            repeats += [((*here, index), field.keys) for index in _repeated(value, field.keys, field.defaults)]
        if field.below:
            for index, item in enumerate(value):
                _collect(item, field.below, (*here, index), repeats)


def _repeated(items: list[Any], keys: tuple[str, ...], defaults: Data) -> Iterator[int]:
    firsts = [item.get(keys[0]) for item in items] if keys else items
    if len(set(firsts)) == len(items):
        return
    seen = set()
    for index, item in enumerate(items):
        identity = tuple(item.get(key, defaults.get(key)) for key in keys) if keys else item
        if identity in seen:
            yield index
        seen.add(identity)
