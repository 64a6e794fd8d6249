import pytest

import templater
from templater.checks.values import KnownKeys
from templater.sources.jinja_chart import JinjaChart
from templater.values.layers import parse_layer
from tests.support import IMAGE

DEFAULTS = "replicaCount: 1\nimage: {tag: a}\nlabels: {}\ningress: {enabled: false}\ndb1: {}\n"
TEMPLATE = """\
labels: {{ values.labels }}
priority: {{ values.get("priority") }}
{% if values.ingress.enabled %}
host: {{ values.ingress.host }}
{% endif %}
{% if "extra" in values and values.tls %}
secret: {{ values.tls.secret }}
{% endif %}
{% for name, item in values.get("jobs", {}).items() %}
{{ name }}: {{ item }}
{% endfor %}
conf: {{ text("files/a.conf") if false }}
anti: {{ toolkit.pod_anti_affinity("a", "b") if false }}
"""


def judged(project, layer):
    project.chart(TEMPLATE, DEFAULTS, **{"files/a.conf": "{{ values.timeout }}"})
    return KnownKeys([JinjaChart("chart")]).unknown_in(parse_layer(layer, "prod.yaml"))


@pytest.mark.parametrize(
    ("layer", "field", "meant"),
    [
        ("replicacount: 2", "replicacount", "replicaCount"),
        ("replica_count: null", "replica_count", "replicaCount"),
        ("image: {tga: b}", "image.tga", "image.tag"),
        ("tag: b", "tag", "image.tag"),
        ("image: {replicaCount: 2}", "image.replicaCount", "replicaCount"),
        ("ingress: {hots: a}", "ingress.hots", "ingress.host"),
        ("tls: {secert: a}", "tls.secert", "tls.secret"),
        ("image.tag: b", "image.tag", "nest tag under image"),
        ("pod: {affinity: {anti: {wieght: {}}}}", "pod.affinity.anti.wieght", "pod.affinity.anti.weight"),
    ],
)
def test_typos_are_errors_with_the_name_meant(project, layer, field, meant):
    [finding] = judged(project, f"# prod\n{layer}")

    assert (finding.rule, finding.field, finding.file, finding.line) == ("values/typo", field, "prod.yaml", 2)
    assert meant in finding.hint


@pytest.mark.parametrize(
    "layer",
    [
        "labels: {tag: a, replicaCont: b}",
        "priority: high",
        "extra: 1",
        "ingress: {host: a}",
        "jobs: {any: {thing: 1}}",
        "timeout: 5",
        "pod: {affinity: {anti: {type: {api: a}}}}",
        "x-shared:\n  team: &team {a: b}\nlabels: *team",
    ],
)
def test_keys_that_something_may_use_are_quiet(project, layer):
    assert judged(project, layer) == []


@pytest.mark.parametrize("layer", ["owner: a", "db2: {}", "labels: &a {a: b}\nowner: *a"])
def test_other_keys_are_warnings(project, layer):
    assert [(finding.severity, finding.rule) for finding in judged(project, layer)] == [("warning", "values/unused")]


def test_an_empty_map_over_keys_points_to_null(project):
    project.write({"a.yaml": IMAGE, "b.yaml": "env: {}\nimage: {}\n"})

    said = project.run("render builtin:app -f a.yaml -f b.yaml --strict", 1).stderr

    assert said.count("values/no-effect") == 1
    assert "b.yaml:2" in said


def test_a_typo_is_reported_with_the_failure_that_it_causes():
    with pytest.raises(templater.TemplaterError) as caught:
        templater.render("builtin:app", {"image": {"repostory": "a", "tag": "b"}})

    assert [finding.rule for finding in caught.value.findings] == ["values/typo", "values/render-failed"]


def test_schema_errors_name_the_values_line_and_not_the_value(project):
    schema = {"properties": {"tcp": {"additionalProperties": {"$ref": "port.json"}}, "optional": {"type": "string"}}}
    project.chart("a: 1", "tcp: {}", **{"values.schema.json": schema, "port.json": {"type": "integer"}})
    project.write({"prod.yaml": "optional: a\ntcp:\n  80: 1\n  443: hunter\n"})

    with pytest.raises(templater.TemplaterError) as caught:
        templater.render("chart", "prod.yaml")

    assert [(item.rule, item.field, item.line) for item in caught.value.findings] == [("values/schema", "tcp.443", 4)]
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize("reference", ["http://127.0.0.1:9/a.json", "../outside.json", "file:///outside.json"])
def test_a_schema_reaches_nothing_outside_its_chart(project, reference):
    project.write({"outside.json": {}})
    project.chart("a: 1", **{"values.schema.json": {"$ref": reference}})

    with pytest.raises(templater.TemplaterError, match="never the network"):
        templater.render("chart")
