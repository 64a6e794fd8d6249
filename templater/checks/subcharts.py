"""What a chart got wrong about its subcharts."""

from collections.abc import Iterator

from templater.checks.values import unknown_keys_among
from templater.findings import Finding, found
from templater.origins import dotted
from templater.sources.source import Source
from templater.sources.subcharts import Use, charts_in_use
from templater.values.layers import Layer
from templater.values.reads import Reads
from templater.yamlio.nodes import Node, dig, is_boolean, kind_of, locate, replaced


def subchart_findings(source: Source, values: dict[str, Node], referred: Reads) -> Iterator[Finding]:
    """The unknown keys that a values.yaml gives to a subchart, and the conditions that decide nothing."""
    for use in charts_in_use(source, values):
        if use.source.subcharts:
            yield from _unknown_keys(source, use, referred)
            yield from _idle_conditions(use)


def _unknown_keys(top: Source, use: Use, referred: Reads) -> list[Finding]:
    """A parent's values.yaml declares its own keys, but under a subchart's key it is a layer like any other."""
    own = use.source.own_defaults
    declared = {subchart.key: subchart.source.defaults.tree for subchart in use.source.subcharts}
    given = {key: value for key, value in own.tree.items() if key in declared}
    layer = Layer(own.at, replaced({}, use.path, given), own.aliased)
    return unknown_keys_among(layer, replaced({}, use.path, declared), top.known_keys, referred)


def _idle_conditions(use: Use) -> Iterator[Finding]:
    """As in Helm, a value that is no boolean is passed over with a warning."""
    for subchart in use.source.subcharts:
        for condition in subchart.conditions:
            value = dig(use.values, condition)
            if is_boolean(value):
                break
            if value is not None:
                yield found(
                    "values/no-effect",
                    f"this is {kind_of(value)}, so it does not turn the subchart {subchart.key} on or off",
                    at=locate(use.values, condition),
                    hint="write true or false, without quotes",
                    field=dotted((*use.path, *condition)),
                )
