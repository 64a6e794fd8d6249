"""Renders and checks a selection of a fleet. Each environment is checked as a whole, and nothing is written."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.checks.across import DUPLICATE, once_per_group
from templater.checks.api.server import NO_SCHEMA
from templater.checks.namespaces import MISSING_NAMESPACE, missing_namespaces
from templater.checks.placement.selection import BLOCKS_DRAIN, MATCHES_NOTHING
from templater.errors import TemplaterError
from templater.findings import Finding, failed
from templater.fleet.jobs import Attempt, Jobs, RunOptions
from templater.fleet.layout import Files
from templater.fleet.model import Fleet, Selection
from templater.fleet.results import ReleaseResult
from templater.fleet.unmatched_keys import unmatched_keys
from templater.pipeline.environment import check_environment, policy_warnings
from templater.pipeline.settings import Settings
from templater.wording import listed

_ABOUT_A_CLUSTER = (
    DUPLICATE,
    BLOCKS_DRAIN,
    MATCHES_NOTHING,
    MISSING_NAMESPACE,
    "placement/pending",
    "placement/rollout-stuck",
    "placement/rollout-stuck-when-scaled",
    "placement/not-modelled",
)


class Failure(NamedTuple):
    """A mistake, and the folders of the releases that it stopped."""

    error: TemplaterError
    releases: list[str]


class FleetResult(NamedTuple):
    """The selected releases that could be made, by folder in the order of fleet.yaml, and all that is wrong."""

    releases: dict[str, ReleaseResult]
    findings: list[Finding]
    failures: list[Failure]

    @property
    def files(self) -> Files:
        return {path: content for release in self.releases.values() for path, content in release.files.items()}


def run_fleet(
    fleet: Fleet, selection: Selection, existing: Files, options: RunOptions, deployed: Files | None = None
) -> FleetResult:
    """The `existing` files stand in for the releases outside the selection. One without files is rendered too.

    Each release is judged as an update of its `deployed` files, which by default are the existing ones.
    """
    jobs = Jobs(fleet, selection, existing, existing if deployed is None else deployed, options)
    attempts = jobs.run()
    selected = {instance.folder: attempts[instance.folder] for instance in selection.instances}
    results = {folder: attempt for folder, attempt in selected.items() if isinstance(attempt, ReleaseResult)}
    of_environments = {
        name: _environment_findings(
            [attempts[instance.folder] for instance in members], jobs.settings[name], fleet.namespaces[name]
        )
        for name, members in jobs.members.items()
        if options.check
    }
    findings = [
        *(finding for settings in jobs.settings.values() for finding in policy_warnings(settings)),
        *(finding for result in results.values() for finding in result.findings),
        *unmatched_keys(fleet.instances, {folder: result.key_uses for folder, result in results.items()}),
        *_with_their_environments(of_environments),
    ]
    # What is only printed may come from a fleet whose other releases lack their secret values.
    failures = _failures(attempts if options.for_tree else selected, fleet)
    return FleetResult(releases=results, findings=once_per_group(_distinct(findings)), failures=failures)


def _environment_findings(attempts: Sequence[Attempt], settings: Settings, namespaces: Sequence[str]) -> list[Finding]:
    """Where a release is missing its objects are too, so selectors, CRDs, namespaces and plans cannot be judged."""
    results = [attempt for attempt in attempts if isinstance(attempt, ReleaseResult)]
    summaries = [result.summary for result in results if result.summary]
    if len(results) == len(attempts) and not any(failed(result.findings) for result in results):
        return [*check_environment(summaries, settings), *missing_namespaces(summaries, namespaces)]
    findings = check_environment(summaries, settings._replace(nodes=None))
    return [finding for finding in findings if finding.rule not in (MATCHES_NOTHING, NO_SCHEMA)]


def _with_their_environments(by_environment: Mapping[str, Sequence[Finding]]) -> Iterator[Finding]:
    """A finding that depends on what else is in a cluster stands once, and names the environments that have it."""
    environments: dict[Finding, list[str]] = {}
    for name, findings in by_environment.items():
        for finding in _distinct(findings):
            environments.setdefault(finding, []).append(name)
    for finding, names in environments.items():
        is_local = finding.rule in _ABOUT_A_CLUSTER
        yield finding._replace(message=f"in {listed(names)}, {finding.message}") if is_local else finding


def _distinct(findings: Sequence[Finding]) -> list[Finding]:
    """A line that has the same fault in several releases or namespaces is reported once."""
    return list(dict.fromkeys(finding._replace(namespace=None) for finding in findings))


def _failures(attempts: Mapping[str, Attempt], fleet: Fleet) -> list[Failure]:
    by_text: dict[str, Failure] = {}
    for instance in fleet.instances:
        if isinstance(error := attempts.get(instance.folder), TemplaterError):
            by_text.setdefault(str(error), Failure(error, [])).releases.append(instance.folder)
    return list(by_text.values())
