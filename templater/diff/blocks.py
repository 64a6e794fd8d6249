"""The lines that show a change. Each starts with a space, `-` or `+`."""

from collections.abc import Iterator

from templater.diff.compare import HIDDEN, MISSING, FieldChange, Named
from templater.diff.crds import CrdChange
from templater.diff.review import Change
from templater.diff.sequences import edits
from templater.origins import Path
from templater.wording import counted, listed, visible
from templater.yamlio.writer import dump, inline

_MOST_FIELDS_REMOVED = 12
_MOST_FIELDS_ADDED = 4


def blocks_of(change: Change, own_name: str | None = None) -> list[str]:
    """A text for each part of a change. A list item called `own_name` reads alike in every object."""
    if change.verb == "removed":
        return []
    if change.verb == "added" and not change.moved_from:
        return ["\n".join(_value_lines("+", change.body))]
    blocks = [f"  (moved from {visible(change.moved_from)})"] if change.moved_from else []
    blocks += ("\n".join(_field_lines(field, own_name)) for field in change.fields)
    if change.crd and (summary := "\n".join(_crd_lines(change.crd))):
        return [*blocks, summary]
    return blocks or ["  (only the file's name, comments, order or nulls)"]


def field_name(path: Path, own_name: str | None = None) -> str:
    """Such as `spec.containers[web].args[0]`."""
    return "".join(_step(step, own_name) for step in path).removeprefix(".")


def _step(step: str | int, own_name: str | None) -> str:
    if isinstance(step, Named) and step == own_name:
        return "[<its name>]"
    return f"[{step}]" if isinstance(step, Named | int) else f".{step}"


def _value_lines(sign: str, value: object) -> Iterator[str]:
    shown = dump(value)[:-1] if isinstance(value, dict | list) else inline(value)
    return (f"{sign}   {visible(line)}" for line in shown.split("\n"))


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


def _field_lines(change: FieldChange, own_name: str | None) -> Iterator[str]:
    yield "  " + visible(field_name(change.path, own_name))
    if isinstance(change.old, str) and isinstance(change.new, str) and "\n" in change.old + change.new:
        yield from _text_lines(change.old.split("\n"), change.new.split("\n"))
        return
    for sign, value in (("-", change.old), ("+", change.new)):
        if value is not MISSING:
            yield from [f"{sign}   {HIDDEN}"] if change.hidden else _value_lines(sign, value)


def _crd_lines(crd: CrdChange) -> Iterator[str]:
    for sign, versions in (("-", crd.versions_removed), ("+", crd.versions_added)):
        yield from (visible(f"{sign} version {version}") for version in versions)
    for sign, fields, most in (
        ("-", crd.fields_removed, _MOST_FIELDS_REMOVED),
        ("+", crd.fields_added, _MOST_FIELDS_ADDED),
    ):
        for version, names in fields.items():
            yield visible(f"{sign} {counted(len(names), 'field')} in {version}: {listed(names, most)}")
    if crd.other_changes:
        yield f"  {counted(crd.other_changes, 'other change')}"
