"""How a workload asks for a PlacementPolicy. Every render loads this, so it imports no policy's libraries."""

from collections.abc import Iterable

from templater.errors import TemplaterError
from templater.kube.manifest import Manifest
from templater.wording import suggest

ANNOTATION = "templater/placement-policy"


def not_given(name: str, manifest: Manifest, given: Iterable[str] = ()) -> TemplaterError:
    """The error for an object that asks for a policy other than those `given`."""
    at = manifest.origin(("metadata", "annotations", ANNOTATION))
    hint = suggest(name, given) or "give its file with --policy, or in the environment's `policies`"
    return TemplaterError(f"{manifest.ref} asks for the PlacementPolicy {name}, which was not given", at, hint)


def refuse_placement_requests(manifests: Iterable[Manifest]) -> None:
    """For a run without policies, where the placement that an object asks for would be lost."""
    for manifest in manifests:
        if ANNOTATION in manifest.annotations:
            raise not_given(manifest.annotation(ANNOTATION) or "", manifest)
