import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

import templater
from templater.yamlio.writer import dump
from tests.support import AWKWARD_STRINGS, CHART, Project

EVERY_KIND_OF_HOLE = """\
{% macro wrap(x) %}
inner: {{ x }}
{% endmacro %}
{% macro around() %}[{{ caller() }}]{% endmacro %}
{% set block %}{{ values.s }}{% endset %}
whole: {{ values.s }}
part: a{{ values.s }}b
double: "{{ values.s }}"
single: '{{ values.s }}'
flow: [{{ values.s }}, {k: {{ values.s }}}]
literal: |
  x{{ values.s }}
folded: >-
  {{ values.s }}
keyed:
  {{ values.s }}: 1
spliced:
  <<: {{ {values.s: 1} }}
macro: {{ wrap(values.s) }}
block: {{ block }}
called:
  {% call around() %}
  {{ values.s }}
  {% endcall %}
filtered: {% filter string %}{{ values.s }}{% endfilter %}
"""


@pytest.fixture(scope="module")
def holes(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("holes"))
    project.chart(EVERY_KIND_OF_HOLE, "s: ''")
    return project.folder / "chart"


@given(st.text() | st.sampled_from(AWKWARD_STRINGS) | st.text(" \n#:-'\"{}[]<%a"))
@example("<<")
@example("x\n  privileged: true\n---\nkind: Secret")
def test_any_string_in_any_hole_comes_back_as_itself(holes, s):
    [rendered] = templater.render(holes, {"s": s})

    assert yaml.load(dump(rendered), yaml.CSafeLoader)["spec"] == {
        **dict.fromkeys(("whole", "double", "single", "folded", "block", "filtered"), s),
        "part": f"a{s}b",
        "flow": [s, {"k": s}],
        "literal": f"x{s}\n",
        "keyed": {s: 1},
        "spliced": {s: 1},
        "macro": {"inner": s},
        "called": [s],
    }


VALUES = "{tag: 1.10, country: NO, flag: true, gone: null, list: [a, null], map: {items: 1, 80: x}, empty: []}"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("values.tag", 1.1),
        ("values.country", False),
        ("values.tag ~ values.country ~ values.flag ~ (1 > 2) ~ 4 / 2", "1.10NOtruefalse2"),
        ("[values.tag, true] | join('-')", "1.10-true"),
        ("'%s %s %03d' | format(values.tag, true, 7)", "1.10 true 007"),
        ("'{} {b}'.format(values.country, b=false)", "NO false"),
        ("values.tag | replace('.', '-') | upper", "1-10"),
        ("values.country is false and values.country is boolean and values.country is not number", True),
        (
            "[values.gone.a.b | default(1), values.gone | length, 'a' in values.gone, values.gone is defined]",
            [1, 0, False, False],
        ),
        ("[values.never.a | default(1), values.get('never', 2), 'gone' in values]", [1, 2, False]),
        ("values.list", ["a", None]),
        ("['a', none, 'b' if false]", ["a"]),
        ("{'a': none, 'b': 1}", {"b": 1}),
        ("[values.map.items, values.map.items() | length, values.map[80], 80 in values.map]", [1, 2, "x", True]),
        ("values.empty | first | default('none')", "none"),
        ("values.map | dictsort", [["80", "x"], ["items", 1]]),
        ("{'a': {'b': 1, 'c': 1}} | merge({'a': {'c': none, 'd': 2}})", {"a": {"b": 1, "d": 2}}),
        ("{'b': values.country, 'a': 'é'} | to_json", '{"a":"é","b":false}'),
        ("'a: [on]' | from_yaml | to_yaml", "a:\n  - true\n"),
        ("'é' | b64encode | b64decode", "é"),
        ("'a_b' | regex_replace('_(.)', '-\\\\1')", "a-b"),
        ("('a' * 62 ~ '-b') | dns_name | length", 62),
        ("['1.9' | version < '1.10', 'v1.30.0-gke.1' | version == '1.30', '2.0.0-rc1' | version >= '2']", [True] * 3),
        ("'v' | regex_replace('$', '-ü')", "v-ü"),
        ("[(values | merge({})).gone or 1, (values | strings).gone or 2]", [1, 2]),
        ("{'a': [1, 2 if false]}", {"a": [1]}),
        ("'{:>5}'.format(values.tag)", " 1.10"),
        ("files('templates/*')", ["templates/probe.yaml.j2"]),
        ("nearest('zoen', ['node', 'zone'])", "zone"),
    ],
)
def test_expressions(project, expression, value):
    assert repr(project.spec(f"a: {{{{ {expression} }}}}", VALUES)) == repr({"a": value})


