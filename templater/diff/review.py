"""What every report of a diff shows: the update findings, then the changes, without nulls, schemas or secrets."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, get_args

from templater.diff import crds
from templater.diff.compare import FieldChange, Verb, diff_manifests, public_parts, without_secrets
from templater.findings import Finding
from templater.kube.crds import is_crd
from templater.kube.manifest import Manifest
from templater.kube.nulls import without_nulls
from templater.wording import counted


class Change(NamedTuple):
    """One object's change, as a reviewer sees it."""

    place: str
    """The environment and release, the folder, or the namespace."""
    manifest: Manifest
    verb: Verb
    fields: Sequence[FieldChange] = ()
    body: dict[str, Any] | None = None
    """What may be shown of an added object."""
    crd: crds.CrdChange | None = None
    """What `fields` leaves out of a changed CRD."""
    moved_from: str | None = None
    """The release that had an added object before. Its `fields` are then what differs from there."""


class PlacedFinding(NamedTuple):
    """An update finding, with the place of its object."""

    place: str
    finding: Finding


class Review(NamedTuple):
    """Errors come before warnings, and removals before other changes."""

    findings: list[PlacedFinding]
    changes: list[Change]

    @property
    def counts(self) -> dict[Verb, int]:
        counts = Counter(change.verb for change in self.changes)
        return {verb: counts[verb] for verb in get_args(Verb)}

    @property
    def summary(self) -> str:
        parts = ", ".join(f"{count:,} {verb}" for verb, count in self.counts.items() if count)
        objects = f"{counted(len(self.changes), 'object')}: {parts}" if self.changes else "no changes"
        return f"{objects}; {counted(len(self.findings), 'update finding')}" if self.findings else objects


def review_of(findings: Iterable[PlacedFinding], changes: Iterable[Change]) -> Review:
    """Puts both in the order of the reports."""
    return Review(
        findings=sorted(findings, key=lambda placed: placed.finding.severity != "error"),
        changes=sorted(_with_moves(list(changes)), key=lambda change: change.verb != "removed"),
    )


def _with_moves(changes: Sequence[Change]) -> Iterator[Change]:
    """The whole body of an object that only moved to another release would hide what changed on the way."""
    removed = {_in_cluster(change): change for change in changes if change.verb == "removed" and change.manifest.name}
    for change in changes:
        if change.verb == "added" and (old := removed.get(_in_cluster(change))):
            edit = next(changes_of([old.manifest], [change.manifest]), change)
            yield change._replace(fields=edit.fields, crd=edit.crd, moved_from=old.place.partition("/")[2])
        else:
            yield change


def _in_cluster(change: Change) -> Hashable:
    return change.place.partition("/")[0], change.manifest.identity


def changes_of(old: Iterable[Manifest], new: Iterable[Manifest], place: str | None = None) -> Iterator[Change]:
    """The changes between two sets of objects. A null field counts as an absent one."""
    for where, manifest, verb, fields in diff_manifests(map(_as_read, old), map(_as_read, new), place):
        if verb == "added":
            yield Change(where, manifest, verb, body=_body(manifest))
        elif verb == "changed" and is_crd(manifest):
            rest = crds.summed_up([field for field in fields if not crds.is_weighty(field)])
            yield Change(where, manifest, verb, list(filter(crds.is_weighty, fields)), crd=rest)
        else:
            yield Change(where, manifest, verb, fields)


def _body(manifest: Manifest) -> dict[str, Any]:
    if manifest.is_secret:
        return public_parts(manifest.data)
    body: dict[str, Any] = without_secrets(crds.outline(manifest.data) if is_crd(manifest) else manifest.data)
    return body


def _as_read(manifest: Manifest) -> Manifest:
    return manifest.reading(without_nulls(manifest.data)) if manifest.has_nulls else manifest
