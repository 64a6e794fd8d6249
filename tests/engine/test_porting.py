"""What a port from Go templates runs into: binary files, variables in loops, and errors far from their cause."""

import base64

import pytest

import templater
from tests.support import CHART

LOOP = "{% for i in [1, 2] %}"
END = "{% endfor %}"


def test_a_binary_file_is_read_as_base64(project):
    content = b"\x89PNG\r\n\x1a\n\x00\xff"

    spec = project.spec("a: {{ file('files/a', base64=true) }}", **{"files/a": content})

    assert base64.b64decode(spec["a"]) == content
    with pytest.raises(templater.TemplaterError, match="base64=true"):
        project.spec("a: {{ file('files/a') | b64encode }}")


@pytest.mark.parametrize(
    "lines",
    [
        ["{% set x = false %}" + LOOP, "{% if i %}{% set x = true %}{% endif %}", END, "a: {{ x }}"],
        ["{% set x = [] %}" + LOOP + LOOP, "{% set x = x + [i] %}", END + END, "{% if x %}a: 1{% endif %}"],
        ["{% set x = true %}" + LOOP + "{% if x %}a: 1{% endif %}", "{% set x = false %}", END],
        ["{% set x = 0 %}" + LOOP, "{% set x = x + 1 %}", "- {{ x }}", END],
        ["{% macro m(x) %}" + LOOP, "{% set x %}a{% endset %}", END + "{{ x }}{% endmacro %}"],
    ],
)
def test_a_set_whose_value_is_lost_is_an_error(project, lines):
    with pytest.raises(templater.TemplaterError) as caught:
        project.spec("\n".join(lines))

    assert caught.value.line == 6
    assert "x is lost" in caught.value.message
    assert "namespace(x=" in caught.value.hint


@pytest.mark.parametrize(
    ("lines", "result"),
    [
        ([LOOP, "{% set x = i %}", "- {{ x }}", END, LOOP, "{% set x = -i %}", "- {{ x }}", END], [1, 2, -1, -2]),
        ([LOOP, "{% set i = i + 1 %}", "- {{ i }}", END], [2, 3]),
        (["{% set x = 5 %}", LOOP, "{% set x = x + i %}", "- {{ x }}", END], [6, 7]),
        ([LOOP, "{% set x = i %}", "- {{ x }}", END, "{% for x in [9] %}", "- {{ x }}", END], [1, 2, 9]),
        (["{% set n = namespace(x=0) %}", LOOP, "{% set n.x = n.x + i %}", END, "- {{ n.x }}"], [3]),
    ],
)
def test_a_set_for_one_turn_is_fine(project, lines, result):
    assert project.spec("\n".join(lines)) == result


def test_an_error_in_a_library_names_the_lines_that_called_it(project):
    project.write(
        {
            "lib/Chart.yaml": "{name: lib, type: library}",
            "lib/templates/_a.j2": "{% macro port(of) %}\n{{ of.port }}\n{% endmacro %}",
        }
    )
    files = {
        "Chart.yaml": CHART + "dependencies: [{name: lib, repository: 'file://../lib'}]",
        "templates/_my.j2": "{% import 'lib/_a.j2' as lib %}\n{% macro m(of) %}\n{{ lib.port(of) }}\n{% endmacro %}",
    }

    with pytest.raises(templater.TemplaterError) as caught:
        project.spec("{% import '_my.j2' as my %}\na: {{ my.m({'port': 1}) }}\nb: {{ my.m({'a': 1}) }}", **files)

    assert (caught.value.file, caught.value.line) == ("lib/templates/_a.j2", 2)
    assert caught.value.hint.endswith("from chart/templates/_my.j2:3, from chart/templates/probe.yaml.j2:7")
