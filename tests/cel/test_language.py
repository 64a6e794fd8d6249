from pathlib import Path

import pytest

from templater.cel.errors import BadSyntax, CannotRun, Failed
from templater.cel.functions import Function
from templater.cel.language import Language, language_of
from templater.cel.tokens import reads, tokens_of

TRUTHS = (Path(__file__).parent / "truths.txt").read_text(encoding="utf-8").splitlines()


def evaluate(source, x=None):
    language = language_of("x")
    return language.compile(source).evaluate(language.inputs({"x": x}))


@pytest.mark.parametrize("source", TRUTHS)
def test_kubernetes_libraries(source):
    assert evaluate(source) is True


def test_results_are_plain_data():
    assert evaluate("{'a': x.map(n, n * 2), 'b': null}", [1, 2]) == {"a": [2, 4], "b": None}


def test_a_caller_adds_functions():
    language = Language(["x"], [Function("text.twice", [str], lambda value: value * 2)])

    assert language.compile("text.twice(x)").evaluate(language.inputs({"x": "ab"})) == "abab"


@pytest.mark.parametrize(
    "source", ["{'a': 1}[x]", "int(x)", "quantity(x)", "ip(x)", "'a'.matches(x)", "'a'.find(x)", "duration(x)", "x + 1"]
)
def test_a_failure_never_quotes_the_data(source):
    with pytest.raises(Failed) as caught:
        evaluate(source, "hunter2(")

    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("source", "error", "words"),
    [
        ("x +", BadSyntax, "column 4"),
        ("'open", BadSyntax, "not valid CEL"),
        ("{'a': 1}.b", Failed, "reads b, which is not there"),
        ("true || x.unheardOf()", CannotRun, "uses unheardOf"),
        ("'\\é'", BadSyntax, "column 1"),
        ("y", CannotRun, "uses y"),
        ("optional.none()", CannotRun, "cannot pass on"),
        ("{'a': x[?0]}", CannotRun, "such as an optional"),
        ("[x[?0]]", CannotRun, "such as an optional"),
        ("{'a': 1}.transformMap(k, v, x[?0])", CannotRun, "such as an optional"),
        ("{'a': x[?0]}.family()", CannotRun, "such as an optional"),
        ("[1].indexOf([{'a': format.named('uri')}])", CannotRun, "such as an optional"),
        ("'%s'.format([b'\\xff'])", CannotRun, "cannot pass on"),
        ("isIP('%s'.format([b'\\xff']))", CannotRun, "cannot pass on"),
        ("[x[?0]].max()", Failed, "the wrong type"),
        ("quantity(x[?0])", Failed, "the wrong type"),
        ("(" * 99 + "1" + ")" * 99, CannotRun, "32 deep"),
        ("x.all(a, x.all(b, true)) || true", CannotRun, "10,000 loop turns"),
        (
            f"'{'a' * 50_000}'.replace('a', 'a').replace('a', '{'a' * 300}').replace('a', '{'a' * 9999}')",
            CannotRun,
            "needs over",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_has_no_result_says_why(source, error, words):
    with pytest.raises(error, match=words):
        evaluate(source, list(range(200)))


def test_what_could_blow_up_but_does_not_gives_its_result_or_failure():
    assert evaluate("lists.range(3)") == [0, 1, 2]
    with pytest.raises(Failed, match="past the end"):
        evaluate("lists.range(3)[5]")


def test_tokens_keep_strings_whole_and_drop_comments():
    tokens = tokens_of("a.?b>=1.5e3 // it's\n|| r'\\' + '''x\n'y''' + \"\\\"//\"")

    assert tokens == ["a", ".", "?", "b", ">=", "1.5e3", "||", "r'\\'", "+", "'''x\n'y'''", "+", '"\\"//"']
    assert reads(tokens, "a")
    assert not reads(tokens, "b")


def test_a_map_becomes_a_list_in_the_order_of_its_keys():
    source = "x.transformList(key, value, value > 1, key)"

    assert evaluate(source, {"q": 1, "w": 2, "e": 3, "r": 4, "t": 5}) == ["e", "r", "t", "w"]


@pytest.mark.parametrize(
    ("source", "is_confined"),
    [
        ("[x[?0]].indexOf('')", True),
        ("x.map(item, item.?name).lastIndexOf('')", True),
        ("x[?0].orValue('').indexOf('a')", False),
        ("x.map(item, item.?size.orValue(0)).sum()", False),
        ("quantity(x[?0].orValue('1')).sign() in [0, 1]", False),
    ],
)
def test_only_a_list_that_may_bring_an_optional_to_python_needs_a_child_process(source, is_confined):
    # The crash depends on what lies in memory, so running it would prove nothing.
    assert language_of("x").compile(source).is_confined == is_confined


@pytest.mark.parametrize("source", ["[format.named('uri')].max()", "[format.uri().validate('a')].sum()"])
def test_an_optional_from_the_format_library_is_kept_from_python_too(source):
    with pytest.raises(Failed, match="wrong type"):
        evaluate(source, None)


def test_a_map_has_no_maximum_beside_an_optional_either():
    with pytest.raises(Failed, match="wrong type"):
        evaluate("x.?sizes.orValue([]).max()", {"sizes": {"a": 1}})
