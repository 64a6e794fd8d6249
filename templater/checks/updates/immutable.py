"""The changes that the API server refuses: a table of fixed fields, then the rules that need more than that.

What depends on the cluster, such as whether a claim can grow, is let through.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from templater.checks.api.gates import Gate, gates_of
from templater.checks.updates.change import Change
from templater.kube.manifest import Manifest
from templater.kube.quantity import parse_quantity
from templater.origins import Path
from templater.yamlio.nodes import dig


class Refusal(NamedTuple):
    """A field that cannot change so, and what to do instead."""

    path: Path
    advice: str
    message: str = "is immutable, so the server would refuse this change"


_RECREATE = "give the object a new name, or delete it before you apply"
_ORPHAN = "delete it with `kubectl delete --cascade=orphan` before you apply, which leaves its pods and claims"
_NEW_SELECTOR = "keep the selector, or give the workload a new name so that a new one replaces it"
_NEW_JOB = "give the Job a new name, or annotate it `kustomize.toolkit.fluxcd.io/force: enabled` to have it replaced"
_NEW_VOLUME = "make another under a new name, and copy the data"

_FIXED: dict[tuple[str, str], dict[str, str]] = {
    ("apps", "Deployment"): {"spec.selector": _NEW_SELECTOR},
    ("apps", "DaemonSet"): {"spec.selector": _NEW_SELECTOR},
    ("apps", "ReplicaSet"): {"spec.selector": _NEW_SELECTOR},
    ("apps", "StatefulSet"): {
        "spec.selector": _NEW_SELECTOR,
        "spec.serviceName": _ORPHAN,
        "spec.podManagementPolicy": _ORPHAN,
    },
    ("batch", "Job"): dict.fromkeys(
        "spec.completionMode spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex spec.managedBy "
        "spec.selector".split(),
        _NEW_JOB,
    ),
    ("", "Secret"): {"type": _RECREATE},
    ("", "PersistentVolume"): {"spec.volumeMode": _NEW_VOLUME},
    ("rbac.authorization.k8s.io", "RoleBinding"): {"roleRef": _RECREATE},
    ("rbac.authorization.k8s.io", "ClusterRoleBinding"): {"roleRef": _RECREATE},
    ("storage.k8s.io", "StorageClass"): dict.fromkeys(
        ("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"), _RECREATE
    ),
    ("storage.k8s.io", "CSIDriver"): dict.fromkeys(("spec.attachRequired", "spec.volumeLifecycleModes"), _RECREATE),
    ("storage.k8s.io", "VolumeAttributesClass"): dict.fromkeys(("driverName", "parameters"), _RECREATE),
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
        yield from _first(change.differences(*field.split(".")), advice)
    if kind in _RELATED:
        yield from _RELATED[kind](change)


def has_fixed_fields(group: str, kind: str) -> bool:
    return (group, kind) in _FIXED or (group, kind) in _RELATED


def _first(paths: Iterator[Path], advice: str) -> Iterator[Refusal]:
    if path := next(paths, None):
        yield Refusal(path, advice)


def _steps_into(path: Path, depth: int, fields: Collection[str]) -> bool:
    """Whether the step at `depth`, counted from 0, is one of these fields."""
    return len(path) > depth and path[depth] in fields


def _lingering_rolling_update(field: str, kind: str) -> Refusal:
    """A value that the server filled in belongs to no applier, so no apply removes it."""
    message = f"cannot become {kind}, as the rollingUpdate that the server filled in would stay"
    advice = f"first deploy a {field} that spells out rollingUpdate, and then {kind}"
    return Refusal(("spec", field, "type"), advice, message)


def _deployment(change: Change) -> Iterator[Refusal]:
    was, now = change.written("spec", "strategy", "type")
    if now == "Recreate" and was != "Recreate" and change.written("spec", "strategy", "rollingUpdate")[0] is None:
        yield _lingering_rolling_update("strategy", now)


def _stateful_set(change: Change) -> Iterator[Refusal]:
    of_claims = change.differences("spec", "volumeClaimTemplates")
    advice = f"resize or edit the existing claims by hand, then {_ORPHAN}"
    yield from _first(
        (path for path in of_claims if not _steps_into(path, 3, ("apiVersion", "kind", "status"))), advice
    )
    was, now = change.written("spec", "updateStrategy", "type")
    if now == "OnDelete" and not was and change.written("spec", "updateStrategy", "rollingUpdate")[0] is None:
        yield _lingering_rolling_update("updateStrategy", now)


_SCHEDULING = ("nodeSelector", "affinity", "tolerations", "schedulingGates")
_ACCOUNT = ("serviceAccount", "serviceAccountName")


def _job(change: Change) -> Iterator[Refusal]:
    yield from _first(_fixed_in_job_template(change), _NEW_JOB)
    was, now = change.stored("spec", "completions")
    lingers = change.written("spec", "completions") == (None, None) and was is not None
    is_indexed = dig(change.after, ("spec", "completionMode")) == "Indexed"
    follows_parallelism = is_indexed and now == dig(change.after, ("spec", "parallelism"))
    if was != now and not lingers and not follows_parallelism:
        yield Refusal(("spec", "completions"), _NEW_JOB)


def _fixed_in_job_template(change: Change) -> Iterator[Path]:
    """The template's changes, less those that a suspended Job allows."""
    paths = change.differences("spec", "template")
    if not change.written("spec", "template", "spec", "serviceAccountName")[1]:
        paths = (path for path in paths if path[-1] not in _ACCOUNT)  # the old account lingers under its old name
    if change.written("spec", "suspend")[0]:
        paths = (
            path for path in paths if not _steps_into(path, 2, ["metadata"]) and not _steps_into(path, 3, _SCHEDULING)
        )
        if Gate.SUSPENDED_JOB_RESOURCES in gates_of(change.version):
            paths = (path for path in paths if not _steps_into(path, 5, ["resources"]))
    return paths


