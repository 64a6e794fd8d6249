"""The references that stay inside one workload."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from templater.checks.references.names import MISSING_PORT
from templater.checks.references.offers import Name, Offer
from templater.checks.references.ports import port_hint
from templater.checks.references.sources import env_from_sources
from templater.findings import Finding
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import UNIT, parse_quantity
from templater.kube.workloads import (
    Workload,
    WorkloadKey,
    network_actions,
    port_names,
    workload_key,
)
from templater.origins import Path

_EXPANSION = re.compile(r"\$\$|\$\(([^()]*)\)")
# `kubectl get` shows larger amounts in `m` too, when they are not whole: 1.2Gi is 1288490188800m.
_LEAST_MEANT = 2**20 * UNIT


def mistakes_within(
    workload: Workload, autoscaled: Collection[WorkloadKey], offers: Mapping[Name, Offer]
) -> Iterator[Finding]:
    """`offers` are those of the workload's own release."""
    manifest = workload.manifest
    if workload.kind.scales and "replicas" in workload.owner_spec and workload_key(manifest) in autoscaled:
        message = "an autoscaler sets this count too, and each apply resets it"
        hint = "leave replicas out, and set the autoscaler's minimum"
        yield manifest.finding("reference/autoscaled-replicas", workload.kind.replicas_path, message, hint)
    for path, container in workload.containers:
        yield from _unknown_ports(manifest, container, path)
        yield from _early_variables(manifest, container, path, offers)
    yield from _millibytes(manifest, _sizes(workload))


def _unknown_ports(manifest: Manifest, container: Data, path: Path) -> Iterator[Finding]:
    for keys, action in network_actions(container):
        if isinstance(wanted := action.get("port"), str):
            names = port_names(container)
            if wanted not in names:
                message = f"this container has no port named {wanted}, so this always fails"
                yield manifest.finding(MISSING_PORT, (*path, *keys, "port"), message, port_hint(wanted, names))


def _early_variables(
    manifest: Manifest, container: Data, path: Path, offers: Mapping[Name, Offer]
) -> Iterator[Finding]:
    variables = container.get("env", ())
    expanding = [(index, item["value"]) for index, item in enumerate(variables) if "$(" in item.get("value", "")]
    if not expanding:
        return
    first_set = {item["name"]: index for index, item in reversed(list(enumerate(variables)))}
    for index, value in expanding:
        for name in dict.fromkeys(_EXPANSION.findall(value)):
            if first_set.get(name, -1) > index and not _may_come_first(name, container, manifest.namespace, offers):
                message = f"{name} is set later in the list, so $({name}) stays as it is written"
                hint = f"set {name} before {variables[index]['name']}"
                yield manifest.finding("reference/variable-order", (*path, "env", index, "value"), message, hint)


def _may_come_first(variable: str, container: Data, namespace: str, offers: Mapping[Name, Offer]) -> bool:
    """`envFrom` is read before `env`, and a source whose keys are not known may set anything."""
    for source in env_from_sources(container):
        offer = offers.get((namespace, source.kind, source.name))
        keys = offer.parts if offer else None
        if variable.startswith(source.prefix) and (not keys or variable.removeprefix(source.prefix) in keys):
            return True
    return False


def millibytes_of_claim(claim: Manifest) -> Iterator[Finding]:
    """The claim must be as the server reads it."""
    return _millibytes(claim, _byte_amounts(claim.data.get("spec", {}), ("spec",)))


def _sizes(workload: Workload) -> Iterator[tuple[Path, str | float]]:
    """Each amount of bytes in a workload."""
    for path, container in workload.containers:
        yield from _byte_amounts(container, path)
    for index, volume in enumerate(workload.pod.get("volumes", ())):
        if limit := volume.get("emptyDir", {}).get("sizeLimit"):
            yield (*workload.pod_path, "volumes", index, "emptyDir", "sizeLimit"), limit
    if workload.manifest.kind == "StatefulSet":
        for index, claim in enumerate(workload.owner_spec.get("volumeClaimTemplates", ())):
            yield from _byte_amounts(claim.get("spec", {}), ("spec", "volumeClaimTemplates", index, "spec"))


def _byte_amounts(holder: Data, path: Path) -> Iterator[tuple[Path, str | float]]:
    resources = holder.get("resources", {})
    for field in ("requests", "limits"):
        for resource, amount in resources.get(field, {}).items():
            if resource in ("memory", "ephemeral-storage", "storage"):
                yield (*path, "resources", field, resource), amount


def _millibytes(manifest: Manifest, amounts: Iterable[tuple[Path, str | float]]) -> Iterator[Finding]:
    for path, amount in amounts:
        if _is_in_millibytes(amount):
            message = f"{amount} is in thousandths of a byte"
            yield manifest.finding("reference/millibytes", path, message, f"did you mean {str(amount)[:-1]}Mi?")


def _is_in_millibytes(amount: str | float) -> bool:
    return str(amount).endswith("m") and 0 < (parse_quantity(amount) or 0) < _LEAST_MEANT
