"""Judges a build as an update of the tree that it replaces. Only the files that differ are read."""

import posixpath
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from templater.checks.api.server import Server, server_of
from templater.checks.updates.rules import DATA_LOSS, judge_changes, stale_pods
from templater.checks.updates.stale_config import LONG_RUNNING_KINDS
from templater.checks.updates.verdicts import Judgement
from templater.findings import Finding, Subject, found, without_ignored
from templater.fleet.layout import Files, by_folder, environment_of
from templater.fleet.model import Fleet, ReleaseInstance
from templater.fleet.moves import Folders, environment_crds, moves_into
from templater.fleet.release_update import readable_objects
from templater.fleet.results import ReleaseResult
from templater.kube.crds import NO_CRDS, Crds
from templater.kube.manifest import Manifest
from templater.kube.schemas import bundled_versions, is_builtin_group
from templater.origins import Origin
from templater.wildcards import fits
from templater.wording import counted, visible

_WORKLOAD_FILES = tuple(f"{kind.lower()}-" for kind in LONG_RUNNING_KINDS)
_NAME = re.compile(rb'ame: "?([a-z0-9.-]+)')  # `name` and `secretName`
_MOST_SINGLE_LOSSES = 3

Placed = tuple[str, Finding]
"""A finding, after the folder of its release."""


def update_findings(
    fleet: Fleet, previous: Files, releases: Mapping[str, ReleaseResult], accepted: Sequence[str]
) -> list[Placed]:
    """What is wrong with going from `previous` to the `releases`, each with the flag that lets it through."""
    instances = {instance.folder: instance for instance in fleet.instances}
    findings = []
    for update in _environment_updates(fleet, previous, releases):
        name = update.environment
        for folder, finding in update.findings(instances):
            target = visible(f"{folder}/{finding.object or '*'}")  # as the hint prints it
            if not any(fits(pattern, target) for pattern in accepted):
                way_ahead = _way_ahead(target if name in fleet.environments else f"{name}/*")
                findings.append((folder, finding._replace(hint=f"{finding.hint}{way_ahead}")))
    return findings


def with_removed_environments_summed_up(fleet: Fleet, placed: Sequence[Placed]) -> list[Finding]:
    """An environment that is gone is one decision, however many of its objects hold data."""
    by_environment: dict[str, list[Finding]] = {}
    for folder, finding in placed:
        by_environment.setdefault(environment_of(folder), []).append(finding)
    summed_up = {
        name: [_loss_of_environment(fleet, name, findings)]
        for name, findings in by_environment.items()
        if name not in fleet.environments and len(findings) > _MOST_SINGLE_LOSSES
    }
    return [finding for findings in (by_environment | summed_up).values() for finding in findings]


def _loss_of_environment(fleet: Fleet, name: str, losses: Sequence[Finding]) -> Finding:
    kinds = Counter(str(finding.object).partition("/")[0] for finding in losses)
    counts = ", ".join(counted(count, kind) for kind, count in kinds.items())
    message = f"the environment {name} is no longer in {fleet.file}, and pruning it would delete the data of {counts}"
    hint = f"`templater diff` names them; restore it, or first save the data{_way_ahead(f'{name}/*')}"
    return found(DATA_LOSS, message, at=Origin(posixpath.join(fleet.output, name)), hint=hint)


def _way_ahead(pattern: str) -> str:
    return f"; to go ahead as it is, build with --accept {shlex.quote(pattern)}"


def _environment_updates(
    fleet: Fleet, previous: Files, releases: Mapping[str, ReleaseResult]
) -> list["_EnvironmentUpdate"]:
    """One for each environment that had files."""
    before: defaultdict[str, dict[str, Files]] = defaultdict(dict)
    for folder, files in by_folder(previous).items():
        before[environment_of(folder)][folder] = files
    after: defaultdict[str, dict[str, ReleaseResult]] = defaultdict(dict)
    for folder, release in releases.items():
        after[environment_of(folder)][folder] = release
    return [_EnvironmentUpdate(fleet, name, folders, after[name]) for name, folders in before.items()]


