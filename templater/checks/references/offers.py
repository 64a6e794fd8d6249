"""The objects that others refer to by name, and the parts of them that can be asked for."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from templater.kube.manifest import Data, Manifest
from templater.kube.workloads import POD_KINDS, WorkloadKey, running_containers, workload_of
from templater.yamlio.nodes import dig

Name = tuple[str, str, str]
"""Namespace, kind and name."""
Parts = frozenset[str | int]

_CORE_KINDS = ("ConfigMap", "Secret", "Service", "ServiceAccount")
# Where a custom resource names the Secret that its controller makes. Without that field, the Secret has its name.
_SECRET_MAKERS = {
    ("bitnami.com", "SealedSecret"): ("metadata", "name"),
    ("cert-manager.io", "Certificate"): ("spec", "secretName"),
    ("external-secrets.io", "ExternalSecret"): ("spec", "target", "name"),
}


class Offer(NamedTuple):
    """An object that can be referred to."""

    parts: Parts | None
    """Its keys, its ports or its requests. None if they are not known."""
    has_namespace: bool
    """Without one, it goes wherever it is applied."""


def offers_of(
    manifests: Iterable[Manifest], read: Iterable[Manifest | None], autoscaled: Collection[WorkloadKey]
) -> dict[Name, Offer]:
    """What these objects offer. `read` has each as the server reads it, or None."""
    offers = {}
    for manifest, readable in zip(manifests, read, strict=True):
        kind = (manifest.group, manifest.kind)
        name = (manifest.namespace, manifest.kind, manifest.name)
        if kind in POD_KINDS:
            parts = _requests(readable) if readable and name in autoscaled else None
        elif manifest.kind in _CORE_KINDS and not manifest.group:
            parts = _parts(readable) if readable else None
        elif kind in _SECRET_MAKERS:
            name = (manifest.namespace, "Secret", str(dig(manifest.data, _SECRET_MAKERS[kind]) or manifest.name))
            parts = None
        else:
            continue
        offers[name] = Offer(parts, names_its_namespace(manifest))
    return offers


def kinds_offering(kind: str) -> list[str]:
    """The kinds of object that can stand for one of this kind."""
    return [kind, *(maker for _, maker in _SECRET_MAKERS if kind == "Secret")]


def names_its_namespace(manifest: Manifest) -> bool:
    return bool(manifest.metadata.get("namespace"))


def request_part(resource: str, container: str | None = None) -> str:
    """The part that stands for a request of one container, or of the whole pod."""
    return f"{resource} of {container}" if container else resource


def _parts(manifest: Manifest) -> Parts | None:
    """An empty ConfigMap or Secret is there for a controller to fill, and so is an account's token."""
    data = manifest.data
    if manifest.kind == "Service":
        spec = data.get("spec", {})
        ports = () if spec.get("type") == "ExternalName" else spec.get("ports", ())
        return frozenset([port[field] for port in ports for field in ("name", "port") if field in port]) or None
    if data.get("type") == "kubernetes.io/service-account-token":
        return None
    return frozenset([*data.get("data", ()), *data.get("stringData", ()), *data.get("binaryData", ())]) or None


def _requests(manifest: Manifest) -> Parts | None:
    if not (workload := workload_of(manifest)) or not (containers := running_containers(workload.pod)):
        return None
    own = {container["name"]: _requested(container) for container in containers}
    of_pod = _requested(workload.pod) | set.intersection(*own.values())
    return frozenset([*of_pod, *(request_part(resource, name) for name in own for resource in own[name])])


def _requested(holder: Data) -> set[str]:
    """A limit stands in for a request."""
    resources = holder.get("resources", {})
    return {*resources.get("requests", ()), *resources.get("limits", ())}
