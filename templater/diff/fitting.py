"""Markdown that quotes users' text, and fits it into a given number of characters."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from templater.wording import counted, visible

_NOTE_ROOM = 60  # for the words that say how much was cut


class Mention(NamedTuple):
    """An object in a list, under a label such as a rule's name."""

    label: str
    place: str
    kind: str
    name: str


def span(words: str) -> str:
    """Text as inline code, in which nothing is markup or a mention."""
    pad = " " if "`" in words else ""
    return f"{_quote(words, 1)}{pad}{visible(words)}{pad}{_quote(words, 1)}"


def fenced(lines: str) -> str:
    """Lines as a block that is coloured as a diff."""
    return f"{_quote(lines, 3)}diff\n{lines}\n{_quote(lines, 3)}\n"


def _quote(words: str, shortest: int) -> str:
    """A run of backticks longer than any inside, so that the text cannot end its own quoting."""
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", words)), default=0))


def fair_share(sizes: Sequence[int], room: int) -> int:
    """The most that any one may take, if the small ones get all they need and the others share the rest equally."""
    for served, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - served)
        if size > share:
            return share
        room -= size
    return max(sizes, default=0)


def how_many_fit(sizes: Iterable[int], room: int) -> int:
    """How many fit, taken from the first on."""
    return bisect_right(list(accumulate(sizes)), room)


def shortened(text: str, room: int) -> str:
    """The lines that fit, and a count of the others."""
    if len(text) <= room:
        return text
    start = text[: max(0, room - _NOTE_ROOM)]
    kept = start.rpartition("\n")[0] or start
    left_out = text.count("\n", len(kept))
    return f"{kept}\n  … {counted(left_out, 'more line')}" if left_out else f"{kept}…"


def compact_list(mentions: Sequence[Mention], room: int) -> str:
    """Every name once, in a line for each kind. Only if the names alone exceed `room` are the longest lines cut."""
    by_environment = "".join(_line(head, names) for head, names in _groups(mentions, with_places=True).items())
    if len(by_environment) <= room:
        return by_environment
    groups = _groups(mentions, with_places=False)
    share = fair_share([len(_line(head, names)) for head, names in groups.items()], room - _NOTE_ROOM)
    lines = [_line_within(head, names, share) for head, names in groups.items()]
    fitting = how_many_fit(map(len, lines), room - _NOTE_ROOM)
    rest = f"- and {counted(len(lines) - fitting, 'more kind')}\n" if fitting < len(lines) else ""
    return "".join(lines[:fitting]) + rest


def _groups(mentions: Sequence[Mention], *, with_places: bool) -> dict[str, list[str]]:
    """The names under each line's head."""
    places: dict[tuple[str, str, str], list[str]] = {}
    for label, place, kind, name in mentions:
        places.setdefault((label, kind, name), []).append(place.partition("/")[0])
    groups: dict[tuple[str, str, str], dict[str, int]] = {}
    for (label, kind, name), environments in places.items():
        where = ", ".join(sorted(set(environments) - {""})) if with_places else ""
        groups.setdefault((label, kind, where), {})[name] = len(environments)
    return {
        _head(label, sum(counts.values()), kind, where): list(counts) for (label, kind, where), counts in groups.items()
    }


def _head(label: str, count: int, kind: str, where: str) -> str:
    place = f" in {span(where)}" if where else ""
    return f"- {label}{count:,} {span(kind)}{place}"


def _line(head: str, names: Sequence[str], more: int = 0) -> str:
    if not names:
        return f"{head}\n"
    rest = f" and {counted(more, 'more name')}" if more else ""
    return f"{head}: {span(' '.join(names))}{rest}\n"


def _line_within(head: str, names: Sequence[str], room: int) -> str:
    if len(whole := _line(head, names)) <= room:
        return whole
    fitting = how_many_fit((len(visible(name)) + 1 for name in names), room - len(head) - _NOTE_ROOM)
    return _line(head, names[:fitting], more=len(names) - fitting)
