"""What is said of an environment once its releases are finished."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from templater.findings import Finding, joined_ignores, without_ignored
from templater.kube.manifest import Manifest
from templater.kube.workloads import WorkloadKey
from templater.pipeline.release import Release, run_release
from templater.pipeline.settings import Settings
from templater.steps import completed

if TYPE_CHECKING:
    from templater.checks.summary import CheckSummary


class Outcome(NamedTuple):
    """The final objects of a release that stands alone, and every finding."""

    manifests: Sequence[Manifest]
    findings: list[Finding]


def run_alone(release: Release, settings: Settings) -> Outcome:
    """A release as the only one of its environment."""
    rendered = completed(run_release(release, settings))
    finished = completed(rendered.finish(rendered.provides))
    of_objects = check_environment([finished.summary], settings) if finished.summary else []
    misses = dict.fromkeys(use.miss for use in finished.key_uses if use.miss)
    return Outcome(finished.manifests, [*policy_warnings(settings), *finished.findings, *misses, *of_objects])


def policy_warnings(settings: Settings) -> list[Finding]:
    """The findings about the policies themselves."""
    return settings.policies.warnings if settings.policies else []


def check_environment(summaries: Sequence["CheckSummary"], settings: Settings) -> list[Finding]:
    """Every finding about the releases' objects, alone and together. With nodes, their pods are planned too."""
    from templater.checks.across import check_across, once_per_group

    of_plan: list[Finding] = []
    finishing: set[WorkloadKey] = set()
    if settings.nodes:
        from templater.pipeline.planning import judge_plan

        of_plan, finishing = judge_plan(summaries, settings.nodes, settings.server)
    of_objects = check_across(summaries, finishing)
    if settings.nodes:
        # Without nodes that rule goes by the look of a label, and the plan knows which there are.
        of_objects = [finding for finding in of_objects if finding.rule != "placement/unknown-topology"]
    findings = [*of_objects, *of_plan]
    return once_per_group(without_ignored(findings, joined_ignores(summary.ignores for summary in summaries)))
