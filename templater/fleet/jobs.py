"""The work on one release of a fleet, in the two halves that a worker runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from templater.cache import NO_CACHE, Cache
from templater.checks.summary import CheckSummary
from templater.errors import TemplaterError
from templater.fleet.layout import Files, by_folder, manifests_in
from templater.fleet.loader import Loader
from templater.fleet.model import Fleet, ReleaseInstance, Selection
from templater.fleet.neighbours import Interest, Neighbour, providing
from templater.fleet.results import Before, Halves, ReleaseResult, as_background, to_commit, to_print
from templater.pipeline.facts import NO_FACTS, EnvironmentFacts, facts_of, joined_facts
from templater.pipeline.release import Finished, Release, run_release
from templater.pipeline.settings import Settings
from templater.sources.manifests import GivenManifests
from templater.steps import Steps, at_once, completed
from templater.workers import map_in_halves, parallel_map, worker_count

_RELEASES_WORTH_A_WORKER = 20

Attempt = ReleaseResult | TemplaterError


class RunOptions(NamedTuple):
    """What a run of the fleet is for."""

    for_tree: bool = True
    """False when the objects are only printed."""
    check: bool = True
    cache: Cache = NO_CACHE
    jobs: int | None = None
    progress: Callable[[int], None] = lambda _: None
    """Is told how many more releases have been rendered."""


class _Provided(NamedTuple):
    environment: str
    release: str
    facts: EnvironmentFacts


class _Unchanged(NamedTuple):
    """A result less its files, which a worker need not send, as they are those in the tree."""

    rest: ReleaseResult


_SecondHalf = Callable[[EnvironmentFacts], Steps[Attempt | _Unchanged]]


class Jobs:
    """The releases of a selection's environments. The `existing` files stand in for those that are not selected."""

    def __init__(
        self, fleet: Fleet, selection: Selection, existing: Files, deployed: Files, options: RunOptions
    ) -> None:
        self._fleet = fleet
        self._options = options
        self._selected = {instance.folder: instance for instance in selection.instances}
        self._existing = by_folder(existing)
        self._neighbour = cache(lambda folder: Neighbour(self._existing[folder]))
        self._deployed = self._existing if deployed is existing else by_folder(deployed)
        self._loader = Loader(fleet, selection, check=options.check, cache=options.cache)
        self.members = _members(fleet, self._selected)
        self.settings = {name: self._loader.settings(fleet.environments[name]) for name in self.members}
        self._positions = {release: position for position, release in enumerate(fleet.releases)}
        self._facts: dict[str, EnvironmentFacts] = {}
        self._settings_digests: dict[str, str] = {}

    def run(self) -> dict[str, Attempt]:
        """By folder: the result of each release, or the mistake that stopped it."""
        instances = [instance for members in self.members.values() for instance in members]
        to_render = [instance for instance in instances if not self._is_read_from_tree(instance)]
        self._loader.pull_charts(to_render, self._options.jobs)
        of_helm = list(filter(self._loader.runs_helm, to_render))
        self._loader.open_ahead(of_helm)
        ordered = _with_crds_first(instances, [item for item in of_helm if self._loader.has_crds(item)])
        attempts = map_in_halves(
            self._start,
            ordered,
            group_of=lambda instance: instance.environment.name,
            family_of=lambda instance: instance.release,
            share=self._joined,
            workers=worker_count(len(to_render), 1 if of_helm else _RELEASES_WORTH_A_WORKER, self._options.jobs),
            progress=self._options.progress,
        )
        done = {item.folder: self._unpacked(item, attempt) for item, attempt in zip(ordered, attempts, strict=True)}
        for members in self.members.values() if self._options.check else ():
            done |= self._neighbours(members, done)
        return done

    def _packed(self, instance: ReleaseInstance, result: ReleaseResult) -> ReleaseResult | _Unchanged:
        is_unchanged = result.files == self._existing.get(instance.folder)
        return _Unchanged(result._replace(files={})) if is_unchanged else result

    def _unpacked(self, instance: ReleaseInstance, attempt: Attempt | _Unchanged) -> Attempt:
        if isinstance(attempt, _Unchanged):
            return attempt.rest._replace(files=self._existing[instance.folder])
        return attempt

    def _neighbours(self, members: Sequence[ReleaseInstance], done: Mapping[str, Attempt]) -> dict[str, Attempt]:
        """The releases that the tree stands in for, each with only those of its files that bear on the others."""
        neighbours = list(filter(self._is_read_from_tree, members))
        if not neighbours:
            return {}
        own = _summaries(done[item.folder] for item in members if item.folder in self._selected)
        rendered = _summaries(done[item.folder] for item in members if item.folder not in self._selected)
        picked: dict[str, Files] = {}
        attempts: dict[str, Attempt] = {}
        while True:
            interest = Interest(own, [*rendered, *_summaries(attempts.values())])
            due = []
            for instance in neighbours:
                files, before = self._existing[instance.folder], picked.get(instance.folder, {})
                wanted = files if instance.environment.nodes else interest.among(self._neighbour(instance.folder))
                if wanted.keys() - before.keys():
                    picked[instance.folder] = {path: files[path] for path in files if path in wanted or path in before}
                    due.append(instance)
            if not due:
                return attempts
            workers = worker_count(len(due), _RELEASES_WORTH_A_WORKER, self._options.jobs)
            results = parallel_map(lambda item: self._from_tree(item, picked[item.folder]), due, workers)
            attempts |= {instance.folder: result for instance, result in zip(due, results, strict=True)}

    def _from_tree(self, instance: ReleaseInstance, files: Files) -> Attempt:
        name = instance.environment.name
        settings = self.settings[name]._replace(check_values=False, policies=None)
        try:
            source = GivenManifests(manifests_in(files, self._fleet.output))
            release = Release(source, self._loader.ignore_layers(instance), key=instance.release)
            return as_background(instance, _finished(release, settings, self._facts[name]))
        except TemplaterError as error:
            return error

    def _joined(self, provided: Sequence[_Provided]) -> EnvironmentFacts:
        """In the order of fleet.yaml, whatever the order of the work: the first release with a CRD writes it."""
        ordered = sorted(provided, key=lambda entry: self._positions[entry.release])
        facts = self._facts[provided[0].environment] = joined_facts([entry.facts for entry in ordered])
        return facts

    def _is_read_from_tree(self, instance: ReleaseInstance) -> bool:
        return instance.folder not in self._selected and instance.folder in self._existing

    def _start(self, instance: ReleaseInstance) -> Steps[tuple[_Provided, _SecondHalf]]:
        """Both halves of a release, with a mistake in either as its result, so that the others go on."""
        start = self._start_selected if instance.folder in self._selected else self._start_stand_in
        try:
            provides, finish = yield from start(instance, self.settings[instance.environment.name])
        except TemplaterError as error:
            failure = error
            return _Provided(instance.environment.name, instance.release, NO_FACTS), lambda _: at_once(failure)

        def attempt(facts: EnvironmentFacts) -> "Steps[Attempt | _Unchanged]":
            try:
                return self._packed(instance, (yield from finish(facts)))
            except TemplaterError as error:
                return error

        return _Provided(instance.environment.name, instance.release, provides), attempt

    def _start_selected(self, instance: ReleaseInstance, settings: Settings) -> Steps[Halves]:
        release = self._loader.release(instance)
        yield
        if self._options.check:
            release = release._replace(judged=self._loader.verdicts(instance, release))
            yield
        if not self._options.for_tree:
            return (yield from _halves(release, settings, partial(to_print, instance)))
        start = partial(_halves, release, settings, partial(self._committed, instance, release, settings))
        if release.source.repeatable or not self._options.cache:
            return (yield from start())
        from templater.fleet import fingerprints
        from templater.fleet.cache import cached_release

        environment = instance.environment
        if environment.name not in self._settings_digests:
            self._settings_digests[environment.name] = fingerprints.of_settings(settings, environment.policies)
        key = fingerprints.of_release(instance, release, self._settings_digests[environment.name])
        return (yield from cached_release(self._options.cache, key, start, self._before(instance)))

    def _committed(
        self, instance: ReleaseInstance, release: Release, settings: Settings, finished: Finished
    ) -> ReleaseResult:
        def again() -> Finished:
            unchecked = settings._replace(check_values=False, check_objects=False)
            return _finished(release._replace(again=True), unchecked, finished.environment)

        return to_commit(instance, finished, self._before(instance), None if release.source.repeatable else again)

    def _before(self, instance: ReleaseInstance) -> Before:
        return Before(
            output=self._fleet.output,
            on_disk=self._existing.get(instance.folder, {}),
            deployed=self._deployed.get(instance.folder, {}),
        )

    def _start_stand_in(self, instance: ReleaseInstance, settings: Settings) -> Steps[Halves]:
        if self._is_read_from_tree(instance):
            # For now only its facts are needed. `_neighbours` reads the rest, once it is known what matters.
            manifests = manifests_in(providing(self._neighbour(instance.folder)), self._fleet.output)
            return facts_of(manifests, instance.release), lambda _: at_once(ReleaseResult(summary=None))
        unjudged = settings._replace(check_values=False)
        return (yield from _halves(self._loader.release(instance), unjudged, partial(as_background, instance)))


