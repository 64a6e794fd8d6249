"""Finds values that a release seems meant to load, and does not. A missing layer is no error, so these must be."""

import glob
import os
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from templater import files
from templater.errors import TemplaterError
from templater.findings import Finding, found
from templater.fleet.misspelt_vars import misspelt_vars
from templater.fleet.model import Fleet, LayerSlot
from templater.origins import Origin
from templater.values.braces import parts
from templater.values.included import named_path
from templater.values.layers import read_layer
from templater.wording import listed, misspelt, nearest
from templater.yamlio.tags import File

_EXTENSION = re.compile(r"(?i)\.(ya?ml|json)$")
# What follows a layer's stem in a file that was saved wrongly: nothing, `.txt`, `.ymal`, `.yaml.txt`, `.yaml.gotmpl`.
_STRAY_EXTENSION = re.compile(r"(?i)\.?|\.txt|\.(?:[yaml]{2,5}|json)(?: +|\.(?!example$|sample$).*)?")
_MOST_HINTS = 100
_RULE = "fleet/orphan-values"


class _Orphan(NamedTuple):
    path: str
    pattern: str
    hint: str


def refuse_lost_values(fleet: Fleet) -> None:
    """Raises if a file was meant for a layer and no release loads it, or a var was meant to pick a layer."""
    slots = dict.fromkeys(slot for instance in fleet.instances for slot in instance.slots)
    loaded = {slot.path for slot in slots if slot.exists}
    missing = [slot for slot in slots if not slot.exists]
    in_use = {slot.pattern for slot in slots if slot.exists}
    spoken_for = _other_inputs(fleet)
    candidates = (
        *_fitting_a_pattern(fleet, loaded),
        *_with_stray_extensions(missing),
        *_in_renamed_folders([slot for slot in missing if slot.pattern not in in_use], fleet.folder),
    )
    orphans: dict[str, _Orphan] = {}
    for orphan in candidates:
        if orphan.path not in loaded and not f"{orphan.path}/".startswith(spoken_for):
            orphans.setdefault(orphan.path, orphan)
    included = _included(fleet, loaded) if orphans else set()
    lost = [orphan for path, orphan in orphans.items() if path not in included]
    if findings := [*_findings(lost, loaded), *misspelt_vars(fleet)]:
        raise TemplaterError("its layers leave values out", Origin(fleet.file), findings=findings)


def _included(fleet: Fleet, loaded: set[str]) -> set[str]:
    """The files that a `!file` names."""
    layers = [*map(read_layer, sorted(loaded)), *(layer for item in fleet.instances for layer in item.settings)]
    return {named_path(tag) for layer in layers for tag in layer.references if isinstance(tag, File)}


def _other_inputs(fleet: Fleet) -> tuple[str, ...]:
    """The files and folders that fleet.yaml names for some other purpose, each with a slash at its end."""
    of_environments = [path for item in fleet.environments.values() for path in (*item.policies, item.nodes) if path]
    charts = {instance.chart.chart for instance in fleet.instances}
    paths = (os.path.normpath(fleet.file), fleet.output, *fleet.crds, *of_environments, *charts)
    return tuple(f"{path}/" for path in paths)


def _fitting_a_pattern(fleet: Fleet, loaded: set[str]) -> Iterator[_Orphan]:
    hints = 0
    for pattern in fleet.patterns:
        wild = "*".join(map(glob.escape, parts(pattern)[::2]))
        search = os.path.normpath(os.path.join(glob.escape(fleet.folder), _EXTENSION.sub(".*", wild)))
        for path in sorted(glob.glob(_with_folders_as_spelt(search))):
            if path not in loaded and _is_values_file(path):
                hints += 1
                hint = _naming_hint(fleet, path, pattern) if hints <= _MOST_HINTS else None
                yield _Orphan(path, pattern, hint or "correct its path or the layer's, or remove it")


