"""A Secret inside another object is kept out of the tree and out of diffs."""

import json

import pytest
import yaml

from tests.fleet.test_secrets import write_fleet

WRAPPINGS = {
    "map": lambda secret: {"manifest": secret},
    "list": lambda secret: {"items": [[1, {"object": secret}]]},
    "yaml": lambda secret: {"text": "a: b\n---\n" + yaml.safe_dump(secret)},
    "json-in-json": lambda secret: {"text": json.dumps({"inner": json.dumps(secret)})},
}
each_wrapping = pytest.mark.parametrize("wrap", WRAPPINGS.values(), ids=WRAPPINGS)


def secret(password):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"key": password}}


def holder(spec):
    return {"apiVersion": "example.com/v1", "kind": "Remote", "metadata": {"name": "o"}, "spec": spec}


@each_wrapping
def test_a_build_refuses_it(project, wrap):
    write_fleet(project, holder(wrap(secret("hunter2"))))

    said = project.run("build", 1).stderr

    assert "[fleet/secret]" in said
    assert "hunter2" not in said
    assert project.tree() == {}


@each_wrapping
def test_a_build_may_omit_its_holder(project, wrap):
    write_fleet(project, holder(wrap(secret("hunter2"))), ", secrets: omit")

    assert "left out: Remote/o" in project.run("build").stderr
    assert b"hunter2" not in b"".join(project.tree().values())


@each_wrapping
def test_a_reference_to_a_secret_is_written(project, wrap):
    write_fleet(project, holder(wrap({"data": {"ref": {"kind": "Secret", "name": "db"}}})))

    project.run("build")

    assert "prod/api/remote-o.yaml" in project.tree()


@each_wrapping
@pytest.mark.parametrize("sides", ["a b", "a none", "none a", "a emptied"])
def test_a_diff_hides_it(project, wrap, sides):
    project.write({"a": holder(wrap(secret("hunter2"))), "b": holder(wrap(secret("hunter3"))), "none": holder({})})
    project.write({"emptied": holder(wrap({"kind": "Other"}))})

    shown = project.run(f"diff {sides}", 1).stdout

    assert "(hidden)" in shown
    assert "hunter" not in shown
