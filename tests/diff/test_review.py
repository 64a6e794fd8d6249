import json

import pytest

from tests.diff.test_reports import config_map, diff_lines
from tests.support import workload

FLEET = "layers: [v.yaml]\nenvironments: {dev: {}, prod: {}}\nreleases: {web: {chart: 'builtin:app'}}"
IMAGE = "image: {repository: web, tag: v1}\n"
NAMESPACE = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}


def shown(project, old, new, form="markdown"):
    project.write({"old.yaml": old, "new.yaml": new})
    return project.run(f"diff old.yaml new.yaml --format {form}", 1).stdout


def crd(**versions):
    listed = [
        {"name": name, "served": True, "schema": {"openAPIV3Schema": {"properties": {"spec": {"properties": fields}}}}}
        for name, fields in versions.items()
    ]
    spec = {"group": "a.io", "names": {"kind": "Thing"}, "scope": "Cluster", "versions": listed}
    kind = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    return kind | {"metadata": {"name": "things.a.io"}, "spec": spec}


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_findings_come_first_and_then_removals(project, form):
    old = [config_map("edited", "1"), config_map("gone", ""), NAMESPACE]

    said = shown(project, old, config_map("edited", "2"), form)

    assert said.index("update/data-loss") < said.index("ConfigMap/gone") < said.index("ConfigMap/edited")


def test_a_fleets_findings_name_their_release_and_flag(project):
    project.write({"fleet.yaml": FLEET, "v.yaml": IMAGE})
    project.run("build")
    project.write({"v.yaml": IMAGE + "selectorLabels: {app: other}"})

    findings = json.loads(project.run("diff --format json", 1).stdout)["findings"]

    assert [item["place"] for item in findings if item["object"] == "Deployment/web"] == ["dev/web", "prod/web"]
    assert "--accept prod/web/Deployment/web" in project.run("diff --format markdown", 1).stdout
    assert "--kube-version is for OLD and NEW" in project.run("diff --kube-version 1.34", 2).stderr


def test_two_trees_are_judged_folder_by_folder(project):
    project.write({f"{side}/{place}/a.yaml": workload() for side in ("old", "new") for place in ("dev", "prod")})
    project.write({"new/dev/a.yaml": workload(labels={"app": "other"})})

    findings = json.loads(project.run("diff old new --format json --kube-version 1.34", 1).stdout)["findings"]

    assert [(item["place"], item["rule"]) for item in findings] == [("dev", "update/immutable")]


def test_a_null_is_no_change_but_its_file_is_still_out_of_date(project):
    project.write({"fleet.yaml": FLEET, "v.yaml": IMAGE})
    project.run("build")
    built = project.tree()["prod/web/deployment-web.yaml"]
    project.write({"old.yaml": built, "rendered/prod/web/deployment-web.yaml": built + b"status: null\n"})

    assert project.run("diff old.yaml rendered/prod/web/deployment-web.yaml").stdout == ""
    assert "or nulls" in project.run("diff", 1).stdout


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_no_report_shows_a_secret(project, form):
    def secret(name, password):
        metadata = {"name": name, "annotations": {"copy": password}}
        data = {"immutable": True, "stringData": {"password": password}}
        return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, **data}

    added = secret("added", "hunter3")
    holder = {"apiVersion": "a.io/v1", "kind": "Holder", "metadata": {"name": "h"}, "spec": {"items": [added]}}
    new = [secret("kept", "hunter2"), added, holder, config_map("text", json.dumps(added))]

    said = shown(project, [secret("kept", "hunter1"), secret("gone", "hunter4")], new, form)

    assert "update/immutable" in said
    assert said.count("password") >= 3
    assert "hunter" not in said


def test_a_changed_crd_gets_a_few_lines(project):
    old = crd(v1={"a": {"description": "x"}, "b": {}, "c": {"items": {}}}, v1beta1={})
    new = crd(v1={"a": {"description": "y"}, "c": {"items": {"properties": {"properties": {}}}}}, v2={})
    new["spec"]["versions"][0]["served"] = False

    assert diff_lines(project, old, new)[-8:] == [
        "spec.versions[v1].served",
        "-   true",
        "+   false",
        "- version v1beta1",
        "+ version v2",
        "- 1 field in v1: spec.b",
        "+ 1 field in v1: spec.c[].properties",
        "1 other change",
    ]


