import pytest

from templater.edits.json_patch import Leniency, json_patch
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.shape import ConfigField


def patched(tree, operations, **leniency):
    fields = ConfigField(operations, Origin("patch.yaml", 3)).items()
    return json_patch(tree, fields, hint="check the path", leniency=Leniency(**leniency))


@pytest.mark.parametrize(
    ("leniency", "operation", "result"),
    [
        ("add_makes_parents", {"op": "add", "path": "/b/-/c", "value": 3}, {"a": [1, 2], "b": [{"c": 3}]}),
        ("remove_may_miss", {"op": "remove", "path": "/b"}, {"a": [1, 2]}),
        ("negative_indexes", {"op": "remove", "path": "/a/-1"}, {"a": [1]}),
        ("negative_indexes", {"op": "add", "path": "/a/-1", "value": 3}, {"a": [1, 2, 3]}),
        ("value_defaults_to_null", {"op": "add", "path": "/b"}, {"a": [1, 2], "b": None}),
    ],
)
def test_what_the_rfc_refuses_is_the_callers_choice(leniency, operation, result):
    assert patched({"a": [1, 2]}, [operation], **{leniency: True}) == result
    with pytest.raises(TemplaterError) as refusal:
        patched({"a": [1, 2]}, [operation])
    assert (refusal.value.file, refusal.value.line) == ("patch.yaml", 3)


def test_neither_the_object_nor_the_patch_is_changed():
    tree = {"a": 1}
    operations = [{"op": "add", "path": "/b", "value": []}, {"op": "add", "path": "/b/-", "value": 2}]

    assert patched(tree, operations) == {"a": 1, "b": [2]}
    assert tree == {"a": 1}
    assert operations[0]["value"] == []


def test_the_empty_path_is_the_whole_object():
    operations = [{"op": "test", "path": "", "value": {"a": 1}}, {"op": "add", "path": "", "value": {"b": 2}}]

    assert patched({"a": 1}, operations) == {"b": 2}


def test_a_map_can_be_copied_into_itself():
    assert patched({"a": {"b": 1}}, [{"op": "copy", "from": "/a", "path": "/a/c"}]) == {"a": {"b": 1, "c": {"b": 1}}}


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ([{"op": "copy", "from": "/b", "path": "/c"}], "cannot copy /b: it is not in the object"),
        ([{"op": "move", "path": "/c"}], "from is required"),
        ([{"op": "add", "path": "a/b", "value": 1}], "path is not a JSON pointer"),
        ([{"op": "replace", "path": "", "value": []}], "puts a list in place of the whole object"),
        ([{"op": "test", "path": "/a", "value": {"a": [False]}}], "does not have the expected value"),
        ([{"op": "copy", "from": "/a", "path": f"/a/{number}"} for number in range(40)], "copies expand past"),
        ([{"op": "add", "path": "/a" * 2000, "value": 1}], "nesting is deeper"),
    ],
)
def test_a_refusal_names_what_is_wrong_with_the_operation(operations, message):
    with pytest.raises(TemplaterError, match=message):
        patched({"a": {"a": [0]}}, operations)
