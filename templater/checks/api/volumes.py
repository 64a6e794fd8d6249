"""Volumes, their mounts, and claims."""

from collections.abc import Collection, Iterable

from templater.checks.api import metadata
from templater.checks.api.containers import downward
from templater.checks.api.rules import (
    AMOUNT,
    OPTIONAL,
    REQUIRED,
    Fields,
    KindRules,
    between,
    conflict,
    each,
    exactly_one,
    form,
    form_or_empty,
    invalid,
    one_of,
    required,
    unique_field,
)
from templater.checks.api.scheduling import node_term
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import parse_quantity
from templater.origins import Path
from templater.wording import suggest

_MODE = between(0, 0o777)
_FILE = {"path": form("volume-file"), "mode": _MODE}
_STORAGE = {
    "accessModes": each(one_of("ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod")),
    "volumeMode": one_of("Block Filesystem"),
    "storageClassName": form_or_empty("dns-subdomain"),
}
_HOST_PATH_TYPES = "DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice"

FIELDS: Fields = {
    "core.v1.Volume": {"name": form("dns-label")},
    "core.v1.VolumeMount": {
        "subPath": form("relative-path"),
        "subPathExpr": form("relative-path"),
        "mountPropagation": one_of("None HostToContainer Bidirectional"),
        "recursiveReadOnly": one_of("Disabled IfPossible Enabled"),
    },
    "core.v1.ConfigMapVolumeSource": {"name": REQUIRED, "defaultMode": _MODE},
    "core.v1.SecretVolumeSource": {"secretName": REQUIRED, "defaultMode": _MODE},
    "core.v1.DownwardAPIVolumeSource": {"defaultMode": _MODE},
    "core.v1.ProjectedVolumeSource": {"defaultMode": _MODE},
    "core.v1.ConfigMapProjection": {"name": REQUIRED},
    "core.v1.SecretProjection": {"name": REQUIRED},
    "core.v1.ServiceAccountTokenProjection": {"expirationSeconds": between(600, 2**32), "path": form("volume-file")},
    "core.v1.KeyToPath": _FILE,
    "core.v1.DownwardAPIVolumeFile": _FILE,
    "core.v1.EmptyDirVolumeSource": {"sizeLimit": AMOUNT},
    "core.v1.HostPathVolumeSource": {"path": form("host-path"), "type": one_of(_HOST_PATH_TYPES, or_empty=True)},
    "core.v1.NFSVolumeSource": {"path": form("absolute-path")},
    "core.v1.EphemeralVolumeSource": {"volumeClaimTemplate": REQUIRED},
    "core.v1.PersistentVolumeClaim": {"spec": REQUIRED},
    "core.v1.PersistentVolumeClaimSpec": _STORAGE,
    "core.v1.PersistentVolume": {"spec": REQUIRED},
    "core.v1.PersistentVolumeSpec": _STORAGE
    | {
        "capacity": REQUIRED,
        "accessModes": REQUIRED | _STORAGE["accessModes"],
        "persistentVolumeReclaimPolicy": one_of("Delete Recycle Retain", or_empty=True),
    },
    "storage.v1.StorageClass": {
        "reclaimPolicy": one_of("Delete Retain", or_empty=True),
        "volumeBindingMode": one_of("Immediate WaitForFirstConsumer"),
    },
    "storage.v1.CSIDriver": {"spec": OPTIONAL},
}

_FILE_FIELDS = "metadata.name metadata.namespace metadata.uid metadata.labels metadata.annotations".split()


def volumes(items: list[Data], path: Path) -> Problems:
    yield from unique_field(items, "name", path)
    for index, volume in enumerate(items):
        here = (*path, index)
        yield from _one_source(volume, here)
        for position, file in enumerate(volume.get("downwardAPI", {}).get("items", ())):
            yield from exactly_one(file, ("fieldRef", "resourceFieldRef"), (*here, "downwardAPI", "items", position))
            yield from downward(file, _FILE_FIELDS, (*here, "downwardAPI", "items", position))
        for position, source in enumerate(volume.get("projected", {}).get("sources", ())):
            yield from _one_source(source, (*here, "projected", "sources", position))
        if "ephemeral" in volume:
            template = ("ephemeral", "volumeClaimTemplate", "spec")
            yield from claim(volume["ephemeral"]["volumeClaimTemplate"]["spec"], (*here, *template))


def _one_source(data: Data, path: Path) -> Iterable[Problem]:
    """A server drops the sources whose feature gate is off, so those may stand beside another."""
    sources = [field for field in data if field not in ("name", "image", "clusterTrustBundle", "podCertificate")]
    return exactly_one(data, sources, path) if sources else ()


def mounts(container: Data, names: Collection[str], path: Path) -> Problems:
    for field, place in (("volumeMounts", "mountPath"), ("volumeDevices", "devicePath")):
        items = container.get(field, ())
        yield from unique_field(items, place, (*path, field))
        for index, mount in enumerate(items):
            here = (*path, field, index)
            if mount["name"] not in names:
                hint = suggest(mount["name"], names) or "add it under the pod's volumes"
                yield Problem("not-found", (*here, "name"), f"the pod has no volume named {mount['name']}", hint)
            if mount.get("subPath") and mount.get("subPathExpr"):
                yield conflict((*here, "subPathExpr"), "cannot be set beside subPath")
            if mount.get("mountPropagation") == "Bidirectional" and not container.get("securityContext", {}).get(
                "privileged"
            ):
                yield conflict((*here, "mountPropagation"), "can be Bidirectional only in a privileged container", None)
            if mount.get("recursiveReadOnly", "Disabled") != "Disabled" and not mount.get("readOnly"):
                yield conflict((*here, "recursiveReadOnly"), "needs readOnly: true", None)


def claim(spec: Data, path: Path) -> Problems:
    modes = spec.get("accessModes", ())
    if not modes:
        yield required((*path, "accessModes"), hint="add one, such as [ReadWriteOnce]")
    elif "ReadWriteOncePod" in modes and len(set(modes)) > 1:
        yield conflict((*path, "accessModes"), "cannot hold ReadWriteOncePod beside another mode", "keep one")
    storage, here = (
        spec.get("resources", {}).get("requests", {}).get("storage"),
        (*path, "resources", "requests", "storage"),
    )
    if storage is None:
        yield required(here, hint="add a size, such as 10Gi")
    elif (amount := parse_quantity(storage)) is not None and amount <= 0:
        yield invalid(here, "must be above 0")
    yield from metadata.selector(spec.get("selector"), (*path, "selector"))


def _persistent_volume(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if "local" in spec and "nodeAffinity" not in spec:
        yield required(("spec", "nodeAffinity"), "for a local volume")
    for index, term in enumerate(spec.get("nodeAffinity", {}).get("required", {}).get("nodeSelectorTerms", ())):
        yield from node_term(term, ("spec", "nodeAffinity", "required", "nodeSelectorTerms", index), required=True)


KINDS: KindRules = {
    "core.v1.PersistentVolumeClaim": lambda manifest: claim(manifest.data["spec"], ("spec",)),
    "core.v1.PersistentVolume": _persistent_volume,
}
