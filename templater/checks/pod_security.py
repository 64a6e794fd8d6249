"""Pod Security admission: the pods that a Namespace's `enforce` label refuses."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from templater.checks.api.pod_annotations import APP_ARMOR
from templater.findings import Finding
from templater.kube.manifest import Data, Manifest
from templater.kube.selectors import Labels
from templater.kube.workloads import Workload, containers_with_paths, network_actions, string_map
from templater.origins import BUILTIN_PREFIX, Path, dotted
from templater.wording import suggest

_RULE = "admission/pod-security"
_PREFIX = "pod-security.kubernetes.io/"
_APP_TEMPLATES = f"{BUILTIN_PREFIX}app/"
_LEVELS = ("privileged", "baseline", "restricted")
_VERSION = re.compile(r"latest|v1\.(0|[1-9][0-9]{0,17})")

_BASELINE_CAPABILITIES = frozenset(
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID "
    "SYS_CHROOT".split()
)
_RESTRICTED_CAPABILITIES = frozenset(["NET_BIND_SERVICE"])
_RESTRICTED_VOLUMES = frozenset(
    "configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret".split()
)
# These two tables give the first minor version that allows each.
_SELINUX_TYPES = {"": 0, "container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
_SYSCTLS = {
    "kernel.shm_rmid_forced": 0,
    "net.ipv4.ip_local_port_range": 0,
    "net.ipv4.ip_unprivileged_port_start": 0,
    "net.ipv4.ping_group_range": 0,
    "net.ipv4.tcp_syncookies": 0,
    "net.ipv4.ip_local_reserved_ports": 27,
    "net.ipv4.tcp_fin_timeout": 29,
    "net.ipv4.tcp_keepalive_intvl": 29,
    "net.ipv4.tcp_keepalive_probes": 29,
    "net.ipv4.tcp_keepalive_time": 29,
    "net.ipv4.tcp_rmem": 32,
    "net.ipv4.tcp_wmem": 32,
}


class _Pod:
    """A pod as one minor version of the standards sees it. Paths start at its template."""

    def __init__(self, workload: Workload, minor: int) -> None:
        self.minor = minor
        self.spec = workload.pod
        self.annotations = string_map(workload.template.get("metadata", {}).get("annotations"))
        self.containers = containers_with_paths(workload.pod, ("spec",))
        self.context: Data = self.spec.get("securityContext", {})
        self.container_contexts = [
            ((*path, "securityContext"), container.get("securityContext", {})) for path, container in self.containers
        ]
        self.is_windows = minor >= 25 and self.spec.get("os", {}).get("name") == "windows"
        self.has_own_users = minor >= 35 and self.spec.get("hostUsers") is False

    def settings(self, field: str) -> Iterator[tuple[Path, Any]]:
        """The field in each security context that has it: the pod's, then its containers'."""
        for path, context in ((("spec", "securityContext"), self.context), *self.container_contexts):
            if field in context:
                yield (*path, field), context[field]

    def unset(self, field: str) -> list[Path]:
        """Where the field is missing, if some container neither has it nor inherits it."""
        is_set = field in self.context or all(field in context for _, context in self.container_contexts)
        return [] if is_set else [("spec", "securityContext", field)]


_Breaches = Iterator[tuple[Path, str]]
"""Each field that breaks a control, with how to mend it."""


def _host_namespaces(pod: _Pod) -> _Breaches:
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        if pod.spec.get(field):
            yield ("spec", field), "remove it"


def _privileged(pod: _Pod) -> _Breaches:
    for path, is_privileged in pod.settings("privileged"):
        if is_privileged:
            yield path, "remove it"
    for path, options in pod.settings("windowsOptions"):
        if options.get("hostProcess"):
            yield (*path, "hostProcess"), "remove it"


def _host_paths(pod: _Pod) -> _Breaches:
    for index, volume in enumerate(pod.spec.get("volumes", ())):
        if "hostPath" in volume:
            yield ("spec", "volumes", index, "hostPath"), "use an emptyDir or a claim"


def _host_ports(pod: _Pod) -> _Breaches:
    for path, container in pod.containers:
        for index, port in enumerate(container.get("ports", ())):
            if port.get("hostPort"):
                yield (*path, "ports", index, "hostPort"), "remove it, and reach the pod through a Service"


def _proc_mounts(pod: _Pod) -> _Breaches:
    for path, mount in pod.settings("procMount"):
        if mount != "Default":
            yield path, "remove it"


def _added_capabilities(allowed: frozenset[str]) -> Callable[[_Pod], _Breaches]:
    def breaches(pod: _Pod) -> _Breaches:
        for path, capabilities in pod.settings("capabilities"):
            for index, name in enumerate(capabilities.get("add", ())):
                if name not in allowed:
                    yield (*path, "add", index), f"add at most {', '.join(sorted(allowed))}"

    return breaches


def _probed_hosts(pod: _Pod) -> _Breaches:
    for path, container in pod.containers:
        for keys, action in network_actions(container):
            if action.get("host"):
                yield (*path, *keys, "host"), "remove it: the pod's own address is the default"


def _unconfined(field: str) -> Callable[[_Pod], _Breaches]:
    def breaches(pod: _Pod) -> _Breaches:
        for path, profile in pod.settings(field):
            if profile.get("type") == "Unconfined":
                yield (*path, "type"), "write RuntimeDefault"

    return breaches


def _apparmor_annotations(pod: _Pod) -> _Breaches:
    for name, profile in pod.annotations.items():
        is_confined = profile in ("", "runtime/default") or profile.startswith("localhost/")
        if name.startswith(APP_ARMOR) and not is_confined:
            yield ("metadata", "annotations", name), "write runtime/default"


def _selinux(pod: _Pod) -> _Breaches:
    allowed = _allowed(_SELINUX_TYPES, pod)
    for path, options in pod.settings("seLinuxOptions"):
        if options.get("type", "") not in allowed:
            yield (*path, "type"), f"choose from {', '.join(filter(None, allowed))}"
        for field in ("user", "role"):
            if options.get(field):
                yield (*path, field), "remove it"


def _sysctls(pod: _Pod) -> _Breaches:
    for index, sysctl in enumerate(pod.context.get("sysctls", ())):
        if sysctl["name"] not in _allowed(_SYSCTLS, pod):
            yield ("spec", "securityContext", "sysctls", index, "name"), "remove it"


def _allowed(since: dict[str, int], pod: _Pod) -> list[str]:
    return [name for name, minor in since.items() if minor <= pod.minor]


def _volume_types(pod: _Pod) -> _Breaches:
    for index, volume in enumerate(pod.spec.get("volumes", ())):
        for field in volume:
            if field != "name" and field not in _RESTRICTED_VOLUMES:
                yield ("spec", "volumes", index, field), "mount it through a claim"


def _non_root(pod: _Pod) -> _Breaches:
    denied = [path for path, is_required in pod.settings("runAsNonRoot") if not is_required]
    for path in denied or pod.unset("runAsNonRoot"):
        yield path, "set it to true"


def _root_user(pod: _Pod) -> _Breaches:
    for path, user in pod.settings("runAsUser"):
        if user == 0:
            yield path, "run as another user"


def _escalation(pod: _Pod) -> _Breaches:
    for path, context in pod.container_contexts:
        if context.get("allowPrivilegeEscalation") is not False:
            yield (*path, "allowPrivilegeEscalation"), "set it to false"


def _seccomp_unset(pod: _Pod) -> _Breaches:
    for path in pod.unset("seccompProfile"):
        yield path, "set it to {type: RuntimeDefault}"


def _kept_capabilities(pod: _Pod) -> _Breaches:
    for path, context in pod.container_contexts:
        if "ALL" not in context.get("capabilities", {}).get("drop", ()):
            yield (*path, "capabilities", "drop"), "set it to [ALL]"


class _Control(NamedTuple):
    level: str
    refuses: str
    breaches: Callable[[_Pod], _Breaches]
    since: int = 0
    spares_windows: bool = False
    spares_own_users: bool = False


_CONTROLS = (
    _Control("baseline", "the node's namespaces", _host_namespaces),
    _Control("baseline", "privileged containers", _privileged),
    _Control("baseline", "hostPath volumes", _host_paths),
    _Control("baseline", "host ports", _host_ports),
    _Control("baseline", "an unmasked /proc", _proc_mounts, spares_own_users=True),
    _Control("baseline", "this capability", _added_capabilities(_BASELINE_CAPABILITIES)),
    _Control("baseline", "a host in a probe or hook", _probed_hosts, since=34),
    _Control("baseline", "unconfined seccomp", _unconfined("seccompProfile"), since=19),
    _Control("baseline", "unconfined AppArmor", _unconfined("appArmorProfile")),
    _Control("baseline", "unconfined AppArmor", _apparmor_annotations),
    _Control("baseline", "this SELinux option", _selinux),
    _Control("baseline", "this sysctl", _sysctls),
    _Control("restricted", "this type of volume", _volume_types),
    _Control("restricted", "an unmasked /proc", _proc_mounts),
    _Control("restricted", "containers that may run as root", _non_root, spares_own_users=True),
    _Control("restricted", "the root user", _root_user, since=23, spares_own_users=True),
    _Control("restricted", "containers that may gain privileges", _escalation, since=8, spares_windows=True),
    _Control("restricted", "containers with no seccomp profile", _seccomp_unset, since=19, spares_windows=True),
    _Control("restricted", "containers that keep capabilities", _kept_capabilities, since=22, spares_windows=True),
    _Control(
        "restricted", "this capability", _added_capabilities(_RESTRICTED_CAPABILITIES), since=22, spares_windows=True
    ),
)


def refused_pods(workload: Workload, namespace: Labels, kube_version: str) -> list[Finding]:
    """An error for each field that the labels of the workload's Namespace refuse."""
    level = namespace.get(f"{_PREFIX}enforce")
    version = _VERSION.fullmatch(namespace.get(f"{_PREFIX}enforce-version", "latest"))
    if level not in ("baseline", "restricted") or not version:
        return []
    newest = int(kube_version.partition(".")[2])
    pod = _Pod(workload, min(newest, int(version[1] or newest)))
    manifest = workload.manifest
    findings = {}
    for control in _CONTROLS:
        if _applies(control, level, pod):
            message = f"the namespace {manifest.namespace} enforces {level}, which refuses {control.refuses}"
            for path, hint in control.breaches(pod):
                finding = manifest.finding(_RULE, (*workload.kind.template, *path), message, hint)
                findings[path] = _in_terms_of_values(finding, workload, path)
    return list(findings.values())


