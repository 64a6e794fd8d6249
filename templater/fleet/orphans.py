"""Finds values files that look as if a release loaded them, although none does."""

import glob
import os
import re

from templater.errors import TemplaterError
from templater.findings import Finding, found
from templater.fleet.config import Fleet
from templater.fleet.placeholders import parts
from templater.origins import Origin
from templater.wording import misspelt, nearest

_EXTENSION = re.compile(r"(?i)\.(ya?ml|json)$")


def refuse_orphans(fleet: Fleet) -> None:
    loaded = dict.fromkeys(path for instance in fleet.instances for path in instance.layers)
    others = [os.path.normpath(fleet.file), fleet.output, *fleet.crds]
    others += [path for item in fleet.environments.values() for path in (*item.policies, item.nodes) if path]
    others += {chart if isinstance(chart := instance.chart, str) else chart.chart for instance in fleet.instances}
    orphans: dict[str, str] = {}
    for pattern in fleet.patterns:
        wild = "*".join(map(glob.escape, parts(pattern)[::2]))
        search = os.path.normpath(os.path.join(glob.escape(fleet.folder), _EXTENSION.sub(".*", wild)))
        for path in sorted(glob.glob(_with_folders_as_spelt(search))):
            if (
                path not in loaded
                and _is_values_file(path)
                and not any(f"{path}/".startswith(f"{other}/") for other in others)
            ):
                orphans.setdefault(path, pattern)
    if orphans:
        findings = [_finding(fleet, path, pattern) for path, pattern in orphans.items()]
        raise TemplaterError("its layers leave values files out", Origin(fleet.file), findings=findings)


def _with_folders_as_spelt(search: str) -> str:
    """A pattern with a slip in a folder's name finds no file, and so would silently drop its whole layer."""
    steps = search.split(os.sep)
    for depth, step in enumerate(steps[:-1]):
        parent = os.sep.join(steps[:depth]) or (os.sep if depth else ".")
        if "*" in step or not os.path.isdir(parent):
            break
        if step and not os.path.exists(os.path.join(parent, step)):
            steps[depth] = misspelt(step, sorted(os.listdir(parent))) or step
    return os.sep.join(steps)


def _is_values_file(path: str) -> bool:
    return bool(_EXTENSION.search(path)) and not path.endswith(".schema.json") and os.path.isfile(path)


def _finding(fleet: Fleet, path: str, pattern: str) -> Finding:
    extension = os.path.splitext(pattern)[1]
    stem, its_extension = os.path.splitext(os.path.basename(path))
    names = [
        *fleet.environments,
        *fleet.releases,
        *(str(value) for item in fleet.environments.values() for value in item.vars.values()),
    ]
    match = stem if stem in names else nearest(stem, names)
    hint = "correct its path or the layer's, or remove it"
    if match and (match, extension) != (stem, its_extension):
        hint = f"did you mean {match}{extension}?"
    message = f"this looks like a file of the layer {pattern}, but no release loads it"
    return found("fleet/orphan-values", message, at=Origin(path), hint=hint)
