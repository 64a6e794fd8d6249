"""The functions that Kyverno adds to JMESPath, as far as we have them."""

import base64
import json
import re
from collections.abc import Callable
from typing import Any

from jmespath.functions import Functions

from templater.policy.kyverno.patterns import glob
from templater.regex import compile_regex, group, replace_all
from templater.yamlio.convert import plain
from templater.yamlio.nodes import spell


def as_text(value: Any) -> str:
    """A value as it reads inside a string: text as it is, and anything else as the compact JSON of Go."""
    if isinstance(value, str):
        return value
    return json.dumps(plain(value), separators=(",", ":"), sort_keys=True, ensure_ascii=False)


def _expand(match: Any, template: str) -> str:
    """Go's replacement syntax: `$1`, `${1}`, `$name` and `$$`. An unknown or unmatched group is empty."""

    def expand(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        return "$" if name is None else group(match, name) or ""

    return re.sub(r"\$(?:\$|\{(\w+)\}|(\w+))", expand, template)


def _respelt(text: str, *changes: Callable[[str], str]) -> str:
    """Go changes case letter for letter, so `ß` is never `SS`. Each takes the first change that gives one letter."""
    return "".join(next((new for change in changes if len(new := change(old)) == 1), old) for old in text)


def _folded(text: str) -> str:
    return _respelt(text, str.casefold, str.lower)


# The JMESPath types that a parameter takes.
_TEXT, _SCALAR, _NUMBER, _MAP = ["string"], ["string", "number"], ["number"], ["object"]
_ANY: list[str] = []
_ADDED: dict[str, tuple[Callable[..., Any], list[list[str]]]] = {
    "base64_decode": (lambda text: base64.b64decode(text, validate=True).decode(), [_TEXT]),
    "base64_encode": (lambda text: base64.b64encode(text.encode()).decode(), [_TEXT]),
    "compare": (lambda a, b: (a > b) - (a < b), [_TEXT, _TEXT]),
    "equal_fold": (lambda a, b: _folded(a) == _folded(b), [_TEXT, _TEXT]),
    "label_match": (lambda wanted, labels: wanted.items() <= labels.items(), [_MAP, _MAP]),
    "parse_json": (json.loads, [_TEXT]),
    "pattern_match": (lambda pattern, text: glob(pattern, spell(text)), [_TEXT, _SCALAR]),
    "regex_match": (lambda pattern, text: compile_regex(pattern).search(spell(text)) is not None, [_TEXT, _SCALAR]),
    "regex_replace_all": (
        lambda pattern, text, new: replace_all(pattern, spell(text), lambda match: _expand(match, spell(new))),
        [_TEXT, _SCALAR, _SCALAR],
    ),
    "regex_replace_all_literal": (
        lambda pattern, text, new: replace_all(pattern, spell(text), lambda _: spell(new)),
        [_TEXT, _SCALAR, _SCALAR],
    ),
    "replace": (lambda text, old, new, count: text.replace(old, new, int(count)), [_TEXT, _TEXT, _TEXT, _NUMBER]),
    "replace_all": (str.replace, [_TEXT, _TEXT, _TEXT]),
    "split": (lambda text, separator: text.split(separator) if separator else list(text), [_TEXT, _TEXT]),
    "to_lower": (lambda text: "".join(letter.lower()[0] for letter in text), [_TEXT]),
    "to_string": (as_text, [_ANY]),  # the library's own keeps the order of keys, and escapes letters
    "to_upper": (lambda text: _respelt(text, str.upper, str.title), [_TEXT]),
    "trim": (str.strip, [_TEXT, _TEXT]),
    "trim_prefix": (str.removeprefix, [_TEXT, _TEXT]),
    "truncate": (lambda text, length: text[: max(0, int(length))], [_TEXT, _NUMBER]),
}


def _entry(function: Callable[..., Any], parameters: list[list[str]]) -> dict[str, Any]:
    return {"function": lambda _, *args: function(*args), "signature": [{"types": types} for types in parameters]}


FUNCTIONS: Any = Functions()
FUNCTIONS.FUNCTION_TABLE = FUNCTIONS.FUNCTION_TABLE | {name: _entry(*added) for name, added in _ADDED.items()}
