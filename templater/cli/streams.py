"""The commands that take any manifests: check and mutate."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import NO, colours, emit, emit_outcome, say
from templater.cli.options import Words
from templater.findings import Finding, failed
from templater.wording import counted

if TYPE_CHECKING:
    from templater.kube.manifest import Manifest
    from templater.pipeline.environment import Outcome
    from templater.pipeline.settings import Settings


def _run_inputs(inputs: Words, settings: "Settings") -> "Outcome":
    from templater.kube.inputs import read_manifests
    from templater.pipeline.environment import run_alone
    from templater.pipeline.release import Release
    from templater.sources.manifests import GivenManifests

    source = GivenManifests(read_manifests(options.inputs_or_stdin(inputs)))
    return run_alone(Release(source), settings._replace(check_values=False))


def _as_update(previous: Words, manifests: Sequence["Manifest"], settings: "Settings") -> list[Finding]:
    if not previous:
        return []
    from templater.checks.across import once_per_group
    from templater.checks.updates.rules import judge_updates
    from templater.checks.updates.transitions import judge_transitions
    from templater.kube.crds import crds_in
    from templater.kube.inputs import read_manifests

    before = read_manifests(previous, may_be_empty=all(map(os.path.isdir, previous)))
    crds = {**settings.crds, **crds_in(manifests)}
    return [
        *judge_updates(before, manifests, settings.server),
        *once_per_group(judge_transitions(before, manifests, crds)),
    ]


@click.command(short_help="Say what the API server would refuse, and find placement mistakes.")
@options.inputs
@options.policy(required=False)
@options.cluster
@options.nodes(required=False)
@click.option(
    "--previous",
    multiple=True,
    type=options.PATH,
    metavar="FILE|DIR",
    help="Judge the input as an update of these objects.",
)
@options.strict
@options.output_format("text", "json", "github")
def check(
    inputs: Words,
    policies: Words,
    crds: Words,
    kube_version: str | None,
    nodes: str | None,
    previous: Words,
    strict: bool,
    form: str,
) -> None:
    """Check manifests as the API server would, with no cluster, and find the placement mistakes that it accepts.

    \b
    Examples:
      templater check rendered/prod --nodes clusters/prod.yaml
      helm template web ./chart | templater check -
      templater check rendered/prod --policy policies/    # validates, and runs no mutation
      templater check new.yaml --previous old.yaml
    """
    from templater.checks import reports
    from templater.yamlio.writer import dump_json

    settings = options.settings(kube_version, crds, policies, nodes=nodes, mutates=False)
    manifests, of_objects = _run_inputs(inputs, settings)
    findings = [*of_objects, *_as_update(previous, manifests, settings)]
    if form == "json":
        emit(dump_json(reports.as_json(findings)))
    else:
        emit(reports.as_github(findings) if form == "github" else reports.as_text(findings, colours(sys.stdout)))
        say(f"checked {counted(len(manifests), 'object')}: {reports.summary(findings)}")
    sys.exit(NO if failed(findings, strict) else 0)


@click.command(short_help="Apply admission policies and PlacementPolicies to manifests.")
@options.inputs
@options.policy(required=True)
@options.cluster
@options.no_check
@options.strict
@options.output_format("yaml", "json")
def mutate(
    inputs: Words, policies: Words, crds: Words, kube_version: str | None, no_check: bool, strict: bool, form: str
) -> None:
    """Apply policies to manifests and print the result, unless the checks find an error.

    \b
    Example:
      helm template web ./chart | templater mutate - --policy policies/
    """
    settings = options.settings(kube_version, crds, policies, check=not no_check)
    emit_outcome(_run_inputs(inputs, settings), form, strict)
