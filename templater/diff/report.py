"""A diff as text for a terminal, and as JSON for a program. Neither has a limit on its size."""

from typing import Any

from templater.checks import reports
from templater.diff.blocks import blocks_of, field_name
from templater.diff.compare import HIDDEN, MISSING, FieldChange
from templater.diff.crds import CrdChange
from templater.diff.review import Change, Review
from templater.wording import visible

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_COLOURS = {"+": "\x1b[32m", "-": "\x1b[31m"}


def as_text(review: Review, colour: bool) -> str:
    """The findings, and then each object with its changes. One that changes alike in several places stands once."""
    places: dict[tuple[str, ...], list[str]] = {}
    for change in review.changes:
        title = f"{_SIGNS[change.verb]} {change.manifest.ref} {change.verb}"
        places.setdefault((title, *blocks_of(change)), []).append(change.place)
    lines = []
    for (title, *blocks), its in places.items():
        where = ", ".join(filter(None, its))
        lines.append(visible(f"{title} in {where}" if where else title))
        lines += (f"  {line}" for block in blocks for line in block.split("\n"))
    changes = "".join(f"{_painted(line) if colour else line}\n" for line in lines)
    findings = reports.as_text([finding for _, finding in review.findings], colour)
    return "\n".join(filter(None, (findings, changes)))


def _painted(line: str) -> str:
    """An object's sign starts its line, and the signs of its changes are indented by two."""
    sign = line[2] if line.startswith(" ") else line[0]
    return f"{_COLOURS[sign]}{line}\x1b[0m" if sign in _COLOURS else line


def as_json(review: Review) -> dict[str, Any]:
    """The report that docs/diff.md describes. Keys may be added to it, but none removed or renamed."""
    entries = reports.as_json([finding for _, finding in review.findings])["findings"]
    return {
        "summary": review.counts,
        "findings": [entry | {"place": place} for entry, (place, _) in zip(entries, review.findings, strict=True)],
        "changes": [_change_entry(change) for change in review.changes],
    }


def _change_entry(change: Change) -> dict[str, Any]:
    manifest = change.manifest
    return {
        "change": change.verb,
        "object": manifest.ref,
        "apiVersion": manifest.api_version,
        "namespace": manifest.namespace if manifest.metadata.get("namespace") else None,
        "place": change.place,
        "fields": [_field_entry(field) for field in change.fields],
        "body": change.body,
        "movedFrom": change.moved_from,
        "crd": _crd_entry(change.crd) if change.crd else None,
    }


def _field_entry(field: FieldChange) -> dict[str, Any]:
    sides = {"old": field.old, "new": field.new}
    values = {side: HIDDEN if field.hidden else value for side, value in sides.items() if value is not MISSING}
    return {"field": field_name(field.path), "path": list(field.path), "hidden": field.hidden, **values}


def _crd_entry(crd: CrdChange) -> dict[str, Any]:
    return {
        "versionsAdded": crd.versions_added,
        "versionsRemoved": crd.versions_removed,
        "fieldsAdded": crd.fields_added,
        "fieldsRemoved": crd.fields_removed,
        "otherChanges": crd.other_changes,
    }
