"""Changes that are refused for a default of the old object, which stays and does not fit the new one."""

from collections.abc import Iterator

from templater.checks.api.server import server_of
from templater.checks.updates.applying import nulled_maps
from templater.checks.updates.change import Change
from templater.checks.updates.refusal import Refusal, first
from templater.kube.crds import NO_CRDS
from templater.kube.merging import UNKNOWN
from templater.kube.workloads import controller_template
from templater.origins import dotted
from templater.yamlio.nodes import dig

_WITHOUT_ROLLING = {"Deployment": ("strategy", "Recreate"), "StatefulSet": ("updateStrategy", "OnDelete")}


def leftovers(change: Change) -> list[Refusal]:
    if change.shape is UNKNOWN:
        return []
    return [*_rolling_update(change), *_empty_dirs(change), *_controller_selector(change)] or _nulls(change)


def _rolling_update(change: Change) -> Iterator[Refusal]:
    if change.new.kind not in _WITHOUT_ROLLING:
        return
    field, kind = _WITHOUT_ROLLING[change.new.kind]
    was, now = change.written("spec", field, "type")
    if now != kind or was == kind or change.written("spec", field, "rollingUpdate")[1] is not None:
        return
    if change.stored("spec", field, "rollingUpdate")[1] is not None:
        message = f"cannot become {kind}, as the rollingUpdate that the server filled in would stay"
        advice = f"first deploy a {field} that spells out rollingUpdate, and then {kind}"
        yield Refusal(("spec", field, "type"), advice, message)


def _empty_dirs(change: Change) -> Iterator[Refusal]:
    """A volume with no source is given an emptyDir."""
    if not (template := controller_template(change.new)):
        return
    path = (*template, "spec", "volumes")
    was, now = (volumes or () for volumes in change.written(*path))
    bare = [volume["name"] for volume in was if volume.keys() == {"name"}]
    for index, volume in enumerate(now):
        gains_source = volume["name"] in bare and len(volume) > 1 and "emptyDir" not in volume
        if gains_source and dig(change.after, (*path, index, "emptyDir")) is not None:
            message = "cannot get a source, as the emptyDir that the server filled in would stay"
            yield Refusal((*path, index), "give the volume a new name", message)


def _controller_selector(change: Change) -> list[Refusal]:
    """A ReplicationController with no selector is given its pods' labels as one."""
    if change.new.kind != "ReplicationController" or any(change.sends("spec", "selector")):
        return []
    path = ("spec", "template", "metadata", "labels")
    was, now = (labels or {} for labels in change.written(*path))
    lost = ((*path, key) for key in was if now.get(key) != was[key])
    return first(lost, "write the selector out", "cannot change, as the selector that the server filled in would stay")


def _nulls(change: Change) -> list[Refusal]:
    """A null takes from a map only what was written there."""
    if change.sent[1] is change.new.data:
        return []
    paths = [path for path in nulled_maps(*change.sent, change.shape) if dig(change.merged.data, path)]
    if not paths:
        return []
    server = server_of(change.version)
    alone, merged = (
        {item.field or "" for item in server.judge(side, NO_CRDS).findings} for side in (change.new, change.merged)
    )
    refused = merged - alone
    message = "cannot become null, as the defaults that the server filled in would stay, and are not valid alone"
    beside_refused = (path for path in paths if any(field.startswith(dotted(path[:-1])) for field in refused))
    return first(beside_refused, "leave the field out instead", message)