def test_an_added_crd_is_shown_without_its_schema(project):
    report = json.loads(shown(project, NAMESPACE, [NAMESPACE, crd(v1={"a": {}})], "json"))

    assert report["changes"][0]["body"] == {"group": "a.io", "kind": "Thing", "scope": "Cluster", "versions": ["v1"]}


def test_a_body_added_in_several_environments_stands_once(project):
    project.write({"old/a.yaml": NAMESPACE, "new/a.yaml": NAMESPACE})
    project.write({f"new/{place}/a.yaml": config_map("a", "unusual") for place in ("dev", "prod")})

    comment = project.run("diff old new --format markdown", 1).stdout

    assert "**2 objects added:** `ConfigMap/a` in `dev`, `prod`" in comment
    assert comment.count("unusual") == 1


def test_an_object_that_changes_alike_in_several_places_stands_once(project):
    for place, value in (("dev", "new"), ("eu", "other"), ("us", "new")):
        project.write({f"old/{place}/a.yaml": config_map("a", "old"), f"new/{place}/a.yaml": config_map("a", value)})

    titles = [line for line in project.run("diff old new", 1).stdout.splitlines() if line.startswith("~")]

    assert titles == ["~ ConfigMap/a changed in dev, us", "~ ConfigMap/a changed in eu"]


def test_an_object_that_moves_to_another_release_shows_only_what_differs(project):
    fleet = "environments: {dev: {}}\nreleases: {%s: {manifests: a.yaml}}"
    project.write({"fleet.yaml": fleet % "web", "a.yaml": [config_map("a", "old"), config_map("b", "steady")]})
    project.run("build")
    project.write({"fleet.yaml": fleet % "shop", "a.yaml": [config_map("a", "new"), config_map("b", "steady")]})

    shown = project.run("diff", 1).stdout

    assert "  -   old\n  +   new\n+ ConfigMap/b added in dev/shop\n    (moved from web)\n" in shown
    assert "steady" not in shown


def test_a_heading_names_shared_places_once_and_counts_the_other_names(project):
    for side in ("old", "new"):
        project.write({f"{side}/{place}/a.yaml": [config_map(name, side) for name in "abcdefgh"] for place in "xy"})

    comment = project.run("diff old new --format markdown", 1).stdout

    assert "`ConfigMap/e`, `ConfigMap/f` in `x`, `y`; and 2 more names\n" in comment


def test_a_comment_with_900_changes_names_them_all_and_the_namespace_first(project):
    old, new = ([config_map(f"map-{n}", f"{side}{n}" * 50) for n in range(900)] for side in "ab")

    comment = shown(project, [*old, NAMESPACE], new)

    assert len(comment) < 65_536
    assert "Namespace/shop" in comment[:200]
    assert {f"map-{n}" for n in range(900)} <= set(comment.replace("`", " ").split())
    assert "did not fit" in comment


def test_long_bodies_share_the_room_and_leave_short_changes_whole(project):
    old = [config_map(name, "") for name in "abc"]
    new = [config_map(name, f"{name}\n" * 25_000) for name in "abc"]
    new[2]["data"]["last"] = "needle"

    comment = shown(project, old, new)

    assert len(comment) < 65_536
    assert all(comment.count(f"+   {name}\n") > 3_000 for name in "abc")
    assert "needle" in comment


@pytest.mark.parametrize(("prefix", "all_named"), [("n", True), ("n" * 50, False)])
def test_thousands_of_findings_and_removals_fit(project, prefix, all_named):
    names = [f"{prefix}{n}" for n in range(3_000)]
    claims = [{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}} for name in names]

    comment = shown(project, [*claims, NAMESPACE], config_map("a", "`" * 40_000))

    assert len(comment) < 65_536
    for part in comment.split("#### Removed"):
        assert "1 `Namespace`: `shop`" in part
        assert "3,000 `PersistentVolumeClaim`" in part
        assert (set(names) <= set(part.replace("`", " ").split())) == all_named


def test_a_very_long_line_does_not_hide_what_follows_it(project):
    old = config_map("a", "")

    comment = shown(project, old, [old, config_map("b", "x" * 100_000) | {"immutable": True}])

    assert len(comment) < 2_000
    assert "+   immutable: true" in comment
