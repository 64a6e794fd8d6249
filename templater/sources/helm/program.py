"""Runs the `helm` on PATH."""

import os
from collections.abc import Mapping, Sequence
from functools import cache

from templater.errors import TemplaterError
from templater.origins import Origin


def run_helm(
    arguments: Sequence[str], at: Origin | None, hint: str, *, stdin: bytes = b"", variables: Mapping[str, str] = {}
) -> bytes:
    """Its standard output. `variables` are added to its environment."""
    from templater.programs import run

    _location(at)
    return run(["helm", *arguments], at, hint, stdin=stdin, variables=_memory_settings() | dict(variables))


def _memory_settings() -> dict[str, str]:
    """Helm spends a quarter of its short life collecting garbage. This trades that for about twice the memory."""
    return {"GOGC": os.environ.get("GOGC", "400")}


def helm_version(at: Origin | None) -> bytes:
    """What tells one Helm from another. It is asked once a process."""
    return _version(_location(at))


@cache
def _version(_location: str) -> bytes:
    return run_helm(["version"], None, "check that `helm version` works")


def _location(at: Origin | None) -> str:
    for folder in os.get_exec_path():
        if os.path.isfile(path := os.path.join(folder, "helm")):
            return path
    hint = "install Helm 3.19 or 4 as https://helm.sh/docs/intro/install/ says, such as with `brew install helm`"
    raise TemplaterError("helm is needed here, but is not on PATH", at, hint)
