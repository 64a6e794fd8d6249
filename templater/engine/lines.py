"""Removes the lines that hold only statements or comments.

Jinja's `trim_blocks` would also eat the newline after `key: {% if a %}b{% endif %}`.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

RawToken = tuple[int, str, str]
"""Line, type and text, as Jinja's lexer yields them."""

_SILENT = frozenset(("block_begin", "comment_begin", "raw_begin", "raw_end"))
_HOLE_OPENERS, _HOLE_CLOSERS = ("call", "filter"), ("endcall", "endfilter")


def without_statement_lines(tokens: Iterable[RawToken], holes: bool) -> list[RawToken]:
    """With `holes`, a call or filter block is one hole, which keeps the block's indentation and last newline."""
    result: list[RawToken] = []
    for line in _lines(tokens):
        if _is_silent(line):
            kinds = [token for token in line if token[1] != "whitespace"]
            words = [after[2] for before, after in pairwise(kinds) if before[1] == "block_begin"]
            opens = holes and any(word in _HOLE_OPENERS for word in words)
            closes = holes and any(word in _HOLE_CLOSERS for word in words)
            last = len(line) - 1
            line = [t for i, t in enumerate(line) if t[1] != "data" or (opens and i == 0) or (closes and i == last)]
        for token in line:
            if token[1] == "data" and result and result[-1][1] == "data":
                result[-1] = (result[-1][0], "data", result[-1][2] + token[2])
            else:
                result.append(token)
    return result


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
    return blank and "variable_begin" not in kinds and not kinds.isdisjoint(_SILENT)
