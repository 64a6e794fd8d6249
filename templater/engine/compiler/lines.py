"""Removes the lines that hold only statements or comments.

Jinja's `trim_blocks` would also eat the newline after `key: {% if a %}b{% endif %}`.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

RawToken = tuple[int, str, str]
"""Line, type and text, as Jinja's lexer yields them."""

_BEGINS = ("block_begin", "comment_begin", "raw_begin", "raw_end")
_ENDS = ("block_end", "comment_end", "raw_begin", "raw_end")
_CUT = "cut"
"""The type of the white space that a dash in a statement or comment removes."""


def without_statement_lines(source: str, tokens: Iterable[RawToken], holes: bool) -> list[RawToken]:
    """With `holes`, a block whose result is one hole keeps its indentation and its last newline."""
    kept = list(tokens)
    if any(dash in source for dash in ("{%-", "-%}", "{#-", "-#}")):
        kept = _with_needless_dashes_undone(list(_with_cuts(source, kept)))
    result: list[RawToken] = []
    open_blocks: list[bool] = []
    for line in _lines(kept):
        opens, closes = _hole_blocks(line, open_blocks) if holes else (False, False)
        if _is_silent(line):
            line = _without_space(line, keep_indent=opens, keep_newline=closes)
        for token in line:
            if token[1] == "data" and result and result[-1][1] == "data":
                result[-1] = (result[-1][0], "data", result[-1][2] + token[2])
            else:
                result.append(token)
    return result


def _without_space(line: list[RawToken], keep_indent: bool, keep_newline: bool) -> list[RawToken]:
    last = len(line) - 1
    return [
        token
        for index, token in enumerate(line)
        if token[1] != "data" or (keep_indent and index == 0) or (keep_newline and index == last)
    ]


def _hole_blocks(line: list[RawToken], open_blocks: list[bool]) -> tuple[bool, bool]:
    """Whether the line opens, and whether it closes, a call block, a filter block or a recursive loop."""
    opens = closes = False
    word = ""
    for before, token in pairwise(token for token in line if token[1] != "whitespace"):
        if before[1] == "block_begin":
            word = token[2]
        elif token[1] == "block_end" and word in ("call", "filter", "for"):
            open_blocks.append(word != "for" or before[2] == "recursive")
            opens |= open_blocks[-1]
        elif token[1] == "block_end" and word in ("endcall", "endfilter", "endfor") and open_blocks:
            closes |= open_blocks.pop()
    return opens, closes


def _lines(tokens: Iterable[RawToken]) -> Iterator[list[RawToken]]:
    """Groups tokens by line. A statement that spans lines is on one. Whole lines of text stay together."""
    line: list[RawToken] = []
    for number, kind, value in tokens:
        if kind != "data" or "\n" not in value:
            line.append((number, kind, value))
            continue
        first, last = value.index("\n") + 1, value.rindex("\n") + 1
        yield [*line, (number, kind, value[:first])]
        if first < last:
            yield [(number + 1, kind, value[first:last])]
        line = [(number + value.count("\n"), kind, value[last:])] if value[last:] else []
    yield line


def _is_silent(line: list[RawToken]) -> bool:
    kinds = {token[1] for token in line}
    blank = not any(kind == "data" and value.strip(" \t\n") for _, kind, value in line)
    return blank and "variable_begin" not in kinds and not kinds.isdisjoint(_BEGINS)


def _with_cuts(source: str, tokens: list[RawToken]) -> Iterator[RawToken]:
    """The lexer drops what `{%-` removes, and leaves what `-%}` removes at the end of its token."""
    position = 0
    for number, kind, value in tokens:
        start = source.find(value, position)
        if kind in _BEGINS and (before := source[position:start]):
            yield number - before.count("\n"), _CUT, before
        position = start + len(value)
        tag = value.rstrip() if kind in _ENDS else value
        yield number, kind, tag
        if tag != value:
            yield number + tag.count("\n"), _CUT, value[len(tag) :]


def _with_needless_dashes_undone(tokens: list[RawToken]) -> list[RawToken]:
    """A statement on a line of its own vanishes anyway, and its dash would take a second newline with it.

    Text with a dash on both sides is meant to be joined up, and stays so.
    """
    as_typed = [(number, "data" if kind == _CUT else kind, value) for number, kind, value in tokens]
    alone = {token[0] for line in _lines(as_typed) if _is_silent(line) for token in line}
    undone: set[int] = set()
    for gap in _gaps_between_tags(tokens):
        cuts = [index for index in gap if tokens[index][1] == _CUT]
        if len(cuts) != 1:
            continue
        cut = cuts[0]
        follows_its_tag = cut == gap.start and cut > 0
        tag = cut - 1 if follows_its_tag else cut + 1
        if tag < len(tokens) and tokens[tag][0] in alone:
            undone.add(cut)
    return [token for index, token in enumerate(as_typed) if tokens[index][1] != _CUT or index in undone]


def _gaps_between_tags(tokens: list[RawToken]) -> Iterator[range]:
    """The indexes of each run of tokens outside statements and comments."""
    start = 0
    for index, (_, kind, _) in enumerate(tokens):
        if kind in _BEGINS:
            yield range(start, index)
            start = index
        if kind in _ENDS:
            start = index + 1
    yield range(start, len(tokens))
