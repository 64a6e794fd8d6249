"""The commands for a whole fleet: build and init, and what diff shares with them."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import NO, emit, say, stop_on_failures
from templater.cli.options import Words
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.wording import counted, listed, visible

if TYPE_CHECKING:
    from templater.fleet.build import Build
    from templater.fleet.jobs import RunOptions
    from templater.fleet.model import Fleet, Selection
    from templater.fleet.run import FleetResult

_LONG_BUILD = 200
_MOST_PATHS_SHOWN = 200
_MOST_RELEASES_SHOWN = 10


@contextmanager
def opened(
    fleet_file: str, environments: Words, releases: Words, jobs: int | None, *, no_cache: bool, writing: bool
) -> Iterator[tuple["Fleet", "Selection", "RunOptions"]]:
    """A selection of a fleet, under its lock, with a progress bar if it will take a while."""
    from templater.cache import NO_CACHE, users_cache
    from templater.fleet.jobs import RunOptions
    from templater.fleet.lock import locked

    with locked(fleet_file, writing=writing, on_wait=lambda: say("waiting for another build of this fleet")):
        fleet, selection = options.load_fleet(fleet_file, environments, releases)
        count = len(selection.instances)
        slow = count >= _LONG_BUILD or any(
            instance.chart.helm or instance.chart.remote for instance in selection.instances
        )
        run_options = RunOptions(cache=NO_CACHE if no_cache else users_cache(), jobs=jobs)
        if not (slow and sys.stderr.isatty()):
            yield fleet, selection, run_options
            return
        with click.progressbar(length=count, label="rendering", file=sys.stderr) as bar:
            yield fleet, selection, run_options._replace(progress=bar.update)


def report_result(result: "FleetResult", strict: bool) -> None:
    """Prints the findings and what was left out, and exits if the fleet failed."""
    stop_on_failures(result, strict)
    if omitted := dict.fromkeys(secret for release in result.releases.values() for secret in release.omitted):
        say(f"left out: {', '.join(omitted)}")


def _annotate(form: str, findings: Sequence[Finding], errors: Sequence[TemplaterError]) -> None:
    if form == "github":
        from templater.checks.reports import annotations

        emit(annotations(findings, errors))


def _stop_on_drift(built: "Build", output: str) -> None:
    changes = built.changes
    if not (changes.total or built.was_interrupted):
        return
    verbs = {"add": changes.added, "change": changes.changed, "remove": changes.removed}
    lines = [visible(f"{verb} {output}/{path}") + "\n" for verb, paths in verbs.items() for path in paths]
    emit("".join(lines[:_MOST_PATHS_SHOWN]) + "…\n" * (len(lines) > _MOST_PATHS_SHOWN))
    why = "a build was interrupted" if built.was_interrupted else counted(changes.total, "file")
    say(f"{output} is out of date ({why}); run `templater build`")
    sys.exit(NO)


def _summary(built: "Build", output: str) -> str:
    releases, changes = built.result.releases.values(), built.changes
    files = sum(len(release.files) for release in releases)
    counts = f"{len(changes.added):,} added, {len(changes.changed):,} changed, {len(changes.removed):,} removed"
    size = f"{counted(len(releases), 'release')}, {counted(files, 'file')} in {output}"
    return f"{size}: {counts if changes.total else 'up to date'}"


@click.command(short_help="Render the whole fleet into a tree to commit.")
@options.selection
@options.jobs
@options.no_cache
@click.option("--check", "only_check", is_flag=True, help="Write nothing; exit 1 if the tree is not up to date.")
@click.option(
    "--accept",
    "accepted",
    multiple=True,
    metavar="PATTERN",
    help="Let a refused update through, once: ENVIRONMENT/RELEASE/Kind/name, with * as a wildcard.",
)
@options.strict
@options.output_format("text", "github")
def build(
    fleet_file: str,
    environments: Words,
    releases: Words,
    jobs: int | None,
    no_cache: bool,
    only_check: bool,
    accepted: Words,
    strict: bool,
    form: str,
) -> None:
    """Render and check every release of the fleet, then write one file an object and remove the stale ones.

    \b
    Examples:
      templater build
      templater build --check --strict
      templater build -e stage=prod -r web
      templater build --accept prod/db/StatefulSet/db
    """
    from templater.fleet.build import build as build_fleet

    start = time.perf_counter()
    try:
        with opened(fleet_file, environments, releases, jobs, no_cache=no_cache, writing=not only_check) as (
            fleet,
            selection,
            run_options,
        ):
            built = build_fleet(fleet, selection, run_options, accepted=accepted, strict=strict, write=not only_check)
    except TemplaterError as error:
        _annotate(form, (), [error])
        raise
    _annotate(form, built.result.findings, [failure.error for failure in built.result.failures])
    report_result(built.result, strict)
    if only_check:
        _stop_on_drift(built, fleet.output)
    if built.removed_releases:
        say(f"removed: {listed(built.removed_releases, _MOST_RELEASES_SHOWN)}")
    say(f"{_summary(built, fleet.output)} ({time.perf_counter() - start:.1f} s)")
    sys.exit(0)  # a return would first free every file and summary, one by one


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
