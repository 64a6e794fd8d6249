"""What a finished release hands back to the process that runs the fleet."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from templater.findings import Finding, found
from templater.fleet.layout import Files, files_of
from templater.fleet.model import ReleaseInstance
from templater.kube.manifest import Data, Manifest
from templater.kube.secrets import may_hold_secret, secret_in
from templater.origins import Path
from templater.pipeline.release import Finished
from templater.yamlio.convert import same_data

if TYPE_CHECKING:
    from templater.checks.summary import CheckSummary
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
    instance: ReleaseInstance, finished: Finished, existing: Files, again: Callable[[], Finished] | None
) -> ReleaseResult:
    """Its files. If they differ from the `existing` ones, the release is made `again` to see if it is random."""
    files = files_of(instance.folder, finished.manifests)
    secrets = {} if instance.secrets == "allow" else _secrets(finished.manifests, files)
    kept = [manifest for manifest in finished.manifests if manifest not in secrets]
    if secrets:
        files = files_of(instance.folder, kept)
    findings = list(finished.findings)
    if instance.secrets == "refuse":
        findings += [_refusal(instance, holder, path) for holder, path in secrets.items()]
    if again and not files.items() <= existing.items():
        findings += _randomness(instance, kept, again().manifests)
    return ReleaseResult(
        summary=_portable(instance, finished),
        findings=findings,
        files=files,
        omitted=[f"{secret.ref} of {instance.folder}" for secret in secrets if instance.secrets == "omit"],
        key_uses=finished.key_uses,
    )


def _secrets(manifests: Sequence[Manifest], files: Files) -> dict[Manifest, Path]:
    """The objects that are or hold a Secret with data, and where. `files` has the text of each, in order."""
    return {
        manifest: path
        for manifest, content in zip(manifests, files.values(), strict=True)
        if may_hold_secret(content.decode()) and (path := secret_in(manifest.data)) is not None
    }


def _refusal(instance: ReleaseInstance, holder: Manifest, path: Path) -> Finding:
    message = f"this Secret of {instance.release} has data, which would be committed"
    hint = "name an existing Secret instead, or give the release `secrets: omit` or `secrets: allow`"
    return holder.finding("fleet/secret", path, message, hint)


def _randomness(instance: ReleaseInstance, first: Sequence[Manifest], second: Sequence[Manifest]) -> Iterator[Finding]:
    again = {manifest.identity: manifest.data for manifest in second}
    for manifest in first:
        if not same_data(manifest.data, again.get(manifest.identity)):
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
