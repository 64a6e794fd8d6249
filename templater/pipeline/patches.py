"""Applies the patches of the `templater` key to a release's objects."""

from collections.abc import Sequence

from templater.edits.strategic import deletes, json_merge, strategic_merge
from templater.findings import Subject
from templater.kube.manifest import Manifest
from templater.kube.merging import shape_of
from templater.origins import Origin
from templater.pipeline.object_keys import KeyUse, has_wildcard, key_use, matching
from templater.yamlio.nodes import Node, kind_of, origin
from templater.yamlio.shape import ConfigField


def with_patches(
    manifests: Sequence[Manifest], patches: Sequence[tuple[Origin, str, ConfigField]], kube_version: str
) -> tuple[list[Manifest], list[KeyUse], set[Subject]]:
    """The objects after each patch in turn, how the keys fared, and the objects that were dropped.

    Each patch comes after its layer and its key.
    """
    current = dict(enumerate(manifests))
    # A dropped object stays here, so a later layer that names it has not mistyped.
    positions: dict[str, list[int]] = {}
    for position, manifest in current.items():
        positions.setdefault(manifest.ref, []).append(position)

    uses = []
    for layer, key, patch in patches:
        _check_form(patch)
        refs = matching(key, positions)
        if not has_wildcard(key):
            uses.append(key_use("patches", str(key), layer, origin(key) or layer, matched=bool(refs), refs=positions))
        for position in [position for ref in refs for position in positions.pop(ref)]:
            manifest = current.get(position, manifests[position])
            if not patch or deletes(patch):
                current.pop(position, None)
            elif position in current:
                manifest = current[position] = manifest.edited(_patched(manifest, patch, kube_version))
            positions.setdefault(manifest.ref, []).append(position)
    dropped = {manifest.subject for position, manifest in enumerate(manifests) if position not in current}
    return list(current.values()), uses, dropped


def _check_form(patch: ConfigField) -> None:
    if patch and not isinstance(patch.node, dict | list):
        hint = "write a map to merge into the object, a list of JSON patch operations, or null to drop the object"
        raise patch.error(f"must be a map, a list or null, not {kind_of(patch.node)}", hint)


def _patched(manifest: Manifest, patch: ConfigField, kube_version: str) -> Node:
    if isinstance(patch.node, list):
        from templater.edits.json_patch import json_patch

        operations = [operation.only("op", "path", "from", "value") for operation in patch.items()]
        return json_patch(manifest.tree, operations, hint=f"compare the path with {manifest.ref} as it is rendered")
    shape = shape_of(manifest.api_version, manifest.kind, kube_version)
    return strategic_merge(manifest.tree, patch, shape) if shape else json_merge(manifest.tree, patch)
