"""The `images` variable."""

from typing import Any

from templater.kube.manifest import Manifest
from templater.kube.workloads import POD_KINDS
from templater.yamlio.nodes import dig


def images(manifest: Manifest) -> dict[str, Any]:
    """The parts of each container's image, by the pod's field and then the container's name."""
    if not (kind := POD_KINDS.get((manifest.group, manifest.kind))):
        return {}
    found: dict[str, Any] = {}
    for field in ("containers", "initContainers", "ephemeralContainers"):
        containers = dig(manifest.data, (*kind.template, "spec", field))
        if not isinstance(containers, list):
            continue
        for container in containers:
            if isinstance(image := dig(container, ("image",)), str):
                found.setdefault(field, {})[str(container.get("name"))] = image_parts(image)
    return found


def image_parts(image: str) -> dict[str, str]:
    """The parts that a reference has, with Docker's defaults for the registry and the tag."""
    rest, _, digest = image.partition("@")
    registry, slash, path = rest.partition("/")
    if not (slash and ("." in registry or ":" in registry or registry == "localhost")):
        registry, path = "docker.io", rest
    path, _, tag = path.partition(":")
    tag = tag or ("" if digest else "latest")
    with_tag = f"{registry}/{path}:{tag}"
    parts = {
        "registry": registry,
        "path": path,
        "name": path.rpartition("/")[2],
        "tag": tag,
        "digest": digest,
        "reference": f"{registry}/{path}@{digest}" if digest else with_tag,
        "referenceWithTag": with_tag,
    }
    return {name: value for name, value in parts.items() if value}
