"""Volumes, their mounts, and claims."""

from collections.abc import Collection, Iterable

from templater.checks.api import metadata
from templater.checks.api.containers import downward
from templater.checks.api.gates import Gate, Gates
from templater.checks.api.rules import (
    AMOUNT,
    OPTIONAL,
    REQUIRED,
    Fields,
    GatedFields,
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
    unique,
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
    "core.v1.VolumeNodeAffinity": {"required": REQUIRED},
    "storage.v1.StorageClass": {
        "provisioner": form("provisioner"),
        "reclaimPolicy": one_of("Delete Retain", or_empty=True),
        "volumeBindingMode": one_of("Immediate WaitForFirstConsumer"),
    },
    "storage.v1.CSIDriver": {"spec": OPTIONAL},
    # A server drops these while their gate is off.
    "core.v1.ClusterTrustBundleProjection": {"path": OPTIONAL},
    "core.v1.PodCertificateProjection": {"signerName": OPTIONAL, "keyType": OPTIONAL},
}
_CERTIFICATE_FILES = ("credentialBundlePath", "keyPath", "certificateChainPath")
GATED_FIELDS: GatedFields = {
    Gate.IMAGE_VOLUME: {
        "core.v1.ImageVolumeSource": {
            "reference": REQUIRED,
            "pullPolicy": one_of("Always IfNotPresent Never", or_empty=True),
        }
    },
    Gate.TRUST_BUNDLES: {"core.v1.ClusterTrustBundleProjection": {"path": form("volume-file")}},
    Gate.POD_CERTIFICATES: {
        "core.v1.PodCertificateProjection": {
            "signerName": REQUIRED,
            "keyType": one_of("RSA3072 RSA4096 ECDSAP256 ECDSAP384 ECDSAP521 ED25519"),
            "maxExpirationSeconds": between(3600, 91 * 24 * 3600),
            **dict.fromkeys(_CERTIFICATE_FILES, form("volume-file")),
        }
    },
}
_SOURCE_GATES = {
    "image": Gate.IMAGE_VOLUME,
    "clusterTrustBundle": Gate.TRUST_BUNDLES,
    "podCertificate": Gate.POD_CERTIFICATES,
}

# Any other field of a PersistentVolume's spec is a source.
_VOLUME_SETTINGS = """accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy
    storageClassName volumeAttributesClassName volumeMode""".split()
_FILE_FIELDS = "metadata.name metadata.namespace metadata.uid metadata.labels metadata.annotations".split()


def volumes(items: list[Data], path: Path, gates: Gates) -> Problems:
    yield from unique_field(items, "name", path)
    for index, volume in enumerate(items):
        here = (*path, index)
        yield from _one_source(volume, here, gates)
        if "downwardAPI" in volume:
            yield from _downward_files(volume["downwardAPI"], (*here, "downwardAPI"))
        if "projected" in volume:
            yield from _projected(volume["projected"].get("sources", ()), (*here, "projected", "sources"), gates)
        if "ephemeral" in volume:
            template = ("ephemeral", "volumeClaimTemplate", "spec")
            yield from claim(volume["ephemeral"]["volumeClaimTemplate"]["spec"], (*here, *template))


def _downward_files(source: Data, path: Path) -> Problems:
    for index, file in enumerate(source.get("items", ())):
        here = (*path, "items", index)
        yield from exactly_one(file, ("fieldRef", "resourceFieldRef"), here)
        yield from downward(file, _FILE_FIELDS, here)
        if "resourceFieldRef" in file and not file["resourceFieldRef"].get("containerName"):
            yield required((*here, "resourceFieldRef", "containerName"), "in a volume")


def _projected(sources: list[Data], path: Path, gates: Gates) -> Problems:
    names: list[str] = []
    paths: list[Path] = []
    for index, source in enumerate(sources):
        yield from _projection(source, (*path, index), gates)
        for field in ("secret", "configMap", "downwardAPI"):
            for position, file in enumerate(source.get(field, {}).get("items", ())):
                names.append(file["path"])
                paths.append((*path, index, field, "items", position, "path"))
    yield from unique(names, paths.__getitem__, "the path of an earlier file")


