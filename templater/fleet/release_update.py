"""Judges one release as an update of its folder in the tree."""

from contextlib import suppress
from typing import Any

from templater.checks.api.server import Server
from templater.checks.updates.rules import is_judged, judge_changes
from templater.checks.updates.verdicts import Judgement
from templater.errors import TemplaterError
from templater.fleet.committing import Committable
from templater.fleet.layout import Files, manifests_in
from templater.kube.crds import Crds
from templater.kube.manifest import Manifest
from templater.origins import Origin
from templater.yamlio.nodes import dig
from templater.yamlio.revisions import read_revision


def judge_release(contents: Committable, previous: Files, output: str, server: Server, crds: Crds) -> Judgement:
    """One release against its folder, in its worker, where the new objects still know their values' lines."""
    differing = {
        path: manifest
        for manifest, (path, content) in zip(contents.manifests, contents.files.items(), strict=True)
        if previous.get(path) != content and is_judged(manifest, crds)
    }
    gone = {path: content for path, content in previous.items() if path not in contents.files}
    earlier = [
        old
        for path, manifest in differing.items()
        if path in previous
        for old in _earlier(manifest, contents.files[path], path, previous[path], output)
    ]
    return judge_changes([*earlier, *readable_objects(gone, output)], list(differing.values()), server, crds)


def _earlier(new: Manifest, new_content: bytes, path: str, old_content: bytes, output: str) -> list[Manifest]:
    """Most of a changed file is as it was, and parsing it all again would take half as long as the build."""
    data = read_revision(old_content.decode(errors="replace"), new_content.decode(), new.data)
    if data is None:
        return readable_objects({path: old_content}, output)
    old = new.reading(data, {}, Origin(f"{output}/{path}"))
    old.has_nulls = new.has_nulls or _holds_null(data, new.data)
    return [old]


def _holds_null(value: Any, known: Any) -> bool:
    """Whether there is a null outside the parts that `value` shares with `known`."""
    if value is None or value is known:
        return value is None
    if isinstance(value, dict):
        return any(_holds_null(item, dig(known, (key,))) for key, item in value.items())
    return isinstance(value, list) and any(_holds_null(item, None) for item in value)


def readable_objects(files: Files, output: str) -> list[Manifest]:
    """A file that was broken by hand cannot have been applied, and must not stop the build that repairs it."""
    manifests = []
    for path, content in files.items():
        with suppress(TemplaterError):
            manifests += manifests_in({path: content}, output)
    return manifests
