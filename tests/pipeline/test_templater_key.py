"""Patches and ignores in the `templater` key, and how its keys are judged."""

import json
import re

import jsonschema_rs
import pytest

import templater
from tests.support import CHART, IMAGE, workload

SERVICE = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": "far"},
    "spec": {"selector": {"app": "elsewhere"}, "ports": [{"port": 80}]},
}
WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"env": [{"name": "A"}]}}
ENV = [{"name": "A", "value": "a"}, {"name": "B", "value": "b"}]
WEB = workload(containers=[{"name": "app", "image": "app:1", "env": ENV}], priorityClassName="usual")
MATCHES_NOTHING = "placement/selector-matches-nothing"


def chart(project, *objects, values="replicas: 1", name="chart"):
    files = {"Chart.yaml": CHART, "values.yaml": values, "templates/all.yaml.j2": list(objects)}
    project.write({f"{name}/{path}": content for path, content in files.items()})


def patches(by_key):
    return {"templater": {"patches": by_key}}


def in_pod(**fields):
    return {"spec": {"template": {"spec": fields}}}


def pod_of(manifest):
    return manifest["spec"]["template"]["spec"]


def test_each_layers_patches_apply_in_turn_from_the_charts_own_up(project):
    chart(project, WEB, SERVICE, values=patches({"Deployment/web": in_pod(hostname="own", subdomain="own")}))
    base = patches({"Deployment/web": in_pod(containers=[{"name": "app", "env": [{"name": "B", "value": "new"}]}])})
    top = patches({"*/w*": in_pod(priorityClassName=None, subdomain=None), "Service/far": None, "Ingress/*": None})

    [web] = templater.render("chart", base, top)

    container = {"name": "app", "image": "app:1", "env": [ENV[0], {"name": "B", "value": "new"}]}
    assert pod_of(web) == {"containers": [container], "hostname": "own"}


@pytest.mark.parametrize(
    ("container", "names"),
    [
        ({"env": [{"name": "C"}]}, "CAB"),
        ({"env": [{"name": "B"}, {"name": "C"}]}, "ABC"),
        ({"env": [{"name": "A", "$patch": "delete"}]}, "B"),
        ({"env": [{"$patch": "replace"}, {"name": "C"}]}, "C"),
        ({"$setElementOrder/env": [{"name": "B"}, {"name": "A"}]}, "BA"),
    ],
)
def test_lists_merge_in_kubectls_order(project, container, names):
    chart(project, WEB)

    [web] = templater.render("chart", patches({"Deployment/web": in_pod(containers=[{"name": "app", **container}])}))

    assert [item["name"] for item in pod_of(web)["containers"][0]["env"]] == list(names)


def test_directives_drop_fields_and_items(project):
    rolling = {"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}}}
    chart(project, workload(spec=rolling) | {"metadata": {"name": "web", "finalizers": ["x.io/a", "x.io/b"]}})
    patch = {
        "metadata": {"$deleteFromPrimitiveList/finalizers": ["x.io/a"], "finalizers": ["x.io/c"]},
        "spec": {"strategy": {"$retainKeys": ["type"], "type": "Recreate"}},
    }

    [web] = templater.render("chart", patches({"Deployment/web": patch}))

    assert web["metadata"]["finalizers"] == ["x.io/c", "x.io/b"]
    assert web["spec"]["strategy"] == {"type": "Recreate"}


def test_a_custom_resource_takes_a_merge_patch_and_a_list_is_a_json_patch(project):
    chart(project, WIDGET)
    merging = patches({"Widget/w": {"spec": {"env": [{"name": "B"}], "gone": None}}})
    renaming = patches({"Widget/w": [{"op": "replace", "path": "/metadata/name", "value": "v"}]})

    [widget] = templater.render("chart", merging, renaming, patches({"Widget/v": {"spec": {"size": 1}}}))

    assert widget["spec"] == {"env": [{"name": "B"}], "size": 1}


def test_set_pairs_make_one_patch_over_a_files(project):
    chart(project, WEB)
    project.write({"v.yaml": patches({"Deployment/web": [{"op": "add", "path": "/spec/replicas", "value": 2}]})})
    item = "templater.patches.Deployment/web.spec.template.spec.containers[0]"

    done = project.run(f"render r chart -f v.yaml --set {item}.name=app,{item}.image=app:2")

    assert "image: app:2" in done.stdout
    assert "replicas: 2" in done.stdout


def test_no_chart_sees_the_key_but_values_shows_it(project):
    project.chart("keys: {{ values.keys() }}", "a: 1", **{"values.schema.json": {"propertyNames": {"enum": ["a"]}}})
    project.write({"v.yaml": "templater: {ignore: {Probe/probe: [api/no-schema]}}"})

    assert "templater" not in project.run("render r chart -f v.yaml --strict").stdout
    assert "templater.ignore.Probe/probe" in project.run("values chart -f v.yaml --explain").stdout


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("patches:\n    Deployment/wbe: {}", 1, "did you mean Deployment/web?"),
        ("ignore:\n    web: [api/type]", 1, "did you mean Deployment/web?"),
        ("placement:\n    Widget/w: {spread: {a: {}}}", 1, "no object that makes pods"),
        ("patches:\n    Deployment/web: {spec: {replicas: many}}", 1, "[api/type]"),
        ("ignore: {}\n  pathces: {}", 2, "did you mean patches?"),
        ("patches:\n    Deployment/*: 3", 2, "must be a map, a list or null"),
        ("patches:\n    Deployment/web: [{op: remove, path: /spec/x}]", 2, "cannot remove /spec/x"),
        ("patches:\n    Deployment/web: {spec: {template: {spec: {containers: [{image: a}]}}}}", 2, "has no name"),
        ("patches:\n    Deployment/web: {spec: {template: {spec: {tolerations: [$patch: delete]}}}}", 2, "whole"),
        ("patches:\n    Deployment/web: {spec: {strategy: {$retainKeys: [a], type: b}}}", 2, "add type"),
        ("patches:\n    Widget/w: {spec: {env: [{name: A, $patch: delete}]}}", 2, "custom resource"),
        ("patches:\n    Widget/w: {spec: {$patch: replace}}", 2, "custom resource"),
        ("ignore:\n    '*': [values/unsued]", 2, "did you mean values/unused?"),
        ("ignore:\n    '*': [fleet/secret]", 2, "cannot be ignored"),
    ],
)
def test_a_mistake_is_named_at_its_line(project, text, status, words):
    chart(project, WEB, WIDGET)
    project.write({"v.yaml": f"templater:\n  {text}\n"})

    said = project.run("render r chart -f v.yaml", status).stderr

    assert "v.yaml:3: " in said
    assert words in said


