"""Objects that pass a dry run, and that etcd then cannot store."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from templater.checks.problem import Problem
from templater.kube.manifest import Manifest
from templater.kube.schemas import is_builtin_group
from templater.limits import MIB
from templater.origins import Path

_ETCD_REQUEST_BYTES = 1.5 * MIB
# An escape in JSON, such as \u003c, is the most that one character takes.
_MOST_BYTES_A_CHARACTER = 6


def too_large(manifest: Manifest) -> Sequence[Problem]:
    """A problem, at the longest text, if the object is surely above etcd's default limit."""
    if manifest.size * _MOST_BYTES_A_CHARACTER <= _ETCD_REQUEST_BYTES:
        return ()
    if not manifest.group and manifest.kind in ("ConfigMap", "Secret"):  # these have a lower limit of their own
        return ()
    kept = {field: value for field, value in manifest.data.items() if field != "status"}
    sizes = dict(_text_sizes(kept, ()))
    if is_builtin_group(manifest.group):  # stored as protobuf, without the names of fields
        least = sum(sizes.values())
    else:
        least = len(json.dumps(kept, ensure_ascii=False, separators=(",", ":")).encode())
    if least <= _ETCD_REQUEST_BYTES:
        return ()
    message = f"the object takes {least / MIB:.1f} MiB or more, and etcd stores at most 1.5 MiB by default"
    longest = max(sizes, key=lambda path: sizes[path])
    return (Problem("too-large", longest, message, "split the object, or move its data to a volume"),)


def _text_sizes(value: Any, path: Path) -> Iterator[tuple[Path, int]]:
    if isinstance(value, str):
        yield path, len(value.encode())
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _text_sizes(item, (*path, step))
