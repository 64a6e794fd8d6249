"""`build` and `diff` of a fleet: from fleet.yaml to the changes in its tree."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from templater.findings import Finding, failed
from templater.fleet.jobs import RunOptions
from templater.fleet.layout import Files, by_folder, folder_of, manifests_in
from templater.fleet.model import Fleet, Selection
from templater.fleet.ownership import record_owner, refuse_other_owner
from templater.fleet.run import FleetResult, run_fleet
from templater.fleet.tree import Changes, Tree, changes_between
from templater.fleet.tree_writer import match_case, write_changes

if TYPE_CHECKING:
    from templater.diff.review import Change, Review


class Build(NamedTuple):
    """What a build made, and how that differs from the tree that it found."""

    result: FleetResult
    changes: Changes
    removed_releases: list[str]
    """The folders of the releases that fleet.yaml no longer has."""
    was_interrupted: bool
    """Whether an earlier build had left the tree half done."""


def build(
    fleet: Fleet, selection: Selection, options: RunOptions, *, accepted: Sequence[str], strict: bool, write: bool
) -> Build:
    """Writes the tree only if every selected release was made and passed. The caller holds the fleet's lock."""
    tree = _own_tree(fleet, selection, options.jobs)
    old = _within(tree.files, selection)
    made = run_fleet(fleet, selection, tree.files, options)
    changes = changes_between(old, made.files)
    of_updates = _refusals(fleet, old, made, accepted) if changes.changed or changes.removed else []
    result = made._replace(findings=[*made.findings, *of_updates, *tree.warnings()])
    if not result.failures and not failed(result.findings, strict):
        tree.refuse_obstacles(changes)
        if write:
            _write(fleet, selection, tree, changes, options.jobs)
    removed = [folder for folder in by_folder(old) if folder not in made.releases] if changes.removed else []
    return Build(result=result, changes=changes, removed_releases=removed, was_interrupted=tree.interrupted)


def _refusals(fleet: Fleet, old: Files, made: FleetResult, accepted: Sequence[str]) -> list[Finding]:
    from templater.fleet.updates import with_removed_environments_summed_up

    return with_removed_environments_summed_up(fleet, _update_findings(fleet, old, made, accepted))


def _update_findings(fleet: Fleet, old: Files, made: FleetResult, accepted: Sequence[str]) -> list[tuple[str, Finding]]:
    """A release that failed has no objects, which is no removal."""
    from templater.fleet.updates import update_findings

    if made.failures or any(failed(release.findings) for release in made.releases.values()):
        return []
    return update_findings(fleet, old, made.releases, accepted)


def _own_tree(fleet: Fleet, selection: Selection, jobs: int | None) -> Tree:
    refuse_other_owner(fleet)
    return Tree(fleet.output, selection.scope, jobs)


def _write(fleet: Fleet, selection: Selection, tree: Tree, changes: Changes, jobs: int | None) -> None:
    if changes.removed and match_case(tree, changes.added):
        kept = {path: tree.files[path] for path in _within(tree.files, selection).keys() - set(changes.removed)}
        tree = Tree(fleet.output, selection.scope, jobs)
        changes = changes_between(_within(tree.files, selection), kept | changes.added | changes.changed)
    write_changes(tree, changes, jobs)
    record_owner(fleet)


class FleetDiff(NamedTuple):
    """What a build would make, how its objects differ from a tree's, and what is wrong with that as an update."""

    result: FleetResult
    review: "Review"


def diff(fleet: Fleet, selection: Selection, options: RunOptions, base: str | None) -> FleetDiff:
    """What a build would change in the tree on disk, or in the tree at the commit `base`."""
    from templater.diff.review import PlacedFinding, review_of
    from templater.fleet.history import files_at

    existing = _own_tree(fleet, selection, options.jobs).files
    old = _within(existing if base is None else files_at(base, fleet.output), selection)
    result = run_fleet(fleet, selection, existing, options, deployed=old)
    changes = list(_object_changes(old, result.files, fleet.output))
    findings = _update_findings(fleet, old, result, accepted=()) if changes else []
    return FleetDiff(result, review_of(map(PlacedFinding._make, findings), changes))


def _within(files: Files, selection: Selection) -> Files:
    covers = cache(lambda folder: selection.scope.covers(*folder.split("/")))
    return {path: content for path, content in files.items() if covers(folder_of(path))}


def _object_changes(old: Files, new: Files, output: str) -> Iterator["Change"]:
    """Only the files whose bytes differ are parsed."""
    from templater.diff.review import Change, changes_of

    before = by_folder({path: old[path] for path in sorted(old) if old[path] != new.get(path)})
    after = by_folder({path: new[path] for path in sorted(new) if new[path] != old.get(path)})
    for folder in sorted(before.keys() | after.keys()):
        objects = manifests_in(after.get(folder, {}), output)
        changes = list(changes_of(manifests_in(before.get(folder, {}), output), objects, folder))
        # A file can differ in its comments, order or nulls alone, and `build` would still rewrite it.
        yield from changes or [Change(folder, manifest, "changed") for manifest in objects]
