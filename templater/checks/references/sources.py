"""Where a pod names the ConfigMaps and Secrets that it reads. The pod must be as the server reads it."""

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


def env_from_sources(container: Data, path: Path = ()) -> list[ConfigSource]:
    """Those whose every key becomes a variable."""
    return [
        ConfigSource(_OF_ALL_KEYS[field], entry[field], (*path, "envFrom", index, field), entry.get("prefix", ""))
        for index, entry in enumerate(container.get("envFrom", ()))
        for field in entry
        if field in _OF_ALL_KEYS
    ]


def variable_sources(container: Data, path: Path = ()) -> list[ConfigSource]:
    """Those of `envFrom`, and then those of single variables."""
    sources = env_from_sources(container, path) if "envFrom" in container else []
    for index, variable in enumerate(container.get("env", ())):
        if "valueFrom" in variable:
            for field, reference in variable["valueFrom"].items():
                if field in _OF_ONE_KEY:
                    here = (*path, "env", index, "valueFrom", field)
                    sources.append(ConfigSource(_OF_ONE_KEY[field], reference, here))
    return sources


def volume_sources(volume: Data, path: Path = ()) -> list[ConfigSource]:
    """Those whose keys become a volume's files."""
    sources = []
    for field in volume:
        if field in _OF_FILES:
            sources.append(ConfigSource(_OF_FILES[field], volume[field], (*path, field)))
        elif field == "projected":
            for index, part in enumerate(volume[field].get("sources", ())):
                sources += volume_sources(part, (*path, field, "sources", index))
    return sources
