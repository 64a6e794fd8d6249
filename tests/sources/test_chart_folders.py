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
        ("chart", {"chart/Chart.yaml": depending_on("oci://registry.example")}, "only a library chart"),
        (
            "chart",
            {"chart/Chart.yaml": depending_on("file://../b"), "b/Chart.yaml": CHART, "b/templates/_a.j2": ""},
            "only a library chart",
        ),
        ("chart", {"chart/charts/sub/Chart.yaml": CHART}, "subcharts are not supported"),
    ],
)
def test_refusals(project, chart, files, words):
    project.chart("a: 1")
    project.write(files)

    with pytest.raises(templater.TemplaterError) as caught:
        templater.render(chart)

    assert words in str(caught.value)
