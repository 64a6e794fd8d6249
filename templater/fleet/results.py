"""What a finished release hands back to the process that runs the fleet."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from templater.findings import Finding, found
from templater.fleet.layout import Files, files_of
from templater.fleet.model import ReleaseInstance
from templater.kube.manifest import Data, Manifest
from templater.pipeline.release import Finished

if TYPE_CHECKING:
    from templater.checks.summary import CheckSummary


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


def to_print(instance: ReleaseInstance, finished: Finished) -> ReleaseResult:
    """Its objects as data, Secrets included."""
    objects = [manifest.data for manifest in finished.manifests]
    return ReleaseResult(summary=_portable(instance, finished), findings=finished.findings, objects=objects)


def as_background(instance: ReleaseInstance, finished: Finished) -> ReleaseResult:
    """A release outside the selection. Its own faults are not this run's business."""
    summary = _portable(instance, finished)
    return ReleaseResult(summary=summary.as_background() if summary else None)


def to_commit(
    instance: ReleaseInstance, finished: Finished, existing: Files, again: Callable[[], Finished] | None
) -> ReleaseResult:
    """Its files. If they differ from the `existing` ones, the release is made `again` to see if it is random."""
    secrets = [manifest for manifest in finished.manifests if _holds_secret_data(manifest)]
    kept = [manifest for manifest in finished.manifests if instance.secrets == "allow" or manifest not in secrets]
    files = files_of(instance.folder, kept)
    findings = list(finished.findings)
    if instance.secrets == "refuse":
        findings += [_refusal(instance, secret) for secret in secrets]
    if again and not files.items() <= existing.items():
        findings += _randomness(instance, kept, again().manifests)
    return ReleaseResult(
        summary=_portable(instance, finished),
        findings=findings,
        files=files,
        omitted=[f"{secret.ref} of {instance.folder}" for secret in secrets if instance.secrets == "omit"],
    )


def _holds_secret_data(manifest: Manifest) -> bool:
    return manifest.is_secret and bool(manifest.data.get("data") or manifest.data.get("stringData"))


def _refusal(instance: ReleaseInstance, secret: Manifest) -> Finding:
    message = f"this Secret of {instance.release} has data, which would be committed"
    hint = "name an existing Secret instead, or give the release `secrets: omit` or `secrets: allow`"
    return secret.finding("fleet/secret", (), message, hint)


def _randomness(instance: ReleaseInstance, first: Sequence[Manifest], second: Sequence[Manifest]) -> Iterator[Finding]:
    again = {manifest.identity: manifest.data for manifest in second}
    for manifest in first:
        if manifest.data != again.get(manifest.identity):
            message = f"the Helm chart of {instance.release} renders this differently each time, so it always drifts"
            hint = (
                "it makes a random password, a certificate or a timestamp: set that value, or name an existing Secret"
            )
            yield found("fleet/random-chart", message, at=instance.chart_at, hint=hint, subject=manifest.subject)


def _portable(instance: ReleaseInstance, finished: Finished) -> "CheckSummary | None":
    if not finished.summary:
        return None
    planned = []
    if instance.environment.nodes:
        from templater.pipeline.planning import for_planning

        planned = for_planning(finished.summary.accepted, instance.chart_at)
    return finished.summary._replace(accepted=planned, release=instance.release)
