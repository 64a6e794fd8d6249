"""`build` and `diff` of a fleet: from fleet.yaml to the changes in its tree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from templater.findings import failed
from templater.fleet.jobs import RunOptions
from templater.fleet.layout import Files, by_folder, manifests_in, release_of
from templater.fleet.model import Fleet, Selection
from templater.fleet.ownership import record_owner, refuse_other_owner
from templater.fleet.run import FleetResult, run_fleet
from templater.fleet.tree import Changes, Tree, changes_between
from templater.fleet.tree_writer import match_case, write_changes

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
    tree = _own_tree(fleet, selection)
    made = run_fleet(fleet, selection, tree.files, options)
    result = made._replace(findings=[*made.findings, *tree.warnings()])
    changes = changes_between(_within(tree.files, selection), result.files)
    if not result.failures and not failed(result.findings, strict):
        tree.refuse_obstacles(changes)
        if write:
            _write(fleet, selection, tree, changes, options.jobs)
    return Build(result=result, changes=changes, was_interrupted=tree.interrupted)


def _own_tree(fleet: Fleet, selection: Selection) -> Tree:
    refuse_other_owner(fleet)
    return Tree(fleet.output, selection.scope)


def _write(fleet: Fleet, selection: Selection, tree: Tree, changes: Changes, jobs: int | None) -> None:
    if changes.removed and match_case(tree, changes.added):
        kept = {path: tree.files[path] for path in _within(tree.files, selection).keys() - set(changes.removed)}
        tree = Tree(fleet.output, selection.scope)
        changes = changes_between(_within(tree.files, selection), kept | changes.added | changes.changed)
    write_changes(tree, changes, jobs)
    record_owner(fleet)


def diff(
    fleet: Fleet, selection: Selection, options: RunOptions, base: str | None
) -> tuple[FleetResult, list["ObjectChange"]]:
    """What a build would change in the tree on disk, or in the tree at the commit `base`."""
    from templater.fleet.history import files_at

    existing = _own_tree(fleet, selection).files
    old = existing if base is None else files_at(base, fleet.output)
    result = run_fleet(fleet, selection, existing, options)
    return result, list(_object_changes(_within(old, selection), result.files, fleet.output))


def _within(files: Files, selection: Selection) -> Files:
    return {path: content for path, content in files.items() if selection.scope.covers(*release_of(path))}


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
