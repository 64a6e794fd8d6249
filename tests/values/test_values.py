import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from templater import TemplaterError
from templater.origins import Origin
from templater.values.flags import command_line_layers
from templater.values.layers import dict_layer, stack
from templater.yamlio.convert import plain
from tests.support import IMAGE

KEYS = st.sampled_from("abc")
LEAVES = st.sampled_from([None, 0, 1, "", [], [None]])
TREES = st.dictionaries(KEYS, st.recursive(LEAVES, lambda inner: st.dictionaries(KEYS, inner)))


def merged(defaults, *layers, **flags):
    given_flags = {f"--{name.replace('_', '-')}": [argument] for name, argument in flags.items()}
    stacked = [dict_layer(layer, Origin("layer")) for layer in layers] + command_line_layers([], given_flags)
    return plain(stack(dict_layer(defaults, Origin("defaults")), stacked))


def winner(path, trees):
    """What decides a path: the last tree that has it, unless a later one replaced a parent."""
    for tree in reversed(trees):
        for step in path:
            if not isinstance(tree, dict):
                return "replaced", None
            if step not in tree:
                break
            tree = tree[step]
        else:
            return "set", tree
    return "unset", None


def paths(tree, path=()):
    for key, value in tree.items() if isinstance(tree, dict) else ():
        yield (*path, key)
        yield from paths(value, (*path, key))


@given(TREES, st.lists(TREES, max_size=3))
def test_merge_follows_its_rules_at_every_path(defaults, layers):
    result = merged(defaults, *layers)

    for path in {path for tree in (defaults, result, *layers) for path in paths(tree)}:
        state, value = winner(path, layers)
        parents = [winner(path[:depth], layers) for depth in range(1, len(path))]
        if state != "set" and all(how != "set" or isinstance(parent, dict) for how, parent in parents):
            value = winner(path, [defaults])[1]
        got = winner(path, [result])[1]
        assert isinstance(got, dict) if isinstance(value, dict) else got == value


@given(TREES, TREES)
def test_merge_changes_no_layer(defaults, tree):
    layers = [dict_layer(item, Origin("layer")) for item in (defaults, tree)]
    before = copy.deepcopy([defaults, tree])

    stack(layers[0], [layers[1], *command_line_layers([], {"--set": ["d.e=1,a=2"]})])

    assert [plain(layer.tree) for layer in layers] == before


@pytest.mark.parametrize(
    ("flags", "result"),
    [
        ({"set": "a.b=1,c=TRUE,d=1.10,e=007,"}, {"a": {"b": 1}, "c": True, "d": "1.10", "e": "007"}),
        ({"set": r"a\.b=x\,y,c={1,z}"}, {"a.b": "x,y", "c": [1, "z"]}),
        ({"set": "a[1].b=x"}, {"a": [None, {"b": "x"}]}),
        ({"set_string": "a=1,b=null"}, {"a": "1", "b": "null"}),
        ({"set_json": 'a=[1],b="x,y"'}, {"a": [1], "b": "x,y"}),
        ({"set_literal": r"a={b,c}\=d"}, {"a": r"{b,c}\=d"}),
        ({"set_string": "a=2", "set": "a=1"}, {"a": "2"}),
    ],
)
def test_set_flags(flags, result):
    assert json.dumps(merged({}, **flags)) == json.dumps(result)


def test_an_index_edits_a_layers_list_and_replaces_the_defaults():
    assert merged({"a": [1, 2]}, {"b": [1, 2]}, set="a[1]=9,b[1]=9") == {"a": [None, 9], "b": [1, 9]}


@pytest.mark.parametrize(
    "argument", ["a=x,hunter", "=hunter", "a={hunter", "a[65537]=hunter", "a=hunter,a.b=1", "a={x}hunter"]
)
def test_a_bad_set_flag_is_refused_without_its_value(argument):
    with pytest.raises(TemplaterError, match="--set") as caught:
        merged({}, set=argument)

    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(project, encoding, newline):
    project.write({"a.yaml": "name: café\nscript: |\n  one\n  two".replace("\n", newline).encode(encoding)})

    assert plain(command_line_layers(["a.yaml"], {})[0].tree) == {"name": "café", "script": "one\ntwo\n"}


def test_explain_shows_the_winner_then_what_it_overrode(project):
    project.chart("a: 1", "size: 1\ngone: 1\n")
    project.write({"prod.yaml": "\nsize: 1.10\ngone:\n"})

    assert project.run("values chart -f prod.yaml --set size=3 --explain").stdout.splitlines() == [
        "size: 3                       --set size",
        "  overrides 1.1 (typed 1.10)  prod.yaml:2",
        "  overrides 1                 chart/values.yaml:1",
        "gone: (removed)               prod.yaml:3",
        "  overrides 1                 chart/values.yaml:2",
    ]
    assert "did you mean size?" in project.run("values chart --explain siez", 2).stderr


def test_derived_schema_has_the_comments_as_descriptions(project):
    project.chart("a: 1", "# How many.\ncount: 1\nimage:\n  tag: 'a # b' # Which one.\n")

    properties = json.loads(project.run("values chart --schema").stdout)["properties"]

    assert properties["count"]["description"] == "How many."
    assert properties["image"]["properties"]["tag"]["description"] == "Which one."


@pytest.mark.parametrize("chart", ["app", "toolkit", "salt"])
def test_every_value_of_a_built_in_chart_is_explained(project, chart):
    def undescribed(schema):
        for name, child in schema.get("properties", {}).items():
            if "description" in child:
                yield from undescribed(child) if name not in ("hosts", "type", "topologyKey", "weight") else ()
            else:
                yield name

    assert list(undescribed(json.loads(project.run(f"values builtin:{chart} --schema").stdout))) == []


def test_values_come_from_stdin(project):
    assert project.json("values builtin:app -f -", stdin=json.dumps(IMAGE))["image"]["tag"] == "v1"
    assert "did the command before it fail?" in project.run("values builtin:app -f -", 2).stderr
