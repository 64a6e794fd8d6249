"""CustomResourceDefinitions, and the namespace that a kind's scope calls for."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from templater.kube.kinds import CLUSTER_SCOPED
from templater.kube.manifest import Manifest
from templater.kube.schemas import Schema
from templater.origins import Origin
from templater.yamlio.nodes import dig, replaced

SHARED_CRDS = 256
"""A chart gives the same CRD object to each of its releases, and the work on this many of them is remembered."""


class Crd(NamedTuple):
    """What a CustomResourceDefinition says of its kind."""

    plural: str
    namespaced: bool
    served: tuple[str, ...]
    """The versions that are served and have a schema."""
    drops_status: bool
    """Whether `status` is a subresource, which the server ignores on a write of the object."""
    document: bytes
    """The whole object as JSON. It can be megabytes, and so passes between processes unparsed."""
    at: Origin
    release: str
    """The one that makes it, if any does."""

    def schema(self, version: str) -> Schema:
        """The OpenAPI schema of a served version."""
        return _served_schemas(json.loads(self.document)["spec"]["versions"])[version]


CustomKind = tuple[str, str]
"""Group and kind."""
Crds = Mapping[CustomKind, Crd]
NO_CRDS: Crds = {}


def is_crd(manifest: Manifest) -> bool:
    return manifest.kind == "CustomResourceDefinition" and manifest.api_version == "apiextensions.k8s.io/v1"


def _defined_kind(manifest: Manifest) -> CustomKind | None:
    """None for any other object, and for a CRD too broken to use: checking it as an object says why."""
    if not is_crd(manifest):
        return None
    spec = manifest.data.get("spec")
    group, kind = dig(spec, ("group",)), dig(spec, ("names", "kind"))
    is_usable = isinstance(group, str) and isinstance(kind, str) and isinstance(dig(spec, ("versions",)), list)
    return (group, kind) if is_usable else None


def _served_schemas(versions: list[Any]) -> dict[str, Schema]:
    schemas = {
        str(version.get("name")): dig(version, ("schema", "openAPIV3Schema"))
        for version in versions
        if dig(version, ("served",))
    }
    return {name: schema for name, schema in schemas.items() if isinstance(schema, dict)}


def crds_in(manifests: Iterable[Manifest], release: str = "") -> dict[CustomKind, Crd]:
    """The usable CRDs among some objects."""
    return {kind: _crd(item)._replace(release=release) for item in manifests if (kind := _defined_kind(item))}


@lru_cache(maxsize=SHARED_CRDS)
def _crd(manifest: Manifest) -> Crd:
    spec = manifest.data["spec"]
    return Crd(
        plural=str(dig(spec, ("names", "plural"))),
        namespaced=spec.get("scope") != "Cluster",
        served=tuple(_served_schemas(spec["versions"])),
        drops_status=any(dig(version, ("subresources", "status")) is not None for version in spec["versions"]),
        document=json.dumps(manifest.data, sort_keys=True, separators=(",", ":")).encode(),
        at=manifest.at,
        release="",
    )


def without_crds_of_others(manifests: Sequence[Manifest], own: Crds, first: Crds) -> Sequence[Manifest]:
    """Leaves out each of a release's `own` CRDs that equals the `first` of its environment, and is not that one."""
    shared = {
        kind
        for kind, crd in own.items()
        if kind in first and first[kind].release != crd.release and first[kind].document == crd.document
    }
    return [manifest for manifest in manifests if _defined_kind(manifest) not in shared] if shared else manifests


def is_namespaced(manifest: Manifest, crds: Crds) -> bool:
    key = (manifest.group, manifest.kind)
    return crds[key].namespaced if key in crds else key not in CLUSTER_SCOPED


def in_namespace(manifest: Manifest, namespace: str, crds: Crds) -> Manifest:
    """The object with `namespace`, after its name, if it needs one and has none."""
    metadata = manifest.metadata
    if not metadata or metadata.get("namespace") not in (None, "") or not is_namespaced(manifest, crds):
        return manifest

    tree = replaced(manifest.tree, ("metadata",), _with_namespace(manifest.tree["metadata"], namespace))
    data = manifest.data | {"metadata": _with_namespace(metadata, str(namespace))}
    return manifest.reading(data, tree, has_nulls=manifest.has_nulls)


def _with_namespace(metadata: dict[str, object], namespace: str) -> dict[str, object]:
    fields = [field for field in metadata.items() if field[0] != "namespace"]
    after_name = next((index + 1 for index, (key, _) in enumerate(fields) if key == "name"), 0)
    return dict([*fields[:after_name], ("namespace", namespace), *fields[after_name:]])
