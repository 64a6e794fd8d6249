"""Where a pod names the ConfigMaps and Secrets that it reads. The pod must be as the server reads it."""

from collections.abc import Iterator
from typing import NamedTuple

from templater.kube.manifest import Data
from templater.origins import Path

_OF_ALL_KEYS = {"configMapRef": "ConfigMap", "secretRef": "Secret"}
_OF_ONE_KEY = {"configMapKeyRef": "ConfigMap", "secretKeyRef": "Secret"}
_OF_FILES = {"configMap": "ConfigMap", "secret": "Secret"}


class ConfigSource(NamedTuple):
    """A ConfigMap or Secret, with the map that names it and may pick its `key` or `items`."""

    kind: str
    reference: Data
    path: Path
    prefix: str = ""
    """What `envFrom` puts before each key."""

    @property
    def name(self) -> str:
        return str(self.reference.get(name_field(self.reference), ""))


def name_field(reference: Data) -> str:
    """The field that holds the name of what is referred to."""
    return "secretName" if "secretName" in reference else "name"


def env_from_sources(container: Data, path: Path = ()) -> Iterator[ConfigSource]:
    """Those whose every key becomes a variable."""
    for index, entry in enumerate(container.get("envFrom", ())):
        for field, reference in entry.items():
            if field in _OF_ALL_KEYS:
                yield ConfigSource(
                    _OF_ALL_KEYS[field], reference, (*path, "envFrom", index, field), entry.get("prefix", "")
                )


def variable_sources(container: Data, path: Path = ()) -> Iterator[ConfigSource]:
    """Those of `envFrom`, and then those of single variables."""
    if "envFrom" in container:
        yield from env_from_sources(container, path)
    for index, variable in enumerate(container.get("env", ())):
        if "valueFrom" in variable:
            for field, reference in variable["valueFrom"].items():
                if field in _OF_ONE_KEY:
                    yield ConfigSource(_OF_ONE_KEY[field], reference, (*path, "env", index, "valueFrom", field))


def volume_sources(volume: Data, path: Path = ()) -> Iterator[ConfigSource]:
    """Those whose keys become a volume's files."""
    for field, reference in volume.items():
        if field in _OF_FILES:
            yield ConfigSource(_OF_FILES[field], reference, (*path, field))
        elif field == "projected":
            for index, part in enumerate(reference.get("sources", ())):
                yield from volume_sources(part, (*path, field, "sources", index))
