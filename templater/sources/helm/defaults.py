"""The default values of a Helm chart. Helm reads them itself; ours are for showing, and for judging the layers."""

from collections.abc import Iterator

from templater.errors import TemplaterError
from templater.origins import DEFAULT, Origin
from templater.sources.contents import Contents
from templater.values.layers import Layer
from templater.values.merge import merge
from templater.yamlio.nodes import Node, dig, text
from templater.yamlio.reader import read


def defaults_of(chart: Contents) -> Layer:
    """The chart's values.yaml, over those of its subcharts, each under its name or alias."""
    at = Origin(chart.shown_file("values.yaml"), rank=DEFAULT)
    own = _map_in(chart, "values.yaml")
    below = {text(name, at): tree for name, tree in _subchart_defaults(chart) if tree}
    return Layer(at, merge((dict.fromkeys(own), below, own)) if below else own)


def _subchart_defaults(chart: Contents) -> Iterator[tuple[str, Node]]:
    listed = (_map_in(chart, name).get("dependencies") for name in ("Chart.yaml", "requirements.yaml"))
    dependencies = [entry for entries in listed if isinstance(entries, list) for entry in entries]
    for subchart in chart.subcharts:
        name = _map_in(subchart, "Chart.yaml").get("name")
        aliases = [dig(entry, ["alias"]) or name for entry in dependencies if dig(entry, ["name"]) == name]
        tree = defaults_of(subchart).tree
        yield from ((str(alias), tree) for alias in aliases or [name])


def _map_in(chart: Contents, path: str) -> dict[str, Node]:
    """Empty where our stricter reader refuses a file: its user cannot change it, and Helm has the last word."""
    try:
        documents = read(chart.text(path), chart.shown_file(path), DEFAULT, repeats=True)
    except TemplaterError:
        return {}
    return merge(document.root for document in documents if isinstance(document.root, dict))
