"""`templater test` on a Helm chart."""

import pytest

from tests.support import CHART

TEMPLATE = """apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data:
  level: {{ required "set a level" .Values.level | quote }}
  token: {{ .Values.token | default (randAlphaNum 12) | quote }}
"""


@pytest.fixture
def chart(project):
    project.write({"c/Chart.yaml": CHART, "c/values.yaml": "{level: info, token: ''}", "c/templates/a.yaml": TEMPLATE})
    return project


def test_objects_and_failures_are_locked(chart):
    chart.write({"c/tests/fixed.yaml": "token: a", "c/tests/unset.fails.yaml": "level: null"})

    chart.run("test c --update")

    snapshots = chart.tree("c/tests/snapshots")
    assert b"level: info" in snapshots["fixed.yaml"]
    assert b"set a level" in snapshots["unset.fails.yaml"]
    assert str(chart.folder).encode() not in snapshots["unset.fails.yaml"]
    assert "2 passed" in chart.run(["test", chart.folder / "c"]).stderr


def test_a_random_render_is_not_locked(chart):
    chart.write({"c/tests/random.yaml": ""})

    assert "two renders differ" in chart.run("test c --update", 1).stdout
    assert chart.tree("c/tests/snapshots") == {}
