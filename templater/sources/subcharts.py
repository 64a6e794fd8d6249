"""How values pass from a chart of ours to its subcharts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.origins import Path, dotted
from templater.sources.source import Source, Subchart
from templater.values.layers import GLOBAL_KEY, OWN_KEY, Layer
from templater.values.merge import drop_nulls, merge
from templater.values.reads import Reads, everything
from templater.yamlio.nodes import Map, Node, dig, is_boolean, kind_of, locate, place, placed, replaced
from templater.yamlio.tags import references_in


class Use(NamedTuple):
    """A chart that is turned on, with the values that it sees."""

    path: tuple[str, ...]
    """Where its values lie in the release's."""
    source: Source
    values: dict[str, Node]
    conditions: Sequence[Path] = ()
    """Those that lie in its own values."""


def charts_in_use(source: Source, values: dict[str, Node]) -> Iterator[Use]:
    """The chart itself, and then each subchart, at any depth, that no condition turns off."""
    return _uses(Use((), source, values))


def family(source: Source, path: Path = ()) -> Iterator[tuple[Path, Source]]:
    """The chart and every subchart, turned on or not, each with the path of its values."""
    yield path, source
    for subchart in source.subcharts:
        yield from family(subchart.source, (*path, subchart.key))


def _uses(use: Use) -> Iterator[Use]:
    yield use
    for subchart in use.source.subcharts:
        switches = (dig(use.values, condition) for condition in subchart.conditions)
        if next(filter(is_boolean, switches), True):
            inner = Use(
                path=(*use.path, subchart.key),
                source=subchart.source,
                values=_values_of(subchart, use),
                conditions=[condition[1:] for condition in subchart.conditions if condition[0] == subchart.key],
            )
            yield from _uses(inner)


def _values_of(subchart: Subchart, parent: Use) -> dict[str, Node]:
    """The part under its key, with the parent's globals over its own."""
    own = parent.values.get(subchart.key)
    if not isinstance(own, dict):
        message = f"{dotted((*parent.path, subchart.key))} holds a subchart's values, so it cannot be {kind_of(own)}"
        hint = "write a map, or remove the key; a `condition` in Chart.yaml turns a subchart off"
        at = locate(parent.values, [subchart.key]) if own is not None else place(subchart.key)
        raise TemplaterError(message, at, hint)
    if GLOBAL_KEY not in parent.values:
        return own
    inherited = placed(Map({GLOBAL_KEY: _with_nulls(parent.values[GLOBAL_KEY])}), place(own))
    return drop_nulls(merge((own, inherited)))


def _with_nulls(node: Node) -> Node:
    """Puts back the nulls of the parent's globals, so that they remove a subchart's defaults too."""
    if not isinstance(node, dict):
        return node
    nulls = dict.fromkeys(getattr(node, "nulled", ()))
    return placed(Map(nulls | {key: _with_nulls(value) for key, value in node.items()}), place(node))


def defaults_with_subcharts(own: Layer, subcharts: Sequence[Subchart]) -> Layer:
    """A chart's values.yaml, over the defaults of each subchart under its key."""
    if not subcharts:
        return own
    below = _defaults_below(subcharts)
    # A bare `web:` only declares its key.
    above = Map({key: value for key, value in own.tree.items() if value is not None or key not in below})
    tree = merge((dict.fromkeys(own.tree), below, placed(above, place(own.tree))))
    return Layer(own.at, tree, own.aliased, references=[*references_in(below), *own.references])


def _defaults_below(subcharts: Sequence[Subchart]) -> Map:
    from templater.values.rebasing import rebased

    for subchart in subcharts:
        if OWN_KEY in (tree := subchart.source.defaults.tree):
            message = f"the key {OWN_KEY} edits a whole release, so a subchart's values.yaml cannot hold it"
            raise TemplaterError(message, locate(tree, [OWN_KEY], key=True), "move it to the top chart's values.yaml")
    return Map({subchart.key: rebased(subchart.source.defaults.tree, subchart.key) for subchart in subcharts})


def overridden_defaults(source: Source) -> list[Layer]:
    """The defaults of subcharts that a chart above them replaces, lowest first, which `source.defaults` lacks."""
    deeper = [
        Layer(layer.at, {subchart.key: layer.tree})
        for subchart in source.subcharts
        for layer in overridden_defaults(subchart.source)
    ]
    below = {subchart.key: subchart.source.defaults.tree for subchart in source.subcharts}
    return [*deeper, Layer(source.defaults.at, _replaced_by(source.own_defaults.tree, below))] if below else []


def _replaced_by(above: dict[str, Node], below: dict[str, Node]) -> dict[str, Node]:
    return {
        key: _replaced_by(above[key], value) if isinstance(value, dict) and isinstance(above[key], dict) else value
        for key, value in below.items()
        if key in above and (above[key] is not None or not isinstance(value, dict))
    }


def keys_of_subcharts(subcharts: Sequence[Subchart]) -> Iterator[Reads]:
    """The keys of their parent's values that subcharts and their conditions know, beside those of `defaults`."""
    for subchart in subcharts:
        # Even a subchart without values takes globals, which also says that it takes no other key.
        yield Reads({subchart.key: Reads({GLOBAL_KEY: Reads()})})
        for known in subchart.source.known_keys:
            yield Reads({subchart.key: known})
            if known.whole or GLOBAL_KEY in known:
                yield Reads({GLOBAL_KEY: everything() if known.whole else known[GLOBAL_KEY]})
        if GLOBAL_KEY in (defaults := subchart.source.defaults.tree):
            yield _keys_of({GLOBAL_KEY: defaults[GLOBAL_KEY]})
        switches = Reads()
        for condition in subchart.conditions:
            switches.add(map(str, condition), whole=False)
        yield switches


def _keys_of(node: Node) -> Reads:
    return Reads({key: _keys_of(value) for key, value in node.items()} if isinstance(node, dict) else {})


def values_for_schema(use: Use, declared: Reads) -> dict[str, Node]:
    """What a chart's schema judges. A closed one need not know of the globals and the switch that a parent adds."""
    values = use.values
    for path in [(GLOBAL_KEY,), *use.conditions] if use.path else ():
        if len(path) == 1 and path[0] not in declared:
            values = replaced(values, [str(path[0])], None)
    return values
