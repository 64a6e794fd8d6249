"""Files that differ only in their names and wording share their code. That must not show."""

import warnings

import pytest

import templater

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n"


def twins(project, first, second):
    project.write(
        {
            "chart/Chart.yaml": "{apiVersion: v2, name: twins, version: 1.0.0}",
            "chart/values.yaml": "word: w",
            "chart/templates/a.yaml.j2": CONFIG_MAP % "a" + first,
            "chart/templates/b.yaml.j2": CONFIG_MAP % "b" + second,
        }
    )
    return [item["data"] for item in templater.render("chart")]


def test_each_file_keeps_its_own_wording(project):
    loop = "  {% for n in [1, 2] %}\n  KEY{{ n }}: {{ values.word }}-KEY\n  {% endfor %}\n"

    made = twins(project, loop.replace("KEY", "x"), loop.replace("KEY", "y"))

    assert made == [{"x1": "w-x", "x2": "w-x"}, {"y1": "w-y", "y2": "w-y"}]


def test_a_mistake_in_one_files_wording_is_that_files(project):
    with pytest.raises(templater.TemplaterError, match=r"b\.yaml\.j2:\d"):
        twins(project, "  x: [{{ values.word }}, a]\n", "  x: [{{ values.word }}, a}\n")


@pytest.mark.parametrize("name", ["first", "second"])
@pytest.mark.parametrize("hole", ["{{ values.missing }}", "{{ 1 / 0 }}", "{{ 1 | nothing }}", "{{ 1 ? }}"])
def test_a_mistake_in_shared_code_is_at_the_file_that_ran(project, name, hole):
    project.write(
        {
            f"{name}/Chart.yaml": "{apiVersion: v2, name: twins, version: 1.0.0}",
            f"{name}/templates/a.yaml.j2": CONFIG_MAP % name + f"  x: {hole}\n",
        }
    )

    with pytest.raises(templater.TemplaterError, match=rf"^{name}/templates/a\.yaml\.j2:5: "):
        templater.render(name)


@pytest.mark.parametrize(
    ("hole", "value"),
    [('{{ "}}" }}', "}}"), ('{{ {"b": {"c": 1}} }}', {"b": {"c": 1}}), (r"{{ '\'%}' }}", "'%}"), ("{{ 5 % 3 }}", 2)],
)
def test_a_tag_does_not_end_inside_a_string_or_a_bracket(project, hole, value):
    assert project.spec(f"a: {hole}") == {"a": value}


def test_a_lone_carriage_return_ends_a_line_beside_a_dash(project):
    assert project.spec("{%- if true -%}\ra: 1\rb: 2\n{% endif %}\n") == {"a": 1, "b": 2}


def charts_of_one_form(project, template, *words):
    for index, word in enumerate(words):
        project.write(
            {
                f"c{index}/Chart.yaml": "{apiVersion: v2, name: twins, version: 1.0.0}",
                f"c{index}/templates/_one.j2": "{% macro m() %}first{% endmacro %}",
                f"c{index}/templates/_two.j2": "{% macro m() %}second{% endmacro %}",
                f"c{index}/templates/a.yaml.j2": CONFIG_MAP % "a" + template.replace("WORD", word),
            }
        )
    return [f"c{index}" for index in range(len(words))]


@pytest.mark.parametrize(
    ("template", "words", "results"),
    [
        ("  x: {{ values.WORD }}", ("one", "two"), ("1", "2")),
        ("  x: {{ values['WORD'] }}", ("one", "two"), ("1", "2")),
        ("  x: {{ values.get('WORD') }}", ("one", "two"), ("1", "2")),
        ("  x: {{ ['a', 'b'].WORD }}", ("0", "1"), ("a", "b")),
        ("  x: {{ 'WORD' 'b' }}", ("a", "c"), ("ab", "cb")),
        ("  x: {{ WORD + 1 }}", ("1", "0x10"), (2, 17)),
        ("{% macro m(a='WORD') %}{{ a }}{% endmacro %}\n  x: {{ m() }}", ("p", "q"), ("p", "q")),
        ("{% import '_WORD.j2' as my %}\n  x: {{ my.m() }}", ("one", "two"), ("first", "second")),
        ("{% set values = namespace(a=1, b=2) %}{% set values.WORD = 5 %}\n  x: {{ values.a }}", "ab", (5, 1)),
    ],
)
def test_each_file_keeps_the_words_of_its_own_tags(project, template, words, results):
    charts = charts_of_one_form(project, template, *words)

    with warnings.catch_warnings(action="ignore"):  # each chart reads only one of the keys
        made = [templater.render(chart, {"one": "1", "two": "2"})[0]["data"]["x"] for chart in charts]

    assert made == list(results)


def test_a_mistake_names_the_key_of_its_own_file(project):
    for chart, key in zip(charts_of_one_form(project, "  x: {{ values.WORD.deep }}", "p", "q"), "pq", strict=True):
        with pytest.raises(templater.TemplaterError, match=rf"values\.{key} is not defined"):
            templater.render(chart)


def test_a_chart_reads_only_the_keys_of_its_own_files(project):
    first, second = charts_of_one_form(project, "  x: {{ values.WORD | default('') }}", "colour", "weight")

    assert "values/unused" not in project.run(f"render {first} --set colour=red").stderr
    assert "values/unused" in project.run(f"render {second} --set colour=red").stderr


@pytest.mark.parametrize("operator", ["|", "is"])
def test_a_value_in_place_of_a_filter_or_test_is_named_whole(project, operator):
    [chart] = charts_of_one_form(project, "  x: {{ 1 WORD values.other }}", operator)

    with pytest.raises(templater.TemplaterError, match=r"named values\.other"):
        templater.render(chart)
