"""The commands that look at one release: render and values."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import colours, emit, emit_objects, emit_outcome, stop_on_failures
from templater.cli.options import Words
from templater.origins import Origin

if TYPE_CHECKING:
    from templater.fleet.model import Fleet, Selection
    from templater.fleet.run import FleetResult
    from templater.pipeline.release import Release
    from templater.values.layers import Layer


def _layers(paths: Words, flags: Mapping[str, Words]) -> "list[Layer]":
    from templater.values.flags import command_line_layers

    return command_line_layers(paths, {f"--{name.replace('_', '-')}": given for name, given in flags.items()})


def _select(fleet_file: str, environments: Words, releases: Words, extra: "list[Layer]") -> "tuple[Fleet, Selection]":
    """Releases of one environment, with the command line's layers on top of their own."""
    from templater.fleet.selection import only_environment

    fleet, selection = options.load_fleet(fleet_file, environments, releases)
    only_environment(fleet, selection)
    instances = [instance._replace(settings=[*instance.settings, *extra]) for instance in selection.instances]
    return fleet, selection._replace(instances=instances)


def _render_fleet(fleet: "Fleet", selection: "Selection", check: bool, jobs: int | None) -> "FleetResult":
    from templater.fleet.jobs import RunOptions
    from templater.fleet.model import Scope
    from templater.fleet.run import run_fleet
    from templater.fleet.tree import Tree

    scope = Scope(environments=frozenset([selection.instances[0].environment.name.lower()]))
    others = Tree(fleet.output, scope, jobs).files if selection.scope.releases else {}
    return run_fleet(fleet, selection, others, RunOptions(for_tree=False, check=check, jobs=jobs))


def _chart_release(
    words: Words, repo: str | None, version: str | None, namespace: str | None, layers: "list[Layer]"
) -> "Release":
    """The release of `[NAME] CHART` and its flags."""
    from templater.pipeline.release import Release
    from templater.sources.opener import ChartOpener
    from templater.sources.reference import chart_reference
    from templater.sources.source import ReleaseInfo
    from templater.yamlio.nodes import text

    *name, chart = words
    info = ReleaseInfo(
        name=name[0] if name else ReleaseInfo().name,
        namespace=text(namespace, Origin("--namespace")) if namespace else None,
    )
    source = ChartOpener().open(chart_reference(chart, repo=repo, version=version))
    return Release(source=source, layers=layers, info=info)


def _fleet_release(fleet: "Fleet", selection: "Selection") -> "Release":
    from templater.fleet.loader import Loader

    if len(selection.instances) > 1:
        raise click.UsageError("name one release with -r")
    return Loader(fleet, selection).release(selection.instances[0])


@click.command(short_help="Render a chart, or a release of the fleet, and check it.")
@click.argument("words", nargs=-1, type=options.PATH, metavar="[NAME] CHART")
@options.remote_chart
@options.layers
@click.option("-n", "--namespace", metavar="NAME", help="The namespace of objects that have none.")
@options.policy(required=False)
@options.cluster
@options.selection
@options.jobs
@options.no_check
@options.strict
@options.output_format("yaml", "json")
def render(
    words: Words,
    version: str | None,
    repo: str | None,
    paths: Words,
    namespace: str | None,
    policies: Words,
    crds: Words,
    kube_version: str | None,
    fleet_file: str,
    environments: Words,
    releases: Words,
    jobs: int | None,
    no_check: bool,
    strict: bool,
    form: str,
    **flags: Words,
) -> None:
    """Render a chart and print its manifests, unless the checks find an error.

    CHART is ours or Helm's: a folder, a .tgz, builtin:app, builtin:toolkit or builtin:salt, or with --version an
    oci:// address, a name in --repo, or ALIAS/NAME. In its place, -e renders an environment of the fleet, and -r one
    of its releases.

    \b
    Examples:
      templater render web builtin:app --set image.repository=nginx,image.tag=1.27
      templater render -e prod -r web
    """
    if environments or releases:
        if words or version or repo or namespace or policies or crds or kube_version:
            raise click.UsageError(
                "with -e or -r, the chart, namespace, policies, CRDs and version come from fleet.yaml"
            )
        fleet, selection = _select(fleet_file, environments, releases, _layers(paths, flags))
        result = _render_fleet(fleet, selection, check=not no_check, jobs=jobs)
        stop_on_failures(result, strict)
        emit_objects((item for release in result.releases.values() for item in release.objects), form)
        return
    if len(words) not in (1, 2):
        raise click.UsageError("give [NAME] CHART, or -e ENVIRONMENT")
    from templater.pipeline.environment import run_alone

    settings = options.settings(kube_version, crds, policies, check=not no_check)
    release = _chart_release(words, repo, version, namespace, _layers(paths, flags))
    emit_outcome(run_alone(release, settings), form, strict)


@click.command(short_help="Print a release's merged values, and where each came from.")
@click.argument("chart_name", required=False, type=options.PATH, metavar="CHART")
@options.remote_chart
@options.layers
@options.selection
@click.option(
    "--explain", is_flag=False, flag_value="", metavar="[KEY]", help="Show what set each value, and what it overrode."
)
@click.option("--schema", is_flag=True, help="Print a JSON Schema of the chart's values, for editors.")
@options.output_format("yaml", "json")
def values(
    chart_name: str | None,
    version: str | None,
    repo: str | None,
    paths: Words,
    fleet_file: str,
    environments: Words,
    releases: Words,
    explain: str | None,
    schema: bool,
    form: str,
    **flags: Words,
) -> None:
    """Print the values that the templates would see.

    \b
    Examples:
      templater values builtin:app -f base.yaml -f prod.yaml --explain replicas
      templater values -e prod -r web --explain
      templater values builtin:app --schema > app.schema.json
    """
    from templater.pipeline.release import resolved_layers
    from templater.sources.subcharts import overridden_defaults
    from templater.values import explain as explanation
    from templater.values.flags import parse_key
    from templater.values.layers import stack
    from templater.yamlio.convert import plain
    from templater.yamlio.writer import dump, dump_json

    if bool(chart_name) == bool(environments or releases):
        raise click.UsageError("give either CHART, before --explain, or -e ENVIRONMENT -r RELEASE")
    if chart_name:
        release = _chart_release([chart_name], repo, version, None, _layers(paths, flags))
    elif version or repo:
        raise click.UsageError("with -e or -r, the chart's version and repo come from fleet.yaml")
    else:
        release = _fleet_release(*_select(fleet_file, environments, releases, _layers(paths, flags)))
    if schema:
        emit(dump_json(release.source.editor_schema()))
        return
    defaults, *layers = resolved_layers(release)
    merged = stack(defaults, layers)
    if explain is None:
        emit((dump_json if form == "json" else dump)(plain(merged)))
        return
    under = parse_key(explain, Origin("--explain")) if explain else ()
    below = overridden_defaults(release.source)
    typed = [*below, release.source.defaults, *release.layers]
    leaves = explanation.leaves(merged, [*below, defaults, *layers], typed, under)
    emit(dump_json(explanation.as_json(leaves)) if form == "json" else explanation.as_text(leaves, colours(sys.stdout)))
