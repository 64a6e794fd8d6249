"""Names, labels, annotations and label selectors."""

from templater.checks.api.gates import Gate, Gates
from templater.checks.api.rules import (
    LABELS,
    Fields,
    Tables,
    conflict,
    each,
    entries,
    form,
    in_form,
    invalid,
    one_of,
    required,
)
from templater.checks.problem import Problems
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Data, Manifest
from templater.kube.text_forms import as_prefix
from templater.origins import Path

_FIELDS: Fields = {
    "meta.v1.ObjectMeta": {
        "labels": LABELS,
        "annotations": entries("annotation-key"),
        "finalizers": each(form("label-key")),
    },
    "core.v1.NamespaceSpec": {"finalizers": each(form("label-key"))},
    "meta.v1.LabelSelector": {"matchLabels": LABELS},
    "meta.v1.LabelSelectorRequirement": {
        "key": form("label-key"),
        "operator": one_of("In NotIn Exists DoesNotExist"),
        "values": each(form("label-value")),
    },
}

_ANNOTATION_BYTES = 256 * 1024
_STANDARD_FINALIZERS = ("kubernetes", "orphan", "foregroundDeletion")
_STRICT_FINALIZER_GROUPS = (
    *("", "apps", "autoscaling", "batch", RBAC_GROUP),
    *(f"{name}.k8s.io" for name in ("discovery", "flowcontrol.apiserver", "networking", "scheduling", "storage")),
)
_NAME_FORMS = {
    ("", "Namespace"): "dns-label",
    ("", "Service"): "service-name",
    ("apps", "StatefulSet"): "dns-label",
    ("", "Event"): "path-segment",
    ("apiregistration.k8s.io", "APIService"): "path-segment",
    ("certificates.k8s.io", "CertificateSigningRequest"): "path-segment",
    ("certificates.k8s.io", "ClusterTrustBundle"): "path-segment",
    ("networking.k8s.io", "IPAddress"): "ip",
    ("policy", "PodDisruptionBudget"): "path-segment",
    **{(RBAC_GROUP, kind): "path-segment" for kind in "Role RoleBinding ClusterRole ClusterRoleBinding".split()},
}


def object_metadata(manifest: Manifest, namespaced: bool, gates: Gates) -> Problems:
    """The object's name, namespace, annotations and finalizers."""
    metadata = manifest.metadata
    name_form = _NAME_FORMS.get((manifest.group, manifest.kind), "dns-subdomain")
    if name_form == "service-name" and Gate.RELAXED_SERVICE_NAMES in gates:
        name_form = "dns-label"
    if manifest.name:
        yield from in_form(name_form, manifest.name, ("metadata", "name"))
    elif not metadata.get("generateName"):
        yield required(("metadata", "name"))
    if prefix := metadata.get("generateName"):
        yield from in_form(name_form, as_prefix(prefix), ("metadata", "generateName"))
    if namespaced:
        yield from in_form("dns-label", manifest.namespace, ("metadata", "namespace"))
    if "annotations" in metadata:
        yield from annotation_size(metadata, ("metadata",))
    if "finalizers" in metadata and manifest.group in _STRICT_FINALIZER_GROUPS:
        yield from finalizers(metadata["finalizers"], ("metadata", "finalizers"))


def finalizers(names: list[str], path: Path) -> Problems:
    for index, name in enumerate(names):
        if "/" not in name and name not in _STANDARD_FINALIZERS:
            yield invalid((*path, index), "must have a domain", "write example.com/NAME")


def annotation_size(metadata: Data, path: Path) -> Problems:
    annotations = metadata.get("annotations", {})
    if len("".join((*annotations, *annotations.values())).encode()) > _ANNOTATION_BYTES:
        yield invalid((*path, "annotations"), "must be at most 256 KiB in all", "move large data to a ConfigMap")


def selector(data: Data | None, path: Path) -> Problems:
    """A label selector, which may be absent."""
    if not data:
        return
    for index, requirement in enumerate(data.get("matchExpressions", ())):
        yield from value_count(requirement, (*path, "matchExpressions", index))


def value_count(requirement: Data, path: Path) -> Problems:
    """Whether a selector's requirement has as many values as its operator takes."""
    operator, values = requirement["operator"], requirement.get("values", ())
    if operator in ("In", "NotIn") and not values:
        yield required((*path, "values"), f"for the operator {operator}", "list a value, or use Exists or DoesNotExist")
    elif operator in ("Exists", "DoesNotExist") and values:
        yield conflict((*path, "values"), f"must be empty for the operator {operator}", "remove it, or use In or NotIn")
    elif operator in ("Gt", "Lt") and len(values) != 1:
        yield invalid((*path, "values"), f"must be exactly one number for the operator {operator}")


def _namespace(manifest: Manifest) -> Problems:
    return finalizers(manifest.data.get("spec", {}).get("finalizers", []), ("spec", "finalizers"))


TABLES = Tables(fields=_FIELDS, kinds={"core.v1.Namespace": _namespace})
