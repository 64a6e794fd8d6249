"""Webhook configurations, and admission policies with their bindings."""

from templater.checks.api import metadata, webhooks
from templater.checks.api.rules import (
    REQUIRED,
    UNIQUE,
    Fields,
    Tables,
    between,
    conflict,
    each,
    exactly_one,
    form,
    form_or_empty,
    lone_wildcards,
    one_of,
    required,
    unique_field,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data, Manifest
from templater.origins import Path

_GROUP = "admissionregistration.v1"
_MATCH_POLICY = one_of("Exact Equivalent")
_CONDITIONAL = {"failurePolicy": one_of("Fail Ignore"), "matchConditions": {"maxItems": 64}}
_WEBHOOK = _CONDITIONAL | {
    "name": form("webhook-name"),
    "sideEffects": one_of("None NoneOnDryRun"),
    "matchPolicy": _MATCH_POLICY,
    "reinvocationPolicy": one_of("Never IfNeeded"),
    "timeoutSeconds": between(1, 30),
    "admissionReviewVersions": webhooks.REVIEW_VERSIONS,
}
_RULE = {
    "operations": REQUIRED | each(one_of("CREATE UPDATE DELETE CONNECT *")),
    "apiGroups": REQUIRED,
    **dict.fromkeys(("apiVersions", "resources"), REQUIRED | each({"minLength": 1})),
    "resourceNames": UNIQUE | each(form_or_empty("path-segment")),
    "scope": one_of("Cluster Namespaced *"),
}
_WITH_EXPRESSIONS = ("matchConditions", "variables", "validations", "auditAnnotations")

_FIELDS: Fields = {
    f"{_GROUP}.MutatingWebhook": _WEBHOOK,
    f"{_GROUP}.ValidatingWebhook": _WEBHOOK,
    f"{_GROUP}.WebhookClientConfig": webhooks.CLIENT,
    f"{_GROUP}.ServiceReference": webhooks.SERVICE,
    f"{_GROUP}.RuleWithOperations": _RULE,
    f"{_GROUP}.NamedRuleWithOperations": _RULE,
    f"{_GROUP}.MatchCondition": {"name": form("label-key")},
    f"{_GROUP}.MatchResources": {"matchPolicy": _MATCH_POLICY},
    f"{_GROUP}.ValidatingAdmissionPolicy": {"spec": REQUIRED},
    f"{_GROUP}.ValidatingAdmissionPolicySpec": _CONDITIONAL
    | {"matchConstraints": REQUIRED, "auditAnnotations": {"maxItems": 20}},
    f"{_GROUP}.ParamKind": {"apiVersion": REQUIRED | form("group-version"), "kind": REQUIRED | form("kind")},
    f"{_GROUP}.Variable": {"name": form("identifier")},
    f"{_GROUP}.Validation": {
        "message": form_or_empty("one-line"),
        "reason": one_of("Forbidden Invalid RequestEntityTooLarge"),
    },
    f"{_GROUP}.AuditAnnotation": {"key": form("label-value")},
    f"{_GROUP}.ValidatingAdmissionPolicyBinding": {"spec": REQUIRED},
    f"{_GROUP}.ValidatingAdmissionPolicyBindingSpec": {
        "policyName": REQUIRED | form("dns-subdomain"),
        "validationActions": REQUIRED | UNIQUE | each(one_of("Deny Warn Audit")),
    },
    f"{_GROUP}.ParamRef": {
        "name": form_or_empty("path-segment"),
        "parameterNotFoundAction": REQUIRED | one_of("Allow Deny"),
    },
}


def _configuration(manifest: Manifest) -> Problems:
    items = manifest.data.get("webhooks", ())
    yield from unique_field(items, "name", ("webhooks",))
    for index, webhook in enumerate(items):
        path = ("webhooks", index)
        yield from webhooks.call(webhook, "admissionReviewVersions", path)
        yield from _match(webhook, path)
        yield from _expressions(webhook, path)


def _policy(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if not spec["matchConstraints"].get("resourceRules"):
        yield required(("spec", "matchConstraints", "resourceRules"))
    if not spec.get("validations") and not spec.get("auditAnnotations"):
        yield required(("spec", "validations"), "unless there are auditAnnotations")
    yield from unique_field(spec.get("auditAnnotations", ()), "key", ("spec", "auditAnnotations"))
    yield from _match(spec["matchConstraints"], ("spec", "matchConstraints"))
    yield from _expressions(spec, ("spec",))


def _binding(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if {"Deny", "Warn"} <= set(spec["validationActions"]):
        yield conflict(("spec", "validationActions"), "cannot hold both Deny and Warn", "keep one")
    if "paramRef" in spec:
        given = {field: value for field, value in spec["paramRef"].items() if value != ""}
        yield from exactly_one(given, ("name", "selector"), ("spec", "paramRef"))
        yield from metadata.selector(given.get("selector"), ("spec", "paramRef", "selector"))
    yield from _match(spec.get("matchResources", {}), ("spec", "matchResources"))


def _match(owner: Data, path: Path) -> Problems:
    for field in ("namespaceSelector", "objectSelector"):
        yield from metadata.selector(owner.get(field), (*path, field))
    for field in ("rules", "resourceRules", "excludeResourceRules"):
        for index, rule in enumerate(owner.get(field, ())):
            yield from lone_wildcards(rule, ("operations", "apiGroups", "apiVersions"), (*path, field, index))
            if _overlap(rule["resources"]):
                message = "lists a resource that one of its wildcards covers"
                yield conflict((*path, field, index, "resources"), message, "keep the wildcard, or the others")


def _overlap(resources: list[str]) -> bool:
    """The server looks only at the last whole resource, and at the wildcards that come before a subresource."""
    whole = [name for name in resources if "/" not in name]
    if ("*/*" in resources and len(resources) > 1) or ("*" in whole and whole[-1] != "*"):
        return True
    for index, name in enumerate(resources):
        resource, slash, part = name.partition("/")
        if slash and not {f"{resource}/*", f"*/{part}"}.isdisjoint(resources[:index]):
            return True
    return False


def _expressions(owner: Data, path: Path) -> Problems:
    yield from unique_field(owner.get("matchConditions", ()), "name", (*path, "matchConditions"))
    if any(map(owner.get, _WITH_EXPRESSIONS)):
        from templater.checks.api.admission_expressions import malformed_expressions

        yield from malformed_expressions(owner, path)


TABLES = Tables(
    fields=_FIELDS,
    kinds={
        f"{_GROUP}.MutatingWebhookConfiguration": _configuration,
        f"{_GROUP}.ValidatingWebhookConfiguration": _configuration,
        f"{_GROUP}.ValidatingAdmissionPolicy": _policy,
        f"{_GROUP}.ValidatingAdmissionPolicyBinding": _binding,
    },
)
