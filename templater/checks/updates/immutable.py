"""The changes that the API server refuses: a table of fixed fields, then the rules that need more than that.

What depends on the cluster, such as whether a claim can grow, is let through.
"""

from collections.abc import Callable, Iterator

from templater.checks.updates import pods, storage
from templater.checks.updates.change import Change
from templater.checks.updates.pods import NEW_JOB
from templater.checks.updates.refusal import Refusal, first, steps_into
from templater.checks.updates.storage import NEW_VOLUME
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Manifest
from templater.yamlio.nodes import dig

_RECREATE = "give the object a new name, or delete it before you apply"
_ORPHAN = "delete it with `kubectl delete --cascade=orphan` before you apply, which leaves its pods and claims"
_NEW_SELECTOR = "keep the selector, or give the workload a new name so that a new one replaces it"

_FIXED: dict[tuple[str, str], dict[str, str]] = {
    ("apps", "Deployment"): {"spec.selector": _NEW_SELECTOR},
    ("apps", "DaemonSet"): {"spec.selector": _NEW_SELECTOR},
    ("apps", "ReplicaSet"): {"spec.selector": _NEW_SELECTOR},
    ("apps", "StatefulSet"): {
        "spec.selector": _NEW_SELECTOR,
        "spec.serviceName": _ORPHAN,
        "spec.podManagementPolicy": _ORPHAN,
    },
    ("apps", "ControllerRevision"): {"data": _RECREATE},
    ("batch", "Job"): dict.fromkeys(
        "spec.completionMode spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex spec.managedBy "
        "spec.selector".split(),
        NEW_JOB,
    ),
    ("", "Secret"): {"type": _RECREATE},
    ("", "PersistentVolume"): {"spec.volumeMode": NEW_VOLUME},
    (RBAC_GROUP, "RoleBinding"): {"roleRef": _RECREATE},
    (RBAC_GROUP, "ClusterRoleBinding"): {"roleRef": _RECREATE},
    ("storage.k8s.io", "StorageClass"): dict.fromkeys(
        ("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"), _RECREATE
    ),
    ("storage.k8s.io", "CSIDriver"): dict.fromkeys(("spec.attachRequired", "spec.volumeLifecycleModes"), _RECREATE),
    ("storage.k8s.io", "VolumeAttributesClass"): dict.fromkeys(("driverName", "parameters"), _RECREATE),
    ("storage.k8s.io", "CSIStorageCapacity"): dict.fromkeys(("nodeTopology", "storageClassName"), _RECREATE),
    ("storage.k8s.io", "VolumeAttachment"): {"spec": _RECREATE},
    ("resource.k8s.io", "ResourceClaim"): {"spec": _RECREATE},
    ("resource.k8s.io", "ResourceClaimTemplate"): {"spec": _RECREATE},
    ("resource.k8s.io", "ResourceSlice"): dict.fromkeys(("spec.driver", "spec.nodeName", "spec.pool.name"), _RECREATE),
    ("networking.k8s.io", "IPAddress"): {"spec.parentRef": _RECREATE},
    ("scheduling.k8s.io", "PriorityClass"): dict.fromkeys(("value", "preemptionPolicy"), _RECREATE),
    ("networking.k8s.io", "IngressClass"): {"spec.controller": _RECREATE},
    ("discovery.k8s.io", "EndpointSlice"): {"addressType": _RECREATE},
    ("node.k8s.io", "RuntimeClass"): {"handler": _RECREATE},
    ("apiextensions.k8s.io", "CustomResourceDefinition"): dict.fromkeys(
        ("spec.scope", "spec.names.kind"), "make a CRD under a new name, and move its objects"
    ),
}


def written_refusals(old: Manifest, new: Manifest) -> Iterator[Refusal]:
    """For objects of any shape: the fixed fields that both write, and write differently."""
    for field, advice in _FIXED.get((new.group, new.kind), {}).items():
        path = tuple(field.split("."))
        was, now = dig(old.data, path), dig(new.data, path)
        if was and now and was != now:
            yield Refusal(path, advice)


