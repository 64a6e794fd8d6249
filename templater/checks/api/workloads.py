"""Deployments, StatefulSets, DaemonSets and the other controllers of lasting pods, around their pod templates."""

from templater.checks.api import metadata, volumes
from templater.checks.api.gates import Gate
from templater.checks.api.rules import (
    LABELS,
    NOT_NEGATIVE,
    OPTIONAL,
    REQUIRED,
    SHARE,
    Fields,
    GatedFields,
    Tables,
    conflict,
    form,
    form_or_empty,
    in_form,
    invalid,
    one_of,
    required,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import percentage
from templater.kube.selectors import describe, label_selector, matches
from templater.origins import Path

_COUNTS = {"minReadySeconds": NOT_NEGATIVE, "replicas": NOT_NEGATIVE, "revisionHistoryLimit": NOT_NEGATIVE}
_RETENTION = one_of("Retain Delete", or_empty=True)
_ON_DELETE = {"type": one_of("RollingUpdate OnDelete", or_empty=True)}

_FIELDS: Fields = {
    **{f"apps.v1.{kind}": {"spec": REQUIRED} for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")},
    "core.v1.ReplicationController": {"spec": REQUIRED},
    "core.v1.ReplicationControllerSpec": _COUNTS | {"template": REQUIRED, "selector": LABELS},
    "apps.v1.ReplicaSetSpec": _COUNTS | {"template": REQUIRED},
    "apps.v1.ControllerRevision": {"revision": OPTIONAL},
    "apps.v1.DeploymentSpec": _COUNTS,
    "apps.v1.DeploymentStrategy": {"type": one_of("RollingUpdate Recreate", or_empty=True)},
    "apps.v1.RollingUpdateDeployment": {"maxUnavailable": SHARE, "maxSurge": NOT_NEGATIVE | form("percent")},
    "apps.v1.DaemonSetSpec": _COUNTS,
    "apps.v1.DaemonSetUpdateStrategy": _ON_DELETE,
    "apps.v1.StatefulSetSpec": _COUNTS
    | {
        "revisionHistoryLimit": {},
        "serviceName": OPTIONAL | form_or_empty("dns-label"),
        "podManagementPolicy": one_of("OrderedReady Parallel", or_empty=True),
    },
    "apps.v1.StatefulSetUpdateStrategy": _ON_DELETE,
    "apps.v1.RollingUpdateStatefulSetStrategy": {"partition": NOT_NEGATIVE},
    "apps.v1.StatefulSetOrdinals": {"start": NOT_NEGATIVE},
    "apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": _RETENTION, "whenScaled": _RETENTION},
}
_GATED_FIELDS: GatedFields = {
    Gate.STATEFUL_SET_UNAVAILABLE: {"apps.v1.RollingUpdateStatefulSetStrategy": {"maxUnavailable": SHARE}}
}

_POD = ("spec", "template", "spec")


def selects_own_pods(spec: Data, path: Path) -> Problems:
    yield from metadata.selector(spec["selector"], (*path, "selector"))
    selector = label_selector(spec["selector"])
    if not matches(selector, spec["template"].get("metadata", {}).get("labels", {})):
        message = f"do not match the selector {describe(selector)}"
        yield conflict((*path, "template", "metadata", "labels"), message, "give both from the same macro or value")


def _long_running(spec: Data) -> Problems:
    pod = spec["template"]["spec"]
    if pod.get("restartPolicy", "") not in ("", "Always"):
        yield invalid((*_POD, "restartPolicy"), "must be Always here", "use a Job for pods that finish")
    if "activeDeadlineSeconds" in pod:
        yield conflict((*_POD, "activeDeadlineSeconds"), "can be set only on a Pod or a Job")


def _controller(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if not any(spec["selector"].values()):
        yield invalid(("spec", "selector"), "must not be empty", "add matchLabels")
    yield from selects_own_pods(spec, ("spec",))
    yield from _long_running(spec)


def _is_zero(value: int | str) -> bool:
    return value == 0 or percentage(value) == 0


def _deployment(manifest: Manifest) -> Problems:
    yield from _controller(manifest)
    spec = manifest.data["spec"]
    strategy = spec.get("strategy", {})
    path = ("spec", "strategy", "rollingUpdate")
    if (rolling := strategy.get("rollingUpdate")) is not None:
        if strategy.get("type") == "Recreate":
            hint = "remove it; in a values file, set it to null"
            yield conflict(path, "cannot be set when the type is Recreate", hint)
        elif _is_zero(rolling.get("maxUnavailable", 1)) and _is_zero(rolling.get("maxSurge", 1)):
            yield conflict((*path, "maxUnavailable"), "cannot be 0 when maxSurge is 0", "raise one of them")
    if spec.get("progressDeadlineSeconds", 600) <= spec.get("minReadySeconds", 0):
        hint = "raise it; unset, it is 600"
        yield conflict(("spec", "progressDeadlineSeconds"), "must be above minReadySeconds", hint)


def _daemon_set(manifest: Manifest) -> Problems:
    yield from _controller(manifest)
    strategy = manifest.data["spec"].get("updateStrategy", {})
    path = ("spec", "updateStrategy", "rollingUpdate")
    if strategy.get("type") != "OnDelete":
        rolling = {"maxUnavailable": 1, "maxSurge": 0} | strategy.get("rollingUpdate", {})
        for field in ("maxUnavailable", "maxSurge"):
            if isinstance(rolling[field], str):
                yield from in_form("share", rolling[field], (*path, field))
            elif rolling[field] < 0:
                yield invalid((*path, field), "must be at least 0")
        if _is_zero(rolling["maxUnavailable"]) == _is_zero(rolling["maxSurge"]):
            message = "exactly one of maxUnavailable and maxSurge must be 0"
            yield conflict((*path, "maxUnavailable"), message, "unset, maxUnavailable is 1 and maxSurge 0")


def _stateful_set(manifest: Manifest) -> Problems:
    yield from _controller(manifest)
    spec = manifest.data["spec"]
    if len(manifest.name) > 52:
        message = "must have at most 52 characters, or its pods' controller-revision-hash label is too long"
        yield invalid(("metadata", "name"), message)
    strategy = spec.get("updateStrategy", {})
    if strategy.get("type") == "OnDelete" and "rollingUpdate" in strategy:
        yield conflict(("spec", "updateStrategy", "rollingUpdate"), "cannot be set when the type is OnDelete")
    for index, claim in enumerate(spec.get("volumeClaimTemplates", ())):
        path = ("spec", "volumeClaimTemplates", index)
        yield from in_form("dns-label", claim.get("metadata", {}).get("name", ""), (*path, "metadata", "name"))
        yield from volumes.claim(claim["spec"], (*path, "spec"))


def _stateful_set_can_roll(manifest: Manifest) -> Problems:
    if _is_zero(manifest.data["spec"].get("updateStrategy", {}).get("rollingUpdate", {}).get("maxUnavailable", 1)):
        yield invalid(("spec", "updateStrategy", "rollingUpdate", "maxUnavailable"), "cannot be 0", "unset, it is 1")


def _replication_controller(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    labels = spec.get("selector") or spec["template"].get("metadata", {}).get("labels")
    if labels:
        yield from selects_own_pods(spec | {"selector": {"matchLabels": labels}}, ("spec",))
    else:
        yield required(("spec", "selector"))
    yield from _long_running(spec)


TABLES = Tables(
    fields=_FIELDS,
    gated_fields=_GATED_FIELDS,
    kinds={
        "apps.v1.Deployment": _deployment,
        "apps.v1.ReplicaSet": _controller,
        "apps.v1.DaemonSet": _daemon_set,
        "apps.v1.StatefulSet": _stateful_set,
        "core.v1.ReplicationController": _replication_controller,
    },
    gated_kinds={Gate.STATEFUL_SET_UNAVAILABLE: {"apps.v1.StatefulSet": _stateful_set_can_roll}},
)
