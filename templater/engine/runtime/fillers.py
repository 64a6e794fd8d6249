"""Turns a parsed skeleton into functions that build its data from the values of its holes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from templater.engine.runtime.access import WrittenMap
from templater.engine.runtime.budget import SMALL, spend_size, spend_steps
from templater.engine.runtime.strings import concatenate, to_text
from templater.engine.runtime.undefined import defined
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Flag, Integer, Map, Node, Real, Seq, Text
from templater.yamlio.reader import Bare, MergeKey, splice

Filler = Callable[[Sequence[Node]], Node]

_READY = frozenset((Text, str, Integer, int, Real, float, Flag, bool, Map, WrittenMap, dict, Seq, type(None)))


class Hole(NamedTuple):
    """One `{{ }}` of a template."""

    name: str
    """The expression, for messages."""
    at: Origin


def _as_data(value: Node, hole: Hole) -> Node:
    if isinstance(value, list | tuple):
        # A null in a values file's list is data; in a list that an expression made, it is an absent item.
        spend_size(8 * len(value))
        spend_steps(1)
        return Seq([item if type(item) in _READY else _as_data(item, hole) for item in value if item is not None])
    if isinstance(value, str):
        return str(value)
    uncalled = callable(defined(value, hole.at))
    hint = f"call it: {hole.name}()" if uncalled else "a hole takes a map, list, string, number or boolean"
    raise TemplaterError(f"{hole.name} is not data", hole.at, hint)


class FillerBuilder:
    """Makes the fillers of one skeleton, in whose strings a hole is its index between two markers."""

    def __init__(self, marker: str, holes: Sequence[Hole | None]) -> None:
        self._marker, self._holes = marker, holes

    def filler(self, node: Node) -> Filler:
        """The function that builds `node` with its holes filled."""
        return self._plan(node) or (lambda _: node)

    def _plan(self, node: Node) -> Filler | None:
        """None for a node without holes, which every render can share."""
        if isinstance(node, str):
            return self._scalar(node) if self._marker in node else None
        if isinstance(node, dict):
            return self._map(node)
        return self._list(node) if isinstance(node, list) else None

    def _hole(self, index: int) -> Hole:
        hole = self._holes[index]
        assert hole
        return hole

    def _scalar(self, node: Node) -> Filler:
        parts = node.split(self._marker)
        if type(node) is not Bare or len(parts) != 3 or parts[2]:
            return self._string(node)
        index = int(parts[1])
        hole = self._hole(index)

        def whole(values: Sequence[Node]) -> Node:
            value = values[index]
            return value if type(value) in _READY else _as_data(value, hole)

        return whole

    def _string(self, node: Node) -> Filler:
        parts, at = node.split(self._marker), node.at
        holes = [(slot, int(parts[slot]), self._hole(int(parts[slot]))) for slot in range(1, len(parts), 2)]

        def string(values: Sequence[Node]) -> str:
            filled = parts.copy()
            for slot, index, hole in holes:
                value = values[index]
                filled[slot] = value if isinstance(value, str) else to_text(value, *hole)
            return concatenate(filled, at)

        return string

    def _map(self, node: dict[str, Node]) -> Filler | None:
        planned = []
        for key, value in node.items():
            if type(key) is MergeKey or self._marker in key:
                return self._map_with_made_keys(node)
            if fill := self._plan(value):
                planned.append((key, fill))
        if not planned:
            return None
        base = dict(node)

        def fill_map(values: Sequence[Node]) -> Node:
            result = base.copy()
            absent: tuple[str, ...] = ()
            for key, fill in planned:
                result[key] = value = fill(values)
                if value is None:
                    absent += (key,)
            return _without(result, absent) if absent else result

        return fill_map

    def _map_with_made_keys(self, node: dict[str, Node]) -> Filler:
        """A map with a `<<` or a hole for a key."""
        planned = [
            (key, self._string(key) if self._marker in key else None, value, self._plan(value))
            for key, value in node.items()
        ]

        def fill_map(values: Sequence[Node]) -> Node:
            entries, absent = [], []
            for key, make_key, value, fill in planned:
                name = make_key(values) if make_key else key
                if fill:
                    value = fill(values)
                if value is not None or not (fill or type(key) is MergeKey):
                    entries.append((name, value))
                elif type(key) is not MergeKey:
                    absent.append(name)
            result = splice(entries)
            if len(result) > SMALL:
                spend_size(8 * len(result))
            if absent:
                result.nulled = result.nulled.union(absent)
            return result

        return fill_map

    def _list(self, node: list[Node]) -> Filler | None:
        planned = []
        for item in node:
            lone = next(iter(item)) if isinstance(item, dict) and len(item) == 1 else None
            merge_key = lone if type(lone) is MergeKey else None
            planned.append((item, self.filler(item[merge_key]) if merge_key else self._plan(item), merge_key))
        if not any(fill for _, fill, _ in planned):
            return None

        def fill_list(values: Sequence[Node]) -> Node:
            result = Seq()
            for item, fill, merge_key in planned:
                if fill is None:
                    result.append(item)
                elif (value := fill(values)) is None:
                    continue
                elif merge_key is None:
                    result.append(value)
                elif isinstance(value, list):
                    spend_size(8 * len(value))
                    result += value
                else:
                    result.append(splice([(merge_key, value)]))
            return result

        return fill_list


def _without(node: dict[str, Node], absent: Sequence[str]) -> Map:
    result = Map(node)
    for key in absent:
        del result[key]
    result.nulled = frozenset(absent)
    return result
