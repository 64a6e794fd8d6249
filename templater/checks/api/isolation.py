"""What a pod's operating system and its user namespace rule out."""

from collections.abc import Sequence

from templater.checks.api.rules import conflict
from templater.checks.problem import Problems
from templater.kube.manifest import Data
from templater.origins import Path

Placed = Sequence[tuple[Path, Data]]
"""Parts of a pod, each with its path."""

_LINUX_ONLY = """allowPrivilegeEscalation appArmorProfile capabilities fsGroup fsGroupChangePolicy privileged procMount
    readOnlyRootFilesystem runAsGroup runAsUser seLinuxChangePolicy seLinuxOptions seccompProfile supplementalGroups
    supplementalGroupsPolicy sysctls""".split()
_FOREIGN = {"windows": _LINUX_ONLY, "linux": ["windowsOptions"]}


def operating_system(pod: Data, containers: Placed, path: Path) -> Problems:
    """The settings of another system, in a pod that names its own."""
    name = pod["os"]["name"]
    message = f"cannot be set when os.name is {name}"
    for here, owner in ((path, pod), *containers):
        for field, value in owner.get("securityContext", {}).items():
            if field in _FOREIGN.get(name, ()) and (value or field != "sysctls"):
                yield conflict((*here, "securityContext", field), message)
    if name == "windows":
        yield from (conflict((*path, field), message) for field in ("hostPID", "hostIPC") if pod.get(field))
        yield from (
            conflict((*path, field), message) for field in ("hostUsers", "shareProcessNamespace") if field in pod
        )


def user_namespace(pod: Data, containers: Placed, path: Path) -> Problems:
    """What a pod with `hostUsers: false` cannot share with its node."""
    message = "cannot be set when hostUsers is false"
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        if pod.get(field):
            yield conflict((*path, field), message)
    for here, container in containers:
        if container.get("volumeDevices"):
            yield conflict((*here, "volumeDevices"), message)


def has_host_process(pod: Data, containers: Placed) -> bool:
    """Whether the pod or any container asks to be a process of a Windows host."""
    for _, container in containers:
        if "securityContext" in container and _host_process(container):
            return True
    return "securityContext" in pod and bool(_host_process(pod))


def host_process(pod: Data, containers: Placed, path: Path) -> Problems:
    """In a pod that has one, every container must be a process of the host."""
    own = _host_process(pod)
    for here, container in containers:
        given = _host_process(container)
        if own is False or given is False or not (own or given):
            field = (*here, "securityContext", "windowsOptions", "hostProcess")
            yield conflict(field, "must be the same for the pod and all its containers", "set it on the pod alone")
    if not pod.get("hostNetwork"):
        yield conflict((*path, "hostNetwork"), "must be true beside hostProcess", "set it")


def _host_process(owner: Data) -> bool | None:
    setting: bool | None = owner.get("securityContext", {}).get("windowsOptions", {}).get("hostProcess")
    return setting
