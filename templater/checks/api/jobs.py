"""Jobs and CronJobs, around their pod templates."""

import re

from templater.checks.api.rules import (
    NOT_NEGATIVE,
    OPTIONAL,
    REQUIRED,
    Fields,
    Tables,
    conflict,
    exactly_one,
    filled,
    form,
    invalid,
    one_of,
    required,
)
from templater.checks.api.workloads import selects_own_pods
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data, Manifest
from templater.kube.selectors import label_selector, matches
from templater.kube.text_forms import is_dns_label
from templater.kube.workloads import containers_with_paths, job_labels
from templater.origins import Path
from templater.wording import suggest

_MOST_INDEXES = 100_000
_MINUTE_SUFFIX = "-30000000"
"""A CronJob names each Job for its minute since 1970."""

_FIELDS: Fields = {
    **{name: {"spec": REQUIRED} for name in ("batch.v1.Job", "batch.v1.CronJob", "batch.v1.JobTemplateSpec")},
    "batch.v1.JobSpec": {
        **dict.fromkeys(
            ("parallelism", "completions", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished"),
            NOT_NEGATIVE,
        ),
        "backoffLimitPerIndex": NOT_NEGATIVE,
        "maxFailedIndexes": NOT_NEGATIVE,
        "managedBy": form("domain-path") | {"maxLength": 63},
        "completionMode": one_of("NonIndexed Indexed"),
        "podReplacementPolicy": one_of("TerminatingOrFailed Failed"),
    },
    "batch.v1.PodFailurePolicy": {"rules": OPTIONAL | {"maxItems": 20}},
    "batch.v1.SuccessPolicy": {"rules": REQUIRED | {"maxItems": 20}},
    "batch.v1.SuccessPolicyRule": {"succeededCount": NOT_NEGATIVE},
    "batch.v1.PodFailurePolicyRule": {"action": one_of("FailJob FailIndex Ignore Count")},
    "batch.v1.PodFailurePolicyOnExitCodesRequirement": {"operator": one_of("In NotIn"), "values": REQUIRED},
    "batch.v1.PodFailurePolicyOnPodConditionsPattern": {
        "type": form("label-key"),
        "status": OPTIONAL | one_of("True False Unknown", or_empty=True),
    },
    "batch.v1.CronJobSpec": {
        "schedule": form("schedule"),
        "timeZone": form("time-zone"),
        "concurrencyPolicy": one_of("Allow Forbid Replace", or_empty=True),
        **dict.fromkeys(
            ("startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"), NOT_NEGATIVE
        ),
    },
}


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
    else:
        yield from _indexes(spec, path)


def _indexes(spec: Data, path: Path) -> Problems:
    completions = spec.get("completions", 1)
    if spec.get("parallelism", 1) > _MOST_INDEXES:
        yield invalid((*path, "parallelism"), f"must be at most {_MOST_INDEXES} when completionMode is Indexed")
    if "maxFailedIndexes" in spec and "backoffLimitPerIndex" not in spec:
        yield required((*path, "backoffLimitPerIndex"), "beside maxFailedIndexes")
    if spec.get("maxFailedIndexes", 0) > completions:
        yield conflict((*path, "maxFailedIndexes"), "is above completions", "lower it")
    for index, rule in enumerate(spec.get("successPolicy", {}).get("rules", ())):
        yield from _success_rule(rule, completions, (*path, "successPolicy", "rules", index))


def _success_rule(rule: Data, completions: int, path: Path) -> Problems:
    if not rule:
        yield Problem("required", path, "needs succeededIndexes or succeededCount", "add one")
    count = _index_count(rule["succeededIndexes"], completions) if "succeededIndexes" in rule else completions
    if count is None:
        message = "must list indexes below completions, in rising order"
        yield invalid((*path, "succeededIndexes"), message, "write it like 0,2-4")
    elif rule.get("succeededCount", 0) > count:
        yield conflict((*path, "succeededCount"), f"is above the number of indexes, {count}", "lower it")


def _index_count(text: str, completions: int) -> int | None:
    """How many indexes a text such as `0,2-4` lists. None if it is malformed."""
    parts = text.split(",") if text else []
    if not all(re.fullmatch(r"[0-9]{1,10}(-[0-9]{1,10})?", part) for part in parts):
        return None
    spans = [[int(end) for end in part.split("-")] for part in parts]
    ends = [*(end for span in spans for end in span), completions]
    return sum(span[-1] - span[0] + 1 for span in spans) if ends == sorted(set(ends)) else None


def _failure_policy(spec: Data, path: Path) -> Problems:
    if spec.get("podReplacementPolicy", "Failed") != "Failed":
        yield conflict((*path, "podReplacementPolicy"), "must be Failed beside a podFailurePolicy")
    names = [container["name"] for _, container in containers_with_paths(spec["template"]["spec"], ())]
    for index, rule in enumerate(spec["podFailurePolicy"].get("rules", ())):
        here = (*path, "podFailurePolicy", "rules", index)
        yield from exactly_one(filled(rule), ("onExitCodes", "onPodConditions"), here)
        if rule["action"] == "FailIndex" and "backoffLimitPerIndex" not in spec:
            yield required((*path, "backoffLimitPerIndex"), "for the action FailIndex")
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


def _host_names(job_name: str, spec: Data) -> Problems:
    indexes = spec.get("completions", 1) if spec.get("completionMode") == "Indexed" else 0
    if indexes > 0 and not is_dns_label(f"{job_name}-{indexes - 1}"):
        yield invalid(("metadata", "name"), "must be a DNS label with an index after it, as that is a pod's host name")


def _job(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    yield from _job_spec(spec, ("spec",))
    if manifest.name:
        yield from _host_names(manifest.name, spec)
    if not spec.get("manualSelector"):
        yield from _generated_labels(manifest)
    elif "selector" in spec:
        yield from selects_own_pods(spec, ("spec",))
    else:
        yield required(("spec", "selector"), "when manualSelector is true")


def _generated_labels(manifest: Manifest) -> Problems:
    """Whether the name, selector and pod labels agree with the labels that the server adds."""
    spec = manifest.data["spec"]
    added = job_labels(manifest.name, manifest.metadata.get("uid", ""))
    hint = "remove it, or set manualSelector: true"
    if len(manifest.name) > 63:
        yield invalid(("metadata", "name"), "must have at most 63 characters, as it becomes a label")
    if any(spec.get("selector", {}).values()) and not matches(label_selector(spec["selector"]), added):
        yield conflict(("spec", "selector"), "is made by the server", hint)
    for key, value in spec["template"].get("metadata", {}).get("labels", {}).items():
        if value != added.get(key, value):
            yield conflict(("spec", "template", "metadata", "labels", key), "is made by the server", hint)


def _cron_job(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]["jobTemplate"]["spec"]
    path = ("spec", "jobTemplate", "spec")
    yield from _job_spec(spec, path)
    if len(manifest.name) > 52:
        yield invalid(("metadata", "name"), "must have at most 52 characters, to leave room for its Jobs' suffix")
    elif manifest.name:
        yield from _host_names(manifest.name + _MINUTE_SUFFIX, spec)
    if "selector" in spec or spec.get("manualSelector"):
        yield conflict((*path, "selector" if "selector" in spec else "manualSelector"), "cannot be set in a CronJob")


TABLES = Tables(fields=_FIELDS, kinds={"batch.v1.Job": _job, "batch.v1.CronJob": _cron_job})
