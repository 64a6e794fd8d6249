"""Renders and checks a selection of a fleet. Each environment is checked as a whole, and nothing is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.checks.across import DUPLICATE, once_per_group
from templater.checks.placement.selection import BLOCKS_DRAIN, MATCHES_NOTHING
from templater.errors import TemplaterError
from templater.findings import Finding, failed
from templater.fleet.layout import Files, by_folder, manifests_in
from templater.fleet.loader import Loader
from templater.fleet.model import Fleet, ReleaseInstance, Selection
from templater.fleet.results import ReleaseResult, as_background, to_commit, to_print
from templater.fleet.unmatched_keys import unmatched_keys
from templater.pipeline.environment import check_environment, policy_warnings
from templater.pipeline.facts import NO_FACTS, EnvironmentFacts, joined_facts
from templater.pipeline.release import Release, run_release
from templater.sources.manifests import GivenManifests
from templater.workers import map_in_halves, worker_count

_RELEASES_WORTH_A_WORKER = 20
_ABOUT_A_CLUSTER = (DUPLICATE, BLOCKS_DRAIN, MATCHES_NOTHING, "placement/pending", "placement/rollout-stuck")

Attempt = ReleaseResult | TemplaterError
Finish = Callable[[EnvironmentFacts], Attempt]


class RunOptions(NamedTuple):
    """What a run of the fleet is for."""

    for_tree: bool = True
    """False when the objects are only printed."""
    check: bool = True
    finds_randomness: bool = False
    jobs: int | None = None
    progress: Callable[[int], None] = lambda _: None
    """Is told how many more releases have been rendered."""


class Failure(NamedTuple):
    """A mistake, and the folders of the releases that it stopped."""

    error: TemplaterError
    releases: list[str]


class FleetResult(NamedTuple):
    """The selected releases that could be made, in the order of fleet.yaml, and all that is wrong."""

    releases: list[ReleaseResult]
    findings: list[Finding]
    failures: list[Failure]

    @property
    def files(self) -> Files:
        return {path: content for release in self.releases for path, content in release.files.items()}


def run_fleet(fleet: Fleet, selection: Selection, existing: Files, options: RunOptions) -> FleetResult:
    """The `existing` files stand in for the releases outside the selection. One without files is rendered too."""
    run = _Run(fleet, selection, existing, options)
    attempts = run.attempts()
    selected = {instance.folder: attempts[instance.folder] for instance in selection.instances}
    results = [attempt for attempt in selected.values() if isinstance(attempt, ReleaseResult)]
    key_uses = {folder: made.key_uses for folder, made in selected.items() if isinstance(made, ReleaseResult)}
    findings = [
        *(finding for settings in run.settings.values() for finding in policy_warnings(settings)),
        *(finding for result in results for finding in result.findings),
        *unmatched_keys(fleet.instances, key_uses),
        *(finding for name in run.members if options.check for finding in run.environment_findings(name, attempts)),
    ]
    # What is only printed may come from a fleet whose other releases lack their secret values.
    failures = _failures(attempts if options.for_tree else selected, fleet)
    return FleetResult(releases=results, findings=_distinct(findings), failures=failures)


class _Run:
    def __init__(self, fleet: Fleet, selection: Selection, existing: Files, options: RunOptions) -> None:
        self._output = fleet.output
        self._options = options
        self._selected = {instance.folder: instance for instance in selection.instances}
        self._existing = by_folder(existing)
        self._loader = Loader(fleet, selection, check=options.check)
        self.members: dict[str, list[ReleaseInstance]] = {item.environment.name: [] for item in selection.instances}
        for instance in fleet.instances:
            if instance.environment.name in self.members:
                self.members[instance.environment.name].append(self._selected.get(instance.folder, instance))
        self.settings = {name: self._loader.settings(fleet.environments[name]) for name in self.members}

    def attempts(self) -> dict[str, Attempt]:
        """By folder: the result of each release in the selection's environments, or the mistake that stopped it."""
        instances = [instance for members in self.members.values() for instance in members]
        to_render = [instance for instance in instances if not self._is_read_from_tree(instance)]
        jobs = self._options.jobs
        self._loader.pull_charts(to_render, jobs)
        runs_helm = any(map(self._loader.runs_helm, to_render))
        attempts = map_in_halves(
            self._start,
            instances,
            group_of=lambda instance: instance.environment.name,
            share=joined_facts,
            workers=worker_count(len(instances), 1 if runs_helm else _RELEASES_WORTH_A_WORKER, jobs),
            progress=self._options.progress,
        )
        return {instance.folder: attempt for instance, attempt in zip(instances, attempts, strict=True)}

    def _is_read_from_tree(self, instance: ReleaseInstance) -> bool:
        return instance.folder not in self._selected and instance.folder in self._existing

    def _start(self, instance: ReleaseInstance) -> tuple[EnvironmentFacts, Finish]:
        """Both halves of a release, with a mistake in either as its result, so that the others go on."""
        start = self._start_selected if instance.folder in self._selected else self._start_stand_in
        try:
            provides, finish = start(instance)
        except TemplaterError as error:
            failure = error
            return NO_FACTS, lambda _: failure

        def attempt(facts: EnvironmentFacts) -> Attempt:
            try:
                return finish(facts)
            except TemplaterError as error:
                return error

        return provides, attempt

    def _start_selected(self, instance: ReleaseInstance) -> tuple[EnvironmentFacts, Finish]:
        release = self._loader.release(instance, judge_keys=self._options.check)
        settings = self.settings[instance.environment.name]
        rendered = run_release(release, settings)

        def finish(facts: EnvironmentFacts) -> ReleaseResult:
            if not self._options.for_tree:
                return to_print(instance, rendered.finish(facts))
            may_be_random = self._options.finds_randomness and not release.source.repeatable
            again = (lambda: run_release(release, settings).finish(facts)) if may_be_random else None
            return to_commit(instance, rendered.finish(facts), self._existing.get(instance.folder, {}), again)

        return rendered.provides, finish

    def _start_stand_in(self, instance: ReleaseInstance) -> tuple[EnvironmentFacts, Finish]:
        settings = self.settings[instance.environment.name]._replace(check_values=False)
        if self._is_read_from_tree(instance):
            source = GivenManifests(manifests_in(self._existing[instance.folder], self._output))
            rendered = run_release(Release(source, key=instance.release), settings._replace(policies=None))
        else:
            rendered = run_release(self._loader.release(instance, judge_keys=False), settings)
        return rendered.provides, lambda facts: as_background(instance, rendered.finish(facts))

    def environment_findings(self, name: str, attempts: Mapping[str, Attempt]) -> Iterator[Finding]:
        """Where a release is missing its pods are too, and neither selectors nor the plan can be judged."""
        made = [attempts[instance.folder] for instance in self.members[name]]
        results = [attempt for attempt in made if isinstance(attempt, ReleaseResult)]
        complete = len(results) == len(made) and not any(failed(result.findings) for result in results)
        settings = self.settings[name] if complete else self.settings[name]._replace(nodes=None)
        for finding in check_environment([result.summary for result in results if result.summary], settings):
            if finding.rule not in _ABOUT_A_CLUSTER:
                yield finding
            elif complete or finding.rule != MATCHES_NOTHING:
                yield finding._replace(message=f"in {name}, {finding.message}")


def _distinct(findings: Sequence[Finding]) -> list[Finding]:
    """A line that has the same fault in several releases or environments is reported once."""
    return once_per_group(dict.fromkeys(finding._replace(namespace=None) for finding in findings))


def _failures(attempts: Mapping[str, Attempt], fleet: Fleet) -> list[Failure]:
    by_text: dict[str, Failure] = {}
    for instance in fleet.instances:
        if isinstance(error := attempts.get(instance.folder), TemplaterError):
            by_text.setdefault(str(error), Failure(error, [])).releases.append(instance.folder)
    return list(by_text.values())
