"""Judges the keys that name objects across a fleet: in a shared layer, a key need match in only one release."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from templater import files
from templater.findings import Finding
from templater.fleet.model import ReleaseInstance
from templater.origins import DEFAULT, Origin

if TYPE_CHECKING:
    from templater.pipeline.object_keys import KeyUse


def unmatched_keys(instances: Sequence[ReleaseInstance], made: Mapping[str, Sequence["KeyUse"]]) -> Iterator[Finding]:
    """The keys that matched nowhere, although every instance that loads them was made. `made` is by folder.

    Each is reported once, with the nearest object of any release as its hint.
    """
    settled = {(use.at, use.key) for uses in made.values() for use in uses if not use.miss}
    misses = [
        (instance, use, use.miss)
        for instance in instances
        for use in made.get(instance.folder, ())
        if use.miss and (use.at, use.key) not in settled
    ]
    unmade = [instance for instance in instances if instance.folder not in made] if misses else []
    unmade_layers = {layer for instance in unmade for layer in _layers(instance)}
    unmade_charts = {instance.chart for instance in unmade}
    for instance, use, miss in sorted(misses, key=lambda entry: -entry[1].nearness):
        may_match_elsewhere = instance.chart in unmade_charts if use.at.rank == DEFAULT else use.layer in unmade_layers
        if not may_match_elsewhere and (use.at, use.key) not in settled:
            settled.add((use.at, use.key))
            yield miss


def _layers(instance: ReleaseInstance) -> list[Origin]:
    return [*(Origin(files.shown(path)) for path in instance.layers), *(layer.at for layer in instance.settings)]
