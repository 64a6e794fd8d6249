"""Cuts a template into its text and its tags. What is inside a tag is left to `tokens`."""

import re
from collections.abc import Iterator

from jinja2.exceptions import TemplateSyntaxError
from jinja2.lexer import newline_re, string_re

Part = tuple[int, str, str]
"""The line where it starts, its kind, and its text as typed."""

TEXT, HOLE, STATEMENT, COMMENT, RAW = "text", "hole", "statement", "comment", "raw"
CUT = "cut"
"""The kind of the white space that a dash in a statement or comment removes."""

# The shell's `${#name}`, and a `{#NAME}` that closes without a `#`, open no comment.
_OPENER = re.compile(
    r"\{(?:(?P<hole>\{)"
    r"|(?P<raw>%[-+]?\s*raw\s*-?%\})"
    r"|(?P<statement>%)"
    r"|(?P<comment>#(?!(?<=\$\{#)(?!-?\s)|[\w.-]+\})))"
)
_COMMENT_END = re.compile(r"(?<!\$\{)#\}")
_RAW_END = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")
_MARK = re.compile(rf"""{string_re.pattern}|[][(){{}}%'"]""", re.DOTALL)
_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def parts_of(source: str) -> list[Part]:
    """The parts in order, less the white space that a dash in a hole removes."""
    if "\r" in source:
        source = newline_re.sub("\n", source)
    parts: list[Part] = []
    line, position = 1, 0
    strips_next = False
    last_kind = TEXT
    for start, end, kind in _tags(source):
        text, tag = source[position:start], source[start:end]
        stretches = [(TEXT, text)]
        if strips_next or tag[2:3] == "-":
            stretches = _stripped(text, last_kind if strips_next else None, kind if tag[2:3] == "-" else None)
        for its_kind, stretch in (*stretches, (kind, tag)):
            if stretch and its_kind:
                parts.append((line, its_kind, stretch))
            line += stretch.count("\n")
        position, last_kind = end, kind
        strips_next = tag[3:-2].endswith("-")
    return parts


def _stripped(text: str, by_previous: str | None, by_next: str | None) -> list[tuple[str, str]]:
    """A text and the space at each end that a tag of the given kind removes. What a hole removes has no kind."""
    rest = text.lstrip() if by_previous else text
    kept = rest.rstrip() if by_next else rest
    return [
        ("" if by_previous == HOLE else CUT, text[: len(text) - len(rest)]),
        (TEXT, kept),
        ("" if by_next == HOLE else CUT, rest[len(kept) :]),
    ]


def _tags(source: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each tag, and then an empty one at the end of the source."""
    end = 0
    while opener := _OPENER.search(source, end):
        kind = str(opener.lastgroup)
        if kind == RAW:
            closer = _closer(_RAW_END, source, opener, "raw directive")
            yield *opener.span(), RAW
            yield *closer.span(), RAW
            end = closer.end()
            continue
        if kind == COMMENT:
            end = _closer(_COMMENT_END, source, opener, "comment tag").end()
        else:
            end = _end_of_code(source, opener.end(), "}}" if kind == HOLE else "%}")
        yield opener.start(), end, kind
    yield len(source), len(source), TEXT


def _closer(pattern: re.Pattern[str], source: str, opener: re.Match[str], what: str) -> re.Match[str]:
    if closer := pattern.search(source, opener.end()):
        return closer
    raise TemplateSyntaxError(f"Missing end of {what}", source.count("\n", 0, opener.start()) + 1)


def _end_of_code(source: str, start: int, closer: str) -> int:
    """Past the first `closer` outside strings and brackets. A tag that has none is refused when it is parsed."""
    depth = 0
    for mark in _MARK.finditer(source, start):
        if depth <= 0 and source.startswith(closer, mark.start()):
            return mark.start() + len(closer)
        if mark[0] in ("'", '"'):
            break
        depth += _DEPTHS.get(mark[0], 0)
    return len(source)
