"""The plan command."""

import sys
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import NO, emit, stop_on_failures
from templater.cli.options import Words
from templater.errors import TemplaterError
from templater.findings import failed
from templater.origins import Origin

if TYPE_CHECKING:
    from templater.checks.api.server import Server
    from templater.kube.manifest import Manifest


def _of_environment(fleet_file: str, environment: str, nodes: str | None) -> "tuple[list[Manifest], str, Server]":
    """An environment's objects in the order that `build` plans them, its nodes, and its API server."""
    from templater.checks.api.server import server_of
    from templater.fleet.jobs import RunOptions
    from templater.fleet.run import run_fleet
    from templater.fleet.selection import only_environment
    from templater.kube.manifest import Manifest
    from templater.pipeline.planning import in_planning_order

    fleet, selection = options.load_fleet(fleet_file, [environment], ())
    only = only_environment(fleet, selection)
    if not (nodes := nodes or only.nodes):
        hint = "give it `nodes: FILE`, or pass --nodes"
        raise TemplaterError(f"the environment {only.name} has no nodes", Origin(fleet_file), hint)
    result = run_fleet(fleet, selection, {}, RunOptions(for_tree=False, check=False))
    if result.failures or failed(result.findings):
        stop_on_failures(result, strict=False)
    manifests = [
        manifest
        for instance in selection.instances
        for manifest in in_planning_order(
            Manifest(data, instance.chart_at) for data in result.releases[instance.folder].objects
        )
    ]
    return manifests, nodes, server_of(only.kube.bundled)


@click.command(short_help="Show where pods will land, and whether rollouts and drains can finish.")
@options.inputs
@options.nodes(required=False)
@options.fleet_file
@click.option("-e", "--environment", metavar="NAME", help="Plan this environment of the fleet, on its `nodes`.")
@click.option(
    "--lose", metavar="LABEL[=VALUE]", help="Also show what survives the loss of each domain of a label, or of one."
)
@click.option("--drain", is_flag=True, help="Also empty the nodes one at a time, as an upgrade does.")
@options.output_format("text", "json", "html")
def plan(
    inputs: Words, nodes: str | None, fleet_file: str, environment: str | None, lose: str | None, drain: bool, form: str
) -> None:
    """Place the pods as the scheduler would, and play each rolling update, with no cluster.

    \b
    Examples:
      templater plan -e prod --drain
      templater plan rendered/prod --nodes nodes.yaml --lose topology.kubernetes.io/zone --format html > plan.html
    """
    from templater.kube.inputs import read_manifests
    from templater.pipeline.planning import plan_objects
    from templater.plan import report
    from templater.yamlio.writer import dump_json

    if environment and inputs:
        raise click.UsageError("give either manifests or -e ENVIRONMENT")
    if environment:
        manifests, nodes, server = _of_environment(fleet_file, environment, nodes)
    elif nodes:
        manifests, server = read_manifests(options.inputs_or_stdin(inputs)), options.settings().server
    else:
        raise click.UsageError("give --nodes FILE, or -e ENVIRONMENT")
    result = plan_objects(manifests, nodes, server, lose, drain)
    if form == "html":
        from templater.plan.page import as_html

        emit(as_html(result))
    else:
        emit(dump_json(report.as_json(result)) if form == "json" else report.as_text(result))
    sys.exit(NO if result.in_trouble else 0)
