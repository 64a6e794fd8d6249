"""The commands that take any manifests: check, mutate and plan."""

import sys

import click

from templater.cli import options
from templater.cli.console import NO, check_and_emit, colours, emit, say
from templater.cli.options import Words
from templater.findings import failed
from templater.wording import counted


@click.command(short_help="Say what the API server would refuse, and find placement mistakes.")
@options.inputs
@options.cluster
@options.nodes(required=False)
@options.strict
@options.output_format("text", "json", "github")
def check(inputs: Words, crds: Words, kube_version: str | None, nodes: str | None, strict: bool, form: str) -> None:
    """Check manifests as the API server would, with no cluster, and find the placement mistakes that it accepts.

    \b
    Examples:
      templater check rendered/prod --nodes clusters/prod.yaml
      helm template web ./chart | templater check -
    """
    from templater.checks import reports
    from templater.kube.manifest import read_manifests
    from templater.yamlio.writer import dump_json

    pipeline = options.pipeline(kube_version, crds)
    manifests = read_manifests(options.inputs_or_stdin(inputs))
    findings = pipeline.check(manifests, nodes)
    if form == "json":
        emit(dump_json(reports.as_json(findings)))
    else:
        emit(reports.as_github(findings) if form == "github" else reports.as_text(findings, colours(sys.stdout)))
        say(f"checked {counted(len(manifests), 'object')}: {reports.summary(findings)}")
    sys.exit(NO if failed(findings, strict) else 0)


@click.command(short_help="Apply Kyverno policies and PlacementPolicies to manifests.")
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
    from templater.kube.manifest import read_manifests
    from templater.pipeline import Made

    pipeline = options.pipeline(kube_version, crds, policies)
    made = Made(read_manifests(options.inputs_or_stdin(inputs)), [])
    check_and_emit(pipeline, pipeline.mutate(made), form, check=not no_check, strict=strict)


@click.command(short_help="Show where pods will land, and whether rollouts can finish.")
@options.inputs
@options.nodes(required=True)
@click.option(
    "--lose", metavar="LABEL[=VALUE]", help="Also show what survives the loss of each domain of a label, or of one."
)
@options.output_format("text", "json", "html")
def plan(inputs: Words, nodes: str, lose: str | None, form: str) -> None:
    """Place the pods as the scheduler would, and play each Deployment's rolling update, with no cluster.

    \b
    Examples:
      templater render -e prod | templater plan - --nodes clusters/prod.yaml
      templater plan rendered/prod --nodes nodes.yaml --lose topology.kubernetes.io/zone --format html > plan.html
    """
    from templater.kube.manifest import read_manifests
    from templater.plan import report
    from templater.yamlio.writer import dump_json

    result = options.pipeline(None).plan(read_manifests(options.inputs_or_stdin(inputs)), nodes, lose)
    if form == "html":
        from templater.plan.page import as_html

        emit(as_html(result))
    else:
        emit(dump_json(report.as_json(result)) if form == "json" else report.as_text(result))
    sys.exit(NO if result.in_trouble else 0)
