import json

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from templater import TemplaterError
from templater.yamlio.convert import plain
from templater.yamlio.nodes import locate
from templater.yamlio.reader import read
from templater.yamlio.writer import dump
from tests.support import AWKWARD_STRINGS

TEXTS = st.one_of(st.text(), st.sampled_from(AWKWARD_STRINGS), st.text(" \t\n#:-'\"\\|>a0.e_"))
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS
DATA = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3))


def load(source, name="a.yaml"):
    return plain(read(source, name)[0].root)


@given(DATA)
@example([{text: [text]} for text in AWKWARD_STRINGS])
def test_what_we_write_is_read_back_the_same(data):
    document = plain({"a": data})

    written = dump(document)

    for reread in (load(written), yaml.load(written, yaml.CSafeLoader), yaml.safe_load(written)):
        assert json.dumps(reread) == json.dumps(document)


def test_ordinary_strings_are_plain_and_multiline_ones_literal():
    data = {"a": ["100m", "--flag", "app:1.10", "é🚀"], "b": "one \n\ttwo\n"}

    assert dump(data) == "a:\n  - 100m\n  - --flag\n  - app:1.10\n  - é🚀\nb: |\n  one \n  \ttwo\n"


def test_a_value_cannot_make_argo_cd_skip_its_file():
    assert "+argocd:skip" not in dump({"a": "+argocd:skip-file-rendering", "b": "x\n+argocd:skip-file-rendering\n"})


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("y", True),
        ("OFF", False),
        ("tRue", "tRue"),
        ("0644", 420),
        ("08", 8),
        ("1_000", 1000),
        ("0x1F", 31),
        ("1.10", 1.1),
    ]
    + [(text, text) for text in ("12:30", "2024-01-15", "123e4567", "=", "0x" + "F" * 40)],
)
def test_unquoted_scalars_have_helms_types(typed, value):
    assert json.dumps(load(f"a: {typed}")["a"]) == json.dumps(value)


def test_own_keys_beat_merged_ones_and_the_first_of_a_list_wins():
    assert load("x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2}\nz: {a: 0, <<: [*x, *y]}")["z"] == {"a": 0, "b": 1, "c": 2}


def test_json_may_hold_what_yaml_may_not():
    assert load('{"a": "\\ud83d\\ude80 \\\\ud83d \u2028\x7f\\/"}', "a.json") == {"a": "🚀 \\ud83d \u2028\x7f/"}


def test_every_key_and_value_knows_its_line():
    [document] = read("a:\n  b:\n    - 1\n    - true\n", "a.yaml")

    assert [locate(document.root, path).line for path in (["a"], ["a", "b"], ["a", "b", 1], ["a", "x"])] == [1, 2, 4, 1]


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("a: 1\na: hunter", 2, "duplicate key a"),
        ("a:\n\tb: hunter", 2, "spaces, not tabs"),
        ("a: 1\nb: 'hunter\nc: 2\n", 2, "close the quote"),
        ("a: 1\nb: *hunter", 2, "quote a value that starts with `*`"),
        ("a: 1\nb: !hunter", 2, "unknown YAML tag"),
        ("a: 1\nb: {{ hunter }}", 2, "values are never templates"),
        ("a: 1\nb: hunter\x00", 2, "control character"),
        ("a: &a\n  b: *a", 2, "inside its own anchor"),
        ("a: 1\nb: {password:hunter}", 2, "space after the colon"),
        ("a:\n\xa0\xa0b: hunter", 2, "no-break space"),
        ("a: 1\nb:\xa0hunter\nc: 1", 2, "no-break space"),
        ("a: .inf", 1, "no infinity"),
        ("a: !!int hunter", 1, "does not fit its tag"),
    ],
)
def test_mistakes_name_their_line_and_not_the_value(source, line, words):
    with pytest.raises(TemplaterError) as caught:
        read(source, "a.yaml")

    assert (caught.value.file, caught.value.line) == ("a.yaml", line)
    assert words in str(caught.value)
    assert "hunter" not in str(caught.value)
