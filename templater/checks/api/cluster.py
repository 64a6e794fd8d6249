"""Priority classes, runtime classes, leases and API services."""

from templater.checks.api.containers import RESOURCES
from templater.checks.api.rules import (
    LABELS,
    NOT_NEGATIVE,
    OPTIONAL,
    PORT,
    POSITIVE,
    REQUIRED,
    UNIQUE,
    Fields,
    Tables,
    between,
    conflict,
    form,
    form_or_empty,
    invalid,
    one_of,
)
from templater.checks.api.scheduling import toleration
from templater.checks.problem import Problems
from templater.kube.manifest import Manifest

_SYSTEM_CLASSES = ("system-cluster-critical", "system-node-critical")

_FIELDS: Fields = {
    "scheduling.v1.PriorityClass": {"value": OPTIONAL, "preemptionPolicy": one_of("PreemptLowerPriority Never")},
    "node.v1.RuntimeClass": {"handler": form("dns-label")},
    "node.v1.Overhead": {"podFixed": RESOURCES},
    "node.v1.Scheduling": {"nodeSelector": LABELS, "tolerations": UNIQUE},
    "coordination.v1.LeaseSpec": {"leaseDurationSeconds": POSITIVE, "leaseTransitions": NOT_NEGATIVE},
    "apiregistration.v1.APIService": {"spec": REQUIRED},
    "apiregistration.v1.APIServiceSpec": {
        "group": form_or_empty("dns-subdomain"),
        "version": REQUIRED | form("service-name"),
        "groupPriorityMinimum": between(1, 20000),
        "versionPriority": between(1, 1000),
    },
    "apiregistration.v1.ServiceReference": {"name": REQUIRED, "namespace": REQUIRED, "port": PORT},
}


def _priority_class(manifest: Manifest) -> Problems:
    if manifest.name in _SYSTEM_CLASSES:
        return
    if manifest.name.startswith("system-"):
        yield invalid(("metadata", "name"), "must not start with `system-`, which Kubernetes keeps for its own")
    if manifest.data.get("value", 0) > 10**9:
        yield invalid(("value",), "must be at most 1000000000")


def _runtime_class(manifest: Manifest) -> Problems:
    for index, item in enumerate(manifest.data.get("scheduling", {}).get("tolerations", ())):
        yield from toleration(item, ("scheduling", "tolerations", index))


def _api_service(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if manifest.name != (name := f"{spec['version']}.{spec.get('group', '')}"):
        yield invalid(("metadata", "name"), f"must be {name}, from the version and the group")
    if "service" not in spec:
        for field in filter(spec.get, ("caBundle", "insecureSkipTLSVerify")):
            yield conflict(("spec", field), "cannot be set without a service", "add the service")
    elif spec.get("caBundle") and spec.get("insecureSkipTLSVerify"):
        yield conflict(("spec", "insecureSkipTLSVerify"), "cannot be true beside caBundle", "keep one")


TABLES = Tables(
    fields=_FIELDS,
    kinds={
        "scheduling.v1.PriorityClass": _priority_class,
        "node.v1.RuntimeClass": _runtime_class,
        "apiregistration.v1.APIService": _api_service,
    },
)
