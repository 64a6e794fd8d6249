"""Reads one version of a document cheaply, given the text and data of another: only what differs is parsed."""

import re
from functools import cache
from typing import Any

from templater.errors import TemplaterError
from templater.yamlio.convert import plain
from templater.yamlio.reader import read


def read_revision(text: str, known_text: str, known: dict[str, Any]) -> dict[str, Any] | None:
    """The data of `text`, sharing parts with `known`, which the writer made `known_text` of.

    None if `text` is not laid out as the writer lays a map out, and so has to be read whole.
    """
    if "\n---" in text or "\n..." in text:
        return None
    try:
        return _map("\n" + text.removesuffix("\n"), "\n" + known_text.removesuffix("\n"), known, depth=0)
    except TemplaterError:
        return None


@cache
def _before_a_key(depth: int) -> re.Pattern[str]:
    return re.compile(f"\n(?={'  ' * depth}[^-\\s#:])")


def _map(text: str, known_text: str, known: dict[str, Any], depth: int) -> dict[str, Any] | None:
    """Both texts start with a line end, and lack their last one."""
    before, *entries = _before_a_key(depth).split(text)
    _, *known_entries = _before_a_key(depth).split(known_text)
    has_other_content = any(line.strip() and not line.startswith("#") for line in before.split("\n"))
    if has_other_content or not entries or len(known_entries) != len(known):
        return None
    by_first_line = {entry.partition("\n")[0]: (entry, key) for entry, key in zip(known_entries, known, strict=True)}
    result: dict[str, Any] = {}
    for entry in entries:
        first_line = entry.partition("\n")[0]
        known_entry, key = by_first_line.get(first_line, ("", ""))
        if entry == known_entry:
            result[key] = known[key]
            continue
        below = None
        if known_entry and isinstance(known[key], dict):
            below = _map(entry[len(first_line) :], known_entry[len(first_line) :], known[key], depth + 1)
        if (fields := {key: below} if below is not None else _parsed(entry)) is None:
            return None
        result |= fields
    return result


def _parsed(entry: str) -> dict[str, Any] | None:
    documents = read(entry + "\n", "entry.yaml")
    return plain(documents[0].root) if len(documents) == 1 and isinstance(documents[0].root, dict) else None
