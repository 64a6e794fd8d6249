"""A CRD's transition rules: those that compare a custom resource with its earlier version."""

from collections.abc import Sequence

from templater.checks.api.custom import CRD_RULE, schema_of, stops_rules
from templater.findings import Finding, without_ignored
from templater.kube.crds import Crds
from templater.kube.ignores import ignores_of
from templater.kube.manifest import Manifest
from templater.kube.replacing import is_recreated_on_sync, is_replaced_if_refused


def has_transition_rules(manifest: Manifest, crds: Crds) -> bool:
    """Whether its CRD may have any, told without parsing it."""
    crd = crds.get((manifest.group, manifest.kind))
    return crd is not None and b"oldSelf" in crd.document


def refused_transitions(old: Manifest | None, new: Manifest, crds: Crds) -> list[Finding]:
    """With no `old`, the object is being created."""
    if not has_transition_rules(new, crds) or new.version not in (crd := crds[new.group, new.kind]).served:
        return []
    # What a conversion between versions makes of the old object cannot be known.
    if old and (old.api_version != new.api_version or is_recreated_on_sync(new) or is_replaced_if_refused(new)):
        return []
    schema = schema_of(crd, new.version)
    # The old object may predate a stricter schema, and the server compares with it all the same.
    if stops_rules(schema.problems(new.data)):
        return []
    from templater.checks.api.crd_rules import broken_transitions

    return broken_transitions(schema, old, new)


def as_update_finding(finding: Finding) -> Finding:
    """In a tree a refused change is an `update/…` finding, which `--accept` can let through."""
    return finding._replace(rule="update/immutable") if finding.rule == CRD_RULE else finding


def judge_transitions(previous: Sequence[Manifest], current: Sequence[Manifest], crds: Crds) -> list[Finding]:
    """Of every custom resource in `current`, as an update if it is in `previous` and else as a creation."""
    before = {manifest.identity: manifest for manifest in previous if manifest.name}
    findings = [finding for new in current for finding in refused_transitions(before.get(new.identity), new, crds)]
    return without_ignored(findings, ignores_of(current))
