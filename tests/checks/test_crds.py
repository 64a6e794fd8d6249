"""A CRD's own schema, and its CEL rules. tests/recorded has the server's verdicts on many more rules."""

from pathlib import Path

import pytest
import yaml

import templater

SCHEMAS = yaml.safe_load((Path(__file__).parent / "crd_schemas.yaml").read_bytes())
RULES = "x-kubernetes-validations"
NUMBER = {"type": "integer"}


def crd(spec, group="example.com", **version):
    root = spec.get("root") or {"type": "object", "properties": {"spec": spec}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"probes.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Probe", "plural": "probes"},
            "versions": [
                {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}} | version
            ],
        },
    }


def probe(spec, name="probe", group="example.com"):
    return {"apiVersion": f"{group}/v1", "kind": "Probe", "metadata": {"name": name}, "spec": spec}


def ranged(**rule):
    return crd({"type": "object", "properties": {"low": NUMBER, "high": NUMBER}, RULES: [rule]})


@pytest.mark.parametrize("schema", SCHEMAS["accepted"], ids=str)
def test_a_sound_schema_is_accepted(schema):
    assert templater.check([crd(schema)]) == []


@pytest.mark.parametrize("schema", SCHEMAS["refused"], ids=str)
def test_a_malformed_schema_is_refused(schema):
    findings = templater.check([crd(schema)])

    assert {finding.severity for finding in findings} == {"error"}
    assert all("openAPIV3Schema" in finding.field for finding in findings)


@pytest.mark.parametrize(
    ("options", "field", "message"),
    [
        ({}, "spec", "breaks a rule of its CRD"),
        ({"message": "too low", "fieldPath": ".high"}, "spec.high", "too low"),
        ({"message": "too low", "messageExpression": "'below %d'.format([self.low])"}, "spec", "below 7"),
        ({"message": "too low", "messageExpression": "string(1 / 0)"}, "spec", "too low"),
    ],
)
def test_a_rule_says_its_own_message(options, field, message):
    [found] = templater.check([ranged(rule="self.low <= self.high", **options), probe({"low": 7, "high": 5})])

    assert (found.rule, found.field, found.message) == ("api/crd-rule", field, message)
    assert found.hint == "the CRD requires self.low <= self.high"


def test_a_broken_rule_points_at_the_value_that_it_names(project):
    project.chart("low: {{ values.low }}\nhigh: {{ values.high }}", "low: 1\nhigh: 5")
    project.write({"crd.yaml": ranged(rule="self.low < 5"), "layer.yaml": "high: 9\nlow: 7\n"})

    done = project.run("render demo chart -f layer.yaml --crd crd.yaml", 1)

    assert "layer.yaml:2: error: Probe/probe spec: breaks a rule of its CRD [api/crd-rule]" in done.stderr


@pytest.mark.parametrize("rule", ["self.unheardOf()", "self.all(a, self.all(b, a >= 0))"])
def test_a_rule_that_cannot_run_is_a_warning(rule):
    definition = crd({"type": "array", "items": NUMBER, RULES: [{"rule": rule}]})

    [found] = templater.check([definition, probe(list(range(200)))])

    assert (found.rule, found.severity) == ("api/rule-not-run", "warning")
    assert rule in found.message


def test_rules_do_not_see_a_status_that_the_server_drops():
    root = {"type": "object", "properties": {"status": NUMBER}, RULES: [{"rule": "!has(self.status)"}]}
    item = {"apiVersion": "example.com/v1", "kind": "Probe", "metadata": {"name": "a"}, "status": 1}

    assert templater.check([crd({"root": root}, subresources={"status": {}}), item]) == []
    assert [found.rule for found in templater.check([crd({"root": root}), item])] == ["api/crd-rule"]


def test_a_build_refuses_a_forbidden_transition_until_it_is_accepted(project):
    project.chart("low: {{ values.low }}", "low: 5")
    fleet = {
        "environments": {"prod": {}},
        "releases": {"crds": {"manifests": "crd.yaml"}, "demo": {"chart": "chart", "namespace": "default"}},
    }
    project.write({"fleet.yaml": fleet, "crd.yaml": ranged(rule="self.low >= oldSelf.low", message="cannot shrink")})
    project.run("build")
    project.write({"chart/values.yaml": "low: 6"})
    project.run("build")

    project.write({"chart/values.yaml": "low: 4"})

    assert "values.yaml:1: error: Probe/probe spec: cannot shrink [update/immutable]" in project.run("build", 1).stderr
    done = project.run("diff", 1)
    assert "cannot shrink" in done.stdout + done.stderr
    project.run("build --accept prod/demo/Probe/probe")


def test_rules_beside_a_misshapen_field_are_an_error_at_the_crd():
    definition = crd({"type": "object", "properties": {"low": []}, RULES: [{"rule": "self.low > 0"}]})

    with pytest.raises(templater.TemplaterError, match="schema is not valid"):
        templater.check([definition, probe({"low": 1})])


@pytest.mark.parametrize(("size", "status"), [(1, 0), (2, 1)])
def test_a_transition_is_judged_though_the_old_object_breaks_a_newer_schema(project, size, status):
    fields = {"size": NUMBER | {RULES: [{"rule": "self == oldSelf"}]}, "mode": {"type": "string", "enum": ["new"]}}
    project.write(
        {
            "crd.yaml": crd({"type": "object", "properties": fields}),
            "old.yaml": probe({"size": 1, "mode": "legacy"}),
            "new.yaml": probe({"size": size, "mode": "new"}),
        }
    )

    project.run("check new.yaml --previous old.yaml --crd crd.yaml", status)
