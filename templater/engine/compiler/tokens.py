"""Cuts a tag into Jinja's tokens. Its own lexer tries their patterns one by one, and takes three times as long."""

import re

from jinja2.exceptions import TemplateSyntaxError
from jinja2.lexer import (
    TOKEN_BLOCK_BEGIN,
    TOKEN_BLOCK_END,
    TOKEN_FLOAT,
    TOKEN_INTEGER,
    TOKEN_NAME,
    TOKEN_STRING,
    TOKEN_VARIABLE_BEGIN,
    TOKEN_VARIABLE_END,
    float_re,
    integer_re,
    operators,
    string_re,
)

Token = tuple[int, str, str | float]
"""Its line within the tag, its type and its value."""

_TOKEN = re.compile(
    r"[^\S\n]*(?:"
    r"(?P<name>[^\W\d](?:\w|[^\x00-\x7f\s])*)"
    rf"|(?P<string>{string_re.pattern})"
    r"|(?P<number>[0-9])"
    r"|(?P<newline>\n)"
    r"|(?P<mark>//|\*\*|[=!<>]=|\S))",
    re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LONGEST_NUMBER = 3500
"""In any base, this stays under the 4,300 digits that Python will read or write."""


def tokens_of(tag: str) -> list[Token]:
    """A tag that is never closed has no token for its end, which the parser then misses."""
    closers: tuple[str, ...]
    if tag.startswith("{{"):
        begin, end, closers = TOKEN_VARIABLE_BEGIN, TOKEN_VARIABLE_END, ("-}}", "}}")
    else:
        begin, end, closers = TOKEN_BLOCK_BEGIN, TOKEN_BLOCK_END, ("-%}", "+%}", "%}")
    inside = tag[3:] if tag.startswith(("-", "+"), 2) else tag[2:]
    for closer in closers:
        if inside.endswith(closer):
            return [(1, begin, ""), *_tokens(inside.removesuffix(closer)), (1 + tag.count("\n"), end, "")]
    return [(1, begin, ""), *_tokens(inside)]


def _tokens(code: str) -> list[Token]:
    tokens: list[Token] = []
    awaited: list[str] = []
    line, position = 1, 0
    while match := _TOKEN.match(code, position):
        kind = match.lastgroup
        assert kind
        text, position = match[kind], match.end()
        if kind == "name":
            if not text.isidentifier():
                raise TemplateSyntaxError("Invalid character in identifier", line)
            tokens.append((line, TOKEN_NAME, text))
        elif kind == "mark":
            tokens.append((line, _operator(text, awaited, line), text))
        elif kind == "string":
            tokens.append((line, TOKEN_STRING, _unescaped(text[1:-1], line)))
            line += text.count("\n")
        elif kind == "number":
            token, position = _number(code, match.start(kind), line)
            tokens.append(token)
        else:
            line += 1
    return tokens


def _operator(mark: str, awaited: list[str], line: int) -> str:
    """Its type. `awaited` has the closer of each open bracket, and is kept up to date."""
    if mark not in operators:
        raise TemplateSyntaxError(f"unexpected char {mark!r}", line)
    if mark in _CLOSERS:
        awaited.append(_CLOSERS[mark])
    elif mark in ")]}":
        if not awaited:
            raise TemplateSyntaxError(f"unexpected '{mark}'", line)
        if (expected := awaited.pop()) != mark:
            raise TemplateSyntaxError(f"unexpected '{mark}', expected '{expected}'", line)
    return operators[mark]


def _unescaped(text: str, line: int) -> str:
    if "\\" not in text:
        return text
    try:
        return text.encode("ascii", "backslashreplace").decode("unicode-escape")
    except UnicodeDecodeError as error:
        raise TemplateSyntaxError(error.reason, line) from None


def _number(code: str, start: int, line: int) -> tuple[Token, int]:
    """The number that starts here, and where it ends."""
    if real := float_re.match(code, start):
        return (line, TOKEN_FLOAT, float(real[0])), real.end()
    whole = integer_re.match(code, start)
    assert whole
    if len(whole[0]) > _LONGEST_NUMBER:
        raise TemplateSyntaxError("this number is too large", line)
    return (line, TOKEN_INTEGER, int(whole[0], 0)), whole.end()
