"""A pod as a whole. A workload whose pods would be refused counts as refused."""

from collections.abc import Hashable

from templater.checks.api import containers, metadata, scheduling, volumes
from templater.checks.api.containers import USER_ID
from templater.checks.api.rules import (
    LABELS,
    OPTIONAL,
    REQUIRED,
    Fields,
    between,
    conflict,
    each,
    form,
    form_or_empty,
    one_of,
    required,
    unique,
    unique_field,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data
from templater.kube.quantity import INT32_MAX
from templater.kube.workloads import Keys, Workload
from templater.origins import Path

FIELDS: Fields = {
    "core.v1.Pod": {"spec": REQUIRED},
    "core.v1.PodTemplateSpec": {"spec": REQUIRED},
    "core.v1.PodSpec": {
        "containers": REQUIRED,
        "nodeSelector": LABELS,
        "restartPolicy": one_of("Always OnFailure Never", or_empty=True),
        "dnsPolicy": one_of("ClusterFirst ClusterFirstWithHostNet Default None", or_empty=True),
        "preemptionPolicy": one_of("PreemptLowerPriority Never"),
        "activeDeadlineSeconds": between(1, INT32_MAX),
        "serviceAccountName": form_or_empty("dns-subdomain"),
        "nodeName": form_or_empty("dns-subdomain"),
        "priorityClassName": form_or_empty("dns-subdomain"),
        "runtimeClassName": form("dns-subdomain"),
        "hostname": form_or_empty("dns-label"),
        "subdomain": form_or_empty("dns-label"),
    },
    "core.v1.PodSecurityContext": {
        "runAsUser": USER_ID,
        "runAsGroup": USER_ID,
        "fsGroup": USER_ID,
        "supplementalGroups": each(USER_ID),
        "fsGroupChangePolicy": one_of("Always OnRootMismatch"),
        "supplementalGroupsPolicy": one_of("Merge Strict"),
    },
    "core.v1.Sysctl": {"name": form("sysctl"), "value": OPTIONAL},
    "core.v1.PodDNSConfig": {
        "nameservers": each(form("ip")) | {"maxItems": 3},
        "searches": each(form("search-domain")) | {"maxItems": 32},
    },
    "core.v1.PodDNSConfigOption": {"name": REQUIRED},
    "core.v1.HostAlias": {"ip": form("ip"), "hostnames": each(form("dns-subdomain"))},
    "core.v1.PodOS": {"name": one_of("linux windows")},
    "core.v1.PodReadinessGate": {"conditionType": form("label-key")},
}


def pod(workload: Workload) -> Problems:
    """Every rule that relates the fields of the workload's pod."""
    spec, path = workload.pod, workload.pod_path
    yield from scheduling.placement(spec, workload.labels, path)
    yield from _containers(workload)
    if workload.kind.template and "annotations" in workload.template.get("metadata", ()):
        yield from metadata.annotation_size(workload.template["metadata"], (*path[:-1], "metadata"))
    if "volumes" in spec:
        yield from volumes.volumes(spec["volumes"], (*path, "volumes"))
    if "securityContext" in spec:
        context = spec["securityContext"]
        yield from containers.profiles(context, (*path, "securityContext"))
        yield from unique_field(context.get("sysctls", ()), "name", (*path, "securityContext", "sysctls"))
    if "resources" in spec:
        yield from containers.resources(spec["resources"], (*path, "resources"))
    yield from _own_settings(spec, path)


def _own_settings(spec: Data, path: Keys) -> Problems:
    if spec.get("dnsPolicy") == "None" and not spec.get("dnsConfig", {}).get("nameservers"):
        yield required((*path, "dnsConfig", "nameservers"), "when dnsPolicy is None")
    if spec.get("shareProcessNamespace") and spec.get("hostPID"):
        yield conflict((*path, "shareProcessNamespace"), "cannot be true beside hostPID")
    if spec.get("ephemeralContainers"):
        yield conflict((*path, "ephemeralContainers"), "cannot be set when a pod is created")
    if gates := spec.get("schedulingGates"):
        yield from unique_field(gates, "name", (*path, "schedulingGates"))
        if spec.get("nodeName"):
            yield conflict((*path, "nodeName"), "cannot be set beside schedulingGates")


def _containers(workload: Workload) -> Problems:
    spec, path = workload.pod, workload.pod_path
    volume_names = {volume["name"]: None for volume in spec.get("volumes", ())}
    if workload.manifest.kind == "StatefulSet":
        claims = workload.owner_spec.get("volumeClaimTemplates", ())
        volume_names |= {claim.get("metadata", {}).get("name", ""): None for claim in claims}
    found = [
        (item, (*path, field, index))
        for field in ("containers", "initContainers")
        for index, item in enumerate(spec.get(field, ()))
    ]
    if len(found) > 1:
        yield from unique([item["name"] for item, _ in found], lambda i: (*found[i][1], "name"), "a container's name")
    for item, here in found:
        yield from containers.container(item, spec, here, init=here[-2] == "initContainers")
        if "volumeMounts" in item or "volumeDevices" in item:
            yield from volumes.mounts(item, volume_names, here)
    yield from _host_ports(spec, path)


def _host_ports(spec: Data, path: Keys) -> Problems:
    field = "containerPort" if spec.get("hostNetwork") else "hostPort"
    sockets: list[Hashable] = []
    paths: list[Path] = []
    for index, item in enumerate(spec["containers"]):
        for slot, port in enumerate(item.get("ports", ())):
            if port.get(field):
                sockets.append((port.get("hostIP", ""), port.get("protocol") or "TCP", port[field]))
                paths.append((*path, "containers", index, "ports", slot, field))
    if sockets:
        yield from unique(sockets, lambda index: paths[index], "a port on the host")
