"""Removes the lines that hold only statements or comments.

Jinja's `trim_blocks` would also eat the newline after `key: {% if a %}b{% endif %}`.
"""

import re
from collections.abc import Iterable, Iterator

from templater.engine.compiler.parts import COMMENT, CUT, HOLE, RAW, STATEMENT, TEXT, Part

_SILENT = (STATEMENT, COMMENT, RAW)
_BLOCK_WORD = re.compile(r"\{%[-+]?\s*(end)?(call|filter|for)\b")
_RECURSIVE = re.compile(r"\brecursive\s*[-+]?%\}\Z")


def without_statement_lines(parts: list[Part], holes: bool) -> list[Part]:
    """With `holes`, a block whose result is one hole keeps its indentation and its last newline."""
    if any(kind == CUT for _, kind, _ in parts):
        parts = _with_needless_dashes_undone(parts)
    result: list[Part] = []
    open_blocks: list[bool] = []
    for line in _lines(parts):
        opens, closes = _hole_blocks(line, open_blocks) if holes else (False, False)
        if _is_silent(line):
            line = _without_space(line, keep_indent=opens, keep_newline=closes)
        for part in line:
            if part[1] == TEXT and result and result[-1][1] == TEXT:
                result[-1] = (result[-1][0], TEXT, result[-1][2] + part[2])
            else:
                result.append(part)
    return result


def _without_space(line: list[Part], keep_indent: bool, keep_newline: bool) -> list[Part]:
    last = len(line) - 1
    return [
        part
        for index, part in enumerate(line)
        if part[1] != TEXT or (keep_indent and index == 0) or (keep_newline and index == last)
    ]


def _hole_blocks(line: list[Part], open_blocks: list[bool]) -> tuple[bool, bool]:
    """Whether the line opens, and whether it closes, a call block, a filter block or a recursive loop."""
    opens = closes = False
    for _, kind, tag in line:
        if kind != STATEMENT or not (match := _BLOCK_WORD.match(tag)):
            continue
        is_end, word = match.groups()
        if not is_end:
            open_blocks.append(word != "for" or bool(_RECURSIVE.search(tag)))
            opens |= open_blocks[-1]
        elif open_blocks:
            closes |= open_blocks.pop()
    return opens, closes


def _lines(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Groups parts by line. A tag that spans lines is on one. Whole lines of text stay together."""
    line: list[Part] = []
    for number, kind, value in parts:
        if kind != TEXT or "\n" not in value:
            line.append((number, kind, value))
            continue
        first, last = value.index("\n") + 1, value.rindex("\n") + 1
        yield [*line, (number, kind, value[:first])]
        if first < last:
            yield [(number + 1, kind, value[first:last])]
        line = [(number + value.count("\n"), kind, value[last:])] if value[last:] else []
    yield line


def _is_silent(line: list[Part]) -> bool:
    has_tag = False
    for _, kind, value in line:
        if kind == HOLE or (kind == TEXT and value.strip(" \t\n")):
            return False
        has_tag |= kind in _SILENT
    return has_tag


def _with_needless_dashes_undone(parts: list[Part]) -> list[Part]:
    """A statement on a line of its own vanishes anyway, and its dash would take a second newline with it.

    Text with a dash on both sides is meant to be joined up, and stays so.
    """
    as_typed = [(number, TEXT if kind == CUT else kind, value) for number, kind, value in parts]
    alone = {part[0] for line in _lines(as_typed) if _is_silent(line) for part in line}
    undone: set[int] = set()
    for gap in _gaps_between_tags(parts):
        cuts = [index for index in gap if parts[index][1] == CUT]
        if len(cuts) != 1:
            continue
        cut = cuts[0]
        follows_its_tag = cut == gap.start and cut > 0
        tag = cut - 1 if follows_its_tag else cut + 1
        if tag < len(parts) and parts[tag][0] in alone:
            undone.add(cut)
    return [part for index, part in enumerate(as_typed) if parts[index][1] != CUT or index in undone]


def _gaps_between_tags(parts: list[Part]) -> Iterator[range]:
    """The indexes of each run of parts outside statements and comments."""
    start = 0
    for index, (_, kind, _) in enumerate(parts):
        if kind in _SILENT:
            yield range(start, index)
            start = index + 1
    yield range(start, len(parts))
