"""Services, Ingresses and network policies."""

from templater.checks.api import metadata
from templater.checks.api.formats import lies_within
from templater.checks.api.gates import Gate
from templater.checks.api.rules import (
    LABELS,
    OPTIONAL,
    PORT,
    PORT_OR_NAME,
    PORT_OR_UNSET,
    PROTOCOL,
    REQUIRED,
    Fields,
    GatedFields,
    Tables,
    conflict,
    each,
    exactly_one,
    filled,
    form,
    form_or_empty,
    in_form,
    invalid,
    one_of,
    only_for,
    required,
    unique,
    unique_field,
)
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data, Manifest
from templater.origins import Path

_FIELDS: Fields = {
    "core.v1.Service": {"spec": REQUIRED},
    "core.v1.ServiceSpec": {
        "type": one_of("ClusterIP NodePort LoadBalancer ExternalName", or_empty=True),
        "selector": LABELS,
        "clusterIP": form_or_empty("cluster-ip"),
        "clusterIPs": each(form("cluster-ip")) | {"maxItems": 2},
        "externalIPs": each(form("ip")),
        "sessionAffinity": one_of("ClientIP None", or_empty=True),
        "externalTrafficPolicy": one_of("Cluster Local", or_empty=True),
        "internalTrafficPolicy": one_of("Cluster Local"),
        "ipFamilies": each(one_of("IPv4 IPv6")),
        "ipFamilyPolicy": one_of("SingleStack PreferDualStack RequireDualStack"),
        "trafficDistribution": one_of("PreferClose"),
        "loadBalancerClass": form("label-key"),
        "healthCheckNodePort": PORT_OR_UNSET,
    },
    "core.v1.ServicePort": {
        "name": form_or_empty("dns-label"),
        "port": PORT,
        "targetPort": PORT_OR_UNSET | form_or_empty("port-name"),
        "nodePort": PORT_OR_UNSET,
        "protocol": PROTOCOL,
        "appProtocol": form("label-key"),
    },
    "networking.v1.Ingress": {"spec": REQUIRED},
    "networking.v1.IngressSpec": {"ingressClassName": form("dns-subdomain")},
    "networking.v1.IngressClass": {"spec": REQUIRED},
    "networking.v1.IngressClassSpec": {"controller": REQUIRED | form("domain-path")},
    "networking.v1.IngressClassParametersReference": {
        "apiGroup": form("dns-subdomain"),
        **dict.fromkeys(("kind", "name"), form("path-segment")),
        "namespace": form("dns-label"),
        "scope": one_of("Cluster Namespace"),
    },
    "networking.v1.IngressRule": {"host": form_or_empty("ingress-host")},
    "networking.v1.IngressTLS": {"hosts": each(form("host")), "secretName": form_or_empty("dns-subdomain")},
    "networking.v1.HTTPIngressRuleValue": {"paths": REQUIRED},
    "networking.v1.HTTPIngressPath": {"pathType": one_of("Exact Prefix ImplementationSpecific")},
    "networking.v1.IngressServiceBackend": {"name": form("service-name"), "port": REQUIRED},
    "networking.v1.ServiceBackendPort": {"name": form_or_empty("port-name"), "number": PORT_OR_UNSET},
    "networking.v1.NetworkPolicySpec": {
        "podSelector": OPTIONAL,
        "policyTypes": each(one_of("Ingress Egress")) | {"maxItems": 2},
    },
    "networking.v1.NetworkPolicyPort": {"port": PORT_OR_NAME, "protocol": one_of("TCP UDP SCTP"), "endPort": PORT},
    "networking.v1.IPBlock": {"cidr": form("cidr"), "except": each(form("cidr"))},
}
_GATED_FIELDS: GatedFields = {
    Gate.SAME_ZONE_TRAFFIC: {
        "core.v1.ServiceSpec": {"trafficDistribution": one_of("PreferClose PreferSameZone PreferSameNode")}
    },
    Gate.RELAXED_SERVICE_NAMES: {"networking.v1.IngressServiceBackend": {"name": form("dns-label")}},
    Gate.STRICT_ADDRESSES: {
        "core.v1.ServiceSpec": {
            "clusterIP": form_or_empty("strict-cluster-ip"),
            "clusterIPs": each(form("strict-cluster-ip")) | {"maxItems": 2},
            "externalIPs": each(form("strict-ip")),
        },
        "networking.v1.IPBlock": {"cidr": form("strict-cidr"), "except": each(form("strict-cidr"))},
    },
}

_BALANCER_FIELDS = ("loadBalancerSourceRanges", "loadBalancerClass", "healthCheckNodePort")
_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_TOPOLOGY_MODE = "service.kubernetes.io/topology-mode"
_TOPOLOGY_HINTS = "service.kubernetes.io/topology-aware-hints"


