"""Roles, bindings, CRDs and the other objects that set a cluster up."""

from itertools import combinations

from templater.checks.api import metadata
from templater.checks.api.rules import (
    AMOUNT,
    OPTIONAL,
    REQUIRED,
    Fields,
    KindRules,
    between,
    conflict,
    each,
    entries,
    exactly_one,
    form,
    form_or_empty,
    in_form,
    invalid,
    one_of,
    required,
    unique_field,
)
from templater.checks.problem import Problems
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Data, Manifest
from templater.kube.resources import amounts
from templater.origins import Path

_SYSTEM_CLASSES = ("system-cluster-critical", "system-node-critical")
_APPROVAL = "api-approved.kubernetes.io"
_LIMITS_IN_ORDER = ("min", "defaultRequest", "default", "max")
_WEBHOOK = {
    "name": form("webhook-name"),
    "sideEffects": one_of("None NoneOnDryRun"),
    "failurePolicy": one_of("Fail Ignore"),
    "timeoutSeconds": between(1, 30),
    "admissionReviewVersions": REQUIRED,
}

FIELDS: Fields = {
    "rbac.v1.PolicyRule": {"verbs": REQUIRED},
    "rbac.v1.AggregationRule": {"clusterRoleSelectors": REQUIRED},
    "rbac.v1.RoleRef": {
        "apiGroup": OPTIONAL | one_of(RBAC_GROUP, or_empty=True),
        "kind": one_of("Role ClusterRole"),
        "name": form("path-segment"),
    },
    "rbac.v1.Subject": {"kind": one_of("ServiceAccount User Group")},
    "scheduling.v1.PriorityClass": {"value": OPTIONAL, "preemptionPolicy": one_of("PreemptLowerPriority Never")},
    "admissionregistration.v1.MutatingWebhook": _WEBHOOK,
    "admissionregistration.v1.ValidatingWebhook": _WEBHOOK,
    "admissionregistration.v1.RuleWithOperations": {
        "operations": REQUIRED | each(one_of("CREATE UPDATE DELETE CONNECT *")),
        "apiGroups": REQUIRED,
        **dict.fromkeys(("apiVersions", "resources"), REQUIRED | each({"minLength": 1})),
    },
    "apiextensions.v1.CustomResourceDefinitionNames": {
        "plural": form("service-name"),
        "singular": form_or_empty("service-name"),
        "shortNames": each(form("service-name")),
    },
    "apiextensions.v1.CustomResourceDefinitionSpec": {"scope": one_of("Namespaced Cluster"), "versions": REQUIRED},
    "apiextensions.v1.CustomResourceDefinitionVersion": {"served": OPTIONAL, "storage": OPTIONAL, "schema": REQUIRED},
    "core.v1.LimitRangeSpec": {"limits": OPTIONAL},
    "core.v1.ResourceQuotaSpec": {"hard": entries("quota-resource", AMOUNT)},
}


def _role(manifest: Manifest) -> Problems:
    for index, rule in enumerate(manifest.data.get("rules", ())):
        if not rule.get("nonResourceURLs"):
            for field in ("apiGroups", "resources"):
                if not rule.get(field):
                    yield required(("rules", index, field), hint='add it; the core group is ""')
        elif manifest.kind == "Role" or any(map(rule.get, ("apiGroups", "resources", "resourceNames"))):
            yield conflict(("rules", index, "nonResourceURLs"), "needs a rule of its own, in a ClusterRole", None)


def _binding(manifest: Manifest) -> Problems:
    cluster_wide = manifest.kind == "ClusterRoleBinding"
    if cluster_wide and manifest.data["roleRef"]["kind"] != "ClusterRole":
        yield invalid(("roleRef", "kind"), "must be ClusterRole")
    for index, subject in enumerate(manifest.data.get("subjects", ())):
        is_account = subject["kind"] == "ServiceAccount"
        if subject.get("apiGroup", "") not in ("", "" if is_account else RBAC_GROUP):
            yield invalid(("subjects", index, "apiGroup"), "must be empty" if is_account else f"must be {RBAC_GROUP}")
        if is_account:
            yield from in_form("dns-subdomain", subject["name"], ("subjects", index, "name"))
            if cluster_wide and not subject.get("namespace"):
                yield required(("subjects", index, "namespace"), "for a ServiceAccount")


