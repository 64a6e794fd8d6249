"""The objects that leave one release for another. To the server, each is still an update."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from templater.fleet.layout import Files, by_folder, folder_of, unhashed_name
from templater.fleet.model import Fleet, Scope
from templater.fleet.release_update import readable_objects
from templater.fleet.tree import Tree
from templater.kube.crds import Crds, crds_in
from templater.kube.manifest import Manifest
from templater.pipeline.settings import read_crds

Folders = Mapping[str, Files]
"""The files of some releases of one environment."""


class Move(NamedTuple):
    """An object as it was in one release, and as it is in another."""

    old: Manifest
    new: Manifest


def moves_into(before: Folders, after: Folders, output: str) -> dict[str, list[Move]]:
    """The objects that each release takes over, by its folder."""
    gone = _only_in(before, after)
    added = _only_in(after, before) if gone else {}
    names = set(map(unhashed_name, gone)) & set(map(unhashed_name, added))
    earlier = {old.identity: (folder, old) for folder, old in _objects_named(names, gone, output) if old.name}
    moves: dict[str, list[Move]] = {}
    for folder, new in _objects_named(names, added, output):
        old_folder, old = earlier.get(new.identity, (None, None))
        # A change of file within one release is judged with that release.
        if old and old_folder != folder:
            moves.setdefault(folder, []).append(Move(old, new))
    return moves


def environment_crds(fleet: Fleet, environment: str, before: Folders, after: Folders) -> Crds:
    """The fleet's CRDs and those of its releases, for which the tree stands in where they are not selected."""
    on_disk = by_folder(Tree(fleet.output, Scope(environments=frozenset([environment.lower()])), jobs=1).files)
    unselected = {folder: files for folder, files in on_disk.items() if folder not in before}
    definitions = {
        path: content
        for files in {**unselected, **after}.values()
        for path, content in files.items()
        if posixpath.basename(path).startswith("customresourcedefinition-")
    }
    return {**crds_in(readable_objects(definitions, fleet.output)), **read_crds(fleet.crds)}


def _only_in(side: Folders, other: Folders) -> Files:
    return {
        path: content
        for folder, files in side.items()
        for path, content in files.items()
        if path not in other.get(folder, ())
    }


def _objects_named(names: Collection[str], files: Files, output: str) -> Iterator[tuple[str, Manifest]]:
    """The objects in the files with these unhashed names, each after its folder."""
    for path in sorted(files):
        if unhashed_name(path) in names:
            yield from ((folder_of(path), item) for item in readable_objects({path: files[path]}, output))
