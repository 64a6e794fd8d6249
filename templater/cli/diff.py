"""The `diff` command: of a fleet against its tree, or of any two files or folders."""

import sys
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import NO, colours, emit, say
from templater.cli.fleets import opened, report_result
from templater.cli.options import Words

if TYPE_CHECKING:
    from templater.diff.review import Review


def _formatted(review: "Review", form: str) -> str:
    from templater.diff import comment, report
    from templater.yamlio.writer import dump_json

    if form == "json":
        return dump_json(report.as_json(review))
    return comment.as_markdown(review) if form == "markdown" else report.as_text(review, colours(sys.stdout))


@click.command(short_help="Show what a build would change, by object and field.")
@click.argument("sides", nargs=-1, type=options.PATH, metavar="[OLD NEW]")
@options.selection
@options.jobs
@options.no_cache
@click.option("--base", metavar="GIT-REF", help="Compare with the tree at this commit instead of the one on disk.")
@click.option(
    "--kube-version", metavar="VERSION", help="The Kubernetes version for OLD and NEW; the newest bundled by default."
)
@options.output_format("text", "markdown", "json")
def diff(
    sides: Words,
    fleet_file: str,
    environments: Words,
    releases: Words,
    jobs: int | None,
    no_cache: bool,
    base: str | None,
    kube_version: str | None,
    form: str,
) -> None:
    """Show what `build` would change, or compare any two files or folders of manifests. Exits 1 if they differ.

    \b
    Examples:
      templater diff -e prod
      templater diff --base origin/main --format markdown
      templater diff old.yaml new.yaml
    """
    if sides and (len(sides) != 2 or base or environments or releases):
        raise click.UsageError("give OLD and NEW alone, or no paths to compare the fleet")
    if kube_version and not sides:
        raise click.UsageError("--kube-version is for OLD and NEW; a fleet's environments have their kubeVersion")
    if sides:
        from templater.diff.paths import review_paths

        review = review_paths(sides[0], sides[1], options.settings(kube_version).server)
    else:
        from templater.fleet.build import diff as diff_fleet

        with opened(fleet_file, environments, releases, jobs, no_cache=no_cache, writing=False) as run:
            result, review = diff_fleet(*run, base)
        report_result(result, strict=False)
    emit(_formatted(review, form))
    say(review.summary)
    sys.exit(NO if review.changes or review.findings else 0)
