"""Takes the words out of a tag: its strings, its whole numbers and the keys in `values.a.b`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from jinja2.exceptions import TemplateSyntaxError
from jinja2.lexer import TOKEN_DOT, TOKEN_INTEGER, TOKEN_LPAREN, TOKEN_NAME, TOKEN_STRING

from templater.engine.compiler.tokens import Token, tokens_of

Lexeme = tuple[int, str, str | float | None]
"""A token's line within its tag, its type and its value, which is None where a word was taken out."""


class Tag(NamedTuple):
    """A hole or a statement."""

    form: tuple[Lexeme, ...]
    words: tuple[str | float, ...]


def tag_at(line: int, text: str) -> Tag:
    """The tag that starts at this line of a template."""
    try:
        return _tag(text)
    except TemplateSyntaxError as error:
        raise TemplateSyntaxError(str(error.message), line + error.lineno - 1) from None


@lru_cache(maxsize=4096)
def _tag(text: str) -> Tag:
    """Most tags of a chart stand in it many times."""
    tokens = tokens_of(text)
    form: list[Lexeme] = list(tokens)
    words = []
    for index in _word_positions(tokens):
        line, kind, word = tokens[index]
        form[index] = (line, kind, None)
        words.append(word)
    return Tag(tuple(form), tuple(words))


def _word_positions(tokens: list[Token]) -> Iterator[int]:
    """The tokens that change neither how the tag is parsed nor how it is compiled."""
    in_values = False
    for index in range(1, len(tokens) - 1):
        (_, before, previous), (_, kind, value), (_, after, _) = tokens[index - 1 : index + 2]
        if kind == TOKEN_INTEGER:
            yield index
        elif kind == TOKEN_STRING:
            # Jinja joins neighbours, a line break may indent its hole, and half of a surrogate pair is refused.
            if TOKEN_STRING not in (before, after) and str(value).isprintable():
                yield index
        elif kind == TOKEN_NAME and before != TOKEN_DOT:
            # After these it starts the name of a filter or a test, which an error must quote whole.
            starts_a_name = previous in ("|", "is") or (previous == "not" and tokens[index - 2][2] == "is")
            in_values = value == "values" and not starts_a_name
        elif kind == TOKEN_NAME and in_values and after != TOKEN_LPAREN:
            yield index
