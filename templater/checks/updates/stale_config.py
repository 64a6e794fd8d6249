"""Pods read variables and `subPath` mounts only at their start, so a change to those sources does not reach them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from templater.checks.references.sources import ConfigSource, variable_sources, volume_sources
from templater.checks.updates.change import Change
from templater.checks.updates.verdicts import ConfigChange, ConfigKey
from templater.findings import Finding
from templater.kube.manifest import Data, Manifest
from templater.kube.workloads import Workload, containers_with_paths
from templater.wording import listed

CONFIG_KINDS = ("ConfigMap", "Secret")
LONG_RUNNING_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Pod", "Rollout")


def config_change(change: Change) -> ConfigChange | None:
    """None for another kind, or if the data stays the same."""
    new = change.new
    if new.group or new.kind not in CONFIG_KINDS:
        return None
    was, now = (stored.get("data", {}) | stored.get("binaryData", {}) for stored in (change.before, change.after))
    if not (keys := [key for key in now | was if now.get(key) != was.get(key)]):
        return None
    field = next((name for name in ("stringData", "binaryData") if keys[0] in (new.data.get(name) or ())), "data")
    hint = "put a checksum of the data in the pod template's annotations, or restart the pods after you apply"
    finding = new.finding("update/stale-config", (field, keys[0]), "", hint)
    return ConfigChange((new.namespace, new.kind, new.name), frozenset(keys), finding)


def stale_readers(
    changes: Sequence[ConfigChange], unchanged: Iterable[Workload]
) -> Iterator[tuple[ConfigChange, Finding]]:
    """Each change that `unchanged` workloads, whose pods are not replaced, have read at their start."""
    keys = {change.config: change.keys for change in changes}
    readers: dict[ConfigKey, dict[str, None]] = {}
    for workload in unchanged:
        manifest = workload.manifest
        if not _keeps_its_pods(manifest):
            continue
        for source, key in _read_at_start(workload.pod):
            config = (manifest.namespace, source.kind, source.name)
            if config in keys and (key is None or key in keys[config]):
                readers.setdefault(config, {})[manifest.ref] = None
    for change in changes:
        if names := list(readers.get(change.config, ())):
            message = f"changes, but the pods of {listed(names)} read it only at their start, and are not restarted"
            yield change, change.finding._replace(message=message)


def _keeps_its_pods(manifest: Manifest) -> bool:
    """Stakater's Reloader restarts the workloads that carry its annotations."""
    reloads = any("reloader.stakater.com/" in name for name in manifest.metadata.get("annotations") or ())
    return manifest.kind in LONG_RUNNING_KINDS and not reloads


def _read_at_start(pod: Data) -> Iterator[tuple[ConfigSource, str | None]]:
    """Each source with a key that is read from it, or None for all its keys."""
    volumes = {volume.get("name"): volume for volume in pod.get("volumes", ())}
    for _, container in containers_with_paths(pod, ()):
        for source in variable_sources(container):
            yield source, source.reference.get("key")
        for mount in container.get("volumeMounts", ()):
            if mount.get("subPath") or mount.get("subPathExpr"):
                for source in volume_sources(volumes.get(mount.get("name"), {})):
                    yield from ((source, key) for key in _mounted_keys(source, mount))


def _mounted_keys(source: ConfigSource, mount: Data) -> list[str | None]:
    """A `subPath` names a file or a folder of them. A `subPathExpr` may come to any."""
    part = PurePosixPath(mount.get("subPath", ""))
    if items := source.reference.get("items"):
        return [item["key"] for item in items if PurePosixPath(item["path"]).is_relative_to(part)]
    return [str(part) if part.parts else None]
