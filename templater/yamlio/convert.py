"""Between plain data and nodes that know their origin."""

import math
from typing import Any

from templater import limits
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Flag, Integer, Map, Node, Real, Seq, Text, origin, spell, spelled, text

_LISTS = (list, tuple)


def too_deep(at: Origin | None) -> TemplaterError:
    return TemplaterError(f"nesting is deeper than the limit of {limits.DEPTH} levels", at, "flatten the data")


def too_large(at: Origin | None = None, limit: int = limits.OUTPUT_BYTES) -> TemplaterError:
    message = f"the output is over the limit of {limit // limits.MIB} MiB"
    return TemplaterError(message, at, "look for a loop or a macro that repeats too much")


class Copier:
    """Makes plain copies, and refuses once they would take more than `limit` bytes as YAML.

    Trees share subtrees, so a small one can stand for a vast document.
    """

    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self.size = 0
        self.nulls = 0

    def copy(self, node: Node, depth: int = 1) -> Any:
        """The node as plain data."""
        result: Any
        if isinstance(node, dict):
            if depth > limits.DEPTH:
                raise too_deep(origin(node))
            result = {}
            size = 0
            for key, value in node.items():
                name = key.exact if type(key) is Text else str(key)
                if isinstance(value, str) and "\n" not in value:
                    result[name] = value.exact if type(value) is Text else str(value)
                    size += len(name) + len(value)
                else:
                    result[name] = self.copy(value, depth + 1)
                    size += len(name)
        elif isinstance(node, _LISTS):
            if depth > limits.DEPTH:
                raise too_deep(None)
            result = []
            size = 0
            for item in node:  # a comprehension would make `self` and `depth` cells, which slows every call
                result.append(self.copy(item, depth + 1))
        else:
            return self._scalar(node, depth)
        self.size += size + len(node) * (2 * depth + 1)
        if self.size > self.limit:
            raise too_large(limit=int(self.limit))
        return result

    def recopy(self, node: Node, old: Node, old_copy: Any, depth: int = 1) -> Any:
        """A copy of an edited tree. What the edit left alone is shared with `old_copy`, and is not counted."""
        if not (isinstance(node, dict) and isinstance(old, dict)):
            return self.copy(node, depth)
        result: dict[str, Any] = {}
        for key, value in node.items():
            name = key.exact if type(key) is Text else str(key)
            if name not in old_copy:
                result |= self.copy({key: value}, depth)
            elif value is old[key]:
                result[name] = old_copy[name]
            else:
                result[name] = self.recopy(value, old[key], old_copy[name], depth + 1)
        return result

    def _scalar(self, node: Node, depth: int) -> Any:
        if isinstance(node, str):
            self.size += len(node) + node.count("\n") * 2 * depth
            return str(node)
        if isinstance(node, int):
            return bool(node) if type(node) in (bool, Flag) else int(node)
        if isinstance(node, float) and math.isfinite(node):
            # JSON has one kind of number, and kubectl sends 1.0 as 1.
            return int(node) if node.is_integer() and abs(node) < 2**53 else float(node)
        if node is None:
            self.nulls += 1
            return None
        raise _not_data(node, None)


def plain(node: Node) -> Any:
    """A copy made of `dict`, `list`, `str`, `int`, `float`, `bool` and None alone."""
    return Copier().copy(node)


def same_data(one: Any, other: Any) -> bool:
    """Whether plain data is equal as JSON. To Python's `==`, true is 1 and false is 0."""
    return bool(one == other) and _same_booleans(one, other)


def _same_booleans(one: Any, other: Any) -> bool:
    if isinstance(one, dict):
        return all(_same_booleans(value, other[key]) for key, value in one.items() if type(value) is not str)
    if isinstance(one, list):
        return all(map(_same_booleans, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


def located(value: Any, at: Origin, depth: int = 1) -> Node:
    """Plain data as nodes that all come from `at`."""
    if isinstance(value, dict | list | tuple):
        if depth > limits.DEPTH:
            raise too_deep(at)
        node: Map | Seq
        if isinstance(value, dict):
            node = Map({text(spell(key), at): located(item, at, depth + 1) for key, item in value.items()})
        else:
            node = Seq([located(item, at, depth + 1) for item in value])
        node.at = at
        return node
    if isinstance(value, str):
        return text(value, at)
    if isinstance(value, int):
        return spelled(Flag(value) if isinstance(value, bool) else Integer(value), spell(value), at)
    if isinstance(value, float) and math.isfinite(value):
        return spelled(Real(value), spell(value), at)
    if value is None:
        return None
    raise _not_data(value, at)


def _not_data(value: object, at: Origin | None) -> TemplaterError:
    what = "infinity or NaN" if isinstance(value, float) else f"a {type(value).__name__}"
    return TemplaterError(f"{what} is not data", at, "use maps, lists, strings, finite numbers and booleans")
