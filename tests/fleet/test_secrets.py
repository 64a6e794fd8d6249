"""A Secret's contents reach the tree only where the fleet allows it."""

import pytest

from tests.fleet.test_build import FILES, FLEET

ENCODED = "aHVudGVy"
EMPTY = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}


def write_fleet(project, secret, setting=""):
    project.write(FILES)
    project.write({"fleet.yaml": FLEET.replace("[prod]", f"[prod]{setting}")})
    project.write({"values/prod/api.yaml": {"extra": [secret]}})


@pytest.mark.parametrize("field", ["data", "stringData"])
@pytest.mark.parametrize("annotations", [{}, {"templater/ignore": "fleet/secret"}])
def test_a_secret_with_contents_is_refused_whatever_it_ignores(project, field, annotations):
    write_fleet(project, EMPTY | {"metadata": {"name": "db", "annotations": annotations}, field: {"key": ENCODED}})

    said = project.run("build", 1).stderr

    assert "[fleet/secret]" in said
    assert ENCODED not in said
    assert project.tree() == {}


@pytest.mark.parametrize("field", ["data", "stringData"])
@pytest.mark.parametrize(("setting", "written"), [("omit", False), ("allow", True)])
def test_the_fleet_decides_whether_a_secret_is_written(project, field, setting, written):
    write_fleet(project, EMPTY | {field: {"key": ENCODED}}, f", secrets: {setting}")

    project.run("build")

    assert (ENCODED.encode() in b"".join(project.tree().values())) == written


def test_an_empty_secret_is_written(project):
    write_fleet(project, EMPTY | {"data": {}})

    project.run("build")

    assert "prod/api/secret-db.yaml" in project.tree()
