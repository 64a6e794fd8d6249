"""Writes plain data as block YAML that every YAML 1.1 and 1.2 reader takes the same way.

PyYAML's emitter leaves `y` and `1e3` unquoted, which kubectl retypes, and gives up on a literal block for a tab, a
trailing space or an emoji. It is also several times slower than this.
"""

import json
import re
from collections.abc import Iterable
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


_SHORT: dict[str, str] = {}
"""How short strings of one line are spelt, as a key or as a value. Manifests repeat them endlessly."""


def _one_line(value: str) -> str:
    spelling = value if _is_plain(value) else _quoted(value)
    if len(spelling) <= _LONGEST_SIMPLE_KEY and "\n" not in value:
        if len(_SHORT) > 50_000:
            _SHORT.clear()
        _SHORT[value] = spelling
    return spelling


def _key(key: str, indent: str) -> str:
    name = _one_line(key)
    return name if len(name) <= _LONGEST_SIMPLE_KEY else f"? {name}\n{indent}"


def _scalar(value: Any, indent: str) -> str:
    if isinstance(value, str):
        return _multiline(value, indent) if "\n" in value else _SHORT.get(value) or _one_line(value)
    if isinstance(value, float):
        # YAML 1.1 reads an exponent as a number only after a dot.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    if isinstance(value, bool):
        return "true" if value else "false"
    return json.dumps(value)


def _multiline(value: str, indent: str) -> str:
    if value.isspace() or _ARGO_MARKER in value or _has_unprintable(value.replace("\n", "").replace("\t", "")):
        return _quoted(value)
    width = "2" if value[0] in " \t\n" else ""
    chomp = "+" if value.endswith("\n\n") else "" if value.endswith("\n") else "-"
    lines = value.removesuffix("\n").split("\n")
    return f"|{width}{chomp}\n" + "\n".join([line and indent + line for line in lines])


def _block(node: Any, lead: str, indent: str, lines: list[str]) -> None:
    """Adds to `lines`. `lead` starts the first, which may follow a dash, and `indent` the others."""
    deeper = indent + "  "
    if type(node) is dict:
        for key, value in node.items():
            name = _SHORT.get(key) or _key(key, indent)
            kind = type(value)
            if kind is str:
                lines.append(f"{lead}{name}: {_SHORT.get(value) or _scalar(value, deeper)}\n")
            elif (kind is dict or kind is list) and value:
                lines.append(f"{lead}{name}:\n")
                _block(value, deeper, deeper, lines)
            else:
                lines.append(f"{lead}{name}: {value if kind is int else _scalar(value, deeper)}\n")
            lead = indent
    else:
        for item in node:
            if (type(item) is dict or type(item) is list) and item:
                _block(item, lead + "- ", deeper, lines)
            else:
                lines.append(f"{lead}- {_scalar(item, deeper)}\n")
            lead = indent


def dump(data: Any) -> str:
    """One document of plain data, with keys in their order, no anchors and no folded lines."""
    if not data or type(data) not in (dict, list):
        return inline(data) + "\n"
    lines: list[str] = []
    _block(data, "", "", lines)
    return "".join(lines)


def dump_all(documents: Iterable[Any]) -> str:
    return "".join(f"---\n{dump(document)}" for document in documents)


def inline(data: Any) -> str:
    """Plain data on one line, for people to read."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(value)}" for key, value in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(inline, data)) + "]"
    return _one_line(data) if isinstance(data, str) else _scalar(data, "")


def dump_json(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
