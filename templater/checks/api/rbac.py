"""Roles and their bindings."""

from templater.checks.api import metadata
from templater.checks.api.rules import (
    OPTIONAL,
    REQUIRED,
    Fields,
    Tables,
    conflict,
    form,
    in_form,
    invalid,
    one_of,
    required,
)
from templater.checks.problem import Problems
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Manifest

_FIELDS: Fields = {
    "rbac.v1.PolicyRule": {"verbs": REQUIRED},
    "rbac.v1.AggregationRule": {"clusterRoleSelectors": REQUIRED},
    "rbac.v1.RoleRef": {
        "apiGroup": OPTIONAL | one_of(RBAC_GROUP, or_empty=True),
        "kind": one_of("Role ClusterRole"),
        "name": form("path-segment"),
    },
    "rbac.v1.Subject": {"kind": one_of("ServiceAccount User Group")},
}


def _role(manifest: Manifest) -> Problems:
    for index, rule in enumerate(manifest.data.get("rules", ())):
        if not rule.get("nonResourceURLs"):
            for field in ("apiGroups", "resources"):
                if not rule.get(field):
                    yield required(("rules", index, field), hint='add it; the core group is ""')
        elif manifest.kind == "Role" or any(map(rule.get, ("apiGroups", "resources", "resourceNames"))):
            yield conflict(("rules", index, "nonResourceURLs"), "needs a rule of its own, in a ClusterRole", None)
    for index, selector in enumerate(manifest.data.get("aggregationRule", {}).get("clusterRoleSelectors", ())):
        yield from metadata.selector(selector, ("aggregationRule", "clusterRoleSelectors", index))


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


TABLES = Tables(
    fields=_FIELDS,
    kinds={
        "rbac.v1.Role": _role,
        "rbac.v1.ClusterRole": _role,
        "rbac.v1.RoleBinding": _binding,
        "rbac.v1.ClusterRoleBinding": _binding,
    },
)
