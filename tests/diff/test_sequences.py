from hypothesis import given
from hypothesis import strategies as st

from templater.diff.sequences import edits

LINES = st.lists(st.sampled_from("abcdefgh"), max_size=30)


@given(LINES, LINES)
def test_the_edits_turn_the_old_into_the_new(old, new):
    result = list(old)
    for was, now in reversed(list(edits(old, new))):
        result[was.start : was.stop] = new[now.start : now.stop]

    assert result == new


def test_a_long_text_shows_only_its_changed_lines(project):
    def config(word):
        text = "".join(f"same {number}\n{word} {number}\n" for number in range(20_000))
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": text}}

    project.write({"a": config("old"), "b": config("new")})

    lines = project.run("diff a b", 1).stdout.splitlines()

    assert lines[2:7] == ["      …", "      same 0", "  -   old 0", "  +   new 0", "      same 1"]
    assert sum(line.startswith("  -") for line in lines) == 20_000


def test_repeated_lines_are_kept():
    changes = list(edits(["x", "old"] * 1000, ["x", "new"] * 1000))

    assert [(len(was), len(now)) for was, now in changes] == [(1, 1)] * 1000
