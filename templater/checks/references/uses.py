"""Where an object refers to another by name."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from templater.checks.references.offers import request_part
from templater.checks.references.sources import name_field, variable_sources, volume_sources
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Data, Manifest
from templater.kube.workloads import Workload
from templater.origins import Path
from templater.yamlio.nodes import dig

_GATEWAY_API = "gateway.networking.k8s.io"
_ROUTES = ("HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute")


class Use(NamedTuple):
    """A reference to an object, or to a part of it."""

    kind: str
    name: str
    path: Path
    """To the name, or to the part if there is one."""
    part: str | int | None = None
    namespace: str | None = None
    """None for that of the object that refers."""


def uses_of(manifest: Manifest, workload: Workload | None) -> Iterator[Use]:
    """The object must be as the server reads it."""
    if workload:
        return _of_pod(workload)
    kind = (manifest.group, manifest.kind)
    if kind == ("networking.k8s.io", "Ingress"):
        return _of_ingress(manifest.data.get("spec", {}))
    if kind == ("autoscaling", "HorizontalPodAutoscaler"):
        return _of_autoscaler(manifest)
    if manifest.group == RBAC_GROUP:
        return _of_binding(manifest.data)
    if manifest.group == _GATEWAY_API and manifest.kind in _ROUTES:
        return _of_route(manifest.data)
    return iter(())


def _of_pod(workload: Workload) -> Iterator[Use]:
    pod = workload.pod
    path: Path = workload.pod_path
    if account := pod.get("serviceAccountName"):
        yield Use("ServiceAccount", account, (*path, "serviceAccountName"))
    for index, secret in enumerate(pod.get("imagePullSecrets", ())):
        yield from _of_source("Secret", secret, (*path, "imagePullSecrets", index))
    for index, volume in enumerate(pod.get("volumes", ())):
        here = (*path, "volumes", index)
        for source in volume_sources(volume, here):
            yield from _of_source(source.kind, source.reference, source.path)
        if claim := volume.get("persistentVolumeClaim"):
            yield Use("PersistentVolumeClaim", claim["claimName"], (*here, "persistentVolumeClaim", "claimName"))
    for here, container in workload.containers:
        for source in variable_sources(container, here):
            yield from _of_source(source.kind, source.reference, source.path)


def _of_source(kind: str, source: Data, path: Path) -> list[Use]:
    field = name_field(source)
    if source.get("optional") or not (name := source.get(field)):
        return []
    uses = [Use(kind, name, (*path, field))]
    if "key" in source:
        uses.append(Use(kind, name, (*path, "key"), source["key"]))
    if "items" in source:
        uses += [
            Use(kind, name, (*path, "items", index, "key"), item["key"]) for index, item in enumerate(source["items"])
        ]
    return uses


def _of_ingress(spec: Data) -> Iterator[Use]:
    for index, tls in enumerate(spec.get("tls", ())):
        yield from _of_source("Secret", tls, ("spec", "tls", index))
    yield from _of_backend(spec.get("defaultBackend", {}), ("spec", "defaultBackend"))
    for index, rule in enumerate(spec.get("rules", ())):
        for position, entry in enumerate(rule.get("http", {}).get("paths", ())):
            yield from _of_backend(entry["backend"], ("spec", "rules", index, "http", "paths", position, "backend"))


def _of_backend(backend: Data, path: Path) -> Iterator[Use]:
    service = backend.get("service")
    # With this port, AWS's load balancer controller takes the name for that of an annotation.
    if not service or service.get("port", {}).get("name") == "use-annotation":
        return
    yield Use("Service", service["name"], (*path, "service", "name"))
    for field, port in service.get("port", {}).items():
        if port:
            yield Use("Service", service["name"], (*path, "service", "port", field), port)


def _of_route(route: Data) -> Iterator[Use]:
    """A route's CRD may not be known, so nothing can be assumed of its shape."""
    for index, parent in _maps(dig(route, ("spec", "parentRefs"))):
        name, namespace = parent.get("name"), parent.get("namespace")
        is_gateway = parent.get("kind", "Gateway") == "Gateway" and parent.get("group", _GATEWAY_API) == _GATEWAY_API
        if is_gateway and isinstance(name, str) and isinstance(namespace, str | None):
            yield Use("Gateway", name, ("spec", "parentRefs", index, "name"), namespace=namespace)
    for index, rule in _maps(dig(route, ("spec", "rules"))):
        for position, backend in _maps(rule.get("backendRefs")):
            name, port, namespace = backend.get("name"), backend.get("port"), backend.get("namespace")
            is_service = (backend.get("kind") or "Service") == "Service" and not backend.get("group")
            if is_service and isinstance(name, str) and isinstance(namespace, str | None):
                path = ("spec", "rules", index, "backendRefs", position)
                yield Use("Service", name, (*path, "name"), namespace=namespace)
                if isinstance(port, int):
                    yield Use("Service", name, (*path, "port"), port, namespace)


def _maps(items: Any) -> list[tuple[int, Data]]:
    return [entry for entry in enumerate(items) if isinstance(entry[1], dict)] if isinstance(items, list) else []


def _of_binding(binding: Data) -> Iterator[Use]:
    if (role := binding.get("roleRef", {})).get("kind") == "Role":
        yield Use("Role", role["name"], ("roleRef", "name"))
    for index, subject in enumerate(binding.get("subjects", ())):
        if subject["kind"] == "ServiceAccount":
            yield Use("ServiceAccount", subject["name"], ("subjects", index), namespace=subject.get("namespace"))


def _of_autoscaler(autoscaler: Manifest) -> Iterator[Use]:
    spec = autoscaler.data["spec"]
    kind, name = spec["scaleTargetRef"]["kind"], spec["scaleTargetRef"]["name"]
    yield Use(kind, name, ("spec", "scaleTargetRef", "name"))
    if not spec.get("metrics"):  # it then aims at a share of the CPU request
        yield Use(kind, name, ("spec", "scaleTargetRef"), "cpu")
    for index, metric in enumerate(spec.get("metrics", ())):
        for field in ("resource", "containerResource"):
            source = metric.get(field, {})
            if "averageUtilization" in source.get("target", ()):
                part = request_part(source["name"], source.get("container"))
                yield Use(kind, name, ("spec", "metrics", index, field), part)
