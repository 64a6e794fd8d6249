"""Keeps one mistake to one finding. The server refuses an invalid object before it asks a validating policy."""

from collections.abc import Sequence

from templater.findings import Finding

_OF_ADMISSION = ("admission/pod-security", "policy/denied", "policy/warned")


def without_follow_ons(findings: Sequence[Finding], reported: Sequence[Finding]) -> list[Finding]:
    """Less what admission says of a field that is `reported` as invalid, or of an object with an unknown field.

    A misspelt or misplaced field may be the very one that admission misses, wherever in the object that is.
    """
    errors = [finding for finding in reported if finding.severity == "error" and finding.rule.startswith("api/")]
    fields = {(error.subject, error.field) for error in errors}
    objects = {error.subject for error in errors if error.rule == "api/unknown-field"}
    return [
        finding
        for finding in findings
        if finding.rule not in _OF_ADMISSION
        or not (finding.subject in objects or (finding.subject, finding.field) in fields)
    ]
