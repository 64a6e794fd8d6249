"""Lets one skeleton serve a loop of any length, or every count of turns would be parsed anew.

The skeleton is parsed with two turns of the loop. If these come out as equal neighbours in one list or map, then
any number of turns would, and the first is kept as the pattern for them all.
"""

from collections.abc import Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple, Protocol, TypeVar

from templater.engine.runtime.fillers import Turns
from templater.yamlio.nodes import Node, place
from templater.yamlio.reader import MergeKey


class _Piece(Protocol):
    turn_length: int


P = TypeVar("P", bound=_Piece)
_Place = tuple[int, ...]
"""The position of each entry on the way to a hole."""


class Loop(NamedTuple):
    """The turns that a loop took, among the pieces of a template's run."""

    start: int
    length: int
    """How many pieces each turn has."""
    turns: int

    @property
    def end(self) -> int:
        return self.start + self.length * self.turns


def loops_in(pieces: Sequence[_Piece]) -> list[Loop]:
    """Those whose turns all have the same pieces."""
    loops = []
    start = 0
    while start < len(pieces):
        first, end = pieces[start], start + 1
        if length := first.turn_length:
            end = start + length
            while end < len(pieces) and pieces[end] is first:
                end += length
            loops.append(Loop(start, length, turns=(end - start) // length))
        start = end
    return loops


class Shortened:
    """A run with two turns of each loop."""

    def __init__(self, count: int, loops: Sequence[Loop]) -> None:
        """`count` is that of the pieces of the whole run."""
        kept: list[int] = []
        end = 0
        for loop in loops:
            first_turn = range(loop.start, loop.start + loop.length)
            kept += (*range(end, loop.start), *first_turn, *first_turn)
            end = loop.end
        self._kept = itemgetter(*kept, *range(end, count))
        self._turns = [
            [slice(start, start + loop.length) for start in range(loop.start, loop.end, loop.length)] for loop in loops
        ]

    def pieces(self, whole: Sequence[P]) -> tuple[P, ...]:
        kept: tuple[P, ...] = self._kept(whole)
        return kept

    def values(self, whole: Sequence[Node]) -> list[Node]:
        """The value of each of its pieces, and then for each loop the values of all its turns."""
        return [*self._kept(whole), *[map(whole.__getitem__, turns) for turns in self._turns]]


def fold_loops(roots: list[Node], pieces: Sequence[_Piece], holes: Sequence[object], marker: str) -> bool:
    """Puts `Turns` for the two turns of each loop in freshly parsed documents. False if one does not allow it."""
    places = _hole_places(roots, marker)
    loops = list(enumerate(loops_in(pieces), len(pieces)))
    for slot, loop in reversed(loops):  # so that the places of the others stay true
        turn = [index for index in range(loop.start, loop.start + loop.length) if holes[index]]
        firsts = [places.get(index, ()) for index in turn]
        if not _fold(roots, firsts, places.get(turn[0] + loop.length, ()), loop, slot, marker):
            return False
    return True


def _fold(roots: list[Node], firsts: list[_Place], second: _Place, loop: Loop, slot: int, marker: str) -> bool:
    """`firsts` has the place of each hole of the first turn, and `second` that of the next turn's first hole."""
    depth = next((depth for depth, (one, other) in enumerate(zip(firsts[0], second, strict=False)) if one != other), 0)
    if not depth:  # the turns are in one scalar, or in different documents
        return False
    above, start, middle = second[:depth], firsts[0][depth], second[depth]
    if not all(first[:depth] == above and first[depth:] and start <= first[depth] < middle for first in firsts):
        return False
    holder: Node = roots
    for position in above:
        holder = _entries(holder)[position][1]
    entries, end = _entries(holder), 2 * middle - start
    pattern = entries[start:middle]
    if any(type(key) is MergeKey for key, _ in pattern):  # one `<<` in a list item means more than several do
        return False
    if not _is_shifted(pattern, entries[middle:end], loop.length, marker):
        return False
    if isinstance(holder, list):
        holder[start:end] = [Turns(holder[start:middle], loop.start, slot)]
    else:
        assert isinstance(holder, dict)
        holder.clear()
        holder.update([*entries[:start], (f"{marker}{slot}", Turns(dict(pattern), loop.start, slot)), *entries[end:]])
    return True


def _entries(node: Node) -> list[tuple[Node, Node]]:
    return list(node.items()) if isinstance(node, dict) else [(None, item) for item in node]


def _hole_places(roots: list[Node], marker: str) -> dict[int, _Place]:
    places: dict[int, _Place] = {}
    holders: list[tuple[Node, _Place]] = [(roots, ())]
    for holder, above in holders:
        for position, entry in enumerate(_entries(holder)):
            for part in entry:
                if isinstance(part, (dict, list)):
                    holders.append((part, (*above, position)))
                elif isinstance(part, str) and marker in part:
                    places |= dict.fromkeys(map(int, part.split(marker)[1::2]), (*above, position))
    return places


def _is_shifted(one: Node, other: Node, shift: int, marker: str) -> bool:
    """Whether two nodes come from the same text, but for holes that are `shift` further on."""
    if type(one) is not type(other) or place(one) != place(other):
        return False
    if isinstance(one, dict):
        one, other = _entries(one), _entries(other)
    if isinstance(one, (list, tuple)):
        return len(one) == len(other) and all(map(_is_shifted, one, other, repeat(shift), repeat(marker)))
    parts = str(one).split(marker)
    parts[1::2] = [str(int(index) + shift) for index in parts[1::2]]
    return marker.join(parts) == str(other)
