"""A CustomResourceDefinition, apart from its schemas."""

import re

from templater.checks.api import webhooks
from templater.checks.api.rules import (
    OPTIONAL,
    REQUIRED,
    Fields,
    Tables,
    conflict,
    each,
    filled,
    form,
    form_or_empty,
    invalid,
    one_of,
    required,
    unique_field,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data, Manifest
from templater.origins import Path

_APPROVAL = "api-approved.kubernetes.io"
_SCALE_PATHS = {
    "specReplicasPath": (".spec.",),
    "statusReplicasPath": (".status.",),
    "labelSelectorPath": (".spec.", ".status."),
}

_FIELDS: Fields = {
    "apiextensions.v1.CustomResourceDefinitionNames": {
        "plural": form("service-name"),
        "singular": form_or_empty("service-name"),
        "shortNames": each(form("service-name")),
        "categories": each(form("service-name")),
        "kind": form("kind"),
        "listKind": form_or_empty("kind"),
    },
    "apiextensions.v1.CustomResourceDefinitionSpec": {"scope": one_of("Namespaced Cluster"), "versions": REQUIRED},
    "apiextensions.v1.CustomResourceDefinitionVersion": {
        "name": form("service-name"),
        "served": OPTIONAL,
        "storage": OPTIONAL,
        "schema": REQUIRED,
    },
    "apiextensions.v1.CustomResourceColumnDefinition": {
        "type": one_of("boolean date integer number string"),
        "format": one_of("byte date date-time double float int32 int64 password", or_empty=True),
        "jsonPath": form("json-path"),
    },
    "apiextensions.v1.CustomResourceConversion": {"strategy": one_of("None Webhook")},
    "apiextensions.v1.WebhookConversion": {"conversionReviewVersions": webhooks.REVIEW_VERSIONS | OPTIONAL},
    "apiextensions.v1.WebhookClientConfig": webhooks.CLIENT,
    "apiextensions.v1.ServiceReference": webhooks.SERVICE,
}


def _crd(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    yield from _names(manifest)
    yield from unique_field(spec["versions"], "name", ("spec", "versions"))
    if sum(version.get("storage", False) for version in spec["versions"]) != 1:
        yield invalid(("spec", "versions"), "must have exactly one version with storage: true")
    for index, version in enumerate(spec["versions"]):
        yield from _version(version, ("spec", "versions", index))
    if spec.get("preserveUnknownFields"):
        hint = "set x-kubernetes-preserve-unknown-fields in the schema"
        yield invalid(("spec", "preserveUnknownFields"), "cannot be true", hint)
    if "conversion" in spec:
        yield from _conversion(spec["conversion"], ("spec", "conversion", "webhook"))


def _names(manifest: Manifest) -> Problems:
    group, names = manifest.data["spec"]["group"], manifest.data["spec"]["names"]
    if manifest.name != (name := f"{names['plural']}.{group}"):
        yield invalid(("metadata", "name"), f"must be {name}, from the plural and the group")
    if names.get("listKind") == names["kind"]:
        yield conflict(("spec", "names", "listKind"), "must differ from the kind")
    if "." not in group:
        yield invalid(("spec", "group"), "must be a domain with a dot in it")
    if f".{group}".endswith((".k8s.io", ".kubernetes.io")):
        approval, path = manifest.annotation(_APPROVAL), ("metadata", "annotations", _APPROVAL)
        if not approval:
            yield required(path, "in a group of Kubernetes' own", "use your own domain")
        elif not re.match(r"unapproved|[a-zA-Z][-+.a-zA-Z0-9]*://[^/]", approval):
            yield invalid(path, "must be a URL, or start with `unapproved`")


def _version(version: Data, path: Path) -> Problems:
    if "deprecationWarning" in version and not version.get("deprecated"):
        yield conflict((*path, "deprecationWarning"), "needs deprecated: true")
    for field, value in filled(version.get("subresources", {}).get("scale", {})).items():
        if not value.startswith(_SCALE_PATHS[field]):
            yield invalid(
                (*path, "subresources", "scale", field), f"must start with {' or '.join(_SCALE_PATHS[field])}"
            )


def _conversion(conversion: Data, path: Path) -> Problems:
    webhook = filled(conversion.get("webhook", {}))
    if conversion["strategy"] != "Webhook":
        if webhook:
            yield conflict(path, "can be set only when the strategy is Webhook")
    elif missing := [field for field in ("clientConfig", "conversionReviewVersions") if field not in webhook]:
        yield required((*path, missing[0]), "when the strategy is Webhook")
    else:
        yield from webhooks.call(webhook, "conversionReviewVersions", path)


TABLES = Tables(fields=_FIELDS, kinds={"apiextensions.v1.CustomResourceDefinition": _crd})
