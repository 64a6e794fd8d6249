"""Judges an update: each object against its previous version, and each object that goes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from templater.checks.api.server import Server
from templater.checks.updates.change import Change
from templater.checks.updates.immutable import has_fixed_fields, refusals, written_refusals
from templater.checks.updates.leftovers import leftovers
from templater.checks.updates.refusal import Refusal
from templater.checks.updates.stale_config import CONFIG_KINDS, config_change, stale_readers
from templater.checks.updates.transitions import as_update_finding, has_transition_rules, refused_transitions
from templater.checks.updates.verdicts import ConfigChange, Judgement
from templater.findings import Finding, found, without_ignored
from templater.kube.crds import NO_CRDS, Crds
from templater.kube.ignores import ignores_of
from templater.kube.manifest import Data, Manifest
from templater.kube.replacing import is_recreated_on_sync, is_replaced_if_refused
from templater.kube.workloads import POD_KINDS, workload_of
from templater.origins import dotted
from templater.yamlio.nodes import dig

DATA_LOSS = "update/data-loss"

_WHAT_IS_LOST = {
    ("", "PersistentVolumeClaim"): "its volume's data",
    ("", "PersistentVolume"): "its data",
    ("", "Namespace"): "everything in it",
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "every object of its kind",
    ("apps", "StatefulSet"): "the pods that hold its claims' data",
}


class _Verdict(NamedTuple):
    """What one object's change comes to."""

    findings: Sequence[Finding] = ()
    config_change: ConfigChange | None = None
    restarts: bool = False
    """Whether it is a workload whose pod template changes."""


def is_judged(manifest: Manifest, crds: Crds = NO_CRDS) -> bool:
    """Whether any rule looks at a change to this kind, so that its previous version is worth reading."""
    kind = (manifest.group, manifest.kind)
    is_known = has_fixed_fields(*kind) or kind in POD_KINDS or kind in _WHAT_IS_LOST or manifest.kind in CONFIG_KINDS
    return is_known or has_transition_rules(manifest, crds)


def _judge_change(old: Manifest, new: Manifest, server: Server, crds: Crds) -> _Verdict:
    """A side that the server could not read was never applied, or will not be, and so is no update."""
    old_read, new_read = server.decoded(old), server.decoded(new)
    if not (old_read or new_read):  # both may be parts of an object, such as patches
        return _Verdict([_immutable(new, refusal) for refusal in written_refusals(old, new)])
    if not (old_read and new_read):
        return _Verdict()
    change = Change(old_read, new_read, server.version, sent=(_as_sent(old, old_read), _as_sent(new, new_read)))
    return _Verdict(
        findings=[
            *_refused_or_replaced(change),
            *_replicas_reset(change),
            *map(as_update_finding, refused_transitions(old, new, crds)),
        ],
        config_change=config_change(change),
        restarts=_restarts(change),
    )


def _as_sent(manifest: Manifest, read: Manifest) -> Data:
    return manifest.data if manifest.has_nulls else read.data


def _judge_removal(old: Manifest) -> list[Finding]:
    """An error if pruning the object loses data."""
    if not (lost := _what_is_lost(old)):
        return []
    message = f"is no longer rendered here, and pruning it would delete {lost}"
    hint = "restore it, or first save the data or stop it from being pruned"
    return [found(DATA_LOSS, message, at=old.at, hint=hint, subject=old.subject)]


def judge_changes(
    previous: Sequence[Manifest], current: Sequence[Manifest], server: Server, crds: Crds = NO_CRDS
) -> Judgement:
    """Every rule that looks at one object. What is only in `previous` counts as removed."""
    before = {manifest.identity: manifest for manifest in previous if manifest.name}
    after = {manifest.identity: manifest for manifest in current}
    verdicts = {
        identity: _judge_change(before[identity], new, server, crds)
        for identity, new in after.items()
        if identity in before and is_judged(new, crds) and before[identity].data != new.data
    }
    removed = [old for identity, old in before.items() if identity not in after]
    findings = [
        *(finding for verdict in verdicts.values() for finding in verdict.findings),
        *(finding for old in removed for finding in _judge_removal(old)),
    ]
    return Judgement(
        findings=without_ignored(findings, ignores_of((before | after).values())) if findings else (),
        config_changes=[verdict.config_change for verdict in verdicts.values() if verdict.config_change],
        restarted=[key for key in after if key not in before or (key in verdicts and verdicts[key].restarts)],
    )


