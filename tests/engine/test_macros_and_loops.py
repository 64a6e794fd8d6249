"""The corners of calls and loops: what a name means there, and which line a mistake is blamed on."""

import sys

import pytest

import templater


def mistake(project, text, **files):
    with pytest.raises(templater.TemplaterError) as caught:
        project.spec(text, **files)
    return caught.value


def first_line(project):
    """Where the text that is given to `project.spec` starts in its template."""
    return mistake(project, "a: {{ nowhere }}").line


@pytest.mark.parametrize(
    ("parameters", "arguments", "expected"),
    [("a=a", "", "unset"), ("a=b, b=2", "", "unset"), ("a=[b | default(3)][0], b=2", "", 3), ("a=b, b=2", "b=4", 4)],
)
def test_in_a_default_a_parameter_hides_the_outer_name(project, parameters, arguments, expected):
    macro = f"{{% macro m({parameters}) %}}{{{{ a | default('unset') }}}}{{% endmacro %}}"

    assert project.spec(f"{{% set a, b = 8, 9 %}}{macro}\na: {{{{ m({arguments}) }}}}") == {"a": expected}


def test_a_mistake_in_a_default_is_at_the_macro(project):
    macros = "\n{% macro m(a=1 / 0) %}{{ a }}{% endmacro %}"

    error = mistake(project, '{% import "_m.j2" as m %}\na: {{ m.m() }}', **{"templates/_m.j2": macros})

    assert (error.file, error.line) == ("chart/templates/_m.j2", 2)
    assert "called from chart/templates/probe.yaml.j2" in error.hint


@pytest.mark.parametrize("body", ["{{ n }}", "{{ loop.last }}"])
def test_a_mistake_in_a_loops_condition_is_at_the_condition(project, body):
    error = mistake(project, "{% for n in [1, 0]\n   if 1 / n %}\n- " + body + "\n{% endfor %}")

    assert error.line == first_line(project) + 1


def test_a_hole_of_a_text_file_that_cannot_be_filled_names_the_caller(project):
    error = mistake(project, "a: {{ text('files/a.conf') }}", **{"files/a.conf": "\nport={{ nowhere }}"})

    assert (error.file, error.line, error.message) == ("chart/files/a.conf", 2, "nowhere is not defined")
    assert error.hint.endswith(f"called from chart/templates/probe.yaml.j2:{first_line(project)}")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("m(a=1, **{'a': 2})", "the function got multiple values for keyword argument 'a'"),
        ("1 is odd(a=1)", "the function got an unexpected keyword argument 'a'"),
        ("file()", "the function lacks 1 required positional argument: 'path'"),
    ],
)
def test_wrong_arguments_show_no_name_from_python(project, call, message):
    assert mistake(project, "{% macro m(a) %}{% endmacro %}\na: {{ " + call + " }}").message == message


@pytest.mark.parametrize("number", ["9" * 5000, "0x" + "f" * 5000], ids=["decimal", "hexadecimal"])
def test_a_huge_number_is_refused_at_its_line(project, number):
    error = mistake(project, f"a: {{{{ {number} }}}}")

    assert (error.line, error.message) == (first_line(project), "this number is too large")


@pytest.mark.parametrize(
    "text",
    [
        "{% macro m(n) %}{% if n %}{% for k in [1] %}{% if k %}{{ m(n=n - 1) | string | trim }}{% endif %}{% endfor %}"
        "{% else %}end{% endif %}{% endmacro %}\na: {{ m(245) }}",
        "a: {% for k in [1] recursive %}{% if loop.depth < 330 %}{{ loop([1]) }}{% else %}end{% endif %}{% endfor %}",
    ],
    ids=["macro", "loop"],
)
def test_a_recursion_goes_on_for_hundreds_of_calls_and_leaves_pythons_limit_as_it_was(project, text):
    limit = sys.getrecursionlimit()

    assert project.spec(text) == {"a": "end"}
    assert sys.getrecursionlimit() == limit
