"""What a finished release hands back to the process that runs the fleet."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from templater.checks.api.server import server_of
from templater.findings import Finding, failed, without_ignored
from templater.fleet.committing import committable
from templater.fleet.layout import Files
from templater.fleet.model import ReleaseInstance
from templater.kube.manifest import Data
from templater.pipeline.facts import EnvironmentFacts
from templater.pipeline.release import Finished
from templater.steps import Steps

if TYPE_CHECKING:
    from templater.checks.summary import CheckSummary
    from templater.checks.updates.verdicts import Judgement
    from templater.pipeline.object_keys import KeyUse


class ReleaseResult(NamedTuple):
    """It holds no tree of origins, which would be slow to send between processes."""

    summary: "CheckSummary | None"
    findings: Sequence[Finding] = ()
    files: Files = {}
    """What goes into the tree."""
    objects: Sequence[Data] = ()
    """What is printed, when there is no tree."""
    omitted: Sequence[str] = ()
    """The Secrets that were left out of `files`."""
    key_uses: Sequence["KeyUse"] = ()
    update: "Judgement | None" = None
    """None if it had no files, keeps them, or has an error among its `findings`."""

    @property
    def is_refused(self) -> bool:
        """Whether an error of its own keeps it out of the tree."""
        of_objects = without_ignored(self.summary.findings, self.summary.ignores) if self.summary else []
        return failed([*self.findings, *of_objects])


class Before(NamedTuple):
    """A release's files before this run."""

    output: str
    on_disk: Files
    deployed: Files
    """What it is judged as an update of: the same, or its files at a commit."""

    def differs_from(self, files: Files) -> bool:
        """Whether there is an update to judge."""
        return bool(self.deployed) and files != self.deployed


Halves = tuple[EnvironmentFacts, Callable[[EnvironmentFacts], Steps[ReleaseResult]]]
"""What a release provides, and the rest of its way to a result."""


def to_print(instance: ReleaseInstance, finished: Finished) -> ReleaseResult:
    """Its objects as data, Secrets included."""
    objects = [manifest.data for manifest in finished.manifests]
    return ReleaseResult(
        summary=_portable(instance, finished), findings=finished.findings, objects=objects, key_uses=finished.key_uses
    )


def as_background(instance: ReleaseInstance, finished: Finished) -> ReleaseResult:
    """A release outside the selection. Its own faults are not this run's business."""
    summary = _portable(instance, finished)
    return ReleaseResult(summary=summary.as_background() if summary else None)


def to_commit(
    instance: ReleaseInstance, finished: Finished, before: Before, again: Callable[[], Finished] | None
) -> ReleaseResult:
    """Its files, judged as an update. If they are not those on disk, it is made `again` to see if it is random."""
    contents = committable(instance, finished.manifests)
    of_chance: list[Finding] = []
    if again and contents.files != before.on_disk:
        from templater.fleet.randomness import random_fields

        second = committable(instance, again().manifests)
        of_chance = list(random_fields(instance, contents.manifests, second.manifests))
    findings = [*finished.findings, *contents.refusals, *of_chance, *_of_second_apply(instance, finished)]
    update = None
    if before.differs_from(contents.files) and not failed(findings):
        from templater.fleet.release_update import judge_release

        server = server_of(instance.environment.kube.bundled)
        update = judge_release(contents, before.deployed, before.output, server, finished.crds)
    return ReleaseResult(
        summary=_portable(instance, finished),
        findings=findings,
        files=contents.files,
        omitted=contents.omitted,
        key_uses=finished.key_uses,
        update=update,
    )


def _of_second_apply(instance: ReleaseInstance, finished: Finished) -> list[Finding]:
    """Each deploy applies the whole tree, changed or not."""
    fixed = [manifest for manifest in finished.manifests if manifest.kind in ("Job", "Pod")]
    if not (fixed and finished.summary):
        return []
    from templater.checks.updates.rules import refused_second_apply

    server = server_of(instance.environment.kube.bundled)
    findings = [finding for manifest in fixed for finding in refused_second_apply(manifest, server)]
    return without_ignored(findings, finished.summary.ignores)


def _portable(instance: ReleaseInstance, finished: Finished) -> "CheckSummary | None":
    if not finished.summary:
        return None
    if not instance.environment.nodes:
        return finished.summary._replace(accepted=[], release=instance.release)
    from templater.pipeline.planning import for_planning, node_rule_lines

    accepted = finished.summary.accepted
    return finished.summary._replace(
        accepted=for_planning(accepted, instance.chart_at),
        release=instance.release,
        node_rule_lines=node_rule_lines(accepted),
    )
