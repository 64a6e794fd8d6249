"""The objects that others refer to by name, and the parts of them that can be asked for."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from templater.checks.api.server import Verdict
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Data, Manifest
from templater.kube.workloads import POD_KINDS, Workload, WorkloadKey, running_containers, string_map
from templater.yamlio.nodes import dig

Name = tuple[str, str, str]
"""Namespace, kind and name."""
Parts = frozenset[str | int]

_CORE_KINDS = ("ConfigMap", "Secret", "Service", "ServiceAccount")
_NAMED_ONLY = (
    ("", "PersistentVolumeClaim"),
    (RBAC_GROUP, "Role"),
    ("gateway.networking.k8s.io", "Gateway"),
)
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
    containers: tuple[str, ...] = ()
    """Those of an autoscaled workload."""


def offers_of(
    manifests: Iterable[Manifest], verdicts: Iterable[Verdict], autoscaled: Collection[WorkloadKey]
) -> dict[Name, Offer]:
    """What these objects offer, given the server's verdict on each."""
    offers = {}
    for manifest, (_, readable, workload) in zip(manifests, verdicts, strict=True):
        kind = (manifest.group, manifest.kind)
        name = (manifest.namespace, manifest.kind, manifest.name)
        if kind in POD_KINDS and readable and name in autoscaled:
            offers[name] = _requests(readable, workload)
            continue
        if kind in POD_KINDS or kind in _NAMED_ONLY:
            parts = None
        elif manifest.kind in _CORE_KINDS and not manifest.group:
            parts = _parts(readable) if readable else None
        elif kind in _SECRET_MAKERS:
            name = (manifest.namespace, "Secret", str(dig(manifest.data, _SECRET_MAKERS[kind]) or manifest.name))
            parts = _made_keys(manifest)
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


def _made_keys(maker: Manifest) -> Parts | None:
    """The keys of a controller's Secret, if its resource lists them all. Without a CRD, it may have any shape."""
    spec = maker.data.get("spec")
    if maker.kind == "SealedSecret":
        annotations = [*string_map(maker.metadata.get("annotations"))]
        annotations += string_map(dig(spec, ("template", "metadata", "annotations")))
        if "sealedsecrets.bitnami.com/patch" in annotations:
            return None
        keys = [*string_map(dig(spec, ("encryptedData",))), *string_map(dig(spec, ("template", "data")))]
        return frozenset(keys) or None
    if maker.kind == "ExternalSecret":
        is_its_own = dig(spec, ("target", "creationPolicy")) in (None, "Owner", "Orphan")
        has_others = dig(spec, ("dataFrom",)) or dig(spec, ("target", "template"))
        if is_its_own and not has_others and isinstance(items := dig(spec, ("data",)), list):
            return frozenset(str(dig(item, ("secretKey",))) for item in items) or None
    return None


def _requests(manifest: Manifest, workload: Workload | None) -> Offer:
    has_namespace = names_its_namespace(manifest)
    if not workload or not (containers := running_containers(workload.pod)):
        return Offer(None, has_namespace)
    own = {container["name"]: _requested(container) for container in containers}
    of_pod = _requested(workload.pod) | set.intersection(*own.values())
    parts = frozenset([*of_pod, *(request_part(resource, name) for name in own for resource in own[name])])
    return Offer(parts, has_namespace, containers=tuple(own))


def _requested(holder: Data) -> set[str]:
    """A limit stands in for a request."""
    resources = holder.get("resources", {})
    return {*resources.get("requests", ()), *resources.get("limits", ())}
