"""patchesJson6902, with the leniencies that Kyverno adds to RFC 6902."""

import re
from typing import Any

import jsonpatch
from jsonpointer import JsonPointer, JsonPointerException

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.policy.kyverno.variables import Value, Variables, as_text, split
from templater.yamlio.convert import located
from templater.yamlio.nodes import Map, Node, Seq, is_boolean, origin, place, placed, text
from templater.yamlio.reader import Bare, parse
from templater.yamlio.scalars import unquoted
from templater.yamlio.shape import ConfigField

_MARKER = "\ufdd0"
_OPERATIONS = ("add", "remove", "replace", "move", "copy", "test")


class JsonPatch:
    """Kyverno pastes variables into the text. We fill them in after parsing, which gives the same for any ordinary
    value and leaves a quote or a newline in one harmless."""

    def __init__(self, field: ConfigField) -> None:
        source, at = field.text(), field.at
        parts = split(source.replace(_MARKER, ""), at)
        self._values: list[Value] = [part for part in parts if not isinstance(part, str)]
        numbers = iter(range(len(parts)))
        skeleton = "".join(part if isinstance(part, str) else f"{_MARKER}{next(numbers)}{_MARKER}" for part in parts)
        first = (at.line or 0) + ("\n" in source)
        documents = parse(skeleton, lambda line: at._replace(line=first + line), _MARKER)
        self._operations = ConfigField(documents[0].root if documents else None, at, field.path).items()
        for operation in self._operations:
            if _MARKER not in operation["op"].text():
                operation["op"].choice(_OPERATIONS)
            operation["path"].text()

    def __call__(self, tree: Node, variables: Variables) -> Node:
        values = [value(variables) for value in self._values]
        tree = _copy(tree)
        for operation in self._operations:
            filled = ConfigField(_fill(operation.node, values), operation.at, operation.path)
            tree = _apply(tree, filled)
        return tree


def _fill(node: Node, values: list[Any]) -> Node:
    if isinstance(node, dict):
        return placed(Map((_fill_text(key, values), _fill(item, values)) for key, item in node.items()), place(node))
    if isinstance(node, list):
        return placed(Seq(_fill(item, values) for item in node), place(node))
    if not isinstance(node, Bare):
        return _fill_text(node, values) if isinstance(node, str) else node
    if (whole := re.fullmatch(f"{_MARKER}([0-9]+){_MARKER}", node)) and not isinstance(values[int(whole[1])], str):
        return located(values[int(whole[1])], node.at)
    return unquoted(str(_fill_text(node, values)), node.at)


def _fill_text(node: str, values: list[Any]) -> str:
    if _MARKER not in node:
        return node
    return text(re.sub(f"{_MARKER}([0-9]+){_MARKER}", lambda match: as_text(values[int(match[1])]), node), origin(node))


def _copy(node: Node) -> Node:
    """jsonpatch changes a tree in place, and ours share subtrees."""
    if isinstance(node, dict):
        return placed(Map({key: _copy(item) for key, item in node.items()}), place(node))
    return placed(Seq(map(_copy, node)), place(node)) if isinstance(node, list | tuple) else node


def _apply(tree: Node, operation: ConfigField) -> Node:
    verb, path = operation["op"].choice(_OPERATIONS), operation["path"].text()
    try:
        steps = JsonPointer(str(path)).parts
        parent = _descend(tree, steps, operation.at, create=verb == "add")
        if verb == "remove" and _child(parent, steps[-1]) is _MISSING:
            return tree
        if verb == "test" and is_boolean(_child(parent, steps[-1])) != is_boolean(operation["value"].node):
            raise ValueError  # to Python, false is 0
        change = {"value": None, **operation.map(), "op": verb, "path": JsonPointer.from_parts(steps).path}
        if verb == "add" and isinstance(parent, dict):
            parent.setdefault(text(steps[-1], operation.at), None)  # so that the new key knows its line
        result = jsonpatch.JsonPatch([change]).apply(tree, in_place=True)
        if isinstance(result, dict):
            return result
    except (jsonpatch.JsonPatchException, JsonPointerException, LookupError, TypeError, ValueError):
        pass  # their messages show the object, which may be a Secret
    problem = "does not have the expected value" if verb == "test" else "is not in the object"
    raise TemplaterError(f"cannot {verb} {path}: it {problem}", operation.at, "guard the rule with a precondition")


_MISSING = object()


def _child(node: Node, step: str) -> Node:
    if isinstance(node, list):
        return node[int(step)] if step.isdecimal() and int(step) < len(node) else _MISSING
    return node.get(step, _MISSING) if isinstance(node, dict) else _MISSING


def _is_index(step: str) -> bool:
    return re.fullmatch("-|-?[0-9]+", step) is not None


def _descend(node: Node, steps: list[str], at: Origin, create: bool) -> Node:
    """The parent of the last step. Negative indexes in `steps` are made plain on the way."""
    for depth, step in enumerate(steps):
        last = depth == len(steps) - 1
        if isinstance(node, list) and re.fullmatch("-[0-9]+", step):
            index = len(node) + int(step) + (last and create)
            steps[depth] = step = str(index) if index >= 0 else "0" if create and not node else step
        if last:
            break
        child = _child(node, step)
        if create and (child is _MISSING or child is None):
            child = Seq() if _is_index(steps[depth + 1]) else Map()
            child.at = at
            if isinstance(node, dict):
                node[text(step, at)] = child
            elif isinstance(node, list) and step in ("-", str(len(node))):
                steps[depth] = str(len(node))
                node.append(child)
        node = child
    return node
