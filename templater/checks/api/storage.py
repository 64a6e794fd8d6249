"""Persistent volumes, storage classes and CSI drivers."""

from templater.checks.api import plugins, volumes
from templater.checks.api.gates import Gate
from templater.checks.api.rules import (
    OPTIONAL,
    REQUIRED,
    UNIQUE,
    Fields,
    GatedFields,
    Tables,
    between,
    conflict,
    each,
    entries,
    exactly_one,
    form,
    in_form,
    invalid,
    one_of,
    required,
    unique,
    unique_field,
)
from templater.checks.api.scheduling import node_term
from templater.checks.problem import Problem, Problems
from templater.kube.claims import VOLUME_SETTINGS
from templater.kube.manifest import Data, Manifest

_CSI_SECRETS = "controllerPublishSecretRef controllerExpandSecretRef nodePublishSecretRef nodeExpandSecretRef".split()
_PARAMETERS = entries("not-empty") | {"maxProperties": 512}

_FIELDS: Fields = {
    "core.v1.PersistentVolume": {"spec": REQUIRED},
    "core.v1.PersistentVolumeSpec": volumes.STORAGE
    | {
        "capacity": REQUIRED,
        "accessModes": REQUIRED | volumes.STORAGE["accessModes"],
        "persistentVolumeReclaimPolicy": one_of("Delete Recycle Retain", or_empty=True),
    },
    "core.v1.VolumeNodeAffinity": {"required": REQUIRED},
    "core.v1.LocalVolumeSource": {"path": form("host-path")},
    "core.v1.CSIPersistentVolumeSource": {"driver": form("csi-driver")},
    "storage.v1.StorageClass": {
        "provisioner": form("provisioner"),
        "parameters": _PARAMETERS,
        "reclaimPolicy": one_of("Delete Retain", or_empty=True),
        "volumeBindingMode": one_of("Immediate WaitForFirstConsumer"),
        "allowedTopologies": UNIQUE,
    },
    "core.v1.TopologySelectorTerm": {"matchLabelExpressions": REQUIRED},
    "core.v1.TopologySelectorLabelRequirement": {"key": form("label-key"), "values": REQUIRED | UNIQUE},
    "storage.v1.VolumeAttributesClass": {"driverName": form("provisioner"), "parameters": REQUIRED | _PARAMETERS},
    "storage.v1.CSIDriver": {"spec": OPTIONAL},
    "storage.v1.CSIDriverSpec": {
        "fsGroupPolicy": one_of("File None ReadWriteOnceWithFSType"),
        "volumeLifecycleModes": each(one_of("Persistent Ephemeral")),
    },
    "storage.v1.TokenRequest": {"audience": OPTIONAL, "expirationSeconds": between(600, 2**32)},
}
_GATED_FIELDS: GatedFields = {
    Gate.VOLUME_ATTRIBUTES: {"core.v1.PersistentVolumeSpec": {"volumeAttributesClassName": form("dns-subdomain")}}
}


def _persistent_volume(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if sources := [field for field in spec if field not in VOLUME_SETTINGS]:
        yield from exactly_one(spec, sources, ("spec",))
    else:
        yield Problem("required", ("spec",), "needs a source, such as csi, nfs or local", "add one")
    if spec["capacity"].keys() == {"storage"}:
        yield from volumes.size(spec["capacity"]["storage"], ("spec", "capacity", "storage"))
    else:
        yield invalid(("spec", "capacity"), "must hold storage and nothing else")
    yield from volumes.access_modes(spec["accessModes"], ("spec", "accessModes"))
    yield from _source(spec)
    if "local" in spec and "nodeAffinity" not in spec:
        yield required(("spec", "nodeAffinity"), "for a local volume")
    for index, term in enumerate(spec.get("nodeAffinity", {}).get("required", {}).get("nodeSelectorTerms", ())):
        yield from node_term(term, ("spec", "nodeAffinity", "required", "nodeSelectorTerms", index), required=True)


def _source(spec: Data) -> Problems:
    yield from plugins.settings(spec, ("spec",))
    for field in _CSI_SECRETS:
        if (secret := spec.get("csi", {}).get(field)) is not None:
            yield from in_form("dns-subdomain", secret.get("name", ""), ("spec", "csi", field, "name"))
            yield from in_form("dns-label", secret.get("namespace", ""), ("spec", "csi", field, "namespace"))
    if spec.get("hostPath", {}).get("path") == "/" and spec.get("persistentVolumeReclaimPolicy") == "Recycle":
        yield conflict(("spec", "persistentVolumeReclaimPolicy"), "cannot be Recycle for the host's `/`")


def _attributes_need_csi(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if "volumeAttributesClassName" in spec and "csi" not in spec:
        yield conflict(("spec", "volumeAttributesClassName"), "can be set only on a csi volume")


def _storage_class(manifest: Manifest) -> Problems:
    for index, term in enumerate(manifest.data.get("allowedTopologies", ())):
        path = ("allowedTopologies", index, "matchLabelExpressions")
        yield from unique_field(term["matchLabelExpressions"], "key", path)


def _csi_driver(manifest: Manifest) -> Problems:
    audiences = [(item.get("audience", ""),) for item in manifest.data.get("spec", {}).get("tokenRequests", ())]
    return unique(audiences, lambda index: ("spec", "tokenRequests", index, "audience"), "an earlier audience")


TABLES = Tables(
    fields=_FIELDS,
    gated_fields=_GATED_FIELDS,
    kinds={
        "core.v1.PersistentVolume": _persistent_volume,
        "storage.v1.StorageClass": _storage_class,
        "storage.v1.CSIDriver": _csi_driver,
    },
    gated_kinds={Gate.VOLUME_ATTRIBUTES: {"core.v1.PersistentVolume": _attributes_need_csi}},
)
