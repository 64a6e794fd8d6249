"""A JSON Schema for editors, derived from a chart's values.yaml and its comments."""

import re
from typing import Any

from templater.yamlio.convert import plain
from templater.yamlio.nodes import Node, Unresolved, is_boolean, origin
from templater.yamlio.tags import as_typed

_TRAILING_COMMENT = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\S#*|\s(?!#))*+\s#+(.*)""")


def derive_schema(defaults: dict[str, Node], source: str) -> dict[str, Any]:
    """Offers completion and hover text, and forbids no key, as a template may read keys that have no default."""
    lines = source.replace("\r\n", "\n").split("\n")
    return {"$schema": "http://json-schema.org/draft-07/schema#", **_schema(defaults, lines, 0), "type": "object"}


def _schema(node: Node, lines: list[str], parent_line: int) -> dict[str, Any]:
    # Null removes any key, and a number may stand for a string (a tag) or a string for a number (25%).
    if node is None or isinstance(node, Unresolved):
        return {}
    if node in ([], {}):
        # An empty default does not show the form: charts often take a list or a map by name alike.
        forms = ["array", "object"] if isinstance(node, list) else ["object", "array"]
        return {"type": [*forms, "null"], "default": plain(node)}
    if not isinstance(node, dict):
        types = ["array"] if isinstance(node, list) else ["boolean"] if is_boolean(node) else ["string", "number"]
        return {"type": [*types, "null"], "default": plain(as_typed(node))}
    properties = {}
    for key, value in node.items():
        at = origin(key)
        line = at.line if at and at.line else parent_line
        comment = _comment(lines, line - 1) if line != parent_line else ""
        properties[str(key)] = ({"description": comment} if comment else {}) | _schema(value, lines, line)
    return {"type": ["object", "null"], "properties": properties}


def _comment(lines: list[str], index: int) -> str:
    """The comment lines right above a key, and the comment after it."""
    if index >= len(lines):
        return ""
    indent = lines[index][: len(lines[index]) - len(lines[index].lstrip())]
    first = index
    while first and lines[first - 1].startswith(indent + "#") and "yaml-language-server:" not in lines[first - 1]:
        first -= 1
    parts = [re.sub(r"^\s*#+ ?(-- )?", "", line).rstrip() for line in lines[first:index]]
    if trailing := _TRAILING_COMMENT.fullmatch(lines[index]):
        parts.append(trailing[1].strip())
    return "\n".join(parts).strip()
