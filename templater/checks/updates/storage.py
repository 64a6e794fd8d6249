"""What can change in a claim and in a PersistentVolume."""

from collections.abc import Iterator

from templater.checks.api.gates import Gate, gates_of
from templater.checks.updates.change import Change
from templater.checks.updates.refusal import Refusal, first, steps_into
from templater.kube.affinity import BETA_LABELS
from templater.kube.claims import VOLUME_SETTINGS
from templater.kube.quantity import parse_quantity
from templater.origins import Path
from templater.yamlio.nodes import dig

NEW_VOLUME = "make another under a new name, and copy the data"

_SIZE = ("spec", "resources", "requests", "storage")
_CLASS = ("spec", "storageClassName")
_CLASS_ANNOTATION = ("metadata", "annotations", "volume.beta.kubernetes.io/storage-class")
_ATTRIBUTES = ("spec", "volumeAttributesClassName")
_SOURCE = ("spec", "dataSource")
_SOURCE_REF = ("spec", "dataSourceRef")


def claim(change: Change) -> Iterator[Refusal]:
    was, now = (parse_quantity(str(size)) or 0 for size in change.written(*_SIZE))
    if now < was:
        yield Refusal(_SIZE, NEW_VOLUME, "cannot shrink, as a claim's size is immutable but for growing")
    yield from _class_annotation(change)
    may_be_set = [path for path in (_CLASS, ("spec", "volumeName")) if change.stored(*path)[0] is None]
    # An update keeps a data source that a new claim would lose for want of its dataSourceRef.
    keeps_source = dig(change.merged.data, _SOURCE) == dig(change.before, _SOURCE) and not change.sends(*_SOURCE_REF)[1]
    free = (_SIZE, _ATTRIBUTES, *may_be_set, *((_SOURCE, _SOURCE_REF) if keeps_source else ()))
    yield from first((path for path in change.differences("spec") if path not in free), NEW_VOLUME)


def _class_annotation(change: Change) -> Iterator[Refusal]:
    """The annotation that came before `storageClassName` can only give way to that field, with the same class."""
    was, now = change.written(*_CLASS_ANNOTATION)
    old_class, new_class = change.written(*_CLASS)
    if was is not None and old_class is None and new_class is not None:
        if new_class != was:
            yield Refusal(_CLASS, NEW_VOLUME)
        elif now not in (None, was):
            yield Refusal(_CLASS_ANNOTATION, NEW_VOLUME)
    elif (was or "") != (now or ""):
        yield Refusal(_CLASS_ANNOTATION, NEW_VOLUME)


def volume(change: Change) -> Iterator[Refusal]:
    yield from first((path for path in change.differences("spec") if not _volume_may_change(change, path)), NEW_VOLUME)
    was, now = change.written(*_ATTRIBUTES)
    if was and not now and Gate.VOLUME_ATTRIBUTES in gates_of(change.version):
        yield Refusal(_ATTRIBUTES, "name another class", "cannot be removed once it is set")


def _volume_may_change(change: Change, path: Path) -> bool:
    """Every other field of its spec is its source."""
    was, now = dig(change.before, path), dig(change.after, path)
    if path in (("spec", "nodeAffinity"), ("spec", "csi", "controllerExpandSecretRef")):
        return was is None
    if steps_into(path, 1, ["nodeAffinity"]):
        return path[-1] == "key" and (was, now) in BETA_LABELS.items()
    return steps_into(path, 1, VOLUME_SETTINGS)
