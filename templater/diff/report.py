"""A diff as text for a terminal, and as Markdown for a pull request."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from templater.diff.compare import MISSING, FieldChange, Named, ObjectChange
from templater.diff.sequences import edits
from templater.wording import counted, listed, visible
from templater.yamlio.writer import dump, inline

_IMMUTABLE = "! the selector is immutable: the API server refuses this change unless the object is deleted first"
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_COLOURS = {"+": "\x1b[32m", "-": "\x1b[31m", "!": "\x1b[1;33m"}
_COMMENT_LIMIT = 60_000  # GitHub refuses a comment of more than 65,536 characters


def summary(changes: Sequence[ObjectChange]) -> str:
    counts = Counter[str](change.verb for change in changes)
    parts = [f"{counts[verb]:,} {verb}" for verb in _SIGNS if counts[verb]]
    return f"{counted(len(changes), 'object')}: {', '.join(parts)}" if changes else "no changes"


def _step(step: str | int, own_name: str | None) -> str:
    if isinstance(step, Named) and step == own_name:
        return "[<its name>]"
    return f"[{step}]" if isinstance(step, Named | int) else f".{step}"


def _shown(value: object) -> str:
    return dump(value)[:-1] if isinstance(value, dict | list) else inline(value)


def _text_lines(old: list[str], new: list[str]) -> Iterator[str]:
    """The changed lines, with one equal line on each side. `…` starts each run of them."""

    def marked(sign: str, lines: list[str]) -> Iterator[str]:
        return (f"{sign}   {visible(line)}" for line in lines)

    end = None
    for was, now in edits(old, new):
        if end is not None and was.start - end <= 2:
            yield from marked(" ", old[end : was.start])
        else:
            yield from marked(" ", [] if end is None else [old[end]])
            yield "    …"
            yield from marked(" ", old[max(0, was.start - 1) : was.start])
        yield from marked("-", old[was.start : was.stop])
        yield from marked("+", new[now.start : now.stop])
        end = was.stop
    if end is not None:
        yield from marked(" ", old[end : end + 1])


def _field_lines(change: FieldChange, own_name: str | None = None) -> Iterator[str]:
    """Each starts with a space, `-`, `+` or `!`."""
    yield "  " + visible("".join(_step(step, own_name) for step in change.path).removeprefix("."))
    if isinstance(change.old, str) and isinstance(change.new, str) and "\n" in change.old + change.new:
        yield from _text_lines(change.old.split("\n"), change.new.split("\n"))
    else:
        for sign, value in (("-", change.old), ("+", change.new)):
            if value is not MISSING:
                shown = "(hidden)" if change.hidden else _shown(value)
                yield from (f"{sign}   {visible(line)}" for line in shown.split("\n"))
    if change.immutable:
        yield _IMMUTABLE


def _blocks(change: ObjectChange, own_name: str | None = None) -> list[str]:
    blocks = ["\n".join(_field_lines(field, own_name)) for field in change.fields]
    return blocks or ["  (only the file's name, comments or order)"] * (change.verb == "changed")


def as_text(changes: Sequence[ObjectChange], colour: bool) -> str:
    lines = []
    for change in changes:
        place = f" in {change.place}" if change.place else ""
        lines.append(visible(f"{_SIGNS[change.verb]} {change.manifest.ref} {change.verb}{place}"))
        lines += (f"  {line}" for block in _blocks(change) for line in block.split("\n"))
    codes = (_COLOURS.get(line[0] if line[0] != " " else line[2]) if colour else None for line in lines)
    return "".join(f"{code}{line}\x1b[0m\n" if code else f"{line}\n" for line, code in zip(lines, codes, strict=True))


def _code(words: str, shortest: int = 1) -> str:
    """A run of backticks longer than any inside, so that the text cannot end its own quoting."""
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", words)), default=0))


def _span(words: str) -> str:
    pad = " " if "`" in words else ""
    return f"{_code(words)}{pad}{visible(words)}{pad}{_code(words)}"


def as_markdown(changes: Sequence[ObjectChange]) -> str:
    """A change that several objects share is shown once, with the objects that have it."""
    holders: dict[str, list[str]] = {}
    for change in changes:
        name = _span(f"{change.place} {change.manifest.ref}".strip())
        whole = f"{_SIGNS[change.verb]} {visible(change.manifest.kind)} {change.verb}"
        for block in _blocks(change, change.manifest.name) or [whole]:
            holders.setdefault(block, []).append(name)
    sections: dict[tuple[str, ...], list[str]] = {}
    for block, names in holders.items():
        sections.setdefault(tuple(names), []).append(block)
    ordered = sorted(sections.items(), key=lambda section: (_IMMUTABLE not in "".join(section[1]), -len(section[0])))
    parts, left_out = [f"### Rendered manifests: {summary(changes)}\n"], 0
    size = 0
    for group, blocks in ordered:
        body = "\n".join(blocks)
        heading = group[0] if len(group) == 1 else f"**{counted(len(group), 'object')}:** {listed(group, 20)}"
        part = f"{heading}\n\n{_code(body, 3)}diff\n{body}\n{_code(body, 3)}\n"
        if size + len(part) > _COMMENT_LIMIT:
            left_out += len(blocks)
        else:
            parts.append(part)
            size += len(part) + 1
    if left_out:
        parts.append(f"{counted(left_out, 'more change')} did not fit here; `templater diff` shows all.\n")
    return "\n".join(parts)
