"""A Helm chart through the real Helm."""

import base64
import json
import subprocess

import pytest

import templater
from templater.kube.schemas import kube_version, served_kinds
from templater.sources.opener import ChartOpener
from templater.sources.reference import chart_reference
from templater.sources.source import Capabilities, ReleaseInfo, Values
from tests.support import CHART, pod_spec

FORCE = "kustomize.toolkit.fluxcd.io/force"


def chart(project, expression, **files):
    template = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  a: {{{{ {expression} | quote }}}}\n"
    project.write({"c/Chart.yaml": CHART, "c/templates/a.yaml": template})
    project.write({f"c/{name}": content for name, content in files.items()})


def shown(*layers, name="c", **options):
    return templater.render(name, *layers, **options)[0]["data"]["a"]


@pytest.mark.parametrize("key", ["a", "a.b", "a,b=c", "a[0]", "a\\", "{a}", " é "])
def test_a_large_integer_arrives_under_any_key_and_leaves_its_neighbours(project, key):
    chart(project, "(print (index .Values .Values.key) (len .Values))")

    assert shown({"key": key, key: ["x", [1, 20240115], {"n": -5000000, "m": "y"}]}) == (
        "[x [1 20240115] map[m:y n:-5000000]] 2"
    )


def test_only_set_gives_a_small_integer(project):
    chart(project, "(print (typeOf .Values.a) (typeOf .Values.b) (typeOf .Values.c))")
    project.write({"v.yaml": "a: 1"})

    [item] = project.json("render c -f v.yaml --set b=1 --set-json c=1")["items"]

    assert item["data"]["a"] == "float64int64float64"


def test_an_archive_renders_and_leaves_no_temporary_file(project):
    chart(project, ".Release.Name")
    subprocess.run(["helm", "package", "c"], check=True)
    (project.folder / "tmp").mkdir()

    done = project.run("render web probe-1.0.0.tgz", env={"TMPDIR": str(project.folder / "tmp")})

    assert "a: web" in done.stdout
    assert not list((project.folder / "tmp").iterdir())


def test_given_crds_are_capabilities(project):
    chart(project, '(.Capabilities.APIVersions.Has "example.com/v1/Widget")')
    version = {"name": "v1", "served": True, "schema": {"openAPIV3Schema": {}}}
    spec = {"group": "example.com", "names": {"kind": "Widget"}, "versions": [version]}
    project.write(
        {"w.yaml": {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}}
    )

    assert (shown(), shown(crds="w.yaml")) == ("false", "true")


@pytest.mark.parametrize("layout", ["2006", "01", "02", "04", "05"])
def test_a_second_render_sees_another_time(project, layout):
    chart(project, f'now | date "{layout}"')
    source = ChartOpener().open(chart_reference("c"))
    arguments = Values([], {}), ReleaseInfo(), Capabilities(kube_version(None))

    assert source.render(*arguments)[0].data != source.render_again(*arguments)[0].data


def test_hook_jobs(project):
    def job(name, events):
        spec = {"ttlSecondsAfterFinished": 0, "template": {"spec": pod_spec(restartPolicy="Never")}}
        metadata = {"name": name, "annotations": {"helm.sh/hook": events}}
        return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}

    jobs = [job("both", "pre-install"), job("both", "pre-upgrade"), job("once", "post-install")]
    project.write({"c/Chart.yaml": CHART, "c/templates/a.yaml": jobs})

    with pytest.warns(templater.TemplaterWarning, match="Job/once") as warnings:
        objects = templater.render("c")

    assert len(warnings) == 1
    assert [item["metadata"]["annotations"] for item in objects] == [
        {"helm.sh/hook": "pre-upgrade", FORCE: "enabled"},
        {"helm.sh/hook": "post-install", FORCE: "enabled"},
    ]
    assert [list(item["spec"]) for item in objects] == [["template"], ["template"]]


@pytest.mark.parametrize(
    "value", ["hunter", 'a"\n\thunter\\n', "éhunter<&>", "https://h/hunter?x=1", "x " * 900 + "hunter"], ids=range(5)
)
@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ('(fail (printf "will not do%s" .Values.v))', "will not"),
        ('(fail (printf "will not do: %q" (toJson .Values)))', "will not do"),
        ('(fail (printf "will not do: %s" (b64enc .Values.v)))', "will not do"),
        ('(fail (printf "will not do: %s" (upper .Values.v | urlquery)))', "will not do"),
        ('(tpl (print (toYaml .Values) "{{ .a.b }}") .)', "nil pointer evaluating"),
    ],
)
def test_an_error_keeps_its_line_and_reason_and_no_value(project, expression, reason, value):
    chart(project, expression)

    with pytest.raises(templater.TemplaterError, match=reason) as caught:
        templater.render("c", {"v": value})

    assert (caught.value.file, caught.value.line) == ("c/templates/a.yaml", 5)
    assert "hunter" not in str(caught.value).lower()
    assert base64.b64encode(value.encode()).decode()[:8] not in str(caught.value)


def test_a_schema_error_points_at_the_values_line(project):
    schema = {"properties": {"pins": {"items": {"maximum": 3}}}}
    chart(
        project,
        "1",
        **{"charts/sub/Chart.yaml": CHART.replace("probe", "sub"), "charts/sub/values.schema.json": schema},
    )
    project.write({"v.yaml": "sub:\n  pins:\n    - 2\n    - 987654\n"})

    said = project.run("render c -f v.yaml", 2).stderr

    assert said.startswith("v.yaml:4: ")
    assert "want 3" in said
    assert "654" not in said


def test_capabilities_are_what_a_real_server_lists(plane):
    def get(path):
        return json.load(plane.send("GET", path))

    versions = [version["groupVersion"] for group in get("/apis")["groups"] for version in group["versions"]]
    lists = [get("/api/v1"), *(get(f"/apis/{version}") for version in versions)]
    kinds = {
        f"{of['groupVersion']}/{item['kind']}" for of in lists for item in of["resources"] if "/" not in item["name"]
    }

    assert kinds == set(served_kinds("1.34"))
