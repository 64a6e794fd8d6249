"""Endpoints and EndpointSlices."""

from templater.checks.api.gates import Gate
from templater.checks.api.networking import port_names
from templater.checks.api.rules import (
    OPTIONAL,
    PORT,
    PROTOCOL,
    REQUIRED,
    UNIQUE,
    Fields,
    GatedFields,
    Tables,
    form,
    form_or_empty,
    in_form,
    one_of,
    required,
    unique,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Manifest

_ADDRESS_FORMS = {"IPv4": ("ipv4", "reachable-ip"), "IPv6": ("ipv6", "reachable-ip"), "FQDN": ("domain",)}
_PORT = {"name": form_or_empty("dns-label"), "appProtocol": form("label-key")}
_NODE = form("dns-subdomain")
_HINTS = UNIQUE | {"maxItems": 8}

_FIELDS: Fields = {
    "core.v1.EndpointAddress": {"ip": form("ip"), "hostname": form_or_empty("dns-label"), "nodeName": _NODE},
    "core.v1.EndpointPort": _PORT | {"port": PORT, "protocol": PROTOCOL},
    "discovery.v1.EndpointSlice": {
        "addressType": one_of(" ".join(_ADDRESS_FORMS)),
        "endpoints": OPTIONAL | {"maxItems": 1000},
    },
    "discovery.v1.Endpoint": {
        "addresses": REQUIRED | {"maxItems": 100},
        "hostname": form("dns-label"),
        "nodeName": _NODE,
    },
    "discovery.v1.EndpointPort": _PORT | {"protocol": one_of("TCP UDP SCTP")},
    "discovery.v1.EndpointHints": {"forZones": _HINTS},
    "discovery.v1.ForZone": {"name": OPTIONAL | form("label-value")},
}
_GATED_FIELDS: GatedFields = {
    Gate.SAME_ZONE_TRAFFIC: {
        "discovery.v1.EndpointHints": {"forNodes": _HINTS},
        "discovery.v1.ForNode": {"name": _NODE},
    },
    Gate.STRICT_ADDRESSES: {"core.v1.EndpointAddress": {"ip": form("strict-ip")}},
}


def _endpoints(manifest: Manifest) -> Problems:
    for index, subset in enumerate(manifest.data.get("subsets", ())):
        path = ("subsets", index)
        if not subset.get("addresses") and not subset.get("notReadyAddresses"):
            yield required((*path, "addresses"), "unless there are notReadyAddresses")
        for field in ("addresses", "notReadyAddresses"):
            for position, address in enumerate(subset.get(field, ())):
                yield from in_form("reachable-ip", address["ip"], (*path, field, position, "ip"))
        yield from port_names(subset.get("ports", ()), (*path, "ports"))


def _slice(manifest: Manifest) -> Problems:
    for name in _ADDRESS_FORMS.get(manifest.data["addressType"], ()):
        yield from _addresses(manifest, name)
    names = [(port.get("name", ""),) for port in manifest.data.get("ports", ())]
    yield from unique(names, lambda index: ("ports", index, "name"), "an earlier port's name, or its lack of one")


def _strict_slice(manifest: Manifest) -> Problems:
    if manifest.data["addressType"] != "FQDN":
        yield from _addresses(manifest, "strict-ip")


def _addresses(manifest: Manifest, address_form: str) -> Problems:
    for index, endpoint in enumerate(manifest.data.get("endpoints", ())):
        for position, address in enumerate(endpoint["addresses"]):
            yield from in_form(address_form, address, ("endpoints", index, "addresses", position))


TABLES = Tables(
    fields=_FIELDS,
    gated_fields=_GATED_FIELDS,
    kinds={"core.v1.Endpoints": _endpoints, "discovery.v1.EndpointSlice": _slice},
    gated_kinds={Gate.STRICT_ADDRESSES: {"discovery.v1.EndpointSlice": _strict_slice}},
)
