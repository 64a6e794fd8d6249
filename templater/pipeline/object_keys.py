"""The `Kind/name` keys by which the `templater` key names objects, and the record of whether each found one."""

from collections.abc import Collection
from typing import NamedTuple

from templater.findings import Finding, found
from templater.origins import Origin
from templater.values.layers import OWN_KEY
from templater.wildcards import fits
from templater.wording import nearest

EVERYTHING = "*"


class KeyUse(NamedTuple):
    """How a key without a wildcard fared in one release. In a shared layer it need match in only one."""

    layer: Origin
    at: Origin
    key: str
    """With its section, as in `patches.Deployment/web`."""
    miss: Finding | None
    """What to report if it matches in no other release either. None if it matched here."""
    nearness: float = 0
    """How near the object in the miss's hint is to the key, from 0 to 1."""


def has_wildcard(key: str) -> bool:
    """Whether a key may match any number of objects, or none."""
    return "*" in key


def matching(key: str, refs: Collection[str]) -> list[str]:
    """Those of the `Kind/name` that a key names."""
    if not has_wildcard(key):
        return [key] if key in refs else []
    return [ref for ref in refs if fits(key, ref)]


def key_use(section: str, key: str, layer: Origin, at: Origin, *, matched: bool, refs: Collection[str]) -> KeyUse:
    """The record of a key, which could have named any of `refs`."""
    name = f"{section}.{key}"
    if matched:
        return KeyUse(layer=layer, at=at, key=name, miss=None)
    from difflib import SequenceMatcher

    meant = next((ref for ref in refs if ref.partition("/")[2] == key), None) or nearest(key, refs)
    message = "no object that makes pods has this name" if section == "placement" else "no object has this name"
    hint = f"did you mean {meant}?" if meant else "write Kind/name as it is rendered, with * if it may match nothing"
    return KeyUse(
        layer=layer,
        at=at,
        key=name,
        miss=found("values/no-such-object", message, at=at, hint=hint, field=f"{OWN_KEY}.{name}"),
        nearness=SequenceMatcher(None, key, meant or "").ratio(),
    )
