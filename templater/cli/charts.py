"""The commands that look at one release: render and values."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from templater.cli import options
from templater.cli.console import check_and_emit, colours, emit, emit_objects, say
from templater.cli.fleets import stop_on_failures
from templater.cli.options import Words
from templater.errors import TemplaterError
from templater.origins import Origin

if TYPE_CHECKING:
    from templater.fleet.config import Fleet, Selection
    from templater.values.layers import Layer


def _layers(paths: Words, flags: Mapping[str, Words]) -> "list[Layer]":
    from templater.values.flags import command_line_layers

    return command_line_layers(paths, {f"--{name.replace('_', '-')}": given for name, given in flags.items()})


def _select(fleet_file: str, environments: Words, releases: Words, extra: "list[Layer]") -> "tuple[Fleet, Selection]":
    """Releases of one environment, with the command line's layers on top of their own."""
    fleet = options.load_fleet(fleet_file)
    selection = fleet.select(environments, releases)
    names = list(dict.fromkeys(target.environment.name for target in selection.targets))
    if not names:
        raise TemplaterError(
            "no release runs in this selection", Origin(fleet_file), "see the release's `environments`"
        )
    if len(names) > 1:
        raise TemplaterError(f"this selects several environments: {', '.join(names)}", hint="name one with -e")
    for target in selection.targets:
        target.settings.extend(extra)
    return fleet, selection


@click.command(short_help="Render a chart, or a release of the fleet, and check it.")
@click.argument("words", nargs=-1, type=options.PATH, metavar="[NAME] CHART")
@options.layers
@click.option("-n", "--namespace", metavar="NAME", help="The namespace of objects that have none.")
@options.policy(required=False)
@options.cluster
@options.selection
@options.no_check
@options.strict
@options.output_format("yaml", "json")
def render(
    words: Words,
    paths: Words,
    namespace: str | None,
    policies: Words,
    crds: Words,
    kube_version: str | None,
    fleet_file: str,
    environments: Words,
    releases: Words,
    no_check: bool,
    strict: bool,
    form: str,
    **flags: Words,
) -> None:
    """Render a chart and print its manifests, unless the checks find an error.

    CHART is a folder, builtin:app, builtin:toolkit or builtin:salt. In its place, -e renders an environment of the
    fleet, and -r one of its releases.

    \b
    Examples:
      templater render web builtin:app --set image.repository=nginx,image.tag=1.27
      templater render -e prod -r web
    """
    if environments or releases:
        if words or namespace or policies or crds or kube_version:
            raise click.UsageError(
                "with -e or -r, the chart, namespace, policies, CRDs and version come from fleet.yaml"
            )
        from templater.fleet.product import Options
        from templater.fleet.production import produce
        from templater.fleet.tree import Tree

        fleet, selection = _select(fleet_file, environments, releases, _layers(paths, flags))
        others = Tree(fleet.output, [selection.targets[0].environment.name]).files if releases else {}
        production = produce(fleet, selection, others, Options(for_tree=False, check=not no_check))
        stop_on_failures(production, strict)
        emit_objects((item for product in production.products for item in product.objects), form)
        return
    if len(words) not in (1, 2):
        raise click.UsageError("give [NAME] CHART, or -e ENVIRONMENT")
    from templater.pipeline import judge_keys
    from templater.sources.jinja_chart import Chart, Release
    from templater.yamlio.nodes import text

    pipeline, chart, layers = options.pipeline(kube_version, crds, policies), Chart(words[-1]), _layers(paths, flags)
    namespace = text(namespace, Origin("--namespace")) if namespace else None
    release = Release(words[0] if len(words) == 2 else Release().name, namespace)
    made = pipeline.render(chart, layers, release, None if no_check else judge_keys(layers, chart))
    check_and_emit(pipeline, pipeline.mutate(made, namespace), form, check=not no_check, strict=strict)


@click.command(short_help="Print a release's merged values, and where each came from.")
@click.argument("chart_name", required=False, type=options.PATH, metavar="CHART")
@options.layers
@options.selection
@click.option(
    "--explain", is_flag=False, flag_value="", metavar="[KEY]", help="Show what set each value, and what it overrode."
)
@click.option("--schema", is_flag=True, help="Print a JSON Schema of the chart's values, for editors.")
@options.output_format("yaml", "json")
def values(
    chart_name: str | None,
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
    from templater.checks.values_schema import editor_schema
    from templater.sources.jinja_chart import Chart
    from templater.values import explain as explanation
    from templater.values.flags import parse_key
    from templater.values.layers import Layer, read_layer, stack
    from templater.yamlio.convert import plain
    from templater.yamlio.writer import dump, dump_json

    if bool(chart_name) == bool(environments or releases):
        raise click.UsageError("give either CHART, before --explain, or -e ENVIRONMENT -r RELEASE")
    layers, chart = _layers(paths, flags), Chart(chart_name) if chart_name else None
    if not chart:
        target, *others = _select(fleet_file, environments, releases, layers)[1].targets
        if others:
            raise click.UsageError("name one release with -r")
        layers = [*map(read_layer, target.layers), *target.settings]
        chart = Chart(target.chart, target.chart_at) if isinstance(target.chart, str) else None
    if schema:
        if not chart:
            raise click.UsageError("--schema needs a templater chart, and this is a `helm:` release")
        emit(dump_json(editor_schema(chart)))
        return
    if not chart:
        say("note: these are the layers that Helm gets, without its chart's defaults")
    defaults = chart.defaults if chart else Layer(Origin(fleet_file), {})
    merged = stack(defaults, layers)
    if explain is None:
        emit((dump_json if form == "json" else dump)(plain(merged)))
        return
    leaves = explanation.leaves(merged, [defaults, *layers], parse_key(explain, Origin("--explain")) if explain else ())
    emit(dump_json(explanation.as_json(leaves)) if form == "json" else explanation.as_text(leaves, colours(sys.stdout)))
