"""What a pod takes from a node: resources and host ports."""

from collections import Counter
from typing import NamedTuple

from templater.kube.manifest import Data
from templater.kube.quantity import UNIT, parse_quantity
from templater.kube.workloads import is_sidecar, running_containers


class HostPort(NamedTuple):
    port: int
    protocol: str
    address: str

    def clashes(self, other: "HostPort") -> bool:
        return self[:2] == other[:2] and (self.address == other.address or "0.0.0.0" in (self.address, other.address))


def amounts(quantities: Data) -> dict[str, int]:
    """Each quantity in billionths. One that cannot be read is 0."""
    return {name: parse_quantity(value) or 0 for name, value in quantities.items()}


def _own_requests(container: Data) -> Counter[str]:
    resources = container.get("resources", {})
    return Counter(amounts(resources.get("limits", {}) | resources.get("requests", {})))


def pod_requests(pod: Data) -> dict[str, int]:
    """The most that the pod needs at any time, with itself counted under `pods`. A limit stands in for a request."""
    sidecars: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    for container in pod.get("initContainers", ()):
        running = sidecars + _own_requests(container)
        peak |= running
        if is_sidecar(container):
            sidecars = running
    total = sum(map(_own_requests, pod["containers"]), sidecars) | peak
    whole = pod.get("resources", {})
    requests = Counter(amounts(whole.get("limits", {})) | dict(total) | amounts(whole.get("requests", {})))
    return dict(requests + Counter(amounts(pod.get("overhead", {})))) | {"pods": UNIT}


def host_ports(pod: Data) -> tuple[HostPort, ...]:
    """The node's ports that the pod holds while it runs."""
    field = "containerPort" if pod.get("hostNetwork") else "hostPort"
    return tuple(
        HostPort(port[field], port.get("protocol") or "TCP", port.get("hostIP") or "0.0.0.0")
        for container in running_containers(pod)
        for port in container.get("ports", ())
        if port.get(field)
    )


def show_amount(resource: str, amount: int) -> str:
    """An amount in billionths as a quantity, rounded for reading."""
    if resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-"):
        return f"{amount / UNIT / 2**30:.3g}Gi" if amount >= UNIT * 2**30 else f"{amount / UNIT / 2**20:.4g}Mi"
    return f"{amount // UNIT}" if amount % UNIT == 0 else f"{amount * 1000 // UNIT}m"
