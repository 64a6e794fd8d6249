"""What of a release goes into the tree: everything but the Secrets that it does not allow."""

from collections.abc import Sequence
from typing import NamedTuple

from templater.findings import Finding
from templater.fleet.layout import Files, files_of
from templater.fleet.model import ReleaseInstance
from templater.kube.crds import is_crd
from templater.kube.manifest import Manifest
from templater.kube.secrets import may_hold_secret, secret_in
from templater.origins import Path


class Committable(NamedTuple):
    """The objects to commit, and a file for each, in the same order."""

    manifests: Sequence[Manifest]
    files: Files
    refusals: Sequence[Finding] = ()
    omitted: Sequence[str] = ()


def committable(instance: ReleaseInstance, manifests: Sequence[Manifest]) -> Committable:
    """An object that holds a Secret goes by its own name, not the Secret's."""
    files = files_of(instance.folder, manifests)
    barred = {
        manifest: path
        for manifest, content in zip(manifests, files.values(), strict=True)
        if may_hold_secret(content.decode())
        and not is_crd(manifest)
        and instance.secrets.handling(manifest.name) != "allow"
        and (path := secret_in(manifest.data)) is not None
    }
    nameless = [
        _no_name(manifest) for manifest in manifests if not manifest.name and "generateName" in manifest.metadata
    ]
    if not barred:
        return Committable(manifests, files, nameless)
    kept = [manifest for manifest in manifests if manifest not in barred]
    omitted = [manifest for manifest in barred if instance.secrets.handling(manifest.name) == "omit"]
    return Committable(
        manifests=kept,
        files=files_of(instance.folder, kept),
        refusals=[*nameless, *(_refusal(instance, item, path) for item, path in barred.items() if item not in omitted)],
        omitted=[f"{manifest.ref} of {instance.release}" for manifest in omitted],
    )


def _no_name(manifest: Manifest) -> Finding:
    message = "cannot stand in for a name in a tree: kubectl apply and Flux refuse an object without one"
    return manifest.finding("apply/no-name", ("metadata", "generateName"), message, "give the object a name")


def _refusal(instance: ReleaseInstance, holder: Manifest, path: Path) -> Finding:
    message = f"this Secret of {instance.release} has data, which would be committed"
    hint = (
        f"name an existing Secret instead, or give the release `secrets: {{omit: [{holder.name}]}}`, "
        "or `allow` if it holds nothing secret"
    )
    return holder.finding("fleet/secret", path, message, hint)
