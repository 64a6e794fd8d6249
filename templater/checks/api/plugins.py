"""The disk and network volumes that are built into Kubernetes, in a pod or a PersistentVolume."""

from templater.checks.api.rules import (
    OPTIONAL,
    REQUIRED,
    Fields,
    Tables,
    between,
    conflict,
    exactly_one,
    filled,
    form,
    invalid,
    one_of,
    required,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data
from templater.origins import Path

_BYTE = between(0, 255)
_MONITORS = {"monitors": REQUIRED}
_ISCSI = {"iqn": form("iscsi-name"), "initiatorName": form("iscsi-name"), "lun": OPTIONAL | _BYTE}

SOURCES = frozenset(("iscsi", "fc", "azureDisk"))
"""Those whose fields are related."""

_FIELDS: Fields = {
    "core.v1.AWSElasticBlockStoreVolumeSource": {"partition": _BYTE},
    "core.v1.GCEPersistentDiskVolumeSource": {"partition": _BYTE},
    "core.v1.AzureDiskVolumeSource": {
        "cachingMode": one_of("None ReadOnly ReadWrite"),
        "kind": one_of("Shared Dedicated Managed"),
    },
    "core.v1.CephFSVolumeSource": _MONITORS,
    "core.v1.CephFSPersistentVolumeSource": _MONITORS,
    "core.v1.RBDVolumeSource": _MONITORS,
    "core.v1.RBDPersistentVolumeSource": _MONITORS,
    "core.v1.ISCSIVolumeSource": _ISCSI,
    "core.v1.ISCSIPersistentVolumeSource": _ISCSI,
    "core.v1.GitRepoVolumeSource": {"directory": form("relative-path")},
}


def settings(volume: Data, path: Path) -> Problems:
    """The rules that relate the fields of the volume's source, if it is one of `SOURCES`."""
    iscsi = volume.get("iscsi", {})
    if (iscsi.get("chapAuthDiscovery") or iscsi.get("chapAuthSession")) and "secretRef" not in iscsi:
        yield required((*path, "iscsi", "secretRef"), "for CHAP")
    if (channel := volume.get("fc")) is not None:
        yield from exactly_one(filled(channel), ("targetWWNs", "wwids"), (*path, "fc"))
        if channel.get("targetWWNs") and not 0 <= channel.get("lun", -1) <= 255:
            yield invalid((*path, "fc", "lun"), "must be from 0 to 255 beside targetWWNs")
    if disk := volume.get("azureDisk"):
        kind = disk.get("kind", "Shared")
        start = "/subscriptions/" if kind == "Managed" else "https://"
        if not disk["diskURI"].startswith(start):
            yield conflict((*path, "azureDisk", "diskURI"), f"must start with {start} when the kind is {kind}", None)


TABLES = Tables(fields=_FIELDS)
