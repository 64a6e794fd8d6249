"""The YAML that a template writes around its holes.

A template's run yields its pieces and the values of its holes, in turn. The pieces alone decide the skeleton, which
is parsed once with markers for holes and remembered, so a value is never seen by the YAML parser.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from templater import limits
from templater.engine.runtime.budget import spend_size, spend_steps
from templater.engine.runtime.fillers import Filler, FillerBuilder, Hole
from templater.engine.runtime.strings import concatenate, to_text
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Node
from templater.yamlio.reader import parse


class Piece:
    """A stretch of a template's text, and the hole that follows it, if any."""

    __slots__ = ("hole", "lines", "text")

    def __init__(self) -> None:
        self.text = ""
        self.hole: Hole | None = None
        self.lines: list[Origin] = []
        """The origin of each line that the piece writes to."""

    @property
    def mid_line(self) -> bool:
        """Whether the next piece goes on in this one's last line."""
        return self.hole is not None or not self.text.endswith("\n")

    def add_text(self, text: str, at: Origin) -> None:
        """Appends text that starts at `at`."""
        count = text.count("\n") + (not text.endswith("\n"))
        continued = bool(self.text) and self.mid_line
        self.lines += [Origin(at.file, (at.line or 1) + offset, at.rank) for offset in range(continued, count)]
        self.text += text

    def add_hole(self, hole: Hole) -> None:
        """Ends the piece with a hole."""
        if not (self.text and self.mid_line):
            self.lines.append(hole.at)
        self.hole = hole


class _Skeleton(NamedTuple):
    documents: list[Filler]
    places: list[Origin]


class _Skeletons(dict[tuple[Piece, ...], _Skeleton]):
    size = 0

    def __missing__(self, pieces: tuple[Piece, ...]) -> _Skeleton:
        size = sum(len(piece.text) + 8 for piece in pieces)
        spend_size(size)
        if self.size > 4 * limits.MIB:
            self.clear()
            self.size = 0
        self.size += size
        self[pieces] = skeleton = _parse(pieces)
        return skeleton


_SKELETONS = _Skeletons()


def _parse(pieces: Sequence[Piece]) -> _Skeleton:
    marker = _unused_marker("".join([piece.text for piece in pieces]))
    parts: list[str] = []
    lines: list[Origin] = []
    mid_line = False
    for index, piece in enumerate(pieces):
        parts.append(f"{piece.text}{marker}{index}{marker}" if piece.hole else piece.text)
        lines += piece.lines[1:] if mid_line else piece.lines
        mid_line = piece.mid_line
    if not lines:
        return _Skeleton([], [])
    last = len(lines) - 1  # libyaml marks the end of the text on lines past it
    documents = parse("".join(parts), lambda line: lines[line if line < last else last], marker)
    builder = FillerBuilder(marker, [piece.hole for piece in pieces])
    return _Skeleton([builder.filler(document.root) for document in documents], [document.at for document in documents])


def _unused_marker(text: str) -> str:
    """One of Unicode's noncharacters that the template does not hold, as itself or as an escape."""
    for code in range(0xFDD0, 0xFDF0):
        if chr(code) not in text and not ("\\" in text and re.search(f"(?i){code:x}", text)):
            return chr(code)
    raise TemplaterError("the template holds every Unicode noncharacter", hint="move them into a value")


def as_documents(output: list[Node]) -> list[tuple[Node, Origin]]:
    """What a template makes: its documents that are not absent, each with its place."""
    fillers, places = _SKELETONS[tuple(output[::2])]
    values = output[1::2]
    return [(root, at) for fill, at in zip(fillers, places, strict=True) if (root := fill(values)) is not None]


def as_data(output: list[Node]) -> Node:
    """What a macro or a block makes."""
    spend_steps(1)
    fillers, places = _SKELETONS[tuple(output[::2])]
    if len(fillers) == 1:
        return fillers[0](output[1::2])
    if fillers:
        hint = "return a list, and loop over it in the template with `---` before each item"
        raise TemplaterError("a macro or block makes one value, so it cannot hold `---`", places[1], hint)
    return None


def as_text(output: list[Node]) -> str:
    """What a file rendered by `text()` makes."""
    spend_steps(1)
    parts = []
    for piece, value in zip(output[::2], output[1::2], strict=True):
        parts.append(piece.text)
        if piece.hole:
            parts.append(to_text(value, *piece.hole))
    return str(concatenate(parts))
