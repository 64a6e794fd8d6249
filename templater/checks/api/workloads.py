"""Deployments, StatefulSets, DaemonSets, Jobs and CronJobs, around their pod templates."""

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
    GatedKinds,
    KindRules,
    conflict,
    exactly_one,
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
from templater.kube.workloads import containers_with_paths, job_labels
from templater.origins import Path
from templater.wording import suggest

_COUNTS = {"minReadySeconds": NOT_NEGATIVE, "replicas": NOT_NEGATIVE, "revisionHistoryLimit": NOT_NEGATIVE}
_RETENTION = one_of("Retain Delete", or_empty=True)
_ON_DELETE = {"type": one_of("RollingUpdate OnDelete", or_empty=True)}

FIELDS: Fields = {
    **{f"apps.v1.{kind}": {"spec": REQUIRED} for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")},
    **{name: {"spec": REQUIRED} for name in ("batch.v1.Job", "batch.v1.CronJob", "batch.v1.JobTemplateSpec")},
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
    "batch.v1.JobSpec": {
        **dict.fromkeys(
            ("parallelism", "completions", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished"),
            NOT_NEGATIVE,
        ),
        "backoffLimitPerIndex": NOT_NEGATIVE,
        "completionMode": one_of("NonIndexed Indexed"),
        "podReplacementPolicy": one_of("TerminatingOrFailed Failed"),
    },
    "batch.v1.PodFailurePolicy": {"rules": OPTIONAL},
    "batch.v1.PodFailurePolicyRule": {"action": one_of("FailJob FailIndex Ignore Count")},
    "batch.v1.PodFailurePolicyOnExitCodesRequirement": {"operator": one_of("In NotIn"), "values": REQUIRED},
    "batch.v1.PodFailurePolicyOnPodConditionsPattern": {"status": OPTIONAL},
    "batch.v1.CronJobSpec": {
        "schedule": form("schedule"),
        "timeZone": form("time-zone"),
        "concurrencyPolicy": one_of("Allow Forbid Replace", or_empty=True),
        **dict.fromkeys(
            ("startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"), NOT_NEGATIVE
        ),
    },
}
GATED_FIELDS: GatedFields = {
    Gate.STATEFUL_SET_UNAVAILABLE: {"apps.v1.RollingUpdateStatefulSetStrategy": {"maxUnavailable": SHARE}}
}

_POD = ("spec", "template", "spec")


def _selects_own_pods(spec: Data, path: Path) -> Problems:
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
    yield from _selects_own_pods(spec, ("spec",))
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


def _job_spec(spec: Data, path: Path) -> Problems:
    restart = spec["template"]["spec"].get("restartPolicy")
    here = (*path, "template", "spec", "restartPolicy")
    in_cron_job = "jobTemplate" in path
    if restart not in ("Never", "OnFailure"):
        yield invalid(here, "must be Never or OnFailure in a Job", "set it; unset, it is Always")
    elif "podFailurePolicy" in spec and restart != "Never":
        yield conflict(here, "must be Never beside a podFailurePolicy", None)
    if "podFailurePolicy" in spec:
        yield from _failure_policy(spec, path)
    if spec.get("completionMode") != "Indexed":
        for field in ("backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"):
            if field in spec:
                yield conflict((*path, field), "needs completionMode: Indexed")
    elif "completions" not in spec and ("parallelism" in spec or in_cron_job):
        yield required((*path, "completions"), "when completionMode is Indexed")


def _failure_policy(spec: Data, path: Path) -> Problems:
    if spec.get("podReplacementPolicy", "Failed") != "Failed":
        yield conflict((*path, "podReplacementPolicy"), "must be Failed beside a podFailurePolicy")
    names = [container["name"] for _, container in containers_with_paths(spec["template"]["spec"], ())]
    for index, rule in enumerate(spec["podFailurePolicy"].get("rules", ())):
        here = (*path, "podFailurePolicy", "rules", index)
        not_empty = {field: value for field, value in rule.items() if value}
        yield from exactly_one(not_empty, ("onExitCodes", "onPodConditions"), here)
        if "onExitCodes" in rule:
            yield from _exit_codes(rule["onExitCodes"], names, (*here, "onExitCodes"))


def _exit_codes(requirement: Data, containers: list[str], path: Path) -> Problems:
    name, codes = requirement.get("containerName"), requirement["values"]
    if name is not None and name not in containers:
        yield invalid((*path, "containerName"), "must name a container of the pod", suggest(name, containers))
    if codes != sorted(set(codes)):
        yield invalid((*path, "values"), "must be in rising order, without repeats")
    elif 0 in codes and requirement["operator"] == "In":
        yield invalid((*path, "values"), "cannot hold 0 for the operator In")


def _job(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    yield from _job_spec(spec, ("spec",))
    if not spec.get("manualSelector"):
        if len(manifest.name) > 63:
            yield invalid(("metadata", "name"), "must have at most 63 characters, as it becomes a label")
        if any(spec.get("selector", {}).values()) and not _generated_selector(manifest):
            yield conflict(("spec", "selector"), "is made by the server", "remove it, or set manualSelector: true")
    elif "selector" in spec:
        yield from _selects_own_pods(spec, ("spec",))
    else:
        yield required(("spec", "selector"), "when manualSelector is true")


def _generated_selector(manifest: Manifest) -> bool:
    """Whether the selector asks only for labels that the server adds."""
    added = job_labels(manifest.name, manifest.metadata.get("uid", ""))
    return matches(label_selector(manifest.data["spec"]["selector"]), added)


def _cron_job(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]["jobTemplate"]["spec"]
    path = ("spec", "jobTemplate", "spec")
    yield from _job_spec(spec, path)
    if len(manifest.name) > 52:
        yield invalid(("metadata", "name"), "must have at most 52 characters, to leave room for its Jobs' suffix")
    if "selector" in spec or spec.get("manualSelector"):
        yield conflict((*path, "selector" if "selector" in spec else "manualSelector"), "cannot be set in a CronJob")


def _replication_controller(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    labels = spec.get("selector") or spec["template"].get("metadata", {}).get("labels")
    if labels:
        yield from _selects_own_pods(spec | {"selector": {"matchLabels": labels}}, ("spec",))
    else:
        yield required(("spec", "selector"))
    yield from _long_running(spec)


KINDS: KindRules = {
    "apps.v1.Deployment": _deployment,
    "apps.v1.ReplicaSet": _controller,
    "apps.v1.DaemonSet": _daemon_set,
    "apps.v1.StatefulSet": _stateful_set,
    "batch.v1.Job": _job,
    "batch.v1.CronJob": _cron_job,
    "core.v1.ReplicationController": _replication_controller,
}
GATED_KINDS: GatedKinds = {Gate.STATEFUL_SET_UNAVAILABLE: {"apps.v1.StatefulSet": _stateful_set_can_roll}}