def _priority_class(manifest: Manifest) -> Problems:
    if manifest.name in _SYSTEM_CLASSES:
        return
    if manifest.name.startswith("system-"):
        yield invalid(("metadata", "name"), "must not start with `system-`, which Kubernetes keeps for its own")
    if manifest.data.get("value", 0) > 10**9:
        yield invalid(("value",), "must be at most 1000000000")


def _crd(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if manifest.name != (name := f"{spec['names']['plural']}.{spec['group']}"):
        yield invalid(("metadata", "name"), f"must be {name}, from the plural and the group")
    if "." not in spec["group"]:
        yield invalid(("spec", "group"), "must be a domain with a dot in it")
    if f".{spec['group']}".endswith((".k8s.io", ".kubernetes.io")) and not manifest.annotation(_APPROVAL):
        yield required(("metadata", "annotations", _APPROVAL), "in a group of Kubernetes' own", "use your own domain")
    yield from unique_field(spec["versions"], "name", ("spec", "versions"))
    if sum(version.get("storage", False) for version in spec["versions"]) != 1:
        yield invalid(("spec", "versions"), "must have exactly one version with storage: true")


def _webhooks(manifest: Manifest) -> Problems:
    webhooks = manifest.data.get("webhooks", ())
    yield from unique_field(webhooks, "name", ("webhooks",))
    for index, webhook in enumerate(webhooks):
        yield from exactly_one(webhook["clientConfig"], ("service", "url"), ("webhooks", index, "clientConfig"))
        if {"v1", "v1beta1"}.isdisjoint(webhook["admissionReviewVersions"]):
            yield invalid(("webhooks", index, "admissionReviewVersions"), "must hold v1 or v1beta1")
        for field in ("namespaceSelector", "objectSelector"):
            yield from metadata.selector(webhook.get(field), ("webhooks", index, field))


def _limit_range(manifest: Manifest) -> Problems:
    limits = manifest.data.get("spec", {}).get("limits", ())
    yield from unique_field(limits, "type", ("spec", "limits"))
    for index, limit in enumerate(limits):
        yield from _limit(limit, ("spec", "limits", index))


def _limit(limit: Data, path: Path) -> Problems:
    if limit["type"] not in ("Container", "Pod", "PersistentVolumeClaim") and "/" not in limit["type"]:
        yield invalid((*path, "type"), "must be Container, Pod or PersistentVolumeClaim")
    if limit["type"] == "Pod":
        for field in filter(limit.get, ("default", "defaultRequest")):
            yield conflict((*path, field), "cannot be set when the type is Pod", "set it for the type Container")
    for lower, upper in combinations(_LIMITS_IN_ORDER, 2):
        bounds = amounts(limit.get(upper, {}))
        for name, amount in amounts(limit.get(lower, {})).items():
            if amount > bounds.get(name, amount):
                yield conflict((*path, lower, name), f"is above its {upper}", f"lower it, or raise the {upper}")


KINDS: KindRules = {
    "admissionregistration.v1.MutatingWebhookConfiguration": _webhooks,
    "admissionregistration.v1.ValidatingWebhookConfiguration": _webhooks,
    "core.v1.LimitRange": _limit_range,
    "rbac.v1.Role": _role,
    "rbac.v1.ClusterRole": _role,
    "rbac.v1.RoleBinding": _binding,
    "rbac.v1.ClusterRoleBinding": _binding,
    "scheduling.v1.PriorityClass": _priority_class,
    "apiextensions.v1.CustomResourceDefinition": _crd,
}
