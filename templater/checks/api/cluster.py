"""Roles, bindings, CRDs and the other objects that set a cluster up."""

from templater.checks.api.rules import (
    OPTIONAL,
    REQUIRED,
    Fields,
    KindRules,
    between,
    conflict,
    form,
    in_form,
    invalid,
    one_of,
    required,
    unique_field,
)
from templater.checks.problem import Problems
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Manifest

_WEBHOOK = {
    "sideEffects": one_of("None NoneOnDryRun"),
    "failurePolicy": one_of("Fail Ignore"),
    "timeoutSeconds": between(1, 30),
    "admissionReviewVersions": REQUIRED,
}

FIELDS: Fields = {
    "rbac.v1.PolicyRule": {"verbs": REQUIRED},
    "rbac.v1.RoleRef": {
        "apiGroup": OPTIONAL | one_of(RBAC_GROUP, or_empty=True),
        "kind": one_of("Role ClusterRole"),
        "name": form("path-segment"),
    },
    "rbac.v1.Subject": {"kind": one_of("ServiceAccount User Group")},
    "scheduling.v1.PriorityClass": {"value": OPTIONAL, "preemptionPolicy": one_of("PreemptLowerPriority Never")},
    "admissionregistration.v1.MutatingWebhook": _WEBHOOK,
    "admissionregistration.v1.ValidatingWebhook": _WEBHOOK,
    "apiextensions.v1.CustomResourceDefinitionSpec": {"scope": one_of("Namespaced Cluster"), "versions": REQUIRED},
    "apiextensions.v1.CustomResourceDefinitionVersion": {"served": OPTIONAL, "storage": OPTIONAL, "schema": REQUIRED},
    "core.v1.LimitRangeSpec": {"limits": OPTIONAL},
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
    if manifest.data.get("value", 0) > 10**9 and not manifest.name.startswith("system-"):
        yield invalid(("value",), "must be at most 1000000000")


def _crd(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if manifest.name != (name := f"{spec['names']['plural']}.{spec['group']}"):
        yield invalid(("metadata", "name"), f"must be {name}, from the plural and the group")
    if "." not in spec["group"]:
        yield invalid(("spec", "group"), "must be a domain with a dot in it")
    yield from unique_field(spec["versions"], "name", ("spec", "versions"))
    if sum(version.get("storage", False) for version in spec["versions"]) != 1:
        yield invalid(("spec", "versions"), "must have exactly one version with storage: true")


KINDS: KindRules = {
    "rbac.v1.Role": _role,
    "rbac.v1.ClusterRole": _role,
    "rbac.v1.RoleBinding": _binding,
    "rbac.v1.ClusterRoleBinding": _binding,
    "scheduling.v1.PriorityClass": _priority_class,
    "apiextensions.v1.CustomResourceDefinition": _crd,
}
