"""RFC 6902 operations on a tree with origins."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import jsonpatch
from jsonpointer import JsonPointer, JsonPointerException

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Map, Node, Seq, is_boolean, place, placed, text
from templater.yamlio.shape import ConfigField

OPERATIONS = ("add", "remove", "replace", "move", "copy", "test")

_MISSING = object()


class Leniency(NamedTuple):
    """What to allow that RFC 6902 refuses."""

    add_makes_parents: bool = False
    remove_may_miss: bool = False
    negative_indexes: bool = False
    value_defaults_to_null: bool = False


STRICT = Leniency()


class FailedTest(TemplaterError):
    """A `test` operation found another value."""


def json_patch(tree: Node, operations: Iterable[ConfigField], *, hint: str, leniency: Leniency = STRICT) -> Node:
    """A patched copy of `tree`. An operation that does not fit it is an error at its own line, with `hint`."""
    for operation in operations:
        verb = operation["op"].choice(OPERATIONS)
        path = operation["path"].text()
        needs_value = verb in ("add", "replace", "test") and not leniency.value_defaults_to_null
        if needs_value and "value" not in operation.map():
            raise operation["value"].error("is required", "add it here")
        try:
            tree = _apply(tree, verb, str(path), operation, leniency)
        except (jsonpatch.JsonPatchException, JsonPointerException, LookupError, TypeError, ValueError):
            # Their messages show the object, which may be a Secret.
            tree = None
        if not isinstance(tree, dict):
            if verb == "test":
                raise FailedTest(f"cannot test {path}: it does not have the expected value", operation.at, hint)
            raise TemplaterError(f"cannot {verb} {path}: it is not in the object", operation.at, hint)
    return tree


def _copied_along(node: Node, steps: list[str]) -> Node:
    """A tree whose containers on the way to `steps` are its own: jsonpatch changes them, and our trees share."""
    if not steps:
        return node
    if isinstance(node, dict):
        copy = placed(Map(node), place(node))
        if steps[0] in node:
            copy[steps[0]] = _copied_along(node[steps[0]], steps[1:])
        return copy
    if isinstance(node, list | tuple):  # a step may count from the end, so any item may be meant
        return placed(Seq(_copied_along(item, steps[1:]) for item in node), place(node))
    return node


def _apply(tree: Node, verb: str, path: str, operation: ConfigField, leniency: Leniency) -> Node:
    steps = JsonPointer(path).parts
    tree = _copied_along(tree, steps)
    if verb == "move":
        tree = _copied_along(tree, JsonPointer(operation["from"].node).parts)
    parent, steps = _descend(tree, steps, operation.at, leniency, adding=verb == "add")
    if verb == "remove" and leniency.remove_may_miss and _child(parent, steps[-1]) is _MISSING:
        return tree
    if verb == "test" and is_boolean(_child(parent, steps[-1])) != is_boolean(operation["value"].node):
        raise jsonpatch.JsonPatchTestFailed  # to Python, false is 0
    if verb == "add" and isinstance(parent, dict):
        parent.setdefault(text(steps[-1], operation.at), None)  # so that the new key knows its line
    change = {"value": None, **operation.map(), "path": JsonPointer.from_parts(steps)}
    return jsonpatch.JsonPatch.operations[verb](change).apply(tree)


def _descend(node: Node, steps: list[str], at: Origin, leniency: Leniency, *, adding: bool) -> tuple[Node, list[str]]:
    """The parent of the last step, and the steps as RFC 6902 would spell them."""
    plain_steps = []
    for depth, step in enumerate(steps):
        is_last = depth == len(steps) - 1
        if leniency.negative_indexes and isinstance(node, list) and re.fullmatch("-[0-9]+", step):
            step = _from_the_end(node, step, adding=adding, is_last=is_last)
        if not is_last:
            child = _child(node, step)
            if adding and leniency.add_makes_parents and (child is _MISSING or child is None):
                holds_items = re.fullmatch("-|-?[0-9]+", steps[depth + 1])
                child = placed(Seq(), at) if holds_items else placed(Map(), at)
                step = _attach(node, step, child, at)
            node = child
        plain_steps.append(step)
    return node, plain_steps


def _child(node: Node, step: str) -> Node:
    if isinstance(node, list):
        return node[int(step)] if step.isdecimal() and int(step) < len(node) else _MISSING
    return node.get(step, _MISSING) if isinstance(node, dict) else _MISSING


def _from_the_end(items: list[Node], step: str, *, adding: bool, is_last: bool) -> str:
    """-1 is the last item, or for an item that is being added, the place after it."""
    length = len(items) + 1 if adding and is_last else len(items)
    index = length + int(step)
    if index >= 0:
        return str(index)
    return "0" if adding and not items else step


def _attach(parent: Node, step: str, child: Node, at: Origin) -> str:
    """Puts `child` in `parent` if the step allows it, and returns the step that leads there."""
    if isinstance(parent, dict):
        parent[text(step, at)] = child
    elif isinstance(parent, list) and step in ("-", str(len(parent))):
        parent.append(child)
        return str(len(parent) - 1)
    return step
