"""The feature gates that change what the API server accepts, and the release that turns each on by default."""

from enum import StrEnum
from functools import cache

from templater.kube.schemas import bundled_versions


class Gate(StrEnum):
    """The value is Kubernetes' name for the gate."""

    POD_RESOURCES = "PodLevelResources"
    SAME_ZONE_TRAFFIC = "PreferSameTrafficDistribution"
    RESOURCE_CLAIMS = "DynamicResourceAllocation"
    VOLUME_ATTRIBUTES = "VolumeAttributesClass"
    RESTART_RULES = "ContainerRestartRules"
    ENV_FILES = "EnvFiles"
    HOSTNAME_OVERRIDE = "HostnameOverride"
    AUTOSCALER_TOLERANCE = "HPAConfigurableTolerance"
    IMAGE_VOLUME = "ImageVolume"
    RELAXED_SERVICE_NAMES = "RelaxedServiceNameValidation"
    RESTART_ALL = "RestartAllContainersOnContainerExits"
    SUSPENDED_JOB_RESOURCES = "MutablePodResourcesForSuspendedJobs"
    STRICT_ADDRESSES = "StrictIPCIDRValidation"
    TRUST_BUNDLES = "ClusterTrustBundleProjection"
    SCALE_TO_ZERO = "HPAScaleToZero"
    STATEFUL_SET_UNAVAILABLE = "MaxUnavailableStatefulSet"
    POD_CERTIFICATES = "PodCertificateRequest"


Gates = frozenset[Gate]

_TURNED_ON = {
    "1.34": (Gate.POD_RESOURCES, Gate.SAME_ZONE_TRAFFIC, Gate.RESOURCE_CLAIMS, Gate.VOLUME_ATTRIBUTES),
    "1.35": (Gate.RESTART_RULES, Gate.ENV_FILES, Gate.HOSTNAME_OVERRIDE, Gate.AUTOSCALER_TOLERANCE, Gate.IMAGE_VOLUME),
    "1.36": (Gate.RELAXED_SERVICE_NAMES, Gate.RESTART_ALL, Gate.SUSPENDED_JOB_RESOURCES, Gate.STRICT_ADDRESSES),
    "1.37": (Gate.TRUST_BUNDLES, Gate.SCALE_TO_ZERO, Gate.STATEFUL_SET_UNAVAILABLE, Gate.POD_CERTIFICATES),
}


@cache
def gates_of(version: str) -> Gates:
    """The gates that are on by default in a bundled version."""
    versions = bundled_versions()
    later = versions[versions.index(version) + 1 :]
    return frozenset(gate for since, gates in _TURNED_ON.items() if since not in later for gate in gates)
