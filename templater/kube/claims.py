"""The claims that a pod mounts, and what their access modes allow."""

from collections.abc import Collection

from templater.kube.manifest import Data

ONE_NODE = "ReadWriteOnce"
ONE_POD = "ReadWriteOncePod"
VOLUME_SETTINGS = """accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy
    storageClassName volumeAttributesClassName volumeMode""".split()
"""Any other field of a PersistentVolume's spec is a source."""
_DATA_SOURCES = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))


def single_writer(modes: Collection[str]) -> str | None:
    """The mode that keeps a volume to one node or one pod, unless another mode lets nodes share it."""
    if "ReadWriteMany" in modes or "ReadOnlyMany" in modes:
        return None
    return next((mode for mode in (ONE_POD, ONE_NODE) if mode in modes), None)


def is_usual_source(source: Data) -> bool:
    """Whether the server keeps this as a claim's `dataSource` without a `dataSourceRef`."""
    return (source.get("apiGroup") or "", source.get("kind")) in _DATA_SOURCES


def mounted_claims(pod: Data) -> dict[str, str]:
    """The name of the claim behind each volume of a pod spec that has one."""
    return {
        volume["name"]: volume["persistentVolumeClaim"]["claimName"]
        for volume in pod.get("volumes", ())
        if "persistentVolumeClaim" in volume
    }