def _halves(release: Release, settings: Settings, hand_back: Callable[[Finished], ReleaseResult]) -> Steps[Halves]:
    rendered = yield from run_release(release, settings)

    def finish(facts: EnvironmentFacts) -> "Steps[ReleaseResult]":
        finished = yield from rendered.finish(facts)
        yield
        return hand_back(finished)

    return rendered.provides, finish


def _finished(release: Release, settings: Settings, facts: EnvironmentFacts) -> Finished:
    """Both halves in one go, for a release whose environment is already known."""
    return completed(completed(run_release(release, settings)).finish(facts))


def _summaries(attempts: Iterable[Attempt]) -> list[CheckSummary]:
    return [attempt.summary for attempt in attempts if isinstance(attempt, ReleaseResult) and attempt.summary]


def _members(fleet: Fleet, selected: Mapping[str, ReleaseInstance]) -> dict[str, list[ReleaseInstance]]:
    """Every release of each environment that has a selected one."""
    members: dict[str, list[ReleaseInstance]] = {instance.environment.name: [] for instance in selected.values()}
    for instance in fleet.instances:
        if instance.environment.name in members:
            members[instance.environment.name].append(selected.get(instance.folder, instance))
    return members


def _with_crds_first(
    instances: Sequence[ReleaseInstance], with_crds: Sequence[ReleaseInstance]
) -> list[ReleaseInstance]:
    """Those take longest, so the others can fill the gaps that they leave."""
    first = {instance.folder: instance for instance in sorted(with_crds, key=lambda instance: instance.release)}
    return [*first.values(), *(instance for instance in instances if instance.folder not in first)]
