"""Helm's hooks, in a world where every object is simply applied."""

from collections.abc import Sequence

from templater.findings import Finding, found
from templater.kube.manifest import Manifest
from templater.sources.source import HookHandling
from templater.yamlio.nodes import dig, replaced

_ANNOTATION = "helm.sh/hook"
# `kubectl apply` would run these at once, such as a Job that is meant to clean up after an uninstall.
_UNTIMELY = {"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}
_ON_UPGRADE = {"pre-upgrade", "post-upgrade"}
_FORCE = "kustomize.toolkit.fluxcd.io/force"
_TTL = ("spec", "ttlSecondsAfterFinished")


def with_hooks_settled(
    manifests: Sequence[Manifest], handling: HookHandling
) -> tuple[Sequence[Manifest], list[Finding]]:
    """The objects that are safe to apply, and what there is to say of the hooks."""
    hooks = [manifest for manifest in manifests if _ANNOTATION in manifest.annotations]
    if handling == "keep" or not hooks:
        return manifests, []
    if handling == "refuse":
        return list(map(_replaceable, manifests)), [_refusal(hook) for hook in hooks if _is_untimely(hook)]
    upgrades = {hook.identity for hook in hooks if hook.name and _events(hook) & _ON_UPGRADE}
    kept = [
        manifest
        for manifest in manifests
        if not (_is_untimely(manifest) or (_is_for_install_alone(manifest) and manifest.identity in upgrades))
    ]
    findings = [_runs_again(hook) for hook in kept if _runs(hook) and _is_for_install_alone(hook)]
    return list(map(_replaceable, kept)), findings


def _events(manifest: Manifest) -> set[str]:
    return set((manifest.annotation(_ANNOTATION) or "").replace(",", " ").lower().split())


def _is_untimely(manifest: Manifest) -> bool:
    events = _events(manifest)
    return bool(events) and events <= _UNTIMELY


def _is_for_install_alone(manifest: Manifest) -> bool:
    events = _events(manifest)
    return bool(events) and not events & _ON_UPGRADE


def _runs(manifest: Manifest) -> bool:
    return (manifest.group, manifest.kind) in (("batch", "Job"), ("", "Pod"))


def _replaceable(manifest: Manifest) -> Manifest:
    """A Job or Pod cannot be updated, so a hook that changes must be replaced."""
    if not (_runs(manifest) and _events(manifest)) or _is_untimely(manifest):
        return manifest
    tree = replaced(manifest.tree, ("metadata", "annotations", _FORCE), "enabled")
    # Flux would make a Job that has deleted itself again, at every interval.
    if dig(tree, _TTL) is not None:
        tree = replaced(tree, _TTL, None)
    return manifest.edited(tree)


def _refusal(hook: Manifest) -> Finding:
    message = f"nothing holds this {', '.join(sorted(_events(hook)))} hook back, so it would run on every apply"
    hint = "remove the object from the chart, and run it by hand when it is needed"
    return hook.finding("apply/hook", ("metadata", "annotations", _ANNOTATION), message, hint)


def _runs_again(hook: Manifest) -> Finding:
    message = "Helm would run this hook on install alone, but here it runs again whenever it changes"
    hint = "if it is safe to repeat, ignore this rule for it; if not, drop it with a patch after the first apply"
    return found("fleet/helm-hook", message, at=hook.at, hint=hint, subject=hook.subject)