def test_absent_values_drop_their_key_item_or_splice(project):
    template = (
        "a: {{ none }}\nb: [1, {{ none }}]\n<<: {{ none }}\nc:\n  - <<: {{ none }}\n  - <<: {{ [2, 3] }}\nd: null"
    )

    assert project.spec(template) == {"b": [1], "c": [2, 3], "d": None}


def test_own_keys_beat_splices_and_later_splices_beat_earlier_ones(project):
    assert project.spec("a: 0\n<<: {{ {'a': 1, 'b': 1, 'c': 1} }}\n<<: {c: 2}\nb: 0") == {"a": 0, "b": 0, "c": 2}


def test_statement_lines_leave_no_trace(project):
    template = (
        "a: |\n  x\n  {# note #} {% for i in [1, 2, 3] %}\n  {% if i > 2 %}{% break %}{% endif %}\n"
        "  {{ i }}\n\n  {% endfor %}\n  y"
    )

    assert project.spec(template) == {"a": "x\n1\n\n2\n\ny\n"}


@pytest.mark.parametrize("opening", ["{%", "{%-"])
@pytest.mark.parametrize("closing", ["{%", "{%-"])
@pytest.mark.parametrize("before", ["", "  {# note #}\n", "  {%- if true -%}\n  {% endif %}\n"])
def test_a_dash_on_a_statement_line_joins_no_lines(project, before, opening, closing):
    template = "a:\n" + before + opening + " for i in [1, 2] %}\n  - {{ i }}\n" + closing + " endfor %}\nb: 1"

    assert project.spec(template) == {"a": [1, 2], "b": 1}


def test_text_with_a_dash_on_both_sides_is_joined(project):
    files = {"files/a": "{% for i in [1, 2] -%}\n  {{ i }},\n{%- endfor %}\n"}

    assert project.spec("a: {{ text('files/a') }}", **files) == {"a": "1,2,\n"}


def test_a_recursive_loop_makes_data(project):
    template = "a:\n  {% for x in [[1], 2] recursive %}\n  - {{ loop(x) if x is list else x }}\n  {% endfor %}\nb: 1"

    assert project.spec(template) == {"a": [[1], 2], "b": 1}


def test_a_namespace_carries_a_value_out_of_a_loop(project):
    template = "{% set s = namespace(n=0) %}{% for i in 'ab' %}{% set s.n = s.n + loop.index %}{% endfor %}a: {{ s.n }}"

    assert project.spec(template) == {"a": 3}


def test_text_renders_a_file_as_ordinary_jinja(project):
    conf = "{% for p in ports %}\nlisten {{ p }}: [{{ values.on }}\n{% endfor %}\n"

    assert project.spec("a: {{ text('files/a', ports=[80]) }}", "on: yes", **{"files/a": conf}) == {
        "a": "listen 80: [yes\n"
    }


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("b: {{ values.replcas }}", "did you mean values.replicas?"),
        ("b: {{ [values.replcas] }}", "values.replcas is not defined"),
        ("b: x{{ values.list }}", "values.list is a list"),
        ("b: {{ 'x' ~ none }}", "absent"),
        ("b: {{ .Values.replicas }}", "write `values.replicas`"),
        ("b: {{ values.list | toYaml | nindent(2) }}", "a hole takes a map or list as it is"),
        ("{{ end }}", "{% endif %}"),
        ("b: {{ $labels.pod }}", "{% raw %}"),
        ("{% include 'x' %}", "<<: {{ macro() }}"),
        ("{% if false %}{{ 1 | random }}{% endif %}", "nothing is random"),
        ("b: {{ values.list.append(1) }}", "cannot be changed"),
        ("b: {{ ''.__class__ }}", "not defined"),
        ("b: {{ '{0.__class__}'.format(1) }}", "a position or a name"),
        ("b: {{ [range] | map(attribute='__globals__') }}", "not defined"),
        ("b: {{ file('../outside') }}", "outside the chart"),
        ("b: {{ range }}", "not data"),
        ("b: {{ 1 + 'a' }}", "a number and a string"),
        ("b: {{ 'a' | int }}", "not a number"),
        ("b: {{ toolkit.pod_antiaffinity() }}", "toolkit.pod_anti_affinity"),
        ("b: {{ toolkit.pod_anti_affinity('a', 'b') }}", "values.pod is not defined"),
        ("b: {{ valeus }}\nc: {{ 1 }}", "did you mean values?"),
        ("b: {{ values.replcas is string }}", "is not defined"),
        ("b: {{ '1.29' | version >= 1.30 }}", "quote it"),
        ("{{ values.list }}\nc: 1", "`<<: {{ … }}`"),
        ("{% import '\\ud800' as a %}", "surrogate"),
        ("b: {{ (1)() }}", "not callable"),
        ("b: c: d", "invalid YAML"),
        ("{{ 'a' }}: 2", "duplicate key a"),
        ("<<: {{ 1 }}", "takes a map"),
    ],
)
def test_mistakes_name_the_templates_line(project, line, words):
    with pytest.raises(templater.TemplaterError) as caught:
        project.spec("{% for i in range(9) %}\nk{{ i }}: 1\n{% endfor %}\na: 1\n" + line, "{replicas: 1, list: []}")

    assert (caught.value.file, caught.value.line) == ("chart/templates/probe.yaml.j2", 9)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "template", ["a: {{ fail('no', at=values.x) }}", "{% for i in values.x %}{% endfor %}", "a: {{ values.x.y }}"]
)
def test_a_bad_value_is_named_at_its_own_line(project, template):
    project.write({"prod.yaml": "\nx: text"})

    with pytest.raises(templater.TemplaterError, match=r"^prod\.yaml:2: "):
        project.spec(template, "x: []", "prod.yaml")


