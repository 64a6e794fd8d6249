"""Lexes a tag, and takes out its words: its strings, its whole numbers and the keys in `values.a.b`."""

import re
from functools import lru_cache
from typing import NamedTuple

from jinja2.environment import Environment
from jinja2.exceptions import TemplateSyntaxError
from jinja2.lexer import (
    TOKEN_BLOCK_BEGIN,
    TOKEN_BLOCK_END,
    TOKEN_DOT,
    TOKEN_FLOAT,
    TOKEN_INTEGER,
    TOKEN_LPAREN,
    TOKEN_NAME,
    TOKEN_OPERATOR,
    TOKEN_STRING,
    TOKEN_VARIABLE_BEGIN,
    TOKEN_VARIABLE_END,
    TOKEN_WHITESPACE,
    Lexer,
    Token,
)

Lexeme = tuple[int, str, str | float | None]
"""A token's line within its tag, its type and its value, which is None where a word was taken out."""


class Tag(NamedTuple):
    """A hole or a statement."""

    form: tuple[Lexeme, ...]
    words: tuple[str | int, ...]


def _lexer() -> Lexer:
    """Jinja's, trying the commonest tokens first."""
    lexer = Lexer(Environment())
    # Jinja's own pattern for a name is slow to compile, and `wrap` checks each name anyway.
    name = re.compile(r"[^\W\d](?:\w|[^\x00-\x7f\s])*")
    for state, end in ((TOKEN_BLOCK_BEGIN, TOKEN_BLOCK_END), (TOKEN_VARIABLE_BEGIN, TOKEN_VARIABLE_END)):
        rules = {rule.tokens: rule for rule in lexer.rules[state]}
        rules[TOKEN_NAME] = rules[TOKEN_NAME]._replace(pattern=name)
        # An end starts like an operator, and a float like an integer.
        order = (TOKEN_WHITESPACE, TOKEN_NAME, end, TOKEN_OPERATOR, TOKEN_STRING, TOKEN_FLOAT, TOKEN_INTEGER)
        lexer.rules[state] = [rules[kind] for kind in order]
    return lexer


_LEXER = _lexer()


def tag_at(line: int, text: str) -> Tag:
    """The tag that starts at this line of a template."""
    try:
        return _tag(text)
    except TemplateSyntaxError as error:
        raise TemplateSyntaxError(str(error.message), line + error.lineno - 1) from None


@lru_cache(maxsize=4096)
def _tag(text: str) -> Tag:
    """Most tags of a chart stand in it many times."""
    tokens = list(_LEXER.wrap(_LEXER.tokeniter(text, None)))
    positions = _word_positions(tokens)
    form = [(line, kind, None if index in positions else value) for index, (line, kind, value) in enumerate(tokens)]
    return Tag(form=tuple(form), words=tuple([tokens[index].value for index in sorted(positions)]))


def _word_positions(tokens: list[Token]) -> set[int]:
    """The tokens that change neither how the tag is parsed nor how it is compiled."""
    positions = set()
    in_values = False
    for index in range(1, len(tokens) - 1):
        before, (_, kind, value), after = tokens[index - 1].type, tokens[index], tokens[index + 1].type
        if kind == TOKEN_INTEGER:
            positions.add(index)
        elif kind == TOKEN_STRING:
            # Jinja joins neighbours, a line break may indent its hole, and half of a surrogate pair is refused.
            if TOKEN_STRING not in (before, after) and value.isprintable():
                positions.add(index)
        elif kind == TOKEN_NAME and before != TOKEN_DOT:
            # After these it starts the name of a filter or a test, which an error must quote whole.
            in_values = value == "values" and tokens[index - 1].value not in ("|", "is")
        elif kind == TOKEN_NAME and in_values and after != TOKEN_LPAREN:
            positions.add(index)
    return positions
