"""Volumes, their mounts, and claims."""

from collections.abc import Collection, Iterable

from templater.checks.api import metadata, plugins
from templater.checks.api.containers import downward
from templater.checks.api.gates import Gate, Gates
from templater.checks.api.rules import (
    AMOUNT,
    OPTIONAL,
    REQUIRED,
    Fields,
    GatedFields,
    Tables,
    between,
    conflict,
    each,
    exactly_one,
    filled,
    form,
    form_or_empty,
    in_form,
    invalid,
    one_of,
    required,
    unique,
    unique_field,
)
from templater.checks.problem import Problem, Problems
from templater.kube.claims import is_usual_source
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import parse_quantity
from templater.origins import Path
from templater.wording import suggest

_MODE = between(0, 0o777)
_FILE = {"path": form("volume-file"), "mode": _MODE}
STORAGE = {
    "accessModes": each(one_of("ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod")),
    "volumeMode": one_of("Block Filesystem"),
    "storageClassName": form_or_empty("dns-subdomain"),
}
_HOST_PATH_TYPES = "DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice"

_FIELDS: Fields = {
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
    "core.v1.CSIVolumeSource": {"driver": form("csi-driver")},
    "core.v1.VolumeDevice": {"devicePath": form("host-path")},
    "core.v1.NFSVolumeSource": {"path": form("absolute-path")},
    "core.v1.EphemeralVolumeSource": {"volumeClaimTemplate": REQUIRED},
    "core.v1.PersistentVolumeClaim": {"spec": REQUIRED},
    "core.v1.PersistentVolumeClaimSpec": STORAGE,
    # A server drops these while their gate is off.
    "core.v1.ClusterTrustBundleProjection": {"path": OPTIONAL},
    "core.v1.PodCertificateProjection": {"signerName": OPTIONAL, "keyType": OPTIONAL},
}
_CERTIFICATE_FILES = ("credentialBundlePath", "keyPath", "certificateChainPath")
_GATED_FIELDS: GatedFields = {
    Gate.VOLUME_ATTRIBUTES: {
        "core.v1.PersistentVolumeClaimSpec": {"volumeAttributesClassName": form_or_empty("dns-subdomain")}
    },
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
            yield from _ephemeral(
                volume["ephemeral"]["volumeClaimTemplate"], (*here, "ephemeral", "volumeClaimTemplate")
            )
        if "csi" in volume and (secret := volume["csi"].get("nodePublishSecretRef")) is not None:
            yield from in_form("dns-subdomain", secret.get("name", ""), (*here, "csi", "nodePublishSecretRef", "name"))
        if not plugins.SOURCES.isdisjoint(volume):
            yield from plugins.settings(volume, here)


def _ephemeral(template: Data, path: Path) -> Problems:
    for field in filled(template.get("metadata", {})):
        if field not in ("labels", "annotations"):
            yield conflict((*path, "metadata", field), "cannot be set here, where only labels and annotations can")
    yield from claim(template["spec"], (*path, "spec"))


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
            if mount.get("recursiveReadOnly", "Disabled") != "Disabled":
                yield from _recursive_read_only(mount, (*here, "recursiveReadOnly"))


def _recursive_read_only(mount: Data, path: Path) -> Problems:
    if not mount.get("readOnly"):
        yield conflict(path, "needs readOnly: true", None)
    elif mount.get("mountPropagation", "None") != "None":
        yield conflict(path, "cannot be set beside a mountPropagation")


def _is_privileged(container: Data) -> bool:
    return bool(container.get("securityContext", {}).get("privileged"))


def claim(spec: Data, path: Path) -> Problems:
    yield from access_modes(spec.get("accessModes", []), (*path, "accessModes"))
    storage = spec.get("resources", {}).get("requests", {}).get("storage")
    here = (*path, "resources", "requests", "storage")
    if storage is None:
        yield required(here, hint="add a size, such as 10Gi")
    else:
        yield from size(storage, here)
    yield from metadata.selector(spec.get("selector"), (*path, "selector"))
    if "dataSource" in spec or "dataSourceRef" in spec:
        yield from _data_sources(spec, path)


def access_modes(modes: list[str], path: Path) -> Problems:
    if not modes:
        yield required(path, hint="add one, such as [ReadWriteOnce]")
    elif "ReadWriteOncePod" in modes and len(set(modes)) > 1:
        yield conflict(path, "cannot hold ReadWriteOncePod beside another mode", "keep one")


def _data_sources(spec: Data, path: Path) -> Problems:
    fields = [field for field in ("dataSource", "dataSourceRef") if field in spec]
    sources = [{key: spec[field].get(key) for key in ("apiGroup", "kind", "name")} for field in fields]
    for field, source in zip(fields, sources, strict=True):
        yield from (required((*path, field, key)) for key in ("kind", "name") if not source[key])
        if source["apiGroup"]:
            yield from in_form("dns-subdomain", source["apiGroup"], (*path, field, "apiGroup"))
        elif source["kind"] != "PersistentVolumeClaim":
            yield required((*path, field, "apiGroup"), "unless the kind is PersistentVolumeClaim")
    if len(sources) == 2 and sources[0] != sources[1]:
        yield conflict((*path, "dataSource"), "differs from dataSourceRef", "keep one")


def size(storage: str | float, path: Path) -> Problems:
    if (amount := parse_quantity(storage)) is not None and amount <= 0:
        yield invalid(path, "must be above 0")


def _own_claim(manifest: Manifest) -> Problems:
    """The server first drops a source in another namespace, and a lone dataSource of an unusual kind."""
    spec = manifest.data["spec"]
    if spec.get("dataSourceRef", {}).get("namespace"):
        spec = _without(spec, "dataSourceRef")
    if "dataSource" in spec and "dataSourceRef" not in spec and not is_usual_source(spec["dataSource"]):
        spec = _without(spec, "dataSource")
    return claim(spec, ("spec",))


def _without(data: Data, unwanted: str) -> Data:
    return {field: value for field, value in data.items() if field != unwanted}


TABLES = Tables(fields=_FIELDS, gated_fields=_GATED_FIELDS, kinds={"core.v1.PersistentVolumeClaim": _own_claim})
