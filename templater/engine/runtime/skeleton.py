"""The YAML that a template writes around its holes.

A template's run yields its pieces and the values of its holes, in turn. The pieces alone decide the skeleton, which
is parsed once with markers for holes and remembered, so a value is never seen by the YAML parser.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from templater import limits
from templater.engine.runtime.budget import spend_size, spend_steps
from templater.engine.runtime.fillers import Filler, FillerBuilder, Hole, indentation_before, lone_holes
from templater.engine.runtime.loops import Shortened, fold_loops, loops_in
from templater.engine.runtime.strings import concatenate
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Node
from templater.yamlio.reader import parse

# More come from a loop inside a loop, whose skeleton seldom repeats.
_MOST_FOLDED_LOOPS = 20


class Piece:
    """A stretch of a template's text, and the hole that follows it, if any."""

    __slots__ = ("hole", "lines", "mid_line", "text", "turn_length")

    def __init__(self) -> None:
        self.text = ""
        self.hole: Hole | None = None
        self.lines: list[Origin] = []
        """The origin of each line that the piece writes to."""
        self.mid_line = False
        """Whether what comes next goes on in this one's last line."""
        self.turn_length = 0
        """For the first piece of a loop that holds no statement, how many pieces each turn has."""

    def add_text(self, text: str, at: Origin) -> None:
        """Appends text that starts at `at`."""
        continued, self.mid_line = self.mid_line, not text.endswith("\n")
        count = text.count("\n") + self.mid_line
        self.lines += [Origin(at.file, (at.line or 1) + offset, at.rank) for offset in range(continued, count)]
        self.text += text

    def add_hole(self, hole: Hole) -> None:
        """Ends the piece with a hole."""
        if not self.mid_line:
            self.lines.append(hole.at)
        self.hole, self.mid_line = hole, True


class _Skeleton(NamedTuple):
    documents: list[Filler]
    places: list[Origin]
    script_at: Origin | None = None
    """Where the text starts, if it is lines of a script or of prose that YAML would not keep."""
    arranged: Callable[[list[Node]], list[Node]] | None = None
    """Where loops are folded, what turns the values of a run into those that the fillers take."""


class _Skeletons(dict[tuple[Piece, ...], _Skeleton]):
    def __init__(self) -> None:
        self._size = 0
        self._folded: dict[tuple[Piece, ...], _Skeleton | None] = {}

    def __missing__(self, pieces: tuple[Piece, ...]) -> _Skeleton:
        size = sum(len(piece.text) + 8 for piece in pieces)
        spend_size(size)
        if self._size > 4 * limits.MIB:
            self.clear()
            self._folded.clear()
            self._size = 0
        self._size += size
        self[pieces] = skeleton = self._with_folded_loops(pieces) or _Text(pieces).skeleton()
        return skeleton

    def _with_folded_loops(self, pieces: tuple[Piece, ...]) -> _Skeleton | None:
        loops = loops_in(pieces)
        if not 0 < len(loops) <= _MOST_FOLDED_LOOPS:
            return None
        shortened = Shortened(len(pieces), loops)
        key = shortened.pieces(pieces)
        if key not in self._folded:
            self._folded[key] = None
            with suppress(TemplaterError):  # the whole run may be right where two turns are not
                text = _Text(key)
                self._folded[key] = text.skeleton() if text.fold_loops() else None
        folded = self._folded[key]
        return folded._replace(arranged=shortened.values) if folded else None


_SKELETONS = _Skeletons()


