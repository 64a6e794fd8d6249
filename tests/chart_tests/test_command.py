"""`templater test`."""

import shutil
import tarfile

import pytest

from templater.snapshots import snapshot_of
from templater.testing import YamlSnapshotExtension
from tests.support import CHART, Project

TEMPLATE = """apiVersion: v1
kind: ConfigMap
metadata: {name: {{ release.name }}}
data:
  level: {{ values.level }}
  text: {{ file(values.file) if values.file }}
"""


@pytest.fixture
def locked(project):
    project.write(
        {
            "chart/Chart.yaml": CHART,
            "chart/values.yaml": "level: info\nfile:",
            "chart/templates/a.yaml.j2": TEMPLATE,
            "chart/tests/loud.yaml": "level: debug",
            "chart/tests/number.fails.yaml": "level: 3",
            "chart/tests/file.fails.yaml": "file: files/none",
        }
    )
    assert "--update" in project.run("test chart", 1).stderr
    project.run("test chart --update")
    return project


def test_a_snapshot_is_what_render_prints(locked):
    printed = locked.run("render test chart -f chart/tests/loud.yaml").stdout

    assert locked.tree("chart/tests/snapshots")["loud.yaml"].decode() == printed
    assert "3 passed, 0 failed" in locked.run("test chart").stderr


def test_a_change_is_shown_by_object_and_field(locked):
    locked.write({"chart/tests/loud.yaml": "level: trace"})
    before = locked.tree("chart")

    report = locked.run("test chart", 1).stdout

    assert "~ ConfigMap/test changed\n      data.level\n    -   debug\n    +   trace\n" in report
    assert locked.tree("chart") == before


def test_the_order_of_keys_and_line_ends_are_no_change(locked):
    snapshot = "kind: ConfigMap\r\napiVersion: v1\r\ndata: {level: debug}\r\nmetadata: {name: test}\r\n"
    failure = locked.tree("chart/tests/snapshots")["file.fails.yaml"].replace(b"\n", b"\r\n")
    locked.write({"chart/tests/snapshots/loud.yaml": snapshot, "chart/tests/snapshots/file.fails.yaml": failure})

    assert "3 passed" in locked.run("test chart").stderr


def test_a_failure_reads_the_same_from_anywhere(locked):
    snapshots = locked.tree("chart/tests/snapshots")
    shutil.copytree("chart", "deep/er/moved")
    with tarfile.open("chart.tgz", "w:gz") as archive:
        archive.add("chart")

    assert snapshots["file.fails.yaml"] == b"error: |\n  files/none is not a file of the chart\n"
    assert b"ConfigMap/test data.level" in snapshots["number.fails.yaml"]
    assert "9 passed" in locked.run(["test", locked.folder / "chart", "deep/er/moved", "./chart.tgz"]).stderr
    assert "3 passed" in Project(locked.folder / "chart").run("test").stderr
    assert "needs a chart's folder" in locked.run("test chart.tgz --update", 2).stderr


def test_another_failure_than_the_locked_one_fails(locked):
    locked.write({"chart/tests/number.fails.yaml": "levle: a"})

    assert "values/typo" in locked.run("test chart", 1).stdout


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("z.yaml", "level: 4", "does not pass the checks"),
        ("z.yaml", "file: none", "cannot be rendered"),
        ("z.fails.yaml", "level: fine", "it must fail"),
        ("z.fails.yaml", "level: [", "cannot be rendered"),
    ],
)
def test_a_failing_update_changes_no_snapshot(locked, name, values, words):
    locked.write(
        {"chart/tests/loud.yaml": "level: trace", "chart/tests/snapshots/old.yaml": "", f"chart/tests/{name}": values}
    )
    before = locked.tree("chart")

    assert words in locked.run("test chart --update", 1).stdout
    assert locked.tree("chart") == before


def test_update_removes_unused_snapshots_and_repairs_broken_ones(locked):
    before = locked.tree("chart")
    locked.write({"chart/tests/snapshots/old.yaml": "", "chart/tests/snapshots/loud.yaml": "a: ["})

    report = locked.run("test chart", 1).stdout
    locked.run("test chart --update")

    assert "old.yaml: no test has this snapshot" in report
    assert "loud.yaml: its snapshot cannot be read" in report
    assert locked.tree("chart") == before


def test_a_warning_fails_only_with_strict(locked):
    locked.write({"chart/tests/loud.yaml": "level: debug\nsomething: else"})

    assert "values/unused" in locked.run("test chart").stdout
    assert "1 failed" in locked.run("test chart --strict", 1).stderr


def test_tests_that_would_not_run_are_no_success(project):
    project.chart("a: 1")
    assert "has no tests" in project.run("test chart --update", 1).stdout
    assert "builtin:app: the chart has no tests" in project.run("test builtin:app", 1).stdout

    project.write({"chart/tests/a.yml": ""})
    assert "NAME.yaml" in project.run("test chart", 2).stderr


def test_update_writes_nothing_outside_the_chart(project):
    project.chart("a: 1", **{"tests/a.yaml": ""})
    project.write({"mine/notes.yaml": "a: 1"})
    (project.folder / "chart/tests/snapshots").symlink_to("../../mine")

    assert "outside the chart" in project.run("test chart --update", 2).stderr
    assert list(project.tree("mine")) == ["notes.yaml"]


def test_a_missing_helm_is_no_expected_failure(project):
    project.write({"c/Chart.yaml": CHART, "c/templates/a.yaml": "", "c/tests/a.fails.yaml": ""})

    project.run("test c --update", 2, env={"PATH": "", "TEMPLATER_HELM": ""})

    assert not (project.folder / "c/tests/snapshots").exists()


def test_the_pytest_fixture_compares_alike():
    def same(old, new):
        return YamlSnapshotExtension().matches(snapshot_data=snapshot_of(old), serialized_data=snapshot_of(new))

    first, second = ({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} for name in "ab")

    assert same([first, second], [second, first])
    assert not same([first], [first | {"data": {"a": "1"}}])
    assert not same({"a": 1}, {"a": 2})
