"""We run Jinja's syntax tree ourselves. Wherever the manual names no difference, the result must be Jinja's."""

import random

import jinja2
import pytest
from jinja2.exceptions import TemplateSyntaxError

from templater.engine.chart_files import ChartFiles
from templater.engine.compiler.outline import Role
from templater.engine.compiler.tokens import tokens_of
from templater.engine.renderer import Renderer
from templater.errors import TemplaterError


class Undefined(jinja2.ChainableUndefined, jinja2.StrictUndefined):
    """`a.b | default(1)` asks safely, and any other use is an error."""


JINJA = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], undefined=Undefined)

START = "{% set x, y = 1, 2 %}{% set kept = namespace(n=0) %}{% macro m(x=3, y=4) %}{{ x + y }}{% endmacro %}"
ATOMS = ["0", "1", "0x10", "1_0", "x", "y", "x", "y", "kept.n", "z | default(7)", "(m() | length)"]
RARE_ATOMS = ["z", "loop.index", "loop.revindex0", "(varargs | length)", "(kwargs | length)", "(caller(1) | length)"]
# The `+` makes Jinja, too, refuse an undefined item of a list or map.
EXPRESSIONS = [
    *("(A + B)", "(A - B)", "(A * B)", "(A // 2)", "(A % 3)", "(-A)", "(A and B)", "(A or B)", "(A if B else x)"),
    *("(1 if 0 < A <= B else 2)", "(1 if A not in [1, +(B)] else 2)", "(1 if not A is odd else 2)", "[+(A), +(B)][1]"),
    *(
        "([+(A), +(B), 3][1:] | sum)",
        "{'k': +(A)}.k",
        "((A ~ B) | length)",
        "([+(A), +(B)] | select('gt', 1) | list | length)",
    ),
    *("(m(A) | length)", "(m(y=A) | length)", "(m(*[+(A)], **{'y': +(B)}) | length)", "(m(A, B, 3, w=1) | length)"),
]
LEAVES = ["{{ A }};", "{{ x }},{{ y }};", "{% set x = A %}", "{% set z = A %}", "{% set kept.n = A %}", "{% do A %}"]
JUMPS = ["{% if A %}{% break %}{% endif %}", "{% if A %}{% continue %}{% endif %}"]
# BODY is in the same loop as the statement, TURN in a new one, and APART in none.
STATEMENTS = [
    "{% if A %}BODY{% elif B %}BODY{% else %}BODY{% endif %}",
    "{% if A %}BODY{% endif %}",
    "{% for x in range(3) %}TURN{% endfor %}",
    "{% for y, z in [(1, 2), [3, 4]] if A %}TURN{% else %}BODY{% endfor %}",
    "{% for t in [[[]], []] recursive %}({{ loop.depth }}APART{{ loop(t) }}){% endfor %}",
    "{% with x = A, y = x %}BODY{% endwith %}",
    "{% set x | length %}BODY{% endset %}",
    "{% filter replace('1', 'one') %}BODY{% endfilter %}",
    "{% set x, y = y, A %}",
    "{% macro m(x=5, y=x) %}APART{% endmacro %}",
    "{% macro c(y) %}{{ caller(y) }}{% endmacro %}{% call(z) c(A) %}APART{% endcall %}",
]


def filled(form, parts):
    for placeholder, make in parts.items():
        first, *rest = form.split(placeholder)
        form = first + "".join(make() + text for text in rest)
    return form


def expression(rng, depth=0):
    if depth > 1 or rng.random() < 0.5:
        return rng.choice(RARE_ATOMS if rng.random() < 0.03 else ATOMS)
    return filled(rng.choice(EXPRESSIONS), dict.fromkeys("AB", lambda: expression(rng, depth + 1)))


def body(rng, depth=0, in_loop=False):
    parts = {
        "BODY": lambda: body(rng, depth + 1, in_loop),
        "TURN": lambda: body(rng, depth + 1, in_loop=True),
        "APART": lambda: body(rng, depth + 1),
        **dict.fromkeys("AB", lambda: expression(rng)),
    }
    forms = STATEMENTS if depth < 2 and rng.random() < 0.7 else LEAVES + JUMPS * in_loop
    return "".join(filled(rng.choice(forms), parts) for _ in range(rng.randint(1, 3)))


def by_jinja(source):
    try:
        return JINJA.from_string(source).render()
    except (jinja2.TemplateError, TypeError, RecursionError):
        return None


@pytest.mark.parametrize("seed", range(4))
def test_statements_and_expressions_give_what_jinja_gives(tmp_path, seed):
    rng = random.Random(seed)
    chart = ChartFiles(str(tmp_path), "chart", {})
    renderer = Renderer(chart)
    rendered = 0
    for number in range(150):
        source = START + body(rng) + "{{ x }}"
        (tmp_path / f"{number}.txt").write_text(source)
        (tmp_path / f"{number}.j2").write_text(f"{{{{ text('{number}.txt') }}}}")
        try:
            [(ours, _)] = renderer.render([chart.template(f"{number}.j2", Role.DOCUMENTS)], {})
        except TemplaterError as error:
            if "is lost when the loop's turn ends" in error.message:  # Jinja lets this mistake through
                continue
            ours = None
        assert ours == by_jinja(source), source
        rendered += ours is not None
    assert rendered > 40


PIECES = [
    *("a", "é_1", "1", "0x1F", "1_0", "1.5", "1e3", "07", ".", "'a\\n'", '"é\\u00e9"', "'a\nb'", "'\\x'", "'", "?"),
    *("(", ")", "[", "]", "-", "+", "*", "/", "=", "<", "!", "~", "|", ",", ":", " ", " ", " ", "\n", "a€"),
]


def outcome(cut, tag):
    """The tokens, or the line of the mistake."""
    try:
        return [(line, kind, "" if kind.endswith(("begin", "end")) else value) for line, kind, value in cut(tag)]
    except TemplateSyntaxError as error:
        return error.lineno


def test_a_tag_has_the_tokens_that_jinja_finds():
    rng = random.Random(0)
    for _ in range(3000):
        code = "".join(rng.choices(PIECES, k=rng.randint(1, 5)))
        if code.count("(") + code.count("[") > code.count(")") + code.count("]"):
            continue  # only the parser tells us that a bracket is left open
        tag = rng.choice(["{{%s}}", "{{- %s -}}", "{%%%s %%}", "{%%+ %s +%%}"]) % code
        assert outcome(tokens_of, tag) == outcome(JINJA.lexer.tokenize, tag), tag
