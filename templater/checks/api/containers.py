"""Containers: ports, environment, probes, resources and security."""

import re
from collections.abc import Sequence

from templater.checks.api import devices
from templater.checks.api.gates import Gate, Gates
from templater.checks.api.rules import (
    AMOUNT,
    NOT_NEGATIVE,
    OPTIONAL,
    PORT,
    PORT_OR_NAME,
    PORT_OR_UNSET,
    POSITIVE,
    PROTOCOL,
    REQUIRED,
    Fields,
    GatedFields,
    Tables,
    conflict,
    entries,
    exactly_one,
    form,
    form_or_empty,
    in_form,
    invalid,
    one_of,
    required,
    unique_field,
)
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data
from templater.kube.quantity import INT32_MAX, UNIT, canonical_quantity, parse_quantity
from templater.kube.workloads import PROBES, is_sidecar
from templater.origins import Path

_NAMED = {"name": REQUIRED | form("dns-subdomain")}
_KEY_SELECTOR = _NAMED | {"key": form("config-key")}
RESOURCES = entries("resource-name", AMOUNT)
_PROFILE = {"type": one_of("Localhost RuntimeDefault Unconfined")}
USER_ID = {"minimum": 0, "maximum": INT32_MAX}

_FIELDS: Fields = {
    "core.v1.Container": {
        "name": form("dns-label"),
        "image": REQUIRED | form("trimmed"),
        "imagePullPolicy": one_of("Always IfNotPresent Never", or_empty=True),
        "terminationMessagePolicy": one_of("File FallbackToLogsOnError", or_empty=True),
    },
    "core.v1.ContainerPort": {
        "name": form_or_empty("port-name"),
        "containerPort": PORT,
        "hostPort": PORT_OR_UNSET,
        "protocol": PROTOCOL,
    },
    "core.v1.ContainerResizePolicy": {
        "resourceName": one_of("cpu memory"),
        "restartPolicy": one_of("NotRequired RestartContainer"),
    },
    "core.v1.EnvVar": {"name": form("env-name")},
    "core.v1.EnvFromSource": {"prefix": form_or_empty("env-name")},
    "core.v1.ConfigMapEnvSource": {"name": REQUIRED | form("name-prefix")},
    "core.v1.SecretEnvSource": {"name": REQUIRED | form("name-prefix")},
    "core.v1.ConfigMapKeySelector": _KEY_SELECTOR,
    "core.v1.SecretKeySelector": _KEY_SELECTOR,
    "core.v1.ObjectFieldSelector": {"apiVersion": one_of("v1", or_empty=True)},
    "core.v1.Probe": {
        **dict.fromkeys(
            ("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"),
            NOT_NEGATIVE,
        ),
        "terminationGracePeriodSeconds": POSITIVE,
    },
    "core.v1.ExecAction": {"command": REQUIRED},
    "core.v1.HTTPGetAction": {"port": PORT_OR_NAME, "scheme": one_of("HTTP HTTPS", or_empty=True)},
    "core.v1.HTTPHeader": {"name": form("header-name"), "value": OPTIONAL},
    "core.v1.TCPSocketAction": {"port": PORT_OR_NAME},
    "core.v1.GRPCAction": {"port": PORT},
    "core.v1.SleepAction": {"seconds": OPTIONAL | NOT_NEGATIVE},
    "core.v1.ResourceRequirements": {"limits": RESOURCES, "requests": RESOURCES},
    "core.v1.SecurityContext": {"runAsUser": USER_ID, "runAsGroup": USER_ID, "procMount": one_of("Default Unmasked")},
    "core.v1.SeccompProfile": _PROFILE | {"localhostProfile": form("relative-path")},
    "core.v1.AppArmorProfile": _PROFILE | {"localhostProfile": form("trimmed") | {"minLength": 1}},
    "core.v1.WindowsSecurityContextOptions": {
        "gmsaCredentialSpecName": form("dns-subdomain"),
        **dict.fromkeys(("gmsaCredentialSpec", "runAsUserName"), form("not-empty")),
    },
    # A server drops these while their gate is off.
    "core.v1.FileKeySelector": dict.fromkeys(("volumeName", "path", "key"), OPTIONAL),
    "core.v1.ContainerRestartRule": {"action": OPTIONAL},
    "core.v1.ContainerRestartRuleOnExitCodes": {"operator": OPTIONAL},
}
_GATED_FIELDS: GatedFields = {
    Gate.RESOURCE_CLAIMS: {"core.v1.ResourceClaim": {"request": form_or_empty("dns-label")}},
    Gate.ENV_FILES: {
        "core.v1.FileKeySelector": {"volumeName": form("dns-label"), "path": form("host-path"), "key": form("env-name")}
    },
    Gate.RESTART_RULES: {
        "core.v1.Container": {
            "restartPolicy": one_of("Always OnFailure Never"),
            "restartPolicyRules": {"maxItems": 20},
        },
        "core.v1.ContainerRestartRule": {"action": one_of("Restart"), "exitCodes": REQUIRED},
        "core.v1.ContainerRestartRuleOnExitCodes": {"operator": one_of("In NotIn"), "values": {"maxItems": 255}},
    },
    Gate.RESTART_ALL: {"core.v1.ContainerRestartRule": {"action": one_of("Restart RestartAllContainers")}},
}