def _service(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    kind = spec.get("type") or "ClusterIP"
    yield from _service_address(spec, kind)
    yield from _service_ports(spec.get("ports", ()), kind)
    yield from _load_balancer(spec, kind)
    yield from _service_traffic(spec, kind)
    if "annotations" in manifest.metadata:
        yield from _service_annotations(manifest.annotations, kind)
    if kind == "LoadBalancer":
        yield from _source_ranges(manifest, "cidr")


def _service_annotations(annotations: Data, kind: str) -> Problems:
    path = ("metadata", "annotations")
    if _SOURCE_RANGES in annotations and kind != "LoadBalancer":
        yield conflict((*path, _SOURCE_RANGES), "can be set only when the type is LoadBalancer")
    if _TOPOLOGY_HINTS in annotations and annotations.get(_TOPOLOGY_MODE) not in (None, annotations[_TOPOLOGY_HINTS]):
        yield conflict((*path, _TOPOLOGY_HINTS), f"differs from the annotation {_TOPOLOGY_MODE}")


def _service_address(spec: Data, kind: str) -> Problems:
    headless = spec.get("clusterIP") == "None"
    if kind == "ExternalName":
        yield from in_form("external-name", spec.get("externalName", ""), ("spec", "externalName"))
        for field in ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"):
            if spec.get(field):
                yield conflict(("spec", field), "cannot be set when the type is ExternalName")
    elif headless and kind != "ClusterIP":
        yield conflict(("spec", "clusterIP"), f"cannot be None when the type is {kind}")
    elif not headless and not spec.get("ports"):
        yield required(("spec", "ports"), "unless the Service is headless")
    if spec.get("clusterIPs") and spec["clusterIPs"][0] != spec.get("clusterIP"):
        yield conflict(("spec", "clusterIPs"), "must start with the clusterIP", "set both, or only clusterIP")
    if "ipFamilies" in spec or "clusterIPs" in spec:
        yield from _families(spec)
    for index, address in enumerate(spec.get("externalIPs", ())):
        yield from in_form("reachable-ip", address, ("spec", "externalIPs", index))


def _families(spec: Data) -> Problems:
    families, addresses = spec.get("ipFamilies", ()), spec.get("clusterIPs", ())
    yield from unique(families, lambda index: ("spec", "ipFamilies", index), "an earlier family")
    if len(addresses) > 1 and ("None" in addresses or (":" in addresses[0]) == (":" in addresses[1])):
        yield invalid(("spec", "clusterIPs"), "must be None alone, or at most one address of each family")
    elif max(len(families), len(addresses)) > 1 and spec.get("ipFamilyPolicy") == "SingleStack":
        yield conflict(("spec", "ipFamilyPolicy"), "cannot be SingleStack with two families", "use PreferDualStack")


def _load_balancer(spec: Data, kind: str) -> Problems:
    if kind != "LoadBalancer":
        message = "can be set only when the type is LoadBalancer"
        for field in _BALANCER_FIELDS:
            if spec.get(field):
                yield conflict(("spec", field), message)
        if "allocateLoadBalancerNodePorts" in spec:
            yield conflict(("spec", "allocateLoadBalancerNodePorts"), message)
    elif spec.get("healthCheckNodePort") and spec.get("externalTrafficPolicy") != "Local":
        yield conflict(("spec", "healthCheckNodePort"), "needs externalTrafficPolicy: Local")


def _source_ranges(manifest: Manifest, network_form: str) -> Problems:
    """The annotation counts only where the field is empty."""
    if networks := manifest.data["spec"].get("loadBalancerSourceRanges"):
        for index, network in enumerate(networks):
            yield from in_form(network_form, network.strip(), ("spec", "loadBalancerSourceRanges", index))
    elif annotated := manifest.annotations.get(_SOURCE_RANGES, "").strip():
        for network in annotated.split(","):
            yield from in_form(network_form, network.strip(), ("metadata", "annotations", _SOURCE_RANGES))


def _service_traffic(spec: Data, kind: str) -> Problems:
    external = kind in ("NodePort", "LoadBalancer") or (kind == "ClusterIP" and spec.get("externalIPs"))
    if spec.get("externalTrafficPolicy") and not external:
        yield conflict(("spec", "externalTrafficPolicy"), "can be set only on a Service that is reached from outside")
    if spec.get("sessionAffinity") == "ClientIP":
        timeout = spec.get("sessionAffinityConfig", {}).get("clientIP", {}).get("timeoutSeconds", 1)
        if not 0 < timeout <= 86400:
            yield invalid(("spec", "sessionAffinityConfig", "clientIP", "timeoutSeconds"), "must be from 1 to 86400")


def _service_ports(ports: list[Data], kind: str) -> Problems:
    path = ("spec", "ports")
    for index, port in enumerate(ports):
        if kind == "ClusterIP" and port.get("nodePort"):
            yield conflict(
                (*path, index, "nodePort"), "cannot be set when the type is ClusterIP", "use the type NodePort"
            )
    if len(ports) > 1:
        yield from port_names(ports, path)
        yield from unique_field(ports, "name", path)
        yield from _unique_numbers(ports, "port")
        yield from _unique_numbers(ports, "nodePort")


def port_names(ports: list[Data], path: Path) -> Problems:
    """Of several ports, each needs a name."""
    for index, port in enumerate(ports):
        if len(ports) > 1 and not port.get("name"):
            yield required((*path, index, "name"), "when there are several ports")


def _unique_numbers(ports: list[Data], field: str) -> Problems:
    keys = [port.get(field) and (port[field], port.get("protocol") or "TCP") for port in ports]
    return unique(keys, lambda index: ("spec", "ports", index, field), f"an earlier {field}")


def _ingress(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if "defaultBackend" in spec:
        yield from _backend(spec["defaultBackend"], ("spec", "defaultBackend"))
    elif not spec.get("rules"):
        yield required(("spec", "rules"), "unless there is a defaultBackend")
    annotated = manifest.annotation("kubernetes.io/ingress.class")
    if annotated is not None and spec.get("ingressClassName", annotated) != annotated:
        message = "differs from the annotation kubernetes.io/ingress.class"
        yield conflict(("spec", "ingressClassName"), message, "remove the annotation")
    for index, rule in enumerate(spec.get("rules", ())):
        for position, entry in enumerate(rule.get("http", {}).get("paths", ())):
            yield from _http_path(entry, ("spec", "rules", index, "http", "paths", position))


def _http_path(entry: Data, path: Path) -> Problems:
    yield from _backend(entry["backend"], (*path, "backend"))
    route = entry.get("path", "")
    strict = entry["pathType"] != "ImplementationSpecific"
    if route or strict:
        yield from in_form("absolute-path", route, (*path, "path"))
    if strict and route != "/" and _is_unclean(route):
        yield invalid((*path, "path"), "must not hold `//`, `/./`, `/../` or `%2f`")


def _is_unclean(route: str) -> bool:
    return route.endswith(("/.", "/..")) or any(part in route for part in ("//", "/./", "/../", "%2f", "%2F"))


def _backend(backend: Data, path: Path) -> Problems:
    yield from exactly_one(backend, ("service", "resource"), path)
    if "service" in backend:
        yield from exactly_one(filled(backend["service"]["port"]), ("name", "number"), (*path, "service", "port"))
    for field, value in backend.get("resource", {}).items():
        yield from in_form(
            "dns-subdomain" if field == "apiGroup" else "path-segment", value, (*path, "resource", field)
        )


def _ingress_class(manifest: Manifest) -> Problems:
    parameters = {"scope": "Cluster"} | manifest.data["spec"].get("parameters", {})
    return only_for(parameters, "scope", {"Namespace": "namespace"}, ("spec", "parameters"))


def _network_policy(manifest: Manifest) -> Problems:
    spec = manifest.data.get("spec", {})
    yield from metadata.selector(spec.get("podSelector"), ("spec", "podSelector"))
    for direction, peers in (("ingress", "from"), ("egress", "to")):
        for index, rule in enumerate(spec.get(direction, ())):
            for position, peer in enumerate(rule.get(peers, ())):
                yield from _peer(peer, ("spec", direction, index, peers, position))
            for position, port in enumerate(rule.get("ports", ())):
                if "endPort" in port and not (isinstance(port.get("port"), int) and port["port"] <= port["endPort"]):
                    here = ("spec", direction, index, "ports", position, "endPort")
                    yield conflict(here, "needs a port number that is not above it", None)


def _peer(peer: Data, path: Path) -> Problems:
    if not peer:
        yield Problem("required", path, "needs a podSelector, namespaceSelector or ipBlock", "add one")
    elif "ipBlock" in peer and len(peer) > 1:
        yield conflict((*path, "ipBlock"), "cannot be set beside a selector", "make it an item of its own")
    for index, part in enumerate(peer.get("ipBlock", {}).get("except", ())):
        if not lies_within(part, peer["ipBlock"]["cidr"]):
            yield conflict((*path, "ipBlock", "except", index), "must be a smaller network within the cidr")
    for field in ("podSelector", "namespaceSelector"):
        yield from metadata.selector(peer.get(field), (*path, field))


TABLES = Tables(
    fields=_FIELDS,
    gated_fields=_GATED_FIELDS,
    kinds={
        "core.v1.Service": _service,
        "networking.v1.Ingress": _ingress,
        "networking.v1.IngressClass": _ingress_class,
        "networking.v1.NetworkPolicy": _network_policy,
    },
    gated_kinds={Gate.STRICT_ADDRESSES: {"core.v1.Service": lambda manifest: _source_ranges(manifest, "strict-cidr")}},
)
