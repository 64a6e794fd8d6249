"""`defaults`, vars, shared policies, and the schema of fleet.yaml."""

import json

import jsonschema_rs
import pytest
import yaml

from templater import TemplaterError
from templater.fleet.config import read_fleet
from templater.fleet.schema import fleet_schema
from tests.support import ROOT, kyverno_policy

HEAD = """\
defaults:
  chart: chart
  namespace: shop-{stage}
  vars: {class: web, tier: default}
  set: {config.class: "{class}"}
environments:
  dev: {vars: {stage: dev}}
  eu: {vars: {stage: prod, tier: environment}}
  us: {vars: {stage: prod}}
releases:
"""


def rendered(fleet, release, environment="eu"):
    fleet.write({"fleet.yaml": f"{HEAD}  a: {release}"})
    [item] = fleet.json(f"render -e {environment} --no-check")["items"]
    return item["metadata"]["namespace"], item["data"]


@pytest.mark.parametrize(
    ("release", "namespace", "data"),
    [
        ("", "shop-prod", {"class": "web"}),
        ("{namespace: own, vars: {class: worker}}", "own", {"class": "worker"}),
        ("{set: {config.tier: '{tier}'}}", "shop-prod", {"class": "web", "tier": "environment"}),
        ("{set: {config.class: '{tier}'}, vars: {tier: release}}", "shop-prod", {"class": "release"}),
        ("{chart: chart}", "shop-prod", {}),
        ("{environments: {eu: {chart: chart}}}", "shop-prod", {}),
        ("{environments: {eu: {vars: {class: b}}, stage=prod: {vars: {class: c}, namespace: n}}}", "n", {"class": "b"}),
    ],
)
def test_what_a_release_inherits(fleet, release, namespace, data):
    assert rendered(fleet, release) == (namespace, data)


def test_a_string_that_is_one_placeholder_keeps_the_vars_type(fleet):
    variables = "{n: 3, tag: 1.10, hosts: [a, b], more: {x: y}}"
    settings = "{config.n: '{n}', config.text: 'v{tag}', config.list: ['{hosts}'], config: '{more}'}"

    _, data = rendered(fleet, f"{{vars: {variables}, set: {settings}}}")

    assert data == {"class": "web", "n": 3, "text": "v1.10", "list": [["a", "b"]], "x": True}


@pytest.mark.parametrize(
    ("defaults", "release", "places"),
    [("", "{environments: [stage=prod, eu]}", ["eu", "us"]), ("  environments: [dev]\n", "{}", ["dev"])],
)
def test_a_release_runs_where_a_var_fits(fleet, defaults, release, places):
    fleet.write({"fleet.yaml": HEAD.replace("environments:\n", f"{defaults}environments:\n") + f"  a: {release}"})

    assert [instance.environment.name for instance in read_fleet("fleet.yaml").instances] == places


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HEAD + "  a: {environments: [stage=prd]}", 11, "did you mean stage=prod?"),
        (HEAD + "  a: {vars: {release: b}}", 11, "built-in placeholder"),
        (HEAD + "  a: {vars: {class: }}", 11, "is blank"),
        (HEAD.replace("namespace", "namspace") + "  a: {}", 3, "did you mean namespace?"),
    ],
)
def test_mistakes_name_their_line(fleet, text, line, words):
    fleet.write({"fleet.yaml": text})

    with pytest.raises(TemplaterError) as caught:
        read_fleet("fleet.yaml")

    assert caught.value.line == line
    assert words in str(caught.value)


def test_a_releases_var_picks_a_layer_and_a_slip_in_it_is_found(fleet):
    text = f"layers: ['class/{{class}}.yaml']\n{HEAD}  a: {{}}\n  b: {{vars: {{class: %s}}}}"
    fleet.write({"fleet.yaml": text % "wbe", "class/web.yaml": "config: {a: b}"})

    assert "fleet.yaml:13: error: class is wbe" in fleet.run("build", 2).stderr


def test_shared_policies_come_before_an_environments_own(fleet):
    for name in ("shared", "own"):
        patch = {"data": {"last": name, name: "yes"}}
        rule = {"match": {"resources": {"kinds": ["ConfigMap"]}}, "mutate": {"patchStrategicMerge": patch}}
        fleet.write({f"{name}.yaml": kyverno_policy(rule)})
    head = HEAD.replace("us: {", "us: {policies: [own.yaml], ")
    fleet.write({"fleet.yaml": f"policies: [shared.yaml]\n{head}  a: {{chart: chart}}"})

    assert fleet.json("render -e dev")["items"][0]["data"] == {"last": "shared", "shared": "yes"}
    assert fleet.json("render -e us")["items"][0]["data"] == {"last": "own", "shared": "yes", "own": "yes"}


def test_the_schema_takes_the_manuals_fleet_and_the_example_and_no_misspelt_key():
    validator = jsonschema_rs.validator_for(fleet_schema())
    in_manual = (ROOT / "docs/gitops.md").read_text().partition("```yaml\noutput:")[2].partition("```")[0]

    for text in ("output:" + in_manual, (ROOT / "fleet.yaml").read_text(), HEAD + "  a:"):
        assert list(validator.iter_errors(yaml.safe_load(text))) == []
        assert not validator.is_valid(yaml.safe_load(text.replace("namespace:", "namspace:")))


def test_init_sets_editors_up_and_keeps_their_settings(project):
    project.write({"old/.vscode/settings.json": "mine"})

    project.run("init new")
    project.run("init old")

    assert "!ref scalar" in json.loads(project.tree("new")[".vscode/settings.json"])["yaml.customTags"]
    assert json.loads(project.tree("new")["fleet.schema.json"]) == fleet_schema()
    assert project.tree("old")[".vscode/settings.json"] == b"mine"
