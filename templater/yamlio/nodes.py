"""Data that remembers where it was typed.

A tree of these nodes behaves as plain data, so holes, macros and merges carry origins without knowing of them.
Trees may mix them with plain values, and share subtrees: nothing changes a tree once it is built.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar

from templater.origins import Origin

Node = Any

# As a tuple, since `isinstance` would build a union anew on each call.
_COLLECTIONS = (dict, list, tuple)


class _Unchanging:
    """A node needs no deep copy, and making one would take most of a JSON patch's time."""

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Text(str, _Unchanging):
    __slots__ = ("at", "exact")
    at: Origin
    exact: str
    """The same text as a plain `str`."""


class Spelled:
    """A number or boolean that reads as it was typed (`1.10`, `0123`, `NO`) inside a string."""

    at: Origin
    spelling: str

    def __str__(self) -> str:
        return self.spelling


class Integer(Spelled, int):
    pass


class Real(Spelled, float):
    pass


class Flag(Spelled, int):
    """A boolean; `bool` itself cannot be subclassed."""


class Map(dict[str, Node], _Unchanging):
    # `at` may be unset, so read it with `place`. As a slot it saves a dictionary for each map of a file.
    __slots__ = ("__dict__", "at")
    at: Origin | None
    nulled: frozenset[str] = frozenset()
    """Names that were set to null: absent, but not unknown."""


class Seq(list[Node], _Unchanging):
    __slots__ = ("at",)
    at: Origin | None


class Unresolved:
    """Stands in a layer for a value that only the merged values can give."""

    __slots__ = ("at",)
    at: Origin

    @property
    def parts(self) -> tuple[Node, ...]:
        """The values that it is made of."""
        return ()


S = TypeVar("S", bound=Spelled)
C = TypeVar("C", Map, Seq)


def text(value: str, at: Origin | None) -> str:
    """A string that comes from `at`."""
    if at is None:
        return value
    node = Text(value)
    node.at, node.exact = at, str(value)
    return node


def spelled(node: S, spelling: str, at: Origin) -> S:
    """Gives a new number or boolean its spelling and place."""
    node.at, node.spelling = at, spelling
    return node


def placed(node: C, at: Origin | None) -> C:
    """Gives a new map or list its place."""
    node.at = at
    return node


def spell(scalar: str | float) -> str:
    """The one rule that makes a string of a scalar."""
    if isinstance(scalar, bool):
        return "true" if scalar else "false"
    if type(scalar) is float and scalar.is_integer() and abs(scalar) < 2**53:
        return str(int(scalar))
    return str(scalar)


def is_boolean(node: Node) -> bool:
    return isinstance(node, bool | Flag)


def kind_of(node: Node) -> str:
    """What a value is, for messages that must not show it."""
    if node is None:
        return "null"
    if is_boolean(node):
        return "a boolean"
    if isinstance(node, Unresolved):
        return "a reference"
    kinds = ((str, "a string"), (int | float, "a number"), (dict, "a map"), (list | tuple, "a list"))
    return next((name for types, name in kinds if isinstance(node, types)), "not data")


def place(node: Node) -> Origin | None:
    """Where a value itself was typed, if it knows."""
    at = getattr(node, "at", None)
    return at if type(at) is Origin else None


def origin(node: Node) -> Origin | None:
    """Where a value was typed. A map or list that a template made is found by its first entry."""
    if at := place(node):
        return at
    return origin(next(iter(node))) if isinstance(node, _COLLECTIONS) and node else None


def key_of(node: dict[str, Node], name: str) -> str:
    """The map's own key object, which knows its place."""
    return next((key for key in node if key == name), name)


def locate(tree: Node, path: Iterable[str | int], *, key: bool = False) -> Origin | None:
    """Where the value at `path` was typed, or with `key` its name. A missing field gives its nearest parent."""
    node, parent, name = tree, None, ""
    for step in path:
        if isinstance(node, dict) and isinstance(step, str) and step in node:
            node, parent, name = node[step], node, step
        elif isinstance(node, list | tuple) and isinstance(step, int) and step < len(node):
            node = node[step]
            parent = None if origin(node) else parent
        else:
            key = False
            break
    own = place(node)
    if parent is None or (own and not key):
        return origin(node)
    return origin(key_of(parent, name)) or origin(node) or origin(parent)


def origins(node: Node) -> Iterator[Origin]:
    """Where a value and everything in it were typed."""
    if at := place(node):
        yield at
    if isinstance(node, dict | list | tuple):
        items = node.values() if isinstance(node, dict) else node
        for item in items:
            yield from origins(item)


def dig(tree: Node, path: Iterable[str | int]) -> Node:
    """The value at `path`, or None."""
    try:
        for step in path:
            tree = tree[step]
    except (LookupError, TypeError):
        return None
    return tree


def replaced(tree: Node, path: Iterable[str], value: Node) -> Node:
    """A copy of `tree` with `value` at `path`, making maps on the way. None removes the key."""
    if not (steps := list(path)):
        return value
    copy = Map(tree or ())
    copy.at = origin(tree)
    copy[steps[0]] = replaced(copy.get(steps[0]), steps[1:], value)
    if copy[steps[0]] is None:
        del copy[steps[0]]
    return copy
