"""A folder that is no usable chart is refused, rather than rendered in part."""

import pytest

import templater
from tests.support import CHART


def depending_on(repository):
    return CHART + f"dependencies: [{{name: other, repository: '{repository}'}}]"


@pytest.mark.parametrize(
    ("chart", "files", "words"),
    [
        ("builtin:ap", {}, "did you mean builtin:app?"),
        ("chrat", {}, "it has no Chart.yaml"),
        ("bare", {"bare/Chart.yaml": CHART}, "no templates folder"),
        ("chart", {"chart/Chart.yaml": depending_on("file://.")}, "depends on itself"),
        ("chart", {"chart/Chart.yaml": depending_on("oci://registry.example")}, "other is not in charts/"),
        (
            "chart",
            {"chart/Chart.yaml": depending_on("file://../b"), "b/Chart.yaml": CHART, "b/templates/a.yaml": ""},
            "is a Helm chart",
        ),
        ("chart", {"chart/charts/sub/Chart.yaml": CHART}, "belongs to no dependency"),
        ("chart", {"chart/crds/a.yaml.j2": ""}, "a.yaml.j2: crds/ holds only plain YAML"),
        ("chart", {"chart/Chart.yaml": CHART + "kubeVersion: new"}, "not a version range"),
        (
            "chart",
            {
                "chart/Chart.yaml": depending_on("file://../b"),
                "b/Chart.yaml": CHART + "type: library",
                "b/crds/a.yaml": "",
            },
            "holds only macros",
        ),
    ],
)
def test_refusals(project, chart, files, words):
    project.chart("a: 1")
    project.write(files)

    with pytest.raises(templater.TemplaterError) as caught:
        templater.render(chart)

    assert words in str(caught.value)


def test_a_chart_may_hold_crds_alone(project):
    crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ws.example.com}}"
    project.write({"chart/Chart.yaml": CHART, "chart/crds/w.yaml": crd})

    assert [made["metadata"]["name"] for made in templater.render("chart")] == ["ws.example.com"]


def test_kube_version_is_enforced(project):
    project.chart("a: 1", **{"Chart.yaml": CHART + "kubeVersion: '>=1.34.0-0'"})

    assert templater.render("chart", kube_version="v1.34.1-gke.1")[0]["spec"] == {"a": 1}
    with pytest.raises(templater.TemplaterError, match=r"Chart\.yaml:\d+: the chart's kubeVersion is >=1\.34"):
        templater.render("chart", kube_version="1.33")
