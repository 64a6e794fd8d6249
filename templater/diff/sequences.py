"""The differences between two sequences in near linear time, by patience sorting. difflib's takes quadratic time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Each round reads every item at most once, so this bounds the time. What is left after it counts as replaced.
_MOST_ROUNDS = 8

Pair = tuple[int, int]


class Edit(NamedTuple):
    """The old positions that give way to the new ones. Either may be empty."""

    old: range
    new: range


def edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    """What turns `old` into `new`, in order. Everything between two edits is equal."""
    return _edits(old, new, Edit(range(len(old)), range(len(new))), _MOST_ROUNDS)


def _edits(old: Sequence[str], new: Sequence[str], span: Edit, rounds: int) -> Iterator[Edit]:
    was, now = _without_equal_ends(old, new, span)
    anchors = _longest_rising(_pairs(old, new, Edit(was, now))) if was and now and rounds else []
    if not anchors:
        if was or now:
            yield Edit(was, now)
        return
    old_start, new_start = was.start, now.start
    for old_stop, new_stop in (*anchors, (was.stop, now.stop)):
        if (old_start, new_start) != (old_stop, new_stop):
            yield from _edits(old, new, Edit(range(old_start, old_stop), range(new_start, new_stop)), rounds - 1)
        old_start, new_start = old_stop + 1, new_stop + 1


def _without_equal_ends(old: Sequence[str], new: Sequence[str], span: Edit) -> Edit:
    was, now = span
    while was and now and old[was[0]] == new[now[0]]:
        was, now = was[1:], now[1:]
    while was and now and old[was[-1]] == new[now[-1]]:
        was, now = was[:-1], now[:-1]
    return Edit(was, now)


def _pairs(old: Sequence[str], new: Sequence[str], span: Edit) -> list[Pair]:
    """The positions of the items that each side has once. Without any, the copies of an item are paired in turn."""
    before, after = _positions(old, span.old), _positions(new, span.new)
    shared = [(positions, after[item]) for item, positions in before.items() if item in after]
    unique = [(was, now) for was, now in shared if len(was) == len(now) == 1]
    return sorted(pair for was, now in unique or shared for pair in zip(was, now, strict=False))


def _positions(items: Sequence[str], span: range) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position in span:
        positions.setdefault(items[position], []).append(position)
    return positions


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    """The most pairs, of a list in the old order, that are in the new order too."""
    ends: list[int] = []
    lengths = []
    for _, position in pairs:
        length = bisect_left(ends, position)
        ends[length : length + 1] = [position]
        lengths.append(length + 1)
    chosen: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chosen):
            chosen.append(pair)
    return chosen[::-1]
