"""Judges one release as an update of its folder in the tree."""

from contextlib import suppress

from templater.checks.api.server import Server
from templater.checks.updates.rules import is_judged, judge_changes
from templater.checks.updates.verdicts import Judgement
from templater.errors import TemplaterError
from templater.fleet.committing import Committable
from templater.fleet.layout import Files, manifests_in
from templater.kube.manifest import Manifest


def judge_release(contents: Committable, previous: Files, output: str, server: Server) -> Judgement:
    """One release against its folder, in its worker, where the new objects still know their values' lines."""
    differing = {
        path: manifest
        for manifest, (path, content) in zip(contents.manifests, contents.files.items(), strict=True)
        if previous.get(path) != content and is_judged(manifest)
    }
    replaced = {path: content for path, content in previous.items() if path in differing or path not in contents.files}
    return judge_changes(readable_objects(replaced, output), list(differing.values()), server)


def readable_objects(files: Files, output: str) -> list[Manifest]:
    """A file that was broken by hand cannot have been applied, and must not stop the build that repairs it."""
    manifests = []
    for path, content in files.items():
        with suppress(TemplaterError):
            manifests += manifests_in({path: content}, output)
    return manifests
