"""Dropping null fields: all of them, or those of a custom resource that a server-side apply would refuse."""

from functools import lru_cache
from typing import Any

from templater.kube.crds import SHARED_CRDS, Crd, Crds
from templater.kube.manifest import Manifest
from templater.kube.schemas import Schema
from templater.yamlio.nodes import Map, Seq, place, placed

_schema = lru_cache(maxsize=SHARED_CRDS)(Crd.schema)


def without_nulls(data: Any) -> Any:
    """A copy of plain data without its null fields. A null item of a list stays."""
    if isinstance(data, dict):
        return {key: without_nulls(value) for key, value in data.items() if value is not None}
    return [without_nulls(item) for item in data] if isinstance(data, list) else data


def without_idle_nulls(manifest: Manifest, crds: Crds) -> Manifest:
    """The object less each null field that its CRD describes and does not call nullable."""
    crd = crds.get((manifest.group, manifest.kind)) if manifest.has_nulls else None
    if not crd or manifest.version not in crd.served:
        return manifest
    return Manifest(_pruned(manifest.tree, _schema(crd, manifest.version)), manifest.at)


def _pruned(node: Any, schema: Any) -> Any:
    if not isinstance(schema, dict):
        return node
    if isinstance(node, list):
        return placed(Seq(_pruned(item, schema.get("items")) for item in node), place(node))
    if not isinstance(node, dict):
        return node
    fields = [(key, value, _field_schema(schema, key)) for key, value in node.items()]
    kept = {key: _pruned(value, child) for key, value, child in fields if value is not None or _may_be_null(child)}
    return placed(Map(kept), place(node))


def _field_schema(schema: Schema, key: str) -> Any:
    properties = schema.get("properties")
    return properties.get(key) if isinstance(properties, dict) else schema.get("additionalProperties")


def _may_be_null(schema: Any) -> bool:
    return not isinstance(schema, dict) or bool(schema.get("nullable"))