def refusals(change: Change) -> Iterator[Refusal]:
    """One for each fixed field that changes, at the first place in it that does."""
    kind = (change.new.group, change.new.kind)
    for field, advice in _FIXED.get(kind, {}).items():
        yield from first(change.differences(*field.split(".")), advice)
    if kind in _RELATED:
        yield from _RELATED[kind](change)


def has_fixed_fields(group: str, kind: str) -> bool:
    return (group, kind) in _FIXED or (group, kind) in _RELATED


def _stateful_set(change: Change) -> Iterator[Refusal]:
    of_claims = change.differences("spec", "volumeClaimTemplates")
    advice = f"resize or edit the existing claims by hand, then {_ORPHAN}"
    yield from first((path for path in of_claims if not steps_into(path, 3, ("apiVersion", "kind", "status"))), advice)


def _service(change: Change) -> Iterator[Refusal]:
    if change.old.data.get("spec") == change.new.data.get("spec"):
        return
    was_type, now_type = change.stored("spec", "type")
    if "ExternalName" in (was_type, now_type):
        return
    was, now = change.stored("spec", "clusterIP")
    if now is not None and was != now and (was is not None or now == "None"):
        yield Refusal(("spec", "clusterIP"), _RECREATE)
    elif was == "None" and now_type != "ClusterIP":
        message = f"cannot become {now_type}, as the Service is headless and its clusterIP is immutable"
        yield Refusal(("spec", "type"), _RECREATE, message)
    if was_type == now_type == "LoadBalancer":
        yield from first(change.differences("spec", "loadBalancerClass"), _RECREATE)
        stays_local = change.stored("spec", "externalTrafficPolicy") == ("Local", "Local")
        if stays_local and None not in change.stored("spec", "healthCheckNodePort"):
            yield from first(change.differences("spec", "healthCheckNodePort"), _RECREATE)


def _config(change: Change) -> Iterator[Refusal]:
    if change.written("immutable")[0] is True:
        advice = "give it a new name, such as one that ends in a hash of its data"
        for field in ("data", "binaryData", "immutable"):
            yield from first(change.stored_differences(field), advice)


def _quota(change: Change) -> Iterator[Refusal]:
    was, now = (set(scopes or ()) for scopes in change.written("spec", "scopes"))
    if was != now:
        yield Refusal(("spec", "scopes"), _RECREATE)


def _node(change: Change) -> Iterator[Refusal]:
    for field in ("providerID", "podCIDR"):
        was, now = change.written("spec", field)
        # A podCIDR that is left out is filled in from podCIDRs.
        if was and was != now and (now or field == "providerID"):
            yield Refusal(("spec", field), _RECREATE)


def _service_ranges(change: Change) -> Iterator[Refusal]:
    """A range of the other IP family can be added."""
    was, now = (ranges or [] for ranges in change.written("spec", "cidrs"))
    if now[: len(was)] != was:
        yield Refusal(("spec", "cidrs"), _RECREATE)


def _crd(change: Change) -> Iterator[Refusal]:
    was, now = (versions or () for versions in change.written("spec", "versions"))
    names = {version.get("name") for version in now}
    for version in was:
        if version.get("storage") and version.get("name") not in names:
            message = f"cannot lose {version.get('name')}, in which its objects are stored"
            advice = "keep the version with `storage: false` until its objects are migrated"
            yield Refusal(("spec", "versions"), advice, message)


_RELATED: dict[tuple[str, str], Callable[[Change], Iterator[Refusal]]] = {
    ("apps", "StatefulSet"): _stateful_set,
    ("batch", "Job"): pods.job,
    ("", "Pod"): pods.pod,
    ("", "Service"): _service,
    ("", "PersistentVolumeClaim"): storage.claim,
    ("", "PersistentVolume"): storage.volume,
    ("", "ConfigMap"): _config,
    ("", "Secret"): _config,
    ("", "ResourceQuota"): _quota,
    ("", "Node"): _node,
    ("networking.k8s.io", "ServiceCIDR"): _service_ranges,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _crd,
}
