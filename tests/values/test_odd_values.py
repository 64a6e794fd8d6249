import math

import pytest

import templater


def test_a_float_from_python_is_data_unless_it_is_infinite(project):
    assert project.spec("a: {{ values.a }}", "{a: 1}", {"a": 0.5}) == {"a": 0.5}
    with pytest.raises(templater.TemplaterError, match="infinity or NaN"):
        templater.render("chart", {"a": math.inf})


def test_explain_shows_a_list_on_one_line(project):
    project.chart("a: {{ values.a }}", "a: [x, 1]")

    assert "[x, 1]" in project.run("values chart --explain").stdout


def test_a_key_that_only_a_schema_declares_is_known_though_two_parts_bring_each_other_in(project):
    definitions = {
        "a": {"anyOf": [{"properties": {"extra": {}}}, {"$ref": "#/definitions/b"}]},
        "b": {"anyOf": [{"type": "object"}, {"$ref": "#/definitions/a"}]},
    }
    project.chart("a: 1", **{"values.schema.json": {"$ref": "#/definitions/a", "definitions": definitions}})

    assert "values/" not in project.run("render chart --set extra=1", env={}).stderr


@pytest.mark.parametrize(("habit", "ours"), [(".Values.Port", "values.Port"), (".Release.Name", "release.name")])
def test_helms_way_to_read_a_value_is_translated(project, habit, ours):
    project.chart(f"a: {{{{ {habit} }}}}")

    assert f"`{ours}`" in project.run("render chart", 2).stderr
