"""Input past a limit is refused, within a cap on memory and processor time."""

import resource

import pytest

GIB = 1 << 30
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (GIB, GIB))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def refusal(project, flags=""):
    return project.run(f"render chart --no-check {flags}", 2, preexec_fn=capped).stderr


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ("a: " + "[" * 100_000, "200 levels"),
        (ALIASES, "1,000,000 nodes"),
        (f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 999}]", "256 MiB"),
    ],
    ids=["nesting", "aliases", "long aliases"],
)
def test_values(project, layer, words):
    project.chart("a: {{ values }}")
    project.write({"big.yaml": layer})

    assert words in refusal(project, "-f big.yaml")


def test_a_huge_or_endless_file(project):
    project.chart("a: 1")
    with open("big.yaml", "wb") as stream:
        stream.truncate(8 * GIB)

    assert "256 MiB" in refusal(project, "-f big.yaml")
    assert "256 MiB" in refusal(project, "-f /dev/zero")


@pytest.mark.parametrize(
    ("flag", "words"),
    [("--set a[65537]=1", "65,536"), ("--set " + "a." * 300 + "a=1", "200 levels"), ("--set-json a=" + "[" * 5000, "")],
    ids=["index", "path", "json"],
)
def test_flags(project, flag, words):
    project.chart("a: 1")

    assert words in (said := refusal(project, flag))
    assert said.startswith("--set")


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("a: {{ 'x' * 10**12 }}", "64 MiB"),
        ("a: {{ '%999999999999s' | format(1) }}", "64 MiB"),
        ("a: {{ range(10**12) }}", "64 MiB"),
        ("a: {{ 9 ** 9999999999 }}", "too large"),
        ("{% set s = 'x' * 10**6 %}\n{% for i in range(100) %}\nk{{ i }}: {{ s }}\n{% endfor %}", "64 MiB"),
        ("{% set s = 'x' * 10**6 %}\n{% for i in range(99999) %}\nk{{ i }}: a{{ s }}\n{% endfor %}", "64 MiB"),
        ("{% for i in range(99999) %}{% for j in range(99999) %}\n- 1\n{% endfor %}{% endfor %}", "2,000,000"),
        ("{% macro m(x, n) %}{{ m([x, x], n - 1) if n else x }}{% endmacro %}\na: {{ m('x', 60) }}", "64 MiB"),
        ("{% macro m(x, n) %}{{ m({'a': x}, n - 1) if n else x }}{% endmacro %}\na: {{ m('x', 210) }}", "200 levels"),
        ("{% macro m() %}a: {{ m() }}{% endmacro %}\na: {{ m() }}", "too deeply"),
        ("a: {{ " + "(" * 2000 + "1" + ")" * 2000 + " }}", "too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_templates(project, template, words):
    project.chart(template)

    assert words in (said := refusal(project))
    assert "probe.yaml.j2" in said