def judge_updates(
    previous: Sequence[Manifest], current: Sequence[Manifest], server: Server, crds: Crds = NO_CRDS
) -> list[Finding]:
    """Every update finding between two whole sets of objects."""
    judgement = judge_changes(previous, current, server, crds)
    restarted = set(judgement.restarted)
    unchanged = [manifest for manifest in current if manifest.identity not in restarted]
    stale = [finding for _, finding in stale_pods(judgement.config_changes, unchanged, server)]
    return [*judgement.findings, *without_ignored(stale, ignores_of(current))]


def refused_second_apply(manifest: Manifest, server: Server) -> list[Finding]:
    """An error if the server takes a Job or Pod once, and then refuses the very same."""
    if not (read := server.decoded(manifest)):
        return []
    sent = _as_sent(manifest, read)
    change = Change(read, read, server.version, sent=(sent, sent))
    message = "as it is written here undoes what the server makes of it, so every apply after the first is refused"
    hint = "leave the field out"
    return [
        finding._replace(rule="apply/only-once", message=message, hint=hint) for finding in _refused_or_replaced(change)
    ]


def stale_pods(
    changes: Sequence[ConfigChange], unchanged: Sequence[Manifest], server: Server
) -> Iterator[tuple[ConfigChange, Finding]]:
    """The changes that leave the pods of any of these objects with old data."""
    if not changes:
        return iter(())
    readable = (server.decoded(item) for item in unchanged if (item.group, item.kind) in POD_KINDS)
    workloads = (workload_of(manifest) for manifest in readable if manifest)
    return stale_readers(changes, filter(None, workloads))


def _what_is_lost(manifest: Manifest) -> str | None:
    if manifest.kind == "StatefulSet" and not dig(manifest.data, ("spec", "volumeClaimTemplates")):
        return None
    return _WHAT_IS_LOST.get((manifest.group, manifest.kind))


def _refused_or_replaced(change: Change) -> Iterator[Finding]:
    new = change.new
    refused = list(refusals(change)) or leftovers(change)
    is_replaced = is_recreated_on_sync(new) or (bool(refused) and is_replaced_if_refused(new))
    if not is_replaced:
        yield from (_immutable(new, refusal) for refusal in refused)
    elif lost := _what_is_lost(change.old):
        path = refused[0].path if refused else ("metadata", "annotations")
        message = f"the object is marked to be replaced, which would delete {lost}"
        yield new.finding(DATA_LOSS, path, message, "undo the change, or first save the data")


def _immutable(new: Manifest, refusal: Refusal) -> Finding:
    return new.finding("update/immutable", refusal.path, refusal.message, refusal.advice)


def _replicas_reset(change: Change) -> Iterator[Finding]:
    new = change.new
    kind = POD_KINDS.get((new.group, new.kind))
    if not kind or not kind.scales or new.group == "zalando.org":  # a StackSet's controller keeps the count
        return
    was, now = change.written(*kind.replicas_path)
    if now is None and isinstance(was, int) and was > 1:
        message = f"is no longer written, so the apply would scale {was} pods to one"
        hint = (
            "first give the field another owner: `kubectl apply --server-side --field-manager=handover` "
            "an object with only its name and replicas"
        )
        at = new.origin(kind.replicas_path[:-1])
        yield found(
            "update/replicas-reset", message, at=at, hint=hint, subject=new.subject, field=dotted(kind.replicas_path)
        )


def _restarts(change: Change) -> bool:
    kind = POD_KINDS.get((change.new.group, change.new.kind))
    if not kind or not kind.template:
        return False
    was, now = change.written(*kind.template)
    return bool(was != now)
