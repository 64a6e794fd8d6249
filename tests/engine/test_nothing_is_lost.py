"""Templates that look right must not give wrong data without a word."""

import pytest

import templater

TWO_LINES = r'{x: "a: 1\n\nb: 2", gone: null}'


def refusal(project, template, values="{}"):
    with pytest.raises(templater.TemplaterError) as caught:
        project.spec(template, values)
    return caught.value


@pytest.mark.parametrize(
    "body", ["set -e\ncd /srv", "{{ 'a' }}\n{{ 'b' }}", "a\n\nb", "{% for i in [1, 2] %}\nrun {{ i }}\n{% endfor %}"]
)
@pytest.mark.parametrize(
    "around",
    [
        "{% macro m() %}\nBODY\n{% endmacro %}\na: {{ m() }}",
        "{% set s %}\nBODY\n{% endset %}\na: {{ s }}",
        "a: {% filter trim %}\nBODY\n{% endfilter %}",
        "{% macro m() %}{{ caller() }}{% endmacro %}a: {% call m() %}\nBODY\n{% endcall %}",
    ],
)
def test_plain_lines_in_a_block_are_not_folded(project, around, body):
    error = refusal(project, around.replace("BODY", body))

    assert error.line in (5, 6, 7)
    assert "`|`" in error.hint


def test_a_scripts_first_line_is_not_dropped_as_a_comment(project):
    assert "`|`" in refusal(project, "{% set s %}\n#!/bin/sh\nexec app\n{% endset %}\na: {{ s }}").hint


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("|\n  a\n  b", "a\nb\n"),
        (">-\n  a\n  b", "a b"),
        ('"a\nb"', "a b"),
        ("# note\na\n# note", "a"),
        ("{{\n'a'\n}}", "a"),
        ("k: a\n  b", {"k": "a b"}),
    ],
)
def test_folding_that_was_asked_for_works(project, body, value):
    assert project.spec("{% set s %}\n" + body + "\n{% endset %}\na: {{ s }}") == {"a": value}


@pytest.mark.parametrize(
    "line",
    [
        "  {{ values.x }}",
        "  {% if true %}{{ values.x }}{% endif %}",
        "  {{ values.x | indent(2) }}",
        "  {{ values.x | indent(2) | trim if true }}",
        "{{ values.x | indent(2, true) }}",
        "{% set y = values.x | indent(2) %}\n  {{ y }}",
        "{% macro y() %}{{ values.x | indent(2) }}{% endmacro %}  {{ y() }}",
        "{% set y %}{{ values.x | indent(2) }}{% endset %}  {{ y }}",
        "  {% filter indent(2) %}{{ values.x }}{% endfilter %}",
        "  {{ values.x | replace('\\nb', '\\n  b') }}",
        "  {{ ['a: 1\\n', 'b: 2'] | join('\\n  ') }}",
    ],
)
def test_a_lone_hole_is_indented_once(project, line):
    body = f"top:\n{line}\nend\n"
    block = "".join(f"  {part}\n" for part in body.splitlines())

    made = project.spec("text: {{ text('files/a') }}\nblock: |\n" + block, TWO_LINES, **{"files/a": body})

    assert made == dict.fromkeys(("text", "block"), "top:\n  a: 1\n\n  b: 2\nend\n")


def test_a_hole_beside_text_or_in_quotes_is_not_indented(project):
    made = project.spec('a: "  {{ values.x }}"\nb: |\n  top\n    echo {{ values.x }}', TWO_LINES)

    assert made == {"a": "  a: 1\n\nb: 2", "b": "top\n  echo a: 1\n\nb: 2\n"}


@pytest.mark.parametrize("code", ["${#x}", "${#x[@]}", "${#}", "${##}", "${#@}", "{#IFNAME}"])
def test_another_languages_hash_opens_no_comment(project, code):
    template = f"a: |\n  {code}\nb: {{{{ text('files/a') }}}}\nc: x${{# note #}}"

    made = project.spec(template, **{"files/a": code + " kept{# note #}"})

    assert made == {"a": code + "\n", "b": code + " kept", "c": "x$"}


@pytest.mark.parametrize("item", ["<<: {{ {} }}", "<<: {{ {'a': none} }}", "<<: {{ {} }}\n    <<: {{ none }}"])
def test_splicing_nothing_adds_no_item(project, item):
    assert project.spec(f"a:\n  - {item}\n  - <<: {{{{ {{'b': 1}} }}}}\n  - {{}}") == {"a": [{"b": 1}, {}]}


def test_an_inline_if_without_else_is_nothing_in_a_string_and_absent_elsewhere(project):
    template = """\
hole: a{{ 'b' if false }}
quoted: "{{ 'b' if false }}"
nested: a{{ 'b' if false else 'c' if false }}
tilde: {{ 'a' ~ ('b' if false) }}
text: {{ text('files/a') }}
whole: {{ 'b' if false }}
"""

    made = project.spec(template, **{"files/a": "a{{ 'b' if false }}"})

    assert made == {"hole": "a", "quoted": "", "nested": "a", "tilde": "a", "text": "a"}


@pytest.mark.parametrize(
    "line", ["a: x{{ values.gone if true }}", "a: {{ 'x' ~ (values.gone if true) }}", "{{ 'a' if false }}: 1"]
)
def test_an_absent_value_or_key_is_still_an_error(project, line):
    assert "absent" in refusal(project, line, TWO_LINES).message


@pytest.mark.parametrize(
    ("field", "first", "second"),
    [
        ("affinity", "{'nodeAffinity': {'a': 1} }", "{'podAffinity': {'a': 1} }"),
        ("tolerations", "[{'key': 'a'}]", "[]"),
        ("topologySpreadConstraints", "[{'maxSkew': 1}]", "[{'maxSkew': 2}]"),
    ],
)
@pytest.mark.parametrize(
    "template",
    [
        "F: {{ B }}\n<<: {{ {'F': A} }}",
        "<<: {{ {'F': A} }}\n<<: {{ {'F': B} }}",
        "<<: {{ [{'F': B}, {'F': A}] }}",
    ],
)
def test_spliced_placement_is_not_hidden(project, template, field, first, second):
    error = refusal(project, template.translate({ord("F"): field, ord("A"): first, ord("B"): second}))

    assert error.line == 5
    assert f"{field}=" in error.hint


@pytest.mark.parametrize(("own", "kept"), [("[1, 2]", [1, 2]), ("none", [1])])
def test_placement_that_loses_nothing_is_no_error(project, own, kept):
    template = "<<: {{ {'tolerations': [1]} }}\ntolerations: {{ " + own + " }}"

    assert project.spec(template) == {"tolerations": kept}


def test_an_import_with_context_sees_the_importers_variables(project):
    template = """\
{% import '_a.j2' as plain %}
plain: {{ plain.m() }}
{% for size in [2, 3] %}
{% from '_a.j2' import m with context %}
k{{ size }}: {{ m() }}
{% endfor %}
"""
    macros = {"templates/_a.j2": "{% macro m() %}{{ release.name }}-{{ size | default(1) }}{% endmacro %}"}

    assert project.spec(template, **macros) == {"plain": "demo-1", "k2": "demo-2", "k3": "demo-3"}
