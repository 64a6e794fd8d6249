"""Judges a build as an update of the tree that it replaces. Only the files that differ are read."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from templater.checks.api.server import server_of
from templater.checks.updates.rules import DATA_LOSS, is_judged, judge_change, judge_changes, stale_pods
from templater.checks.updates.stale_config import LONG_RUNNING_KINDS
from templater.checks.updates.verdicts import Judgement
from templater.findings import Finding, Subject, found, without_ignored
from templater.fleet.layout import Files, by_folder, environment_of, folder_of, unhashed_name
from templater.fleet.model import Fleet, ReleaseInstance
from templater.fleet.release_update import readable_objects
from templater.fleet.results import ReleaseResult
from templater.kube.manifest import Manifest
from templater.kube.schemas import bundled_versions
from templater.wildcards import fits

_WORKLOAD_FILES = tuple(f"{kind.lower()}-" for kind in LONG_RUNNING_KINDS)
_NAME = re.compile(rb'ame: "?([a-z0-9.-]+)')  # `name` and `secretName`

Placed = tuple[str, Finding]
"""A finding, after the folder of its release."""


def update_findings(
    fleet: Fleet, previous: Files, releases: Mapping[str, ReleaseResult], accepted: Sequence[str]
) -> list[Placed]:
    """What is wrong with going from `previous` to the `releases`, each with the flag that lets it through."""
    instances = {instance.folder: instance for instance in fleet.instances}
    environments: dict[str, tuple[dict[str, Files], dict[str, ReleaseResult]]] = {}
    for folder, files in by_folder(previous).items():
        environments.setdefault(environment_of(folder), ({}, {}))[0][folder] = files
    for folder, release in releases.items():
        if environment_of(folder) in environments:
            environments[environment_of(folder)][1][folder] = release
    findings = []
    for name, (before, after) in environments.items():
        version = fleet.environments[name].kube.bundled if name in fleet.environments else bundled_versions()[-1]
        for folder, finding in _EnvironmentUpdate(before, after, fleet.output, version).findings(instances):
            target = f"{folder}/{finding.object or '*'}"
            if not any(fits(pattern, target) for pattern in accepted):
                flag = f"--accept {shlex.quote(target if name in fleet.environments else f'{name}/*')}"
                findings.append(
                    (folder, finding._replace(hint=f"{finding.hint}; to go ahead as it is, build with {flag}"))
                )
    return findings


class _EnvironmentUpdate:
    def __init__(self, before: dict[str, Files], after: dict[str, ReleaseResult], output: str, version: str) -> None:
        self._before = before
        self._after = after
        self._output = output
        self._version = version

    def findings(self, instances: Mapping[str, ReleaseInstance]) -> Iterator[Placed]:
        for folder, finding in (*self._of_releases(instances), *self._of_moved_objects(), *self._of_stale_pods()):
            summary = self._after[folder].summary if folder in self._after else None
            yield from ((folder, kept) for kept in without_ignored([finding], summary.ignores if summary else {}))

    def _of_releases(self, instances: Mapping[str, ReleaseInstance]) -> Iterator[Placed]:
        for folder, files in self._before.items():
            if release := self._after.get(folder):
                judgement = release.update or Judgement()
                if not release.files:
                    yield folder, _renders_nothing(instances[folder])
            else:
                judgement = judge_changes(readable_objects(files, self._output), [], server_of(self._version))
            yield from ((folder, self._naming_new_home(folder, finding)) for finding in judgement.findings)

    def _naming_new_home(self, folder: str, finding: Finding) -> Finding:
        """An object that has only moved, as when its release is renamed, is not one to restore."""
        if finding.rule != DATA_LOSS or self._homes.get(finding.subject, folder) == folder:
            return finding
        hint = f"it is now in {self._homes[finding.subject]}, so make sure that nothing prunes it from {folder}"
        return finding._replace(hint=hint)

    @cached_property
    def _homes(self) -> dict[Subject | None, str]:
        return {
            Subject(f"{kind}/{name}", namespace): folder
            for folder, release in self._after.items()
            for (_, kind, _, name), namespace, _ in (release.summary.definitions if release.summary else ())
        }

    def _of_moved_objects(self) -> Iterator[Placed]:
        """An object that another release takes over is still an update to the server."""
        now = {folder: release.files for folder, release in self._after.items()}
        gone = _only_in(self._before, now)
        new = _only_in(now, self._before) if gone else {}
        names = set(map(unhashed_name, gone)) & set(map(unhashed_name, new))
        earlier = {old.identity: (folder, old) for folder, old in self._objects_named(names, gone) if old.name}
        for folder, manifest in self._objects_named(names, new):
            old_folder, old = earlier.get(manifest.identity, (None, None))
            # A change of file within one release has been judged with that release.
            if old and old_folder != folder and is_judged(manifest):
                verdict = judge_change(old, manifest, server_of(self._version))
                yield from ((folder, finding) for finding in verdict.findings)

    def _objects_named(self, names: Collection[str], files: Files) -> Iterator[tuple[str, Manifest]]:
        """The objects in the files with these unhashed names, each after its folder."""
        for path in sorted(files):
            if unhashed_name(path) in names:
                yield from ((folder_of(path), item) for item in readable_objects({path: files[path]}, self._output))

    def _of_stale_pods(self) -> Iterator[Placed]:
        judgements = {folder: release.update for folder, release in self._after.items() if release.update}
        folders = {change: folder for folder, judgement in judgements.items() for change in judgement.config_changes}
        if not folders:
            return
        names = {change.config[2].encode() for change in folders}
        restarted = {
            (folder, f"{kind.lower()}-{name}.yaml")
            for folder, judgement in judgements.items()
            for _, kind, _, name in judgement.restarted
        }
        # Parsing every workload would take as long as the build, so only those that spell out such a name are read.
        suspects = {
            path: content
            for folder in self._after.keys() & self._before.keys()
            for path, content in self._after[folder].files.items()
            if (file := posixpath.basename(path)).startswith(_WORKLOAD_FILES)
            and (folder_of(path), file) not in restarted
            and not names.isdisjoint(_NAME.findall(content))
        }
        identities = {identity for judgement in judgements.values() for identity in judgement.restarted}
        unchanged = [
            item
            for item in readable_objects(dict(sorted(suspects.items())), self._output)
            if item.identity not in identities
        ]
        if unchanged:
            for change, finding in stale_pods(list(folders), unchanged, server_of(self._version)):
                yield folders[change], finding


def _only_in(side: Mapping[str, Files], other: Mapping[str, Files]) -> Files:
    return {
        path: content
        for folder, files in side.items()
        for path, content in files.items()
        if path not in other.get(folder, ())
    }


def _renders_nothing(instance: ReleaseInstance) -> Finding:
    message = f"{instance.folder} had objects and now renders none, so pruning would delete them all"
    return found(DATA_LOSS, message, at=instance.chart_at, hint="look for a value that turns the chart off")
