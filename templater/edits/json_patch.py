"""RFC 6902 operations on a tree with origins."""

import re
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import jsonpatch
from jsonpointer import JsonPointer, JsonPointerException

from templater import limits
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.convert import plain, same_data, too_deep
from templater.yamlio.expansion import Expansion
from templater.yamlio.nodes import Map, Node, Seq, kind_of, place, placed, text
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
    copies = Expansion("copies")
    for operation in operations:
        verb = operation["op"].choice(OPERATIONS)
        steps = _steps(operation["path"])
        value = operation["value"].node
        if verb in ("move", "copy"):
            # Read before the change, so that a copy into its own source does not hold itself.
            value = reduce(_child, _steps(operation["from"]), tree)
            if value is _MISSING:
                raise _not_there(verb, operation["from"], operation.at, hint)
            copies.add(value, operation.at, len(steps))
        elif verb != "remove" and not leniency.value_defaults_to_null and "value" not in operation.map():
            raise operation["value"].error("is required", "add it here")
        try:
            tree = _apply(tree, verb, steps, value, operation, leniency)
        except (jsonpatch.JsonPatchException, JsonPointerException, LookupError, TypeError, ValueError):
            # Their messages show the object, which may be a Secret.
            if verb == "test":
                message = f"cannot test {operation['path'].node}: it does not have the expected value"
                raise FailedTest(message, operation.at, hint) from None
            raise _not_there(verb, operation["path"], operation.at, hint) from None
        if not isinstance(tree, dict):
            raise TemplaterError(f"this puts {kind_of(tree)} in place of the whole object", operation.at, hint)
    return tree


def _steps(pointer: ConfigField) -> list[str]:
    try:
        steps: list[str] = JsonPointer(pointer.text()).parts
    except JsonPointerException:
        raise pointer.error("is not a JSON pointer", "start it with /; in a key, write ~1 for / and ~0 for ~") from None
    if len(steps) > limits.DEPTH:
        raise too_deep(pointer.at)
    return steps


def _not_there(verb: str, pointer: ConfigField, at: Origin, hint: str) -> TemplaterError:
    return TemplaterError(f"cannot {verb} {pointer.node}: it is not in the object", at, hint)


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


def _apply(tree: Node, verb: str, steps: list[str], value: Node, operation: ConfigField, leniency: Leniency) -> Node:
    if not steps and verb in ("add", "replace", "move", "copy"):
        return value
    tree = _copied_along(tree, steps)
    if verb == "move":
        tree = _copied_along(tree, _steps(operation["from"]))
    parent, steps = _descend(tree, steps, operation.at, leniency, adding=verb == "add")
    present = _child(parent, steps[-1]) if steps else tree
    if verb == "remove" and leniency.remove_may_miss and present is _MISSING:
        return tree
    if verb == "test":
        if present is _MISSING or not same_data(plain(present), plain(value)):
            raise jsonpatch.JsonPatchTestFailed
        return tree
    if verb == "add" and isinstance(parent, dict):
        parent.setdefault(text(steps[-1], operation.at), None)  # so that the new key knows its line
    change = {**operation.map(), "value": value, "path": JsonPointer.from_parts(steps)}
    return jsonpatch.JsonPatch.operations["add" if verb == "copy" else verb](change).apply(tree)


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
        return node[int(step)] if re.fullmatch("0|[1-9][0-9]{0,17}", step) and int(step) < len(node) else _MISSING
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
