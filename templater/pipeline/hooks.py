"""Helm's hooks, in a world where every object is simply applied."""

from collections.abc import Sequence

from templater.findings import Finding, found
from templater.kube.manifest import Manifest
from templater.sources.source import HookHandling

_ANNOTATION = "helm.sh/hook"
# `kubectl apply` would run these at once, such as a Job that is meant to clean up after an uninstall.
_UNTIMELY = {"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}


def with_hooks_settled(
    manifests: Sequence[Manifest], handling: HookHandling
) -> tuple[Sequence[Manifest], list[Finding]]:
    """The objects that are safe to apply, and what there is to say of the hooks."""
    if handling == "keep":
        return manifests, []
    if handling == "refuse":
        return manifests, [_refusal(manifest) for manifest in manifests if _is_untimely(manifest)]
    kept = [manifest for manifest in manifests if not _is_untimely(manifest)]
    return kept, [_kept_as_ordinary(manifest) for manifest in kept if _events(manifest)]


def _events(manifest: Manifest) -> set[str]:
    return set((manifest.annotation(_ANNOTATION) or "").replace(",", " ").lower().split())


def _is_untimely(manifest: Manifest) -> bool:
    events = _events(manifest)
    return bool(events) and events <= _UNTIMELY


def _refusal(hook: Manifest) -> Finding:
    message = f"nothing holds this {', '.join(sorted(_events(hook)))} hook back, so it would run on every apply"
    hint = "remove the object from the chart, and run it by hand when it is needed"
    return hook.finding("apply/hook", ("metadata", "annotations", _ANNOTATION), message, hint)


def _kept_as_ordinary(hook: Manifest) -> Finding:
    message = f"this {', '.join(sorted(_events(hook)))} hook is kept as an ordinary object"
    hint = "Argo CD runs it as a hook; kubectl and Flux apply it with the rest"
    return found("fleet/helm-hook", message, at=hook.at, hint=hint, subject=hook.subject)