def _projection(source: Data, path: Path, gates: Gates) -> Problems:
    yield from _one_source(source, path, gates)
    if "downwardAPI" in source:
        yield from _downward_files(source["downwardAPI"], (*path, "downwardAPI"))
    if "clusterTrustBundle" in source and Gate.TRUST_BUNDLES in gates:
        bundle, here = source["clusterTrustBundle"], (*path, "clusterTrustBundle")
        yield from exactly_one(bundle, ("name", "signerName"), here)
        if "name" in bundle and "labelSelector" in bundle:
            yield conflict((*here, "labelSelector"), "cannot be set beside name")
    if (
        "podCertificate" in source
        and Gate.POD_CERTIFICATES in gates
        and not any(map(source["podCertificate"].get, _CERTIFICATE_FILES))
    ):
        yield Problem("required", (*path, "podCertificate"), f"needs one of {', '.join(_CERTIFICATE_FILES)}", "add one")


def _one_source(data: Data, path: Path, gates: Gates) -> Iterable[Problem]:
    """A server drops the sources whose feature gate is off, so those may stand beside another."""
    sources = [
        field for field in data if field != "name" and (field not in _SOURCE_GATES or _SOURCE_GATES[field] in gates)
    ]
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
            if mount.get("mountPropagation") == "Bidirectional" and not _is_privileged(container):
                yield conflict((*here, "mountPropagation"), "can be Bidirectional only in a privileged container", None)
            if mount.get("recursiveReadOnly", "Disabled") != "Disabled" and not mount.get("readOnly"):
                yield conflict((*here, "recursiveReadOnly"), "needs readOnly: true", None)


def _is_privileged(container: Data) -> bool:
    return bool(container.get("securityContext", {}).get("privileged"))


def claim(spec: Data, path: Path) -> Problems:
    modes = spec.get("accessModes", ())
    if not modes:
        yield required((*path, "accessModes"), hint="add one, such as [ReadWriteOnce]")
    elif "ReadWriteOncePod" in modes and len(set(modes)) > 1:
        yield conflict((*path, "accessModes"), "cannot hold ReadWriteOncePod beside another mode", "keep one")
    storage = spec.get("resources", {}).get("requests", {}).get("storage")
    here = (*path, "resources", "requests", "storage")
    if storage is None:
        yield required(here, hint="add a size, such as 10Gi")
    else:
        yield from _size(storage, here)
    yield from metadata.selector(spec.get("selector"), (*path, "selector"))


def _size(storage: str | float, path: Path) -> Problems:
    if (amount := parse_quantity(storage)) is not None and amount <= 0:
        yield invalid(path, "must be above 0")


def _persistent_volume(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if sources := [field for field in spec if field not in _VOLUME_SETTINGS]:
        yield from exactly_one(spec, sources, ("spec",))
    else:
        yield Problem("required", ("spec",), "needs a source, such as csi, nfs or local", "add one")
    if spec["capacity"].keys() == {"storage"}:
        yield from _size(spec["capacity"]["storage"], ("spec", "capacity", "storage"))
    else:
        yield invalid(("spec", "capacity"), "must hold storage and nothing else")
    if "local" in spec and "nodeAffinity" not in spec:
        yield required(("spec", "nodeAffinity"), "for a local volume")
    for index, term in enumerate(spec.get("nodeAffinity", {}).get("required", {}).get("nodeSelectorTerms", ())):
        yield from node_term(term, ("spec", "nodeAffinity", "required", "nodeSelectorTerms", index), required=True)


KINDS: KindRules = {
    "core.v1.PersistentVolumeClaim": lambda manifest: claim(manifest.data["spec"], ("spec",)),
    "core.v1.PersistentVolume": _persistent_volume,
}
