"""A Service's ports, against those of its pods and of other Services."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from templater.checks.placement.selection import PodIndex, Selection
from templater.checks.references.names import MISSING_PORT
from templater.findings import Finding
from templater.kube.affinity import PodSelector
from templater.kube.manifest import Manifest
from templater.wording import suggest


class TargetPort(NamedTuple):
    """A port name that no selected pod has had so far, with a finding that lacks only a hint."""

    selector: PodSelector
    name: str
    finding: Finding


class NodePort(NamedTuple):
    """A fixed node port, with a finding at its line that lacks only a message."""

    number: int
    finding: Finding


def unmet_target_ports(service: Selection, index: PodIndex) -> Iterator[TargetPort]:
    """The named target ports that none of the Service's pods in `index` has."""
    selector, manifest, _ = service
    spec = manifest.data["spec"]
    if spec.get("clusterIP") == "None":  # it gives addresses, and its clients choose the port
        return
    for position, port in enumerate(spec.get("ports", ())):
        name = port.get("targetPort")
        if name and isinstance(name, str) and not _is_served(name, selector, index):
            message = f"no pod that it selects has a port named {name}, so this port leads nowhere"
            finding = manifest.finding(MISSING_PORT, ("spec", "ports", position, "targetPort"), message, None)
            yield TargetPort(selector, name, finding)


def _is_served(name: str, selector: PodSelector, index: PodIndex) -> bool:
    return any(pods.port_names is None or name in pods.port_names for pods in index.select(selector))


def broken_target_ports(ports: Iterable[TargetPort], index: PodIndex) -> Iterator[Finding]:
    """Leaves out the Services that select no pod, which have a finding of their own."""
    for selector, name, finding in ports:
        first = next(index.select(selector), None)
        if first and not _is_served(name, selector, index):
            yield finding._replace(hint=port_hint(name, first.port_names or ()))


def port_hint(wanted: str, names: Collection[str]) -> str:
    """What to do about a port name that is none of these."""
    return suggest(wanted, names) or "name the container's port, or write its number"


def node_ports(service: Manifest) -> Iterator[NodePort]:
    """The node ports that a Service asks for. It must be as the server reads it."""
    hint = "choose another, or leave it out to get a free one"
    for index, port in enumerate(service.data.get("spec", {}).get("ports", ())):
        if port.get("nodePort"):
            path = ("spec", "ports", index, "nodePort")
            yield NodePort(port["nodePort"], service.finding("reference/node-port-taken", path, "", hint))


def taken_twice(own: Iterable[NodePort], of_others: Iterable[NodePort]) -> Iterator[Finding]:
    """A node port belongs to one Service of the cluster, whatever its protocol."""
    holders = {port.number: port.finding for port in of_others}
    for number, finding in own:
        first = holders.setdefault(number, finding)
        if first.subject != finding.subject:
            message = f"{first.object} in {first.namespace} also takes {number}, so the server refuses one of them"
            yield finding._replace(message=message)