_ENV_FIELDS = (
    "metadata.name metadata.namespace metadata.uid spec.nodeName spec.host spec.serviceAccountName "
    "status.hostIP status.hostIPs status.podIP status.podIPs"
).split()
_ENV_SOURCES = ("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef")
_CPU_DIVISORS = ("1m", "1")
_BYTE_DIVISORS = "1 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei 1k 1M 1G 1T 1P 1E".split()
_RESOURCE_FIELD = r"(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)"


def container(item: Data, pod: Data, path: Path, gates: Gates, *, init: bool) -> Problems:
    """One container or init container of `pod`."""
    if "ports" in item:
        yield from unique_field(item["ports"], "name", (*path, "ports"))
        if pod.get("hostNetwork") and not init:
            yield from _host_network_ports(item["ports"], (*path, "ports"))
    for index, variable in enumerate(item.get("env", ())):
        if "valueFrom" in variable:
            yield from _value_from(variable, pod, (*path, "env", index, "valueFrom"), gates)
    for index, source in enumerate(item.get("envFrom", ())):
        yield from exactly_one(source, ("configMapRef", "secretRef"), (*path, "envFrom", index))
    if "resources" in item:
        yield from resources(item["resources"], (*path, "resources"))
        if "claims" in item["resources"] and Gate.RESOURCE_CLAIMS in gates:
            yield from devices.used_claims(item["resources"]["claims"], pod, (*path, "resources", "claims"))
    if "resizePolicy" in item:
        yield from _resize_policy(item["resizePolicy"], pod, (*path, "resizePolicy"))
    if "securityContext" in item:
        yield from _security(item["securityContext"], pod, (*path, "securityContext"))
    if item.get("restartPolicyRules") and Gate.RESTART_RULES in gates:
        yield from _restart_rules(item, path, gates, init=init)
    yield from _probes_and_hooks(item, pod, path, init=init)


def _resize_policy(policies: list[Data], pod: Data, path: Path) -> Problems:
    yield from unique_field(policies, "resourceName", path)
    for index, policy in enumerate(policies):
        if policy["restartPolicy"] != "NotRequired" and pod.get("restartPolicy") == "Never":
            yield conflict((*path, index, "restartPolicy"), "must be NotRequired in a pod that never restarts")