@pytest.mark.parametrize(
    "line",
    [
        "{% set a = values.x %}",
        "{% set text = text('a') %}",
        "{% import '_b.j2' as b %}{% set a = b.f() %}",
        "{% set a = namespace() %}",
        "a: 1",
        "{% if true %}{% endif %}",
    ],
)
def test_an_imported_file_holds_nothing_of_a_release(project, line):
    with pytest.raises(templater.TemplaterError, match=r"_a\.j2:2: the top level"):
        project.spec("{% import '_a.j2' as a %}", **{"templates/_a.j2": "{% set fine = [1] %}\n" + line})


def test_a_link_does_not_lead_out_of_the_chart(project):
    project.write({"secret": "x"})
    project.chart("a: {{ file('link') }}")
    (project.folder / "chart/link").symlink_to("../secret")

    with pytest.raises(templater.TemplaterError, match="outside the chart"):
        templater.render("chart")


def test_library_charts_share_macros(project):
    project.write(
        {
            "common/Chart.yaml": "{name: common, type: library}",
            "common/templates/_a.j2": "{% from '_b.j2' import b %}{% macro a() %}{{ b() }}{% endmacro %}",
            "common/templates/_b.j2": "{% macro b() %}{{ release.name }}-{{ chart.name }}{% endmacro %}",
        }
    )
    chart = {"Chart.yaml": CHART + "dependencies: [{name: common, repository: 'file://../common'}]"}

    assert project.spec("{% import 'common/_a.j2' as lib %}\na: {{ lib.a() }}", **chart) == {"a": "demo-probe"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"templates/old.yaml": ""}, "all Jinja or all Go templates"),
        ({"charts/db/Chart.yaml": CHART}, "belongs to no dependency"),
        ({"Chart.yaml": CHART + "dependencies: [{name: redis, repository: 'oci://a'}]"}, "dependency redis"),
        ({"Chart.yaml": CHART + "type: library"}, "cannot be rendered"),
    ],
)
def test_nothing_in_a_chart_is_silently_skipped(project, files, words):
    with pytest.raises(templater.TemplaterError, match=words):
        project.spec("a: 1", **files)


def test_objects_come_in_install_order_with_a_namespace_where_they_need_one(project):
    kinds = ["Widget", "Deployment", "Service", "Namespace"]
    template = "".join(f"---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: a}}}}\n" for kind in kinds)
    project.write({"chart/Chart.yaml": CHART, "chart/templates/a.yaml.j2": template})

    objects = templater.render("chart", namespace="shop")

    assert [(item["kind"], item["metadata"].get("namespace")) for item in objects] == [
        ("Namespace", None),
        ("Service", "shop"),
        ("Deployment", "shop"),
        ("Widget", "shop"),
    ]


def test_the_api_sees_an_edited_chart_and_returns_data_that_the_caller_owns(project):
    project.spec("a: {{ values.list }}", "list: [1]")["a"].append(2)

    assert templater.render("chart")[0]["spec"] == {"a": [1]}
    assert project.spec("b: {{ values.list }}", "list: [3]") == {"b": [3]}
