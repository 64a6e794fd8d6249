"""A pod's resource claims and block devices."""

from templater.checks.api.rules import conflict, exactly_one, unique, unique_field
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data
from templater.origins import Path
from templater.wording import suggest


def pod_claims(claims: list[Data], path: Path) -> Problems:
    yield from unique_field(claims, "name", path)
    for index, claim in enumerate(claims):
        yield from exactly_one(claim, ("resourceClaimName", "resourceClaimTemplateName"), (*path, index))


def used_claims(claims: list[Data], pod: Data, path: Path) -> Problems:
    """The claims of the pod that a container uses. One without a request stands for all its requests."""
    known = [claim["name"] for claim in pod.get("resourceClaims", ())]
    whole = {claim["name"] for claim in claims if not claim.get("request")}
    keys = [(claim["name"], claim["name"] in whole or claim["request"]) for claim in claims]
    yield from unique(keys, lambda index: (*path, index), "an earlier claim")
    for index, claim in enumerate(claims):
        if claim["name"] not in known:
            hint = suggest(claim["name"], known) or "add it under the pod's resourceClaims"
            yield Problem("not-found", (*path, index, "name"), f"the pod has no claim named {claim['name']}", hint)


def block_devices(container: Data, pod: Data, path: Path) -> Problems:
    """A container's volumeDevices, beside its mounts."""
    mounts = container.get("volumeMounts", ())
    volumes = {volume["name"]: volume for volume in pod.get("volumes", ())}
    yield from unique_field(container["volumeDevices"], "name", path)
    for index, device in enumerate(container["volumeDevices"]):
        name = device["name"]
        if name in volumes and volumes[name].keys().isdisjoint(("persistentVolumeClaim", "ephemeral")):
            yield conflict((*path, index, "name"), "must name a persistentVolumeClaim or ephemeral volume", None)
        if any(mount["name"] == name or mount["mountPath"] == device["devicePath"] for mount in mounts):
            yield conflict((*path, index), "has the volume or the path of one of the volumeMounts", "keep one")