def test_a_star_ignores_findings_about_values_and_a_typo_then_stops_nothing(project):
    chart(project, SERVICE)
    project.write({"v.yaml": {"replicsa": 2, "templater": {"ignore": {"*": ["values/typo", MATCHES_NOTHING]}}}})

    assert "templater" not in project.run("render r chart -f v.yaml --strict").stdout
    project.run("render r chart -f v.yaml --set templater.ignore=null", 1)


def test_a_dropped_hook_leaves_no_finding_and_may_be_named_again(project):
    chart(project, WEB, SERVICE | {"metadata": {"name": "far", "annotations": {"helm.sh/hook": "test"}}})
    project.write({"v.yaml": {"templater": {"patches": {"Service/far": None}, "ignore": {"Service/far": []}}}})

    assert "Service" not in project.run("render r chart -f v.yaml -f v.yaml --strict").stdout


def test_keys_are_not_blamed_when_the_values_stop_the_render(project):
    project.write({"v.yaml": {**IMAGE, "replicas": "many", **patches({"Deployment/r": {}})}})

    assert "no-such-object" not in project.run("render r builtin:app -f v.yaml", 1).stderr


@pytest.fixture
def fleet(project):
    chart(project, WEB, name="web")
    chart(project, SERVICE, name="far")
    chart(project, SERVICE | {"metadata": {"name": "other"}}, name="other")
    releases = {name: {"chart": name} for name in ("web", "far", "other")}
    project.write(
        {"fleet.yaml": {"layers": ["all.yaml", "{release}.yaml"], "environments": {"a": {}}, "releases": releases}}
    )
    project.write({"all.yaml": "{}", "far.yaml": {"templater": {"ignore": {"*": [MATCHES_NOTHING]}}}})
    return project


def test_an_ignore_covers_only_its_own_release(fleet):
    said = fleet.run("build --strict", 1).stderr

    assert "Service/other" in said
    assert "Service/far" not in said


def test_a_shared_key_must_match_in_one_release_and_is_judged_when_all_are_made(fleet):
    fleet.write({"all.yaml": patches({"Deployment/web": {"spec": {"replicas": 7}}})})
    fleet.run("build")
    assert b"replicas: 7" in fleet.tree()["a/web/deployment-web.yaml"]
    fleet.run("build -r far")

    fleet.write({"all.yaml": patches({"Service/othre": None})})
    said = fleet.run("build", 1).stderr
    assert said.count("values/no-such-object") == 1
    assert "did you mean Service/other?" in said


def test_a_key_of_one_releases_layer_is_judged_in_a_partial_run(fleet):
    fleet.write({"web.yaml": patches({"Service/far": None})})

    assert "web.yaml:4" in fleet.run("build -r web", 1).stderr


def test_a_schema_without_a_map_of_properties_is_printed_as_it_is(project):
    project.chart("a: 1", **{"values.schema.json": {"properties": []}})

    assert project.json("values chart --schema") == {"properties": []}


@pytest.mark.parametrize("template", ["a.yaml.j2", "a.yaml"], ids=["ours", "Helm's"])
def test_the_editor_schema_knows_the_key_even_where_the_charts_is_closed(project, template):
    project.write({"chart/Chart.yaml": CHART, f"chart/templates/{template}": ""})
    project.write({"chart/values.schema.json": {"additionalProperties": False}})

    validator = jsonschema_rs.validator_for(json.loads(project.run("values chart --schema").stdout))

    assert validator.is_valid({"templater": {"patches": {"Pod/a": None}, "ignore": {"*": ["values/unused"]}}})
    assert not validator.is_valid({"templater": {"pathces": {}}})


def test_a_release_without_the_key_loads_none_of_its_code(project):
    project.write({"v.yaml": IMAGE})

    loaded = project.run("render r builtin:app -f v.yaml", env={"PYTHONVERBOSE": "1"}).stderr

    assert "templater.pipeline.release" in loaded
    assert not re.search(r"templater\.(edits|pipeline\.(release_edits|object_keys))", loaded)
