"""CustomResourceDefinitions, and the namespace that a kind's scope calls for."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from templater.kube.kinds import CLUSTER_SCOPED
from templater.kube.manifest import Manifest
from templater.kube.schemas import Schema
from templater.origins import Origin
from templater.yamlio.nodes import dig, replaced


class Crd(NamedTuple):
    namespaced: bool
    schemas: dict[str, Schema]
    """The OpenAPI schema of each served version."""
    at: Origin
    drops_status: bool
    """Whether `status` is a subresource, which the server ignores on a write of the object."""


Crds = Mapping[tuple[str, str], Crd]
"""By group and kind."""


def is_crd(manifest: Manifest) -> bool:
    return manifest.kind == "CustomResourceDefinition" and manifest.api_version == "apiextensions.k8s.io/v1"


def crds_in(manifests: Iterable[Manifest]) -> dict[tuple[str, str], Crd]:
    """A CRD too broken to use is passed over: checking it as an object says why."""
    found = {}
    for manifest in filter(is_crd, manifests):
        spec = manifest.data.get("spec")
        group, kind, versions = dig(spec, ("group",)), dig(spec, ("names", "kind")), dig(spec, ("versions",))
        if isinstance(group, str) and isinstance(kind, str) and isinstance(versions, list):
            schemas = {
                str(version.get("name")): dig(version, ("schema", "openAPIV3Schema"))
                for version in versions
                if dig(version, ("served",)) and isinstance(dig(version, ("schema", "openAPIV3Schema")), dict)
            }
            drops_status = any(dig(version, ("subresources", "status")) is not None for version in versions)
            found[group, kind] = Crd(dig(spec, ("scope",)) != "Cluster", schemas, manifest.at, drops_status)
    return found


def is_namespaced(manifest: Manifest, crds: Crds) -> bool:
    key = (manifest.group, manifest.kind)
    return crds[key].namespaced if key in crds else key not in CLUSTER_SCOPED


def in_namespace(manifest: Manifest, namespace: str, crds: Crds) -> Manifest:
    """The object with `namespace`, after its name, if it needs one and has none."""
    metadata = manifest.metadata
    if not metadata or metadata.get("namespace") not in (None, "") or not is_namespaced(manifest, crds):
        return manifest

    def placed(fields: dict[str, object], value: str) -> dict[str, object]:
        keys = [key for key in fields if key != "namespace"]
        after = keys.index("name") + 1 if "name" in keys else 0
        return {
            key: value if key == "namespace" else fields[key] for key in (*keys[:after], "namespace", *keys[after:])
        }

    tree = replaced(manifest.tree, ("metadata",), placed(manifest.tree["metadata"], namespace))
    result = manifest.reading(manifest.data | {"metadata": placed(metadata, str(namespace))}, tree)
    result.has_nulls = manifest.has_nulls
    return result