def _restart_rules(item: Data, path: Path, gates: Gates, *, init: bool) -> Problems:
    if not init and "restartPolicy" not in item:
        yield required((*path, "restartPolicy"), "beside restartPolicyRules")
    elif init and is_sidecar(item) and Gate.RESTART_ALL not in gates:
        yield conflict((*path, "restartPolicyRules"), "cannot be set on a sidecar")


def _probes_and_hooks(item: Data, pod: Data, path: Path, *, init: bool) -> Problems:
    for field in (*PROBES, "lifecycle"):
        if field not in item:
            continue
        if init and not is_sidecar(item):
            hint = "remove it, or make the container a sidecar with restartPolicy: Always"
            yield conflict((*path, field), "cannot be set on an init container", hint)
        elif field == "lifecycle":
            yield from _lifecycle(item[field], pod, (*path, field))
        else:
            yield from _probe(item[field], (*path, field))


def _host_network_ports(ports: list[Data], path: Path) -> Problems:
    for index, port in enumerate(ports):
        if port.get("hostPort", 0) not in (0, port["containerPort"]):
            yield conflict((*path, index, "hostPort"), "must equal containerPort under hostNetwork")


def _value_from(variable: Data, pod: Data, path: Path, gates: Gates) -> Problems:
    source = variable["valueFrom"]
    if "fileKeyRef" in source and Gate.ENV_FILES in gates:
        yield from exactly_one(source, (*_ENV_SOURCES, "fileKeyRef"), path)
        yield from _env_file_volume(source["fileKeyRef"]["volumeName"], pod, (*path, "fileKeyRef", "volumeName"))
    elif list(source) == ["fileKeyRef"]:
        hint = "use another source; this version drops the field, which leaves none"
        yield invalid((*path, "fileKeyRef"), f"needs the feature gate {Gate.ENV_FILES}", hint)
    else:
        yield from exactly_one(source, _ENV_SOURCES, path)
    if variable.get("value"):
        yield conflict(path, "cannot be set beside value", "keep one")
    yield from downward(source, _ENV_FIELDS, path)


def _env_file_volume(name: str, pod: Data, path: Path) -> Problems:
    volume = next((volume for volume in pod.get("volumes", ()) if volume["name"] == name), None)
    if volume is None:
        yield Problem("not-found", path, f"the pod has no volume named {name}", "add an emptyDir of that name")
    elif not volume.keys() <= {"name", "emptyDir"}:
        yield conflict(path, "must name an emptyDir volume", "have an init container write the file to one")


def downward(source: Data, fields: Sequence[str], path: Path) -> Problems:
    """A reference to the pod's own fields or resources, in a variable or a volume."""
    if "fieldRef" in source:
        field = source["fieldRef"]["fieldPath"]
        here = (*path, "fieldRef", "fieldPath")
        if entry := re.fullmatch(r"metadata\.(label|annotation)s\['(.*)'\]", field):
            yield from in_form(f"{entry[1]}-key", entry[2], here)
        elif field not in fields:
            yield invalid(here, f"must be one of {', '.join(fields)}, or metadata.labels['KEY']")
    if "resourceFieldRef" in source:
        yield from _resource_field(source["resourceFieldRef"], (*path, "resourceFieldRef"))


def _resource_field(selector: Data, path: Path) -> Problems:
    divisors = _CPU_DIVISORS if selector["resource"].endswith(".cpu") else _BYTE_DIVISORS
    if not re.fullmatch(_RESOURCE_FIELD, selector["resource"]):
        yield invalid((*path, "resource"), "must name a limit or request, such as limits.cpu")
    elif canonical_quantity(selector.get("divisor", 0)) not in ("0", *divisors):
        yield invalid((*path, "divisor"), f"must be one of {', '.join(divisors)}")


def _probe(probe: Data, path: Path) -> Problems:
    yield from exactly_one(probe, ("exec", "httpGet", "tcpSocket", "grpc"), path)
    if path[-1] == "readinessProbe":
        if "terminationGracePeriodSeconds" in probe:
            yield conflict((*path, "terminationGracePeriodSeconds"), "cannot be set on a readiness probe")
    elif probe.get("successThreshold", 1) > 1:
        yield invalid((*path, "successThreshold"), "must be 1, except on a readiness probe")


