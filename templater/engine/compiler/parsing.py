"""From a template's parts to Jinja's syntax tree."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from jinja2 import nodes
from jinja2.environment import Environment
from jinja2.exceptions import TemplateSyntaxError
from jinja2.lexer import TOKEN_BLOCK_BEGIN, TOKEN_DATA, TOKEN_NAME, TOKEN_VARIABLE_BEGIN, Lexer, Token, TokenStream
from jinja2.parser import Parser

from templater.engine.compiler.parts import TEXT, Part
from templater.engine.runtime import access, filters, functions
from templater.engine.runtime.undefined import Undefined


class _Environment(Environment):
    def __init__(self) -> None:
        super().__init__(undefined=Undefined, keep_trailing_newline=True, optimized=False)
        self.filters, self.tests = dict(filters.FILTERS), dict(functions.TESTS)

    def _tokenize(
        self, source: str, name: str | None, filename: str | None = None, state: str | None = None
    ) -> TokenStream:
        """A parser asks for this when it is made, and is given its tokens afterwards."""
        return TokenStream((), name, filename)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """How filters such as `map(attribute=…)` look into a value."""
        return access.lookup(obj, (argument,), access.NOWHERE)

    getattr = getitem  # type: ignore[assignment]


def _lexer(environment: Environment) -> Lexer:
    """Jinja's, trying names first. Its own pattern for them is slow to compile, and `wrap` checks each anyway."""
    lexer = Lexer(environment)
    name = re.compile(r"[^\W\d](?:\w|[^\x00-\x7f\s])*")
    for state in (TOKEN_BLOCK_BEGIN, TOKEN_VARIABLE_BEGIN):
        rules = lexer.rules[state]
        names = [rule._replace(pattern=name) for rule in rules if rule.tokens == TOKEN_NAME]
        lexer.rules[state] = names + [rule for rule in rules if rule.tokens != TOKEN_NAME]
    return lexer


ENVIRONMENT = _Environment()
_LEXER = _lexer(ENVIRONMENT)


class Slot(str):
    """The data of a text in the tree. `position` is that of its part."""

    position: int


def parse(parts: Sequence[Part]) -> nodes.Template:
    """The tree of texts, holes and statements."""
    tokens = []
    for position, (line, kind, value) in enumerate(parts):
        if kind == TEXT:
            slot = Slot(value)
            slot.position = position
            tokens.append(Token(line, TOKEN_DATA, slot))
            continue
        try:
            tokens += [Token(line + its_line - 1, its_type, text) for its_line, its_type, text in _tokens_of(value)]
        except TemplateSyntaxError as error:
            raise TemplateSyntaxError(str(error.message), line + error.lineno - 1) from None
    parser = _Parser(ENVIRONMENT, "")
    parser.stream = TokenStream(tokens, None, None)
    # `Parser.parse` would go on to tell every node its environment, which only Jinja's optimizer asks for.
    return nodes.Template(parser.subparse(), lineno=1)


@lru_cache(maxsize=4096)
def _tokens_of(tag: str) -> list[Token]:
    """Most tags of a chart stand in it many times."""
    return list(_LEXER.wrap(_LEXER.tokeniter(tag, None)))


class _Parser(Parser):
    """Adds `do`, `break` and `continue`. Jinja has them in `jinja2.ext`, whose import would slow every render."""

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        word, line = self.stream.current.value, self.stream.current.lineno
        if word not in ("do", "break", "continue"):
            return super().parse_statement()
        next(self.stream)
        if word == "do":
            return nodes.ExprStmt(self.parse_tuple(), lineno=line)
        return nodes.Break(lineno=line) if word == "break" else nodes.Continue(lineno=line)
