"""The review of any two files or folders of manifests."""

import os
from collections.abc import Iterator

from templater.checks.api.server import Server
from templater.checks.updates.rules import judge_updates
from templater.diff.review import Change, PlacedFinding, Review, changes_of, review_of
from templater.findings import Finding
from templater.kube.crds import crds_in
from templater.kube.inputs import read_manifests
from templater.kube.manifest import Manifest


def review_paths(old: str, new: str, server: Server) -> Review:
    """The changes from `old` to `new`, judged as an update on `server`."""
    findings: list[PlacedFinding] = []
    changes: list[Change] = []
    for folder, before, after in _sides(old, new):
        changes += changes_of(before, after, folder)
        of_updates = judge_updates(before, after, server, crds_in(after))
        findings += (PlacedFinding(folder or _namespace(item), item) for item in of_updates)
    return review_of(findings, changes)


def _namespace(finding: Finding) -> str:
    """An object that names no namespace is in `default` to a finding, even if its kind has none."""
    return "" if finding.namespace in (None, "default") else str(finding.namespace)


def _sides(old: str, new: str) -> Iterator[tuple[str | None, list[Manifest], list[Manifest]]]:
    """An empty folder is a fair side of a comparison, but an empty file or pipe is a command that failed."""
    before, after = (read_manifests([path], may_be_empty=os.path.isdir(path), repeats=True) for path in (old, new))
    both_folders = os.path.isdir(old) and os.path.isdir(new)
    if not (both_folders and (_has_repeats(before) or _has_repeats(after))):
        yield None, before, after
        return
    # Several environments make the same objects, so each folder is compared with its namesake.
    old_folders, new_folders = _by_folder(before, old), _by_folder(after, new)
    for folder in old_folders | new_folders:
        yield folder, old_folders.get(folder, []), new_folders.get(folder, [])


def _has_repeats(manifests: list[Manifest]) -> bool:
    identities = [manifest.identity for manifest in manifests if manifest.name]
    return len(set(identities)) < len(identities)


def _by_folder(manifests: list[Manifest], top: str) -> dict[str, list[Manifest]]:
    folders: dict[str, list[Manifest]] = {}
    for manifest in manifests:
        folder = os.path.relpath(os.path.dirname(manifest.at.file) or ".", top)
        folders.setdefault(folder, []).append(manifest)
    return folders