class _Text:
    """The pieces of a run as parsed YAML, in which a hole is its index between two markers."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._holes = [piece.hole for piece in pieces]
        self._marker = marker = unused_marker("".join([piece.text for piece in pieces]))
        parts: list[str] = []
        lines: list[Origin] = []
        mid_line = False
        for index, piece in enumerate(pieces):
            parts.append(f"{piece.text}{marker}{index}{marker}" if piece.hole else piece.text)
            lines += piece.lines[1:] if mid_line else piece.lines
            mid_line = piece.mid_line
        self._source, self._lines = "".join(parts), lines
        last = len(lines) - 1  # libyaml marks the end of the text on lines past it
        self._documents = (
            parse(self._source, lambda line: lines[line if line < last else last], marker) if lines else []
        )

    def fold_loops(self) -> bool:
        """Whether it could. An alias may name a part of the turn before its own, so a text with one cannot."""
        if any(document.aliased for document in self._documents):
            return False
        return fold_loops([document.root for document in self._documents], self._pieces, self._holes, self._marker)

    def skeleton(self) -> _Skeleton:
        source, documents = self._source, self._documents
        split = source.split(self._marker)
        alone = {int(split[2 * position + 1]) for position in lone_holes(split[::2])}
        builder = FillerBuilder(self._marker, self._holes, alone)
        is_text = len(documents) == 1 and isinstance(documents[0].root, str)
        is_script = source.lstrip().startswith("#!/") or (is_text and _folds(source))
        return _Skeleton(
            documents=[builder.filler(document.root) for document in documents],
            places=[document.at for document in documents],
            script_at=self._lines[0] if is_script else None,
        )


def _folds(source: str) -> bool:
    """Whether a document of one scalar has it unquoted on several lines. Quotes and `>` ask for folding."""
    if "\n" not in source.strip():
        return False
    events: Any = yaml.parse(source, yaml.CBaseLoader)
    scalar: Any = next(event for event in events if type(event) is yaml.ScalarEvent)
    return not scalar.style and bool(scalar.end_mark.line > scalar.start_mark.line)


def unused_marker(text: str) -> str:
    """One of Unicode's noncharacters that the template does not hold, as itself or as an escape."""
    for code in range(0xFDD0, 0xFDF0):
        if chr(code) not in text and not ("\\" in text and re.search(f"(?i){code:x}", text)):
            return chr(code)
    raise TemplaterError("the template holds every Unicode noncharacter", hint="move them into a value")


def as_documents(output: list[Node]) -> list[tuple[Node, Origin]]:
    """What a template makes: its documents that are not absent, each with its place."""
    fillers, places, _, arranged = _SKELETONS[tuple(output[::2])]
    values = arranged(output[1::2]) if arranged else output[1::2]
    return [(root, places[index]) for index, fill in enumerate(fillers) if (root := fill(values)) is not None]


def as_data(output: list[Node]) -> Node:
    """What a macro or a block makes."""
    spend_steps(1)
    fillers, places, script_at, arranged = _SKELETONS[tuple(output[::2])]
    if script_at:
        message = "a macro or block is YAML, which would fold these lines into one and drop what follows a `#`"
        hint = "start the body with a line of `|`, and indent the text below it; `>-` folds on purpose"
        raise TemplaterError(message, script_at, hint)
    if len(fillers) == 1:
        return fillers[0](arranged(output[1::2]) if arranged else output[1::2])
    if fillers:
        hint = "return a list, and loop over it in the template with `---` before each item"
        raise TemplaterError("a macro or block makes one value, so it cannot hold `---`", places[1], hint)
    return None


def as_text(output: list[Node]) -> str:
    """What a file rendered by `text()` makes."""
    spend_steps(1)
    runs: list[list[str]] = [[]]
    holes = []
    for piece, value in zip(output[::2], output[1::2], strict=True):
        runs[-1].append(piece.text)
        if piece.hole:
            holes.append((piece.hole, value))
            runs.append([])
    texts = [concatenate(run) for run in runs]
    alone = set(lone_holes(texts))
    parts = [texts[0]]
    for position, (hole, value) in enumerate(holes):
        indentation = indentation_before(texts[position]) if position in alone else ""
        parts += (hole.text(value, indentation), texts[position + 1])
    return str(concatenate(parts))