def _in_terms_of_values(finding: Finding, workload: Workload, path: Path) -> Finding:
    """Nobody can edit builtin:app, so a security context that it left out is named by its value, at the pod's image."""
    if not (finding.file or "").startswith(_APP_TEMPLATES) or "securityContext" not in path:
        return finding
    depth = path.index("securityContext")
    value = dotted(("podSecurityContext" if depth == 1 else "securityContext", *path[depth + 1 :]))
    at = workload.manifest.origin((*workload.kind.template, "spec", "containers", 0, "image"))
    return finding._replace(file=at.file, line=at.line, hint=f"{finding.hint}, with the value {value}")


def _applies(control: _Control, level: str, pod: _Pod) -> bool:
    is_spared = (control.spares_windows and pod.is_windows) or (control.spares_own_users and pod.has_own_users)
    return control.level in ("baseline", level) and control.since <= pod.minor and not is_spared


def refused_labels(namespace: Manifest) -> Iterator[Finding]:
    """An error for each level or version that the server refuses on a Namespace."""
    labels = string_map(namespace.metadata.get("labels"))
    for mode in ("enforce", "audit", "warn"):
        level, version = f"{_PREFIX}{mode}", f"{_PREFIX}{mode}-version"
        if level in labels and labels[level] not in _LEVELS:
            hint = suggest(labels[level], _LEVELS)
            yield namespace.finding(_RULE, ("metadata", "labels", level), "is not a Pod Security level", hint)
        if version in labels and not _VERSION.fullmatch(labels[version]):
            hint = "write latest, or one such as v1.34"
            yield namespace.finding(_RULE, ("metadata", "labels", version), "is not a Pod Security version", hint)
