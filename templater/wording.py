"""Phrases that messages share, and the search for the name that a user probably meant."""

import re
from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def visible(words: str) -> str:
    """A name with a newline or an escape in it must not write a line of its own to a terminal or a CI log."""
    if not words.isprintable():
        words = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in words)
    return inert(words)


def inert(lines: str) -> str:
    """Text that GitHub Actions cannot take for a command: `::` after a line's indentation, or `##[` anywhere."""
    if "::" in lines:
        lines = re.sub(r"(?<![^\r\n])([^\S\r\n]*)::", r"\1\\x3a:", lines)
    return lines.replace("##[", "##\\x5b")


def nearest(name: str, choices: Iterable[str]) -> str | None:
    """The choice most like `name`, if any is like it at all. Good for a hint; see `misspelt` for a verdict."""
    from difflib import get_close_matches

    names = list(choices)
    by_lower = {choice.lower(): choice for choice in names}
    close = get_close_matches(name.lower(), by_lower, n=1)
    return misspelt(name, names) or (by_lower[close[0]] if close else None)


def suggest(name: str, choices: Iterable[str]) -> str | None:
    """A hint for an unknown name: the nearest choice, else the choices."""
    names = list(choices)
    if match := nearest(name, names):
        return f"did you mean {match}?"
    return f"choose from {listed(names, 12)}" if names else None


def misspelt(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` differs from only by case, separators or a slip of the fingers."""
    typed = _folded(name)
    allowed = 0 if len(typed) < 3 else 1 if len(typed) < 9 else 2
    best = None
    for choice in choices:
        meant = _folded(choice)
        # `db1` beside `db2` is another name, not a slip.
        numbered = typed != meant and typed.rstrip("0123456789") == meant.rstrip("0123456789")
        if choice != name and not numbered and (slips := _slips(typed, meant, allowed)) <= allowed:
            best, allowed = choice, slips - 1
    return best


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _slips(a: str, b: str, most: int) -> int:
    """How many letters were added, dropped, changed or swapped; any count above `most` is `most + 1`."""
    if a == b:
        return 0
    if most <= 0 or abs(len(a) - len(b)) > most:
        return most + 1
    same = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[same:], b[same:]
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return 1 + min(_slips(x, y, most - 1) for x, y in rests)