class _EnvironmentUpdate:
    def __init__(self, fleet: Fleet, environment: str, before: Folders, after: Mapping[str, ReleaseResult]) -> None:
        self.environment = environment
        self._fleet = fleet
        self._before = before
        self._after = after
        self._files = {folder: release.files for folder, release in after.items()}
        self._moves = moves_into(before, self._files, fleet.output)

    @property
    def _server(self) -> Server:
        environment = self._fleet.environments.get(self.environment)
        return server_of(environment.kube.bundled if environment else bundled_versions()[-1])

    def findings(self, instances: Mapping[str, ReleaseInstance]) -> Iterator[Placed]:
        of_moves = [(folder, item) for folder, judgement in self._judged_moves.items() for item in judgement.findings]
        for folder, finding in (*self._of_releases(instances), *of_moves, *self._of_stale_pods()):
            summary = self._after[folder].summary if folder in self._after else None
            yield from ((folder, kept) for kept in without_ignored([finding], summary.ignores if summary else {}))

    def _of_releases(self, instances: Mapping[str, ReleaseInstance]) -> Iterator[Placed]:
        for folder, files in self._before.items():
            if release := self._after.get(folder):
                judgement = release.update or Judgement()
                if not release.files:
                    yield folder, _renders_nothing(instances[folder])
            else:
                judgement = judge_changes(readable_objects(files, self._fleet.output), [], self._server)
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

    @cached_property
    def _judged_moves(self) -> dict[str, Judgement]:
        """For each release, the objects that it takes over. Its own judgement has them as new ones."""
        return {
            folder: judge_changes([move.old for move in moves], [move.new for move in moves], self._server, self._crds)
            for folder, moves in self._moves.items()
        }

    @cached_property
    def _crds(self) -> Crds:
        """They are slow to read, and matter only if a custom resource changes as it moves."""
        changed = (new for moves in self._moves.values() for old, new in moves if old.data != new.data)
        if all(is_builtin_group(manifest.group, self._server.version) for manifest in changed):
            return NO_CRDS
        return environment_crds(self._fleet, self.environment, self._before, self._files)

    def _of_stale_pods(self) -> Iterator[Placed]:
        of_releases = [(folder, release.update) for folder, release in self._after.items() if release.update]
        judgements = [*of_releases, *self._judged_moves.items()]
        folders = {change: folder for folder, judgement in judgements for change in judgement.config_changes}
        if not folders:
            return
        names = {change.config[2].encode() for change in folders}
        if unchanged := [*self._unchanged_workloads(names, of_releases), *self._moved_without_restart()]:
            for change, finding in stale_pods(list(folders), unchanged, self._server):
                yield folders[change], finding

    def _unchanged_workloads(self, names: set[bytes], judgements: Sequence[tuple[str, Judgement]]) -> list[Manifest]:
        """Parsing every workload would take as long as the build, so only those that spell out a name are read."""
        restarted = {identity for _, judgement in judgements for identity in judgement.restarted}
        restarted_files = {
            f"{folder}/{kind.lower()}-{name}.yaml"
            for folder, judgement in judgements
            for _, kind, _, name in judgement.restarted
        }
        suspects = {
            path: content
            for folder in self._files.keys() & self._before.keys()
            for path, content in self._files[folder].items()
            if posixpath.basename(path).startswith(_WORKLOAD_FILES)
            and path not in restarted_files
            and not names.isdisjoint(_NAME.findall(content))
        }
        workloads = readable_objects(dict(sorted(suspects.items())), self._fleet.output)
        return [manifest for manifest in workloads if manifest.identity not in restarted]

    def _moved_without_restart(self) -> list[Manifest]:
        restarted = {identity for judgement in self._judged_moves.values() for identity in judgement.restarted}
        return [new for moves in self._moves.values() for _, new in moves if new.identity not in restarted]


def _renders_nothing(instance: ReleaseInstance) -> Finding:
    message = f"{instance.folder} had objects and now renders none, so pruning would delete them all"
    return found(DATA_LOSS, message, at=instance.chart_at, hint="look for a value that turns the chart off")