def _with_folders_as_spelt(search: str) -> str:
    """A pattern with a slip in a folder's name finds no file, and so would silently drop its whole layer."""
    steps = search.split(os.sep)
    for depth, step in enumerate(steps[:-1]):
        parent = os.sep.join(steps[:depth]) or (os.sep if depth else ".")
        if "*" in step or not os.path.isdir(parent):
            break
        if step and not os.path.exists(os.path.join(parent, step)):
            steps[depth] = misspelt(step, files.names_in(parent)) or step
    return os.sep.join(steps)


def _is_values_file(path: str) -> bool:
    return bool(_EXTENSION.search(path)) and not path.endswith(".schema.json") and os.path.isfile(path)


def _naming_hint(fleet: Fleet, path: str, pattern: str) -> str | None:
    extension = os.path.splitext(pattern)[1]
    stem, its_extension = os.path.splitext(os.path.basename(path))
    values = dict.fromkeys(str(value) for instance in fleet.instances for value in instance.vars.values())
    names = [*fleet.environments, *fleet.releases, *values]
    match = stem if stem in names else nearest(stem, names)
    if match and (match, extension) != (stem, its_extension):
        return f"did you mean {match}{extension}?"
    return None


def _with_stray_extensions(missing: list[LayerSlot]) -> Iterator[_Orphan]:
    @cache
    def by_first_word(folder: str) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in files.names_in(folder):
            names.setdefault(name.partition(".")[0], []).append(name)
        return names

    for slot in missing:
        folder, wanted = os.path.split(slot.path)
        stem = _EXTENSION.sub("", wanted)
        for name in by_first_word(folder).get(stem.partition(".")[0], ()):
            path = os.path.join(folder, name)
            if name.startswith(stem) and _STRAY_EXTENSION.fullmatch(name[len(stem) :]) and os.path.isfile(path):
                yield _Orphan(path, slot.pattern, f"did you mean {wanted}?")


def _in_renamed_folders(slots: list[LayerSlot], fleet_folder: str) -> Iterator[_Orphan]:
    """For patterns that find no file at all: the files that they would find in a sibling of one of their folders."""
    above_the_fleet = len(os.path.normpath(fleet_folder).split(os.sep)) if fleet_folder.strip("./") else 0
    siblings_in = cache(files.names_in)
    for slot in slots:
        steps = slot.path.split(os.sep)
        named_folders = slot.pattern.split("/")[:-1]
        for depth in range(above_the_fleet, len(steps) - 1):
            if steps[depth] not in named_folders or steps[depth] == os.pardir:
                continue
            for sibling in siblings_in(os.sep.join(steps[:depth])):
                path = os.sep.join((*steps[:depth], sibling, *steps[depth + 1 :]))
                if os.path.isfile(path) and not _holds_manifests(path):
                    hint = f"if {steps[depth]} was renamed, correct the layer; if not, an empty {slot.path} settles it"
                    yield _Orphan(path, slot.pattern, hint)


def _holds_manifests(path: str) -> bool:
    """Such as an Argo CD Application that is named after its environment."""
    return re.search(rb"(?m)^apiVersion:", files.read_bytes(path)) is not None


def _findings(orphans: list[_Orphan], loaded: set[str]) -> Iterator[Finding]:
    """A folder from which nothing is loaded is one mistake, however many files it has."""
    folders_in_use = set(map(os.path.dirname, loaded if orphans else ()))
    by_folder: dict[str, list[_Orphan]] = {}
    for orphan in orphans:
        by_folder.setdefault(os.path.dirname(orphan.path), []).append(orphan)
    for folder, group in by_folder.items():
        if len(group) > 1 and folder and folder not in folders_in_use:
            names = listed([os.path.basename(orphan.path) for orphan in group])
            message = f"{names} here look like files of the layer {group[0].pattern}, but no release loads them"
            yield found(
                _RULE, message, at=Origin(folder), hint="correct the folder's name or the layer's, or remove it"
            )
            continue
        for path, pattern, hint in group:
            message = f"this looks like a file of the layer {pattern}, but no release loads it"
            yield found(_RULE, message, at=Origin(path), hint=hint)
