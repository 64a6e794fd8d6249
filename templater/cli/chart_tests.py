"""The `test` command."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import NO, emit, say
from templater.cli.options import Words
from templater.wording import counted, inert, visible

if TYPE_CHECKING:
    from templater.chart_tests.suite import Verdict


def _line(verdict: "Verdict", updated: bool) -> str:
    if updated and verdict.update:
        return f"{'removed' if verdict.update.text is None else 'wrote'} {verdict.update.path}"
    return f"FAILED {verdict.file}: {verdict.problem}" if verdict.problem else f"ok {verdict.file}"


def _report(verdicts: Sequence["Verdict"], updated: bool) -> None:
    import textwrap

    from templater.checks import reports

    for verdict in verdicts:
        details = [*verdict.details.splitlines(), *reports.as_text(verdict.findings).splitlines()]
        below = textwrap.indent("".join(f"{line}\n" for line in details), "  ")
        emit(f"{visible(_line(verdict, updated))}\n{inert(below)}")


@click.command(short_help="Render a chart's tests, and compare them with their snapshots.")
@click.argument("charts", nargs=-1, type=options.PATH, metavar="[CHART]...")
@click.option("--update", is_flag=True, help="Write the snapshots that are missing or differ, and remove unused ones.")
@options.remote_chart
@options.policy(required=False)
@options.cluster
@options.strict
def test(
    charts: Words,
    update: bool,
    version: str | None,
    repo: str | None,
    policies: Words,
    crds: Words,
    kube_version: str | None,
    strict: bool,
) -> None:
    """Render each tests/NAME.yaml of a chart as the release `test`, and compare it with tests/snapshots/NAME.yaml.

    A NAME.fails.yaml must fail, and its message is the snapshot. CHART is ours or Helm's; the default is this folder.

    \b
    Examples:
      templater test charts/web --update
      templater test charts/*
    """
    from templater.chart_tests import updating
    from templater.chart_tests.suite import Suite
    from templater.sources.reference import chart_reference

    settings = options.settings(kube_version, crds, policies)
    references = [chart_reference(chart, repo=repo, version=version) for chart in charts or ["."]]
    suites = [Suite(reference, settings, strict) for reference in references]
    if update:
        for suite in suites:
            updating.refuse_unless_writable(suite)
    verdicts = [verdict for suite in suites for verdict in suite.run()]
    failures = [verdict for verdict in verdicts if verdict.problem]
    updates = [verdict.update for verdict in failures if verdict.update]
    passed = len(verdicts) - len(failures)
    if update and len(updates) == len(failures):
        updating.apply(updates)
        _report(verdicts, updated=True)
        say(f"{passed:,} passed, {counted(len(updates), 'snapshot')} updated")
        return
    _report(verdicts, updated=False)
    advice = "; no snapshot was changed" if update else "; if the change is meant, run with --update" if updates else ""
    say(f"{passed:,} passed, {len(failures):,} failed{advice}")
    sys.exit(NO if failures else 0)