def _pod(change: Change) -> Iterator[Refusal]:
    advice = "give the Pod a new name, or annotate it `kustomize.toolkit.fluxcd.io/force: enabled` to have it replaced"
    yield from _first((path for path in change.differences("spec") if not _pod_may_change(change, path)), advice)


def _pod_may_change(change: Change, path: Path) -> bool:
    field = str(path[1]) if len(path) > 1 else ""
    was, now = change.stored("spec", field)
    if field in ("containers", "initContainers") and len(path) == 4:
        # A pull policy that the server filled in stays, whatever the new image.
        unwritten = dig(change.new.data, path) is None and dig(change.old.data, path) is None
        return path[3] == "image" or (path[3] == "imagePullPolicy" and unwritten)
    if field == "activeDeadlineSeconds":
        return now is not None and (was is None or now <= was)
    if field == "tolerations":
        kept = [toleration | {"tolerationSeconds": None} for toleration in now or ()]
        return all(toleration | {"tolerationSeconds": None} in kept for toleration in was or ())
    if field in _ACCOUNT:
        return now in (None, "default")
    return field in _SCHEDULING and bool(dig(change.before, ("spec", "schedulingGates")))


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
        yield from _first(change.differences("spec", "loadBalancerClass"), _RECREATE)
        stays_local = change.stored("spec", "externalTrafficPolicy") == ("Local", "Local")
        if stays_local and None not in change.stored("spec", "healthCheckNodePort"):
            yield from _first(change.differences("spec", "healthCheckNodePort"), _RECREATE)


_SIZE = ("spec", "resources", "requests", "storage")


def _claim(change: Change) -> Iterator[Refusal]:
    was, now = (parse_quantity(str(size)) or 0 for size in change.written(*_SIZE))
    if now < was:
        yield Refusal(_SIZE, _NEW_VOLUME, "cannot shrink, as a claim's size is immutable but for growing")
    may_be_set = [
        ("spec", field) for field in ("storageClassName", "volumeName") if change.stored("spec", field)[0] is None
    ]
    free = (_SIZE, ("spec", "volumeAttributesClassName"), *may_be_set)
    yield from _first((path for path in change.differences("spec") if path not in free), _NEW_VOLUME)


_FREE_IN_A_VOLUME = """accessModes capacity claimRef mountOptions persistentVolumeReclaimPolicy storageClassName
    volumeAttributesClassName volumeMode""".split()


def _volume(change: Change) -> Iterator[Refusal]:
    """Every other field of its spec is its source."""
    free = [*_FREE_IN_A_VOLUME, *(["nodeAffinity"] if change.written("spec", "nodeAffinity")[0] is None else [])]
    expand_secret = ("spec", "csi", "controllerExpandSecretRef")
    paths = (path for path in change.differences("spec") if not _steps_into(path, 1, free))
    yield from _first((path for path in paths if path != expand_secret or dig(change.before, path)), _NEW_VOLUME)


def _config(change: Change) -> Iterator[Refusal]:
    if change.written("immutable")[0] is True:
        advice = "give it a new name, such as one that ends in a hash of its data"
        was, now = (data or {} for data in change.stored("data"))
        # What `stringData` put into `data` stays there when an apply no longer has it.
        lingering = {key: was[key] for key in change.written("stringData")[0] or () if key in was}
        if was != lingering | now:
            yield from _first(change.stored_differences("data"), advice)
        for field in ("binaryData", "immutable"):
            yield from _first(change.stored_differences(field), advice)


def _quota(change: Change) -> Iterator[Refusal]:
    was, now = (set(scopes or ()) for scopes in change.written("spec", "scopes"))
    if was != now:
        yield Refusal(("spec", "scopes"), _RECREATE)


def _crd(change: Change) -> Iterator[Refusal]:
    was, now = (versions or () for versions in change.written("spec", "versions"))
    names = {version.get("name") for version in now}
    for version in was:
        if version.get("storage") and version.get("name") not in names:
            message = f"cannot lose {version.get('name')}, in which its objects are stored"
            advice = "keep the version with `storage: false` until its objects are migrated"
            yield Refusal(("spec", "versions"), advice, message)


_RELATED: dict[tuple[str, str], Callable[[Change], Iterator[Refusal]]] = {
    ("apps", "Deployment"): _deployment,
    ("apps", "StatefulSet"): _stateful_set,
    ("batch", "Job"): _job,
    ("", "Pod"): _pod,
    ("", "Service"): _service,
    ("", "PersistentVolumeClaim"): _claim,
    ("", "PersistentVolume"): _volume,
    ("", "ConfigMap"): _config,
    ("", "Secret"): _config,
    ("", "ResourceQuota"): _quota,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _crd,
}
