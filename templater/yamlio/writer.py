"""Writes plain data as block YAML that every YAML 1.1 and 1.2 reader takes the same way.

PyYAML's emitter leaves `y` and `1e3` unquoted, which kubectl retypes, and gives up on a literal block for a tab, a
trailing space or an emoji. It is also several times slower than this.
"""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from templater.yamlio.scalars import WORDS

# Argo CD skips a whole file that holds this marker, so a value must not be able to put it there.
_ARGO_MARKER = "+argocd:skip-file-rendering"
_RESERVED = {word.lower() for word in WORDS} | {"=", "<<"}
_RETYPED = re.compile(
    r"[-+]?(?:[0-9.][0-9.:,]*(?:e[-+]?[0-9]+)?|0x[-+]?[0-9a-f]*|0[ob][-+]?[0-9]*|\.inf|\.nan|)"
    r"|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[t ].*)?"
)
_INDICATORS = frozenset("?:,[]{}#&*!|>'\"%@` ")
# Not `str.isprintable`, whose answer changes with Python's Unicode version, and the output's bytes with it.
_UNPRINTABLE = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069\\ud800-\\udfff\\ufeff\\ufffe\\uffff]")
_ESCAPES = {"\n": "\\n", "\t": "\\t", "\r": "\\r"}
_LONGEST_SIMPLE_KEY = 250  # readers stop looking for the colon after 1024 bytes


def _has_unprintable(value: str) -> bool:
    # No Python calls any of these printable, and most runs are spared compiling the pattern.
    return not value.isprintable() and bool(_UNPRINTABLE.search(value))


def _quoted(value: str) -> str:
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    if _has_unprintable(escaped):
        escaped = _UNPRINTABLE.sub(_escape, escaped)
    return '"' + escaped.replace(_ARGO_MARKER, "\\x2B" + _ARGO_MARKER[1:]) + '"'


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04X}"


def _is_plain(value: str) -> bool:
    lower = value.lower()
    return not (
        lower in _RESERVED
        or value[0] in _INDICATORS
        or value[-1] in " :"
        or ": " in value
        or " #" in value
        or value.startswith(("- ", "---", "..."))
        or "\xa0" in value
        or _has_unprintable(value)
        or _ARGO_MARKER in value
        or _RETYPED.fullmatch(lower.replace("_", ""))
    )


class _Spellings(dict[str, str]):
    """Each string as a scalar on one line. Manifests repeat their strings, so short ones are remembered."""

    def __missing__(self, value: str) -> str:
        spelling = value if _is_plain(value) else _quoted(value)
        if len(value) < 200:
            if len(self) > 50_000:
                self.clear()
            self[value] = spelling
        return spelling


_SPELLINGS = _Spellings()


def _scalar(value: Any, indent: str) -> str:
    if isinstance(value, str):
        return _multiline(value, indent) if "\n" in value else _SPELLINGS[value]
    if isinstance(value, float):
        # YAML 1.1 reads an exponent as a number only after a dot.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    return str(value) if type(value) is int else json.dumps(value)


def _multiline(value: str, indent: str) -> str:
    if value.isspace() or _ARGO_MARKER in value or _has_unprintable(value.replace("\n", "").replace("\t", "")):
        return _quoted(value)
    width = "2" if value[0] in " \t\n" else ""
    chomp = "+" if value.endswith("\n\n") else "" if value.endswith("\n") else "-"
    lines = value.removesuffix("\n").split("\n")
    return f"|{width}{chomp}\n" + "\n".join([line and indent + line for line in lines])


def _block(node: Any, lead: str, indent: str, write: Callable[[str], None]) -> None:
    """`lead` starts the first line, which may follow a dash, and `indent` the others."""
    deeper = indent + "  "
    spellings = _SPELLINGS
    if type(node) is dict:
        for key, value in node.items():
            name = spellings[key]
            if len(name) > _LONGEST_SIMPLE_KEY:
                name = f"? {name}\n{indent}"
            kind = type(value)
            if kind is str and "\n" not in value:
                write(f"{lead}{name}: {spellings[value]}\n")
            elif value and (kind is dict or kind is list):
                write(f"{lead}{name}:\n")
                _block(value, deeper, deeper, write)
            else:
                write(f"{lead}{name}: {_scalar(value, deeper)}\n")
            lead = indent
    else:
        for item in node:
            if item and type(item) in (dict, list):
                _block(item, lead + "- ", deeper, write)
            else:
                write(f"{lead}- {_scalar(item, deeper)}\n")
            lead = indent


def dump(data: Any) -> str:
    """One document of plain data, with keys in their order, no anchors and no folded lines."""
    if not data or type(data) not in (dict, list):
        return inline(data) + "\n"
    lines: list[str] = []
    _block(data, "", "", lines.append)
    return "".join(lines)


def dump_all(documents: Iterable[Any]) -> str:
    return "".join(f"---\n{dump(document)}" for document in documents)


def inline(data: Any) -> str:
    """Plain data on one line, for people to read."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(value)}" for key, value in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(inline, data)) + "]"
    return _SPELLINGS[data] if isinstance(data, str) else _scalar(data, "")


def dump_json(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
