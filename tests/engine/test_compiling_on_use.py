"""Macros, loops and branches are compiled when they first run. That must not show."""

import pytest

import templater

MACROS = """\
{% set word = "a" %}
{% macro first() %}{{ _second(2) }}{% endmacro %}
{% macro _second(n) %}{{ word ~ _second(n - 1) if n else release.name }}{% endmacro %}
{% macro broken() %}
a: {{ values.missing }}
{% endmacro %}
{% macro count() %}{{ varargs | length }}{% endmacro %}
"""


def spec(project, text):
    return project.spec('{% import "_m.j2" as m %}\n' + text, **{"templates/_m.j2": MACROS})


def test_a_macro_sees_its_files_constants_later_macros_and_itself(project):
    assert spec(project, "a: {{ m.first() }}") == {"a": "aademo"}


def test_a_call_with_extra_arguments_is_not_remembered_for_one_without(project):
    assert spec(project, "a: {{ [m.count(1, 2), m.count()] }}") == {"a": [2, 0]}


def test_a_mistake_in_a_macro_is_at_its_own_line(project):
    with pytest.raises(templater.TemplaterError, match=r"_m\.j2:5: values\.missing"):
        spec(project, "a: {{ m.first() }}\nb: {{ m.broken() }}")


def test_a_templates_condition_is_asked_for_each_release_and_fails_at_its_line(project):
    guarded = "\n{% if values.wanted %}\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n{% endif %}\n"
    project.chart("a: 1", **{"templates/guarded.yaml.j2": guarded})

    with pytest.raises(templater.TemplaterError, match=r"guarded\.yaml\.j2:2: values\.wanted"):
        templater.render("chart")
    project.write({"chart/values.yaml": "wanted: false"})
    assert [len(templater.render("chart", {"wanted": wanted})) for wanted in (False, True, False)] == [1, 2, 1]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("{% break %}", "`break` is outside a loop"),
        ("{% for a in [1] %}{% macro m() %}{% continue %}{% endmacro %}{% endfor %}", "`continue` is outside a loop"),
        ("{% for a in [1] %}{% else %}{% break %}{% endfor %}", "`break` is outside a loop"),
        ("{% macro m(a, a) %}{% endmacro %}", "the parameter a is repeated"),
        ("{% do dict(a=1, a=2) %}", "the argument a is repeated"),
        ("{% do values[1:2, 3] %}", "a slice cannot stand beside another index"),
        ("{% do 1 | lenght %}", "there is no filter named lenght"),
    ],
)
def test_a_branch_that_is_not_taken_hides_no_mistake_of_syntax(project, statement, message):
    with pytest.raises(templater.TemplaterError, match=rf"_m\.j2:2: {message}"):
        macros = "{% macro never() %}{% if false %}\n" + statement + "\n{% endif %}{% endmacro %}"
        project.spec('{% import "_m.j2" as m %}\na: 1', **{"templates/_m.j2": macros})


def test_a_name_that_is_undefined_in_two_charts_is_reported_at_its_line_in_each(project):
    lines = []
    for before in ("", "\n\n"):
        with pytest.raises(templater.TemplaterError, match="nowhere is not defined") as caught:
            project.spec(before + "a: {{ nowhere }}")
        lines.append(caught.value.line)

    assert lines[1] == lines[0] + 2


def test_a_set_block_cannot_change_the_values(project):
    with pytest.raises(templater.TemplaterError, match=r"values is not a namespace, so values\.a cannot be set"):
        project.spec("{% set values.a %}1{% endset %}\na: 1")
