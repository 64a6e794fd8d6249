"""Turns a failure of `helm template` into an error at the line to change."""

import re
from collections.abc import Iterator

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.sources.contents import Contents
from templater.sources.helm.masking import Masker
from templater.sources.helm.output import template_file
from templater.sources.helm.text import ChartText
from templater.yamlio.nodes import Node, locate

_FAILED = "helm template failed: "
_FILE = r"(?P<file>[\w.-]+/(?:charts/[\w.-]+/)*templates/[\w./-]+)(?::(?P<line>\d+)(?::\d+)?)?"
_POINTER = r"(?:(?P<chart>[\w.-]+): )?- at '(?P<pointer>[^']*)':(?: additional properties '(?P<extra>[^']*)')?"
_NEVER_A_VALUE = re.compile(rf"{_FILE}|{_POINTER}|gotpl:\d+(?::\d+)?:|yaml: line \d+:|at <\$?\.Values[\w.]*>")
# These hold nothing but values: the text given to `tpl`, and a number in the schema library's own notation.
_ALWAYS_A_VALUE = re.compile(
    r'(?<=function execution for )"(?:[^"\\]|\\.)*"|(?<=cannot parse template )"(?:[^"\\]|\\.)*"'
    r"|(?<=: got )-?\d\S*(?=, want)"
)
_LONGEST = 3000


def explained(error: TemplaterError, chart: Contents, text: ChartText, values: Node) -> TemplaterError:
    """Helm's file, line and reason, without any of the user's `values`."""
    if not error.message.startswith(_FAILED):
        return error
    # Warnings come before the error, and print whole maps of values.
    said = error.message.removeprefix(_FAILED).split("Error: ", 1)[-1]
    said = _ALWAYS_A_VALUE.sub("…", said)
    if len(said) > _LONGEST:
        said = f"{said[: _LONGEST // 2]} … {said[-_LONGEST // 2 :]}"
    names = {path.rpartition("/")[2] for member in chart.family() for path in member.own_files}
    places = [
        match
        for match in _NEVER_A_VALUE.finditer(said)
        if not match["file"] or match["file"].rpartition("/")[2] in names
    ]
    message = Masker(values, text.without_values).masked(said, spared=[match.span() for match in places])
    lines = list(dict.fromkeys(_values_lines(places, values)))
    if lines:
        others = f"; see also {', '.join(map(str, lines[1:]))}" if lines[1:] else ""
        return TemplaterError(_FAILED + message, lines[0], f"{error.hint}{others}")
    templates = [_template_line(match, chart) for match in places if match["file"]]
    with_lines = [at for at in templates if at.line]
    innermost = (with_lines or templates)[-1] if templates else error.at
    return TemplaterError(_FAILED + message, innermost, error.hint)


def _template_line(match: re.Match[str], chart: Contents) -> Origin:
    return Origin(template_file(chart.shown, match["file"]), int(match["line"]) if match["line"] else None)


def _values_lines(places: list[re.Match[str]], values: Node) -> Iterator[Origin]:
    """Where the values that a schema refuses were typed. A subchart's paths start at its own key."""
    chart = ""
    for match in places:
        if match["pointer"] is None:
            continue
        chart = match["chart"] or chart
        steps = [step.replace("~1", "/").replace("~0", "~") for step in match["pointer"].split("/")[1:]]
        steps += [match["extra"]] if match["extra"] else []
        path = _path_in(values, [chart, *steps]) or _path_in(values, steps)
        if path and (at := locate(values, path, key=bool(match["extra"]))):
            yield at


def _path_in(node: Node, steps: list[str]) -> list[str | int]:
    """Empty if the steps lead nowhere."""
    path: list[str | int] = []
    for step in steps:
        if isinstance(node, list) and step.isdecimal() and int(step) < len(node):
            path.append(int(step))
        elif isinstance(node, dict) and step in node:
            path.append(step)
        else:
            return []
        node = node[path[-1]]
    return path
