"""The commands for a whole fleet: build, diff and init."""

import sys
import time
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import COULD_NOT, NO, colours, emit, say, say_error, say_findings, stop_on
from templater.cli.options import Words
from templater.wording import counted, listed

if TYPE_CHECKING:
    from templater.fleet.config import Fleet, Selection
    from templater.fleet.layout import Files
    from templater.fleet.production import Production


_LONG_BUILD = 200
_MOST_PATHS_SHOWN = 200


def stop_on_failures(production: "Production", strict: bool) -> None:
    if production.failures:
        say_findings(production.findings)
        for error, releases in production.failures:
            say_error(error, f"in: {listed(releases, 12)}")
        say(
            f"{counted(sum(len(failure.releases) for failure in production.failures), 'release')} could not be rendered"
        )
        sys.exit(COULD_NOT)
    stop_on(production.findings, strict)


def _render(fleet: "Fleet", selection: "Selection", existing: "Files", *, strict: bool, confirm: bool) -> "Files":
    from templater.fleet.product import Options
    from templater.fleet.production import produce

    count = len(selection.targets)
    slow = count >= _LONG_BUILD or any(not isinstance(target.chart, str) for target in selection.targets)
    with click.progressbar(
        length=count, label="rendering", file=sys.stderr, hidden=not (slow and sys.stderr.isatty())
    ) as bar:
        production = produce(
            fleet, selection, existing, Options(confirm=existing if confirm else None), lambda: bar.update(1)
        )
    stop_on_failures(production, strict)
    if omitted := [secret for product in production.products for secret in product.omitted]:
        say(f"left out: {', '.join(omitted)}")
    return {path: content for product in production.products for path, content in product.files.items()}


def _selected(files: "Files", selection: "Selection") -> "Files":
    from templater.fleet.layout import release_of

    return {path: content for path, content in files.items() if selection.covers(*release_of(path))}


@click.command(short_help="Render the whole fleet into a tree to commit.")
@options.selection
@click.option("--check", "only_check", is_flag=True, help="Write nothing; exit 1 if the tree is not up to date.")
@options.strict
def build(fleet_file: str, environments: Words, releases: Words, only_check: bool, strict: bool) -> None:
    """Render and check every release of the fleet, then write one file an object and remove the stale ones.

    \b
    Examples:
      templater build
      templater build --check --strict
      templater build -e stage=prod -r web
    """
    from templater.fleet.tree import Tree, changes_between, locked

    start = time.perf_counter()
    with locked(fleet_file, writing=not only_check):
        fleet = options.load_fleet(fleet_file)
        selection = fleet.select(environments, releases)
        tree = Tree(fleet.output, selection.environments)
        files = _render(fleet, selection, tree.files, strict=strict, confirm=only_check)
        changes = changes_between(_selected(tree.files, selection), files)
        tree.refuse_obstacles(changes)
        if not only_check:
            tree.apply(changes)
    counts = f"{len(changes.added):,} added, {len(changes.changed):,} changed, {len(changes.removed):,} removed"
    if only_check and (changes.total or tree.interrupted):
        lines = [
            f"{verb} {fleet.output}/{path}\n"
            for verb, paths in zip(("add", "change", "remove"), changes, strict=True)
            for path in paths
        ]
        emit("".join(lines[:_MOST_PATHS_SHOWN]) + "…\n" * (len(lines) > _MOST_PATHS_SHOWN))
        why = "a build was interrupted" if tree.interrupted else counted(changes.total, "file")
        say(f"{fleet.output} is out of date ({why}); run `templater build`")
        sys.exit(NO)
    size = f"{counted(len(selection.targets), 'release')}, {counted(len(files), 'file')} in {fleet.output}"
    say(f"{size}: {counts if changes.total else 'up to date'} ({time.perf_counter() - start:.1f} s)")


@click.command(short_help="Show what a build would change, by object and field.")
@click.argument("sides", nargs=-1, type=options.PATH, metavar="[OLD NEW]")
@options.selection
@click.option("--base", metavar="GIT-REF", help="Compare with the tree at this commit instead of the one on disk.")
@options.output_format("text", "markdown")
def diff(sides: Words, fleet_file: str, environments: Words, releases: Words, base: str | None, form: str) -> None:
    """Show what `build` would change, or compare any two files or folders of manifests. Exits 1 if they differ.

    \b
    Examples:
      templater diff -e prod
      templater diff --base origin/main --format markdown
      templater diff old.yaml new.yaml
    """
    from templater.diff import report as diff_report
    from templater.diff.compare import diff_paths, diff_trees
    from templater.fleet.history import files_at
    from templater.fleet.tree import Tree, locked

    if sides and (len(sides) != 2 or base or environments or releases):
        raise click.UsageError("give OLD and NEW alone, or no paths to compare the fleet")
    if sides:
        changes = list(diff_paths(*sides))
    else:
        with locked(fleet_file, writing=False):
            fleet = options.load_fleet(fleet_file)
            selection = fleet.select(environments, releases)
            existing = Tree(fleet.output, selection.environments).files
        old = existing if base is None else files_at(base, fleet.folder, fleet.output)
        new = _render(fleet, selection, existing, strict=False, confirm=True)
        changes = list(diff_trees(_selected(old, selection), new, fleet.output))
    emit(diff_report.as_markdown(changes) if form == "markdown" else diff_report.as_text(changes, colours(sys.stdout)))
    say(diff_report.summary(changes))
    sys.exit(NO if changes else 0)


@click.command(short_help="Start a small working repository.")
@click.argument("folder", default=".", type=options.PATH, metavar="[DIR]")
def init(folder: str) -> None:
    """Write a fleet.yaml and values files that build. Overwrites nothing.

    \b
    Example:
      templater init shop
    """
    from templater.fleet.scaffold import scaffold

    for path in scaffold(folder):
        say(f"wrote {path}")
    say(f"next: {'' if folder == '.' else f'in {folder}, '}run `templater build`")
