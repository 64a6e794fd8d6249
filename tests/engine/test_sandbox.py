"""What keeps a template away from Python: the allowed syntax, the open attributes, and our hold on Jinja's insides."""

import inspect

import jinja2
import pytest
from jinja2 import filters, lexer, nodes, parser

import templater
from templater.engine.compiler import template
from templater.engine.compiler.outline import Role

# An override that Jinja no longer has, or no longer calls, fails silently: Jinja's own behaviour comes back.
OVERRIDDEN = [
    (jinja2.Environment, "_tokenize", "self source name filename state", parser.Parser.__init__),
    (jinja2.Environment, "getitem", "self obj argument", filters.make_attrgetter),
    (parser.Parser, "parse_or", "self", parser.Parser.parse_condexpr),
    (parser.Parser, "parse_unary", "self with_filter", parser.Parser.parse_pow),
    (parser.Parser, "parse_statement", "self", parser.Parser.subparse),
    (jinja2.Undefined, "_fail_with_undefined_error", "self args kwargs", jinja2.Undefined.__getattr__),
]

USED = [
    (jinja2.Undefined(), "_undefined_hint _undefined_name _undefined_obj"),
    (jinja2.pass_environment(lambda: None), "jinja_pass_arg"),
    (lexer, "float_re integer_re newline_re operators string_re"),
    (parser.Parser(jinja2.Environment(), ""), "parse_tuple stream subparse"),
    (filters, "do_batch do_float do_indent do_int do_round do_urlencode make_attrgetter sync_do_slice"),
]


@pytest.mark.parametrize(("base", "name", "parameters", "caller"), OVERRIDDEN, ids=[row[1] for row in OVERRIDDEN])
def test_jinja_still_has_and_calls_a_hook_that_we_override(base, name, parameters, caller):
    assert list(inspect.signature(getattr(base, name)).parameters) == parameters.split()
    assert f".{name}(" in inspect.getsource(caller)


def test_jinja_still_has_the_private_names_that_we_use():
    assert [name for owner, names in USED for name in names.split() if not hasattr(owner, name)] == []


def test_syntax_that_a_newer_jinja_might_parse_is_refused(monkeypatch):
    def parse_print(self):
        return nodes.ExprStmt(nodes.ImportedName("os", lineno=next(self.stream).lineno), lineno=1)

    monkeypatch.setattr(parser.Parser, "parse_print", parse_print)

    with pytest.raises(templater.TemplaterError, match=r"^new\.j2:2: Jinja's ImportedName is not part of the"):
        template.Template("a: 1\n{% print %}", "new.j2", Role.DOCUMENTS)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("{% include 'a' %}", "include pastes text"),
        ("{% extends 'a' %}", "extends pastes text"),
        ("{% block a %}{% endblock %}", "block pastes text"),
        ("{% autoescape true %}{% endautoescape %}", "autoescape is for HTML"),
    ],
)
def test_a_statement_that_we_lack_says_why(statement, message):
    with pytest.raises(templater.TemplaterError, match=rf"^a\.j2:2: {message}"):
        template.Template(f"a: 1\n{statement}", "a.j2", Role.DOCUMENTS)


def test_every_operator_is_allowed(project):
    source = "a: {{ [1 + 2, 3 - 1, 2 * 3, 3 / 2, 7 // 2, 7 % 4, 2 ** 3, -(1), +(1), 1 ~ 2, not (1 < 2 and 0 or 1)] }}"

    assert project.spec(source, "{}")["a"] == [3, 2, 6, 1.5, 3, 3, 8, -1, 1, "12", False]


@pytest.mark.parametrize("name", ["__class__", "_Namespace__attrs"])
@pytest.mark.parametrize("read", ["space.NAME", "space['NAME']", "[space] | map(attribute='NAME', default=0) | first"])
def test_the_private_attributes_of_a_namespace_cannot_be_reached(project, name, read):
    source = "{% set space = namespace(n=1) %}\na: {{ [space.n, (READ) | default(0) == 0] }}"

    assert project.spec(source.replace("READ", read).replace("NAME", name), "{}")["a"] == [1, True]
