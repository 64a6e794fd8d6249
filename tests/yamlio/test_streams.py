"""What other tools print is read as kubectl reads it."""

import json

import pytest

from tests.support import pod


@pytest.mark.parametrize("name", ["-", "s.json"])
@pytest.mark.parametrize(("between", "line"), [("\n\n", 3), ("", 1)])
def test_json_objects_may_follow_each_other(project, name, between, line):
    stream = json.dumps(pod("a")) + between + json.dumps(pod("b", nonsense=1))
    project.write({"s.json": stream})

    (finding,) = project.json(f"check {name}", 1, stdin=stream)["findings"]

    assert (finding["object"], finding["line"]) == ("Pod/b", line)


def test_piped_json_may_hold_surrogate_pairs(project):
    values = project.json("values builtin:app -f -", stdin=json.dumps({"env": {"A": "🚀"}}))

    assert values["env"] == {"A": "🚀"}


def test_a_merge_key_may_carry_its_tag(project):
    values = "a: &a {x: 1, z: 2}\nb:\n  !!merge <<: *a\n  z: 3"

    assert project.spec("b: {{ values.b }}", values) == {"b": {"x": 1, "z": 3}}
