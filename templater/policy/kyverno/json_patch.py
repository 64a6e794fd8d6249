"""patchesJson6902, with the leniencies that Kyverno adds to RFC 6902."""

import itertools
import re
from typing import Any

from templater.edits.json_patch import OPERATIONS, Leniency, json_patch
from templater.policy.kyverno.functions import as_text
from templater.policy.kyverno.variables import Value, Variables, split
from templater.yamlio.convert import located
from templater.yamlio.nodes import Map, Node, Seq, origin, place, placed, text
from templater.yamlio.reader import Bare, parse
from templater.yamlio.scalars import unquoted
from templater.yamlio.shape import ConfigField

_MARKER = "\ufdd0"
_SLOT = re.compile(f"{_MARKER}([0-9]+){_MARKER}")
"""Stands for a variable, by its number, while the text is parsed."""
_LENIENCY = Leniency(add_makes_parents=True, remove_may_miss=True, negative_indexes=True, value_defaults_to_null=True)


class JsonPatch:
    """Kyverno pastes variables into the text. We fill them in after parsing, which gives the same for any ordinary
    value and leaves a quote or a newline in one harmless."""

    def __init__(self, field: ConfigField) -> None:
        source, at = field.text(), field.at
        parts = split(source.replace(_MARKER, ""), at)
        self._values: list[Value] = [part for part in parts if not isinstance(part, str)]
        numbers = itertools.count()
        skeleton = "".join(part if isinstance(part, str) else f"{_MARKER}{next(numbers)}{_MARKER}" for part in parts)
        # A block of text starts on the line after its key.
        first = (at.line or 0) + (1 if "\n" in source else 0)
        documents = parse(skeleton, lambda line: at._replace(line=first + line), _MARKER)
        self._operations = ConfigField(documents[0].root if documents else None, at, field.path).items()
        for operation in self._operations:
            if _MARKER not in operation["op"].text():
                operation["op"].choice(OPERATIONS)
            operation["path"].text()

    def __call__(self, tree: Node, variables: Variables) -> Node:
        values = [value(variables) for value in self._values]
        filled = (ConfigField(_fill(item.node, values), item.at, item.path) for item in self._operations)
        return json_patch(tree, filled, hint="guard the rule with a precondition", leniency=_LENIENCY)


def _fill(node: Node, values: list[Any]) -> Node:
    if isinstance(node, dict):
        return placed(Map((_fill_text(key, values), _fill(item, values)) for key, item in node.items()), place(node))
    if isinstance(node, list):
        return placed(Seq(_fill(item, values) for item in node), place(node))
    if not isinstance(node, Bare):
        return _fill_text(node, values) if isinstance(node, str) else node
    if (whole := _SLOT.fullmatch(node)) and not isinstance(values[int(whole[1])], str):
        return located(values[int(whole[1])], node.at)
    return unquoted(str(_fill_text(node, values)), node.at)


def _fill_text(node: str, values: list[Any]) -> str:
    if _MARKER not in node:
        return node
    return text(_SLOT.sub(lambda match: as_text(values[int(match[1])]), node), origin(node))