def _lifecycle(lifecycle: Data, pod: Data, path: Path) -> Problems:
    for hook in ("postStart", "preStop"):
        if hook in lifecycle:
            yield from exactly_one(lifecycle[hook], ("exec", "httpGet", "tcpSocket", "sleep"), (*path, hook))
            grace = pod.get("terminationGracePeriodSeconds", 30)
            if lifecycle[hook].get("sleep", {}).get("seconds", 0) > (1 if grace < 0 else grace):
                yield conflict((*path, hook, "sleep", "seconds"), "must not pass terminationGracePeriodSeconds", None)


def resources(data: Data, path: Path) -> Problems:
    """The requests and limits of a container or of a whole pod."""
    limits, requests = data.get("limits", {}), data.get("requests", {})
    for name, value in requests.items():
        request = parse_quantity(value)
        limit = parse_quantity(limits[name]) if name in limits else None
        if request is not None and limit is not None and request > limit:
            yield conflict((*path, "requests", name), "is above its limit", "lower the request, or raise the limit")
        elif name not in ("cpu", "memory") and is_exclusive(name):
            if name not in limits:
                yield required((*path, "limits", name), "beside its request, as it cannot be overcommitted")
            elif request != limit:
                yield conflict((*path, "requests", name), "must equal its limit, as it cannot be overcommitted")
    for name, value in limits.items():
        if "/" in name and is_exclusive(name) and (parse_quantity(value) or 0) % UNIT:
            yield invalid((*path, "limits", name), "must be a whole number")
        elif name.startswith("hugepages-"):
            yield from _huge_pages(name.removeprefix("hugepages-"), value, (*path, "limits", name))
            if not {"cpu", "memory"} & {*limits, *requests}:
                yield Problem("required", path, "needs cpu or memory beside huge pages", "add one")


def _huge_pages(size: str, value: str | float, path: Path) -> Problems:
    page = parse_quantity(size) or 0
    if page <= 0 or page % UNIT:
        yield invalid(path, "must name a size of page, as hugepages-2Mi does")
    elif (parse_quantity(value) or 0) % page:
        yield invalid(path, f"must be a multiple of {size}")


def is_exclusive(resource: str) -> bool:
    """Whether it cannot be overcommitted."""
    return resource.startswith("hugepages-") or ("/" in resource and "kubernetes.io/" not in resource)


def _security(context: Data, pod: Data, path: Path) -> Problems:
    yield from profiles(context, path)
    if context.get("procMount") == "Unmasked" and pod.get("hostUsers") is not False:
        yield conflict(
            (*path, "procMount"), "can be Unmasked only in a user namespace", "give the pod hostUsers: false"
        )
    if context.get("allowPrivilegeEscalation") is False:
        if context.get("privileged"):
            yield conflict((*path, "privileged"), "cannot be true when allowPrivilegeEscalation is false")
        if "CAP_SYS_ADMIN" in context.get("capabilities", {}).get("add", ()):
            yield conflict((*path, "capabilities"), "cannot add CAP_SYS_ADMIN when allowPrivilegeEscalation is false")


def profiles(context: Data, path: Path) -> Problems:
    """The seccomp and AppArmor profiles of a container's or a pod's security context."""
    for field in ("seccompProfile", "appArmorProfile"):
        if field in context:
            local = context[field]["type"] == "Localhost"
            here = (*path, field, "localhostProfile")
            if local and "localhostProfile" not in context[field]:
                yield required(here, "for the type Localhost")
            elif not local and "localhostProfile" in context[field]:
                yield conflict(here, "can be set only for the type Localhost")


TABLES = Tables(fields=_FIELDS, gated_fields=_GATED_FIELDS)
