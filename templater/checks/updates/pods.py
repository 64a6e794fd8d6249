"""What can change in a Pod and in a Job, whose pods are fixed but for a few fields."""

import re
from collections.abc import Iterator

from templater.checks.api.gates import Gate, gates_of
from templater.checks.api.pod_annotations import APP_ARMOR
from templater.checks.updates.change import Change
from templater.checks.updates.refusal import Refusal, first, steps_into
from templater.kube.affinity import REQUIRED, pod_terms, spread_terms
from templater.kube.manifest import Data, Manifest
from templater.origins import Path, dotted
from templater.yamlio.nodes import dig

_REPLACE = "or annotate it `kustomize.toolkit.fluxcd.io/force: enabled` to have it replaced"
NEW_JOB = f"give the Job a new name, {_REPLACE}"
_NEW_POD = f"give the Pod a new name, {_REPLACE}"

_POD_AFFINITIES = ("podAffinity", "podAntiAffinity")
_NODE_TERMS = ("spec", "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
_GATED = {
    Gate.RESTART_RULES: r"\.restartPolicyRules\b|\.containers\[\d+\]\.restartPolicy$",
    Gate.HOSTNAME_OVERRIDE: r"\.hostnameOverride$",
    Gate.ENV_FILES: r"\.fileKeyRef\b",
    Gate.IMAGE_VOLUME: r"\.volumes\[\d+\]\.image\.",
    Gate.TRUST_BUNDLES: r"\.clusterTrustBundle\b",
    Gate.POD_CERTIFICATES: r"\.podCertificate\b",
    Gate.POD_RESOURCES: r"(^|template\.)spec\.resources\b",
}


def _differences(change: Change, *path: str) -> Iterator[Path]:
    """A server whose feature gate is off drops its fields, and so sees no change. No version has stop signals on."""
    gates = gates_of(change.version)
    dropped = "|".join([r"\.stopSignal$", *(fields for gate, fields in _GATED.items() if gate not in gates)])
    return (changed for changed in change.differences(*path) if not re.search(dropped, dotted(changed)))


def _pod_affinities(change: Change, *pod: str) -> Iterator[Path]:
    for field in _POD_AFFINITIES:
        yield from change.differences(*pod, "affinity", field)


def job(change: Change) -> Iterator[Refusal]:
    yield from first(_fixed_in_template(change), NEW_JOB) or first(_generated_labels(change), NEW_JOB)
    was, now = change.stored("spec", "completions")
    is_indexed = dig(change.after, ("spec", "completionMode")) == "Indexed"
    follows_parallelism = is_indexed and now == dig(change.after, ("spec", "parallelism"))
    if was != now and not follows_parallelism:
        yield Refusal(("spec", "completions"), NEW_JOB)


def _fixed_in_template(change: Change) -> Iterator[Path]:
    paths = _differences(change, "spec", "template")
    if not change.written("spec", "suspend")[0]:
        yield from paths
        return
    yield from (path for path in paths if not _suspended_job_may_change(change, path))
    yield from _pod_affinities(change, "spec", "template", "spec")


def _suspended_job_may_change(change: Change, path: Path) -> bool:
    if steps_into(path, 2, ["metadata"]):
        return len(path) == 3 or steps_into(path, 3, ("labels", "annotations"))
    if steps_into(path, 5, ["resources"]):
        return Gate.SUSPENDED_JOB_RESOURCES in gates_of(change.version)
    return steps_into(path, 3, ("nodeSelector", "affinity", "tolerations", "schedulingGates"))


def _generated_labels(change: Change) -> Iterator[Path]:
    """The server makes a Job's selector and adds labels for it. An apply that owns or drops their map loses them."""
    if change.written("spec", "manualSelector")[0]:
        return
    if any(change.sends("spec", "selector")) and not any(change.differences("spec", "selector")):
        yield ("spec", "selector")
    for path in (("spec", "template", "metadata"), ("spec", "template", "metadata", "labels")):
        if change.sends(*path) == (True, False):
            yield path


def pod(change: Change) -> Iterator[Refusal]:
    yield from first(_fixed_in_pod(change), _NEW_POD)
    message = "was merged into its selector when the Pod was made, so the server would refuse any apply"
    yield from first(_merged_label_keys(change.old), _NEW_POD, message)


def _fixed_in_pod(change: Change) -> Iterator[Path]:
    yield from (path for path in _differences(change, "spec") if not _pod_may_change(change, path))
    yield from _pod_affinities(change, "spec")
    was, now = change.old.annotations, change.new.annotations
    for key in now | was:
        if key.startswith(APP_ARMOR) and was.get(key) != now.get(key):
            yield ("metadata", "annotations", key)


def _pod_may_change(change: Change, path: Path) -> bool:
    field = str(path[1]) if len(path) > 1 else ""
    was, now = change.stored("spec", field)
    match field:
        case "containers" | "initContainers":
            return path[3:] == ("image",)
        case "activeDeadlineSeconds":
            return now is not None and (was is None or now <= was)
        case "tolerations":
            kept = [toleration | {"tolerationSeconds": None} for toleration in now or ()]
            return all(toleration | {"tolerationSeconds": None} in kept for toleration in was or ())
        # The cluster's admission plugins fill these in.
        case "serviceAccount" | "serviceAccountName":
            return (was or "default") == (now or "default")
        case "priority" | "preemptionPolicy":
            return None in (was, now)
        case "schedulingGates":
            return all(gate in (was or ()) for gate in now or ())
        case "nodeSelector" | "affinity":
            return bool(change.written("spec", "schedulingGates")[0]) and _only_narrows(change, field)
    return False


def _only_narrows(change: Change, field: str) -> bool:
    """While a Pod has scheduling gates, its choice of nodes can be narrowed."""
    if field == "nodeSelector":
        old_labels, new_labels = (labels or {} for labels in change.stored("spec", field))
        return bool(old_labels.items() <= new_labels.items())
    was, now = (terms or [] for terms in change.stored(*_NODE_TERMS))
    return not was or (len(was) == len(now) and all(map(_extends, was, now)))


def _extends(old_term: Data, new_term: Data) -> bool:
    starts = (new_term.get(field, [])[: len(rules)] == rules for field, rules in old_term.items())
    return all(starts) and bool(old_term) == bool(new_term)


def _merged_label_keys(pod: Manifest) -> Iterator[Path]:
    spec, labels = pod.data.get("spec", {}), pod.metadata.get("labels", {})
    for raw in spread_terms(spec) + sorted(pod_terms(spec), key=lambda raw: raw.section):
        for field in ("matchLabelKeys", "mismatchLabelKeys"):
            if labels.keys() & raw.term.get(field, ()):
                yield ("spec", *raw.path, field)
