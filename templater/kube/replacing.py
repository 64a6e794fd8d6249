"""The marks that have a deployment tool delete an object and make it anew."""

from templater.kube.manifest import Manifest
from templater.yamlio.nodes import dig

FLUX_FORCE = "kustomize.toolkit.fluxcd.io/force"


def is_replaced_if_refused(manifest: Manifest) -> bool:
    """Flux's mark, as an annotation or a label: the object is replaced only when it cannot be updated."""
    marks = (manifest.annotation(FLUX_FORCE), dig(manifest.metadata, ("labels", FLUX_FORCE)))
    return any(str(mark).lower() == "enabled" for mark in marks)


def is_recreated_on_sync(manifest: Manifest) -> bool:
    """Argo CD's marks: the object is replaced whenever it is synced."""
    options = (manifest.annotation("argocd.argoproj.io/sync-options") or "").replace(",", " ").split()
    is_hook = manifest.annotation("argocd.argoproj.io/hook") not in (None, "", "Skip")
    return is_hook or {"Replace=true", "Force=true"} <= set(options)
