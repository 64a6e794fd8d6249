"""A pod as a whole. A workload whose pods would be refused counts as refused."""

import re
from collections.abc import Hashable

from templater.checks.api import containers, devices, isolation, metadata, pod_annotations, scheduling, volumes
from templater.checks.api.containers import RESOURCES, USER_ID
from templater.checks.api.formats import OR_EMPTY
from templater.checks.api.gates import Gate, Gates
from templater.checks.api.rules import (
    LABELS,
    OPTIONAL,
    REQUIRED,
    Fields,
    GatedFields,
    Tables,
    between,
    conflict,
    each,
    form,
    form_or_empty,
    in_form,
    invalid,
    one_of,
    required,
    unique,
    unique_field,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data
from templater.kube.quantity import INT32_MAX
from templater.kube.resources import amounts, pod_requests, show_amount
from templater.kube.workloads import Keys, Workload
from templater.origins import Path

_FIELDS: Fields = {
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
        "overhead": RESOURCES,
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
        "seLinuxChangePolicy": one_of("Recursive MountOption"),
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
_GATED_FIELDS: GatedFields = {
    Gate.RESOURCE_CLAIMS: {
        "core.v1.PodResourceClaim": {
            "name": form("dns-label"),
            **dict.fromkeys(("resourceClaimName", "resourceClaimTemplateName"), form("dns-subdomain")),
        }
    },
    Gate.HOSTNAME_OVERRIDE: {"core.v1.PodSpec": {"hostnameOverride": form("dns-subdomain") | {"maxLength": 64}}},
    Gate.STRICT_ADDRESSES: {
        "core.v1.PodDNSConfig": {"nameservers": each(form("strict-ip")) | {"maxItems": 3}},
        "core.v1.HostAlias": {"ip": form("strict-ip")},
    },
}

_SYSCTLS_OF_HOST = {
    "hostNetwork": r"net\..*",
    "hostIPC": r"fs\.mqueue\..*|kernel\.(sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)",
}


def pod(workload: Workload, gates: Gates) -> Problems:
    """Every rule that relates the fields of the workload's pod."""
    spec, path = workload.pod, workload.pod_path
    yield from scheduling.placement(workload)
    yield from _containers(workload, gates)
    own = workload.template.get("metadata", ())
    if "annotations" in own:
        yield from pod_annotations.annotations(own["annotations"], spec, (*path[:-1], "metadata", "annotations"))
        if workload.kind.template:
            yield from metadata.annotation_size(own, (*path[:-1], "metadata"))
    if "finalizers" in own:
        yield from metadata.finalizers(own["finalizers"], (*path[:-1], "metadata", "finalizers"))
    if "volumes" in spec:
        yield from volumes.volumes(spec["volumes"], (*path, "volumes"), gates)
    if "securityContext" in spec:
        context = spec["securityContext"]
        yield from containers.profiles(context, (*path, "securityContext"))
        if "sysctls" in context:
            yield from _sysctls(context["sysctls"], spec, (*path, "securityContext", "sysctls"))
    if isolation.has_host_process(spec, workload.containers):
        yield from isolation.host_process(spec, workload.containers, path)
    if "resourceClaims" in spec and Gate.RESOURCE_CLAIMS in gates:
        yield from devices.pod_claims(spec["resourceClaims"], (*path, "resourceClaims"))
    if "resources" in spec and Gate.POD_RESOURCES in gates:
        yield from _own_resources(spec, (*path, "resources"))
        yield from _containers_fit(spec, path)
    if "hostnameOverride" in spec and Gate.HOSTNAME_OVERRIDE in gates:
        for field in filter(spec.get, ("hostNetwork", "setHostnameAsFQDN")):
            yield conflict((*path, "hostnameOverride"), f"cannot be set beside {field}")
    yield from _own_settings(spec, path)


def _sysctls(sysctls: list[Data], spec: Data, path: Path) -> Problems:
    yield from unique_field(sysctls, "name", path)
    for index, sysctl in enumerate(sysctls):
        for field, pattern in _SYSCTLS_OF_HOST.items():
            if spec.get(field) and re.fullmatch(pattern, sysctl["name"].replace("/", ".")):
                yield conflict((*path, index, "name"), f"cannot be set under {field}", "set it on the node")


def _own_resources(spec: Data, path: Path) -> Problems:
    own = spec["resources"]
    if spec.get("os", {}).get("name") == "windows":
        yield conflict(path, "cannot be set when os.name is windows", "set them on the containers")
    if "claims" in own:
        yield conflict((*path, "claims"), "cannot be set for a whole pod", "set them on the containers")
    for side in ("limits", "requests"):
        for name in own.get(side, ()):
            if name not in ("cpu", "memory") and not name.startswith("hugepages-"):
                yield invalid(
                    (*path, side, name), "a whole pod takes only cpu, memory and huge pages", "set it on a container"
                )
    # The server completes a pod's huge pages from its containers', so what seems to be missing may not be.
    yield from (problem for problem in containers.resources(own, path) if problem.rule != "required")


def _containers_fit(spec: Data, path: Path) -> Problems:
    """Whether the containers keep within the requests and limits of the whole pod."""
    own = {side: amounts(spec["resources"].get(side, {})) for side in ("limits", "requests")}
    together = pod_requests({field: spec.get(field, ()) for field in ("containers", "initContainers")})
    for side, bounds in own.items():
        for name, bound in bounds.items():
            if together.get(name, bound) > bound:
                message = f"is below the {show_amount(name, together[name])} that the containers request together"
                yield conflict((*path, "resources", side, name), message, "raise it, or lower theirs")
    for index, item in enumerate(spec["containers"]):
        for name, limit in amounts(item.get("resources", {}).get("limits", {})).items():
            if limit > own["limits"].get(name, limit):
                here = (*path, "containers", index, "resources", "limits", name)
                yield conflict(here, "is above the limit of the whole pod", "lower it, or raise the pod's")


def _own_settings(spec: Data, path: Keys) -> Problems:
    if spec.get("dnsPolicy") == "None" and not spec.get("dnsConfig", {}).get("nameservers"):
        yield required((*path, "dnsConfig", "nameservers"), "when dnsPolicy is None")
    if spec.get("shareProcessNamespace") and spec.get("hostPID"):
        yield conflict((*path, "shareProcessNamespace"), "cannot be true beside hostPID")
    if "serviceAccount" in spec and not spec.get("serviceAccountName"):
        yield from in_form("dns-subdomain" + OR_EMPTY, spec["serviceAccount"], (*path, "serviceAccount"))
    if spec.get("overhead") and not spec.get("runtimeClassName"):
        yield conflict((*path, "overhead"), "needs a runtimeClassName", "remove it; the RuntimeClass fills it in")
    if spec.get("ephemeralContainers"):
        yield conflict((*path, "ephemeralContainers"), "cannot be set when a pod is created")
    if spec.get("schedulingGates"):
        yield from unique_field(spec["schedulingGates"], "name", (*path, "schedulingGates"))
        if spec.get("nodeName"):
            yield conflict((*path, "nodeName"), "cannot be set beside schedulingGates")


def _containers(workload: Workload, gates: Gates) -> Problems:
    spec, path = workload.pod, workload.pod_path
    volume_names = {volume["name"]: None for volume in spec.get("volumes", ())}
    if workload.manifest.kind == "StatefulSet":
        claims = workload.owner_spec.get("volumeClaimTemplates", ())
        volume_names |= {claim.get("metadata", {}).get("name", ""): None for claim in claims}
    found = workload.containers
    if len(found) > 1:
        yield from unique([item["name"] for _, item in found], lambda i: (*found[i][0], "name"), "a container's name")
    for here, item in found:
        yield from containers.container(item, spec, here, gates, init=here[-2] == "initContainers")
        if "volumeMounts" in item or "volumeDevices" in item:
            yield from volumes.mounts(item, volume_names, here)
            if "volumeDevices" in item:
                yield from devices.block_devices(item, spec, (*here, "volumeDevices"))
    if "os" in spec:
        yield from isolation.operating_system(spec, found, path)
    if spec.get("hostUsers") is False:
        yield from isolation.user_namespace(spec, found, path)
    yield from _host_ports(spec, found)


def _host_ports(spec: Data, found: isolation.Placed) -> Problems:
    """The server compares an init container's ports only with each other."""
    field = "containerPort" if spec.get("hostNetwork") else "hostPort"
    sockets: list[Hashable] = []
    paths: list[Path] = []
    for here, item in found:
        for slot, port in enumerate(item.get("ports", ())):
            if port.get(field):
                turn = here if here[-2] == "initContainers" else None
                sockets.append((turn, port.get("hostIP", ""), port.get("protocol") or "TCP", port[field]))
                paths.append((*here, "ports", slot, field))
    if sockets:
        yield from unique(sockets, lambda index: paths[index], "a port on the host")


TABLES = Tables(fields=_FIELDS, gated_fields=_GATED_FIELDS)
