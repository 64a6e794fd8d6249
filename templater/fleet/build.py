"""`build` and `diff` of a fleet: from fleet.yaml to the changes in its tree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from templater.findings import failed
from templater.fleet.config import Fleet, Selection
from templater.fleet.layout import Files, by_folder, manifests_in, release_of
from templater.fleet.run import FleetResult, RunOptions, run_fleet
from templater.fleet.tree import Changes, Tree, changes_between

if TYPE_CHECKING:
    from templater.diff.compare import ObjectChange


class Build(NamedTuple):
    """What a build made, and how that differs from the tree that it found."""

    result: FleetResult
    changes: Changes
    was_interrupted: bool
    """Whether an earlier build had left the tree half done."""


def build(fleet: Fleet, selection: Selection, options: RunOptions, *, strict: bool, write: bool) -> Build:
    """Writes the tree only if every selected release was made and passed. The caller holds the fleet's lock."""
    tree = Tree(fleet.output, selection.environments)
    result = run_fleet(fleet, selection, tree.files, options._replace(finds_randomness=not write))
    changes = changes_between(_within(tree.files, selection), result.files)
    if not result.failures and not failed(result.findings, strict):
        tree.refuse_obstacles(changes)
        if write:
            tree.apply(changes)
    return Build(result=result, changes=changes, was_interrupted=tree.interrupted)


def diff(
    fleet: Fleet, selection: Selection, options: RunOptions, base: str | None
) -> tuple[FleetResult, list["ObjectChange"]]:
    """What a build would change in the tree on disk, or in the tree at the commit `base`."""
    from templater.fleet.history import files_at

    existing = Tree(fleet.output, selection.environments).files
    old = existing if base is None else files_at(base, fleet.folder, fleet.output)
    result = run_fleet(fleet, selection, existing, options._replace(finds_randomness=True))
    return result, list(_object_changes(_within(old, selection), result.files, fleet.output))


def _within(files: Files, selection: Selection) -> Files:
    return {path: content for path, content in files.items() if selection.covers(*release_of(path))}


def _object_changes(old: Files, new: Files, output: str) -> Iterator["ObjectChange"]:
    """Only the files whose bytes differ are parsed."""
    from templater.diff.compare import ObjectChange, diff_manifests

    before = by_folder({path: old[path] for path in sorted(old) if old[path] != new.get(path)})
    after = by_folder({path: new[path] for path in sorted(new) if new[path] != old.get(path)})
    for folder in sorted(before.keys() | after.keys()):
        objects = manifests_in(after.get(folder, {}), output)
        changes = list(diff_manifests(manifests_in(before.get(folder, {}), output), objects, folder))
        # A file can differ in its comments or its order alone, and `build` would still rewrite it.
        yield from changes or [ObjectChange(folder, manifest, "changed", []) for manifest in objects]
