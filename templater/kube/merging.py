"""How the fields of the built-in kinds merge: list types and map keys for server-side apply, and patch strategies.

`shape_of("v1", "Pod").at(("spec", "containers", 0, "ports")).map_keys` is `("containerPort", "protocol")`.
"""

import json
import os
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from templater.kube.schemas import (
    FOLDER,
    Schema,
    bundle,
    bundled_versions,
    child_schema,
    is_builtin_group,
    reference,
    referred_name,
)
from templater.origins import Path


class Shape(NamedTuple):
    """What the schemas say of one place in an object. Of a place that they lack, it gives the defaults."""

    list_type: str = "atomic"
    """To server-side apply a list is `atomic`, a `set` of scalars, or a `map` of items with `map_keys`."""
    map_keys: tuple[str, ...] = ()
    map_type: str = "granular"
    """Server-side apply replaces an `atomic` map whole."""
    strategy: str = ""
    """To a strategic merge patch: any of `merge`, `replace` and `retainKeys`, with commas between."""
    merge_key: str | None = None
    """The one field by which a strategic merge patch finds an item."""
    version: str = ""
    definition: str = ""
    schema: Schema = {}

    @property
    def merges_items(self) -> bool:
        """Whether a strategic merge patch adds to this list rather than replaces it."""
        return "merge" in self.strategy.split(",")

    def field(self, name: str) -> "Shape":
        """The shape of a field of this map."""
        if self.definition:
            return _field_of(self.version, self.definition, name)
        return _shape(child_schema(self.schema, name), self.version)

    def item(self) -> "Shape":
        """The shape of the items of this list."""
        return _shape(child_schema(self.schema, 0), self.version)

    def at(self, path: Path) -> "Shape":
        """The shape of a place below this one."""
        shape = self
        for step in path:
            shape = shape.item() if isinstance(step, int) else shape.field(step)
        return shape


UNKNOWN = Shape()


@lru_cache(maxsize=1024)
def shape_of(api_version: str, kind: str, version: str | None = None) -> Shape | None:
    """The shape of a whole object in a bundled Kubernetes `version`, by default the newest. None for a custom one."""
    version = version or bundled_versions()[-1]
    if not is_builtin_group(api_version.rpartition("/")[0], version):
        return None
    kinds = bundle(version).kinds
    # An apiVersion that was removed merges as its successor does.
    successors = (name for key, name in kinds.items() if key.endswith(f"/{kind}"))
    definition = kinds.get(f"{api_version}/{kind}") or next(successors, None)
    return _shape(reference(definition), version) if definition else None


def list_keys(version: str, definition: str, field: str) -> tuple[str, ...] | None:
    """The fields that identify the items of a list to server-side apply: none for a set, and None if it is atomic."""
    markers = _markers(version).get(f"{definition}.{field}", {})
    return tuple(markers.get("map_keys", ())) if markers.get("list_type") in ("map", "set") else None


@lru_cache(maxsize=4096)
def _field_of(version: str, definition: str, name: str) -> Shape:
    return _shape(child_schema(bundle(version).definitions[definition], name), version, f"{definition}.{name}")


def _shape(schema: Schema | None, version: str, field: str = "") -> Shape:
    """A field's own markers count over those of its type."""
    if not schema:
        return UNKNOWN
    definition = referred_name(schema)
    markers = {**_markers(version).get(definition, {}), **_markers(version).get(field, {})}
    return Shape(
        map_keys=tuple(markers.pop("map_keys", ())),
        **markers,
        version=version,
        definition=definition,
        schema=bundle(version).definitions[definition] if definition else schema,
    )


@cache
def _markers(version: str) -> Mapping[str, Mapping[str, Any]]:
    with open(os.path.join(FOLDER, "merging", f"{version}.json"), "rb") as stream:
        markers: dict[str, dict[str, Any]] = json.load(stream)
    return markers
