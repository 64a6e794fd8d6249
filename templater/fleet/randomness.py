"""Finds what a chart would render differently on the next build."""

from collections.abc import Iterator, Sequence

from templater.diff.compare import diff_manifests
from templater.findings import Finding, found
from templater.fleet.model import ReleaseInstance
from templater.kube.manifest import Manifest
from templater.origins import dotted

_HINT = (
    "it makes a random password, a certificate or a timestamp: set that value, name an existing Secret, "
    "or remove the field with a patch"
)


def random_fields(
    instance: ReleaseInstance, first: Sequence[Manifest], second: Sequence[Manifest]
) -> Iterator[Finding]:
    """An error for each field that differs between two renders of the same input. None shows a value."""
    same = set(first) & set(second)
    before, after = ([manifest for manifest in side if manifest not in same] for side in (first, second))
    for change in diff_manifests(before, after):
        if change.verb == "added":
            continue  # its twin under another name is reported as removed
        manifest = change.manifest
        message = f"the chart of {instance.release} renders this differently each time, in {manifest.at.file}"
        for path in [field.path for field in change.fields] or [("metadata", "name")]:
            yield found(
                "fleet/random-chart",
                message,
                at=instance.chart_at,
                hint=_HINT,
                subject=manifest.subject,
                field=dotted(path),
            )
