"""The annotations of a pod that the server reads."""

import re

from templater.checks.api.rules import invalid
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data
from templater.kube.quantity import INT32_MAX
from templater.kube.workloads import containers_with_paths
from templater.origins import Path
from templater.wording import suggest

APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP = ("seccomp.security.alpha.kubernetes.io/pod", "container.seccomp.security.alpha.kubernetes.io/")
_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"


def annotations(data: Data, pod: Data, path: Path) -> Problems:
    for key, value in data.items():
        if key.startswith(APP_ARMOR):
            yield from _app_armor(key.removeprefix(APP_ARMOR), value, pod, (*path, key))
        elif key == _SECCOMP[0] or key.startswith(_SECCOMP[1]):
            if not re.fullmatch(r"(runtime|docker)/default|unconfined|localhost/.*", value):
                yield invalid((*path, key), "must be runtime/default, unconfined or localhost/PATH")
        elif key == _DELETION_COST and not _is_cost(value):
            yield invalid((*path, key), "must be a whole number of 32 bits, with no leading `+` or zero")


def _is_cost(value: str) -> bool:
    return bool(re.fullmatch(r"0|-[0-9]{1,20}|[1-9][0-9]{0,9}", value)) and -INT32_MAX - 1 <= int(value) <= INT32_MAX


def _app_armor(container: str, profile: str, pod: Data, path: Path) -> Problems:
    names = [item["name"] for _, item in containers_with_paths(pod, ())]
    if container not in names:
        yield Problem("not-found", path, f"the pod has no container named {container}", suggest(container, names), True)
    if not re.fullmatch(r"|runtime/default|unconfined|localhost/.*", profile):
        yield invalid(path, "must be runtime/default, unconfined or localhost/NAME")
