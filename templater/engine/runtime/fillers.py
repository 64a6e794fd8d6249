"""Turns a parsed skeleton into functions that build its data from the values of its holes."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from templater.engine.runtime.access import WrittenMap
from templater.engine.runtime.budget import SMALL, spend_size, spend_steps
from templater.engine.runtime.splices import refuse_hidden_placement
from templater.engine.runtime.strings import concatenate, to_text
from templater.engine.runtime.undefined import defined
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Flag, Integer, Map, Node, Real, Seq, Text, place, text
from templater.yamlio.reader import Bare, MergeKey, splice

_Values = Sequence[Node]
Filler = Callable[[_Values], Node]
_Entries = list[tuple[str, Node]]
_EntryAdder = Callable[[_Values, _Entries, list[str]], None]
"""Adds the entries of a map to the first list, and the names of the absent ones to the second."""

NOTHING = ...
"""What an inline `if` with no `else` hands to its hole: absent as a whole value, and empty inside a string."""

_READY = frozenset((Text, str, Integer, int, Real, float, Flag, bool, Map, WrittenMap, dict, Seq, type(None)))


class Hole(NamedTuple):
    """One `{{ }}` of a template."""

    name: str
    """The expression, for messages."""
    at: Origin
    indents_itself: bool = False

    def text(self, value: Node, indentation: str) -> str:
        """The value as part of a string, with `indentation` before each line after its first that is not empty."""
        if value is NOTHING:
            return ""
        result = to_text(value, self.name, self.at)
        if not indentation or self.indents_itself or "\n" not in result:
            return result
        spend_size(result.count("\n") * len(indentation))
        return text(re.sub(r"\n(?=[^\n])", "\n" + indentation, result), place(result))


class Turns(NamedTuple):
    """Stands in a list or map for what all the turns of a loop add to it."""

    pattern: Node
    """The items or entries of one turn, whose holes are numbered from `first`."""
    first: int
    slot: int
    """Where the values hold those of each turn."""


def indentation_before(before: str) -> str:
    """The blanks between the start of a line and a hole that follows `before`; empty if there is other text too."""
    line = before.rpartition("\n")[2]
    return "" if line.strip(" \t") else line


def lone_holes(texts: Sequence[str]) -> list[int]:
    """Given the texts before, between and after holes, the positions of the holes that have a line to themselves."""
    padded = list(texts)
    padded[0] = "\n" + padded[0]
    padded[-1] += "\n"
    return [
        position
        for position, (before, after) in enumerate(pairwise(padded))
        if before.rstrip(" \t").endswith("\n") and after.lstrip(" \t").startswith("\n")
    ]


def _as_data(value: Node, hole: Hole) -> Node:
    if value is NOTHING:
        return None
    if isinstance(value, (list, tuple)):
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

    def __init__(self, marker: str, holes: Sequence[Hole | None], alone: Collection[int], first: int = 0) -> None:
        """`alone` has the holes that have a line to themselves, and `first` the one that the values start with."""
        self._marker, self._holes, self._alone, self._first = marker, holes, alone, first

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

    def _whole_hole(self, node: Node) -> int | None:
        """The hole's index, if the scalar is one unquoted hole and nothing else."""
        parts = node.split(self._marker)
        return int(parts[1]) if type(node) is Bare and len(parts) == 3 and not parts[2] else None

    def _scalar(self, node: Node) -> Filler:
        if (index := self._whole_hole(node)) is None:
            return self._string(node)
        hole, position = self._hole(index), index - self._first

        def whole(values: _Values) -> Node:
            value = values[position]
            return value if type(value) in _READY else _as_data(value, hole)

        return whole

    def _string(self, node: Node) -> Filler:
        parts, at = node.split(self._marker), node.at
        holes = []
        for slot in range(1, len(parts), 2):
            index = int(parts[slot])
            # Only in a block does YAML keep the blanks at the start of a line.
            indentation = indentation_before(parts[slot - 1]) if index in self._alone else ""
            holes.append((slot, index - self._first, self._hole(index), indentation))

        def string(values: _Values) -> str:
            filled = parts.copy()
            for slot, position, hole, indentation in holes:
                value = values[position]
                filled[slot] = value if isinstance(value, str) and not indentation else hole.text(value, indentation)
            return concatenate(filled, at)

        return string

    def _key(self, node: Node) -> Filler:
        string = self._string(node)
        if (index := self._whole_hole(node)) is None:
            return string
        hole, position = self._hole(index), index - self._first

        def key(values: _Values) -> Node:
            if values[position] is NOTHING:
                raise TemplaterError("this key is absent", hole.at, "put the whole entry inside `{% if … %}`")
            return string(values)

        return key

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

        def fill_map(values: _Values) -> Node:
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
        add_entries = self._entry_adder(node)

        def fill_map(values: _Values) -> Node:
            entries: _Entries = []
            absent: list[str] = []
            add_entries(values, entries, absent)
            result = splice(entries)
            refuse_hidden_placement(entries, result)
            if len(result) > SMALL:
                spend_size(8 * len(result))
            if absent:
                result.nulled = result.nulled.union(absent)
            return result

        return fill_map

    def _entry_adder(self, node: dict[str, Node]) -> _EntryAdder:
        planned: list[tuple[str, Filler | None, Node, Filler | None, _EntryAdder | None]] = []
        for key, value in node.items():
            make_key = fill = add_turn = None
            if type(value) is Turns:
                add_turn = self._of_turn(value)._entry_adder(value.pattern)
            else:
                make_key = self._key(key) if self._marker in key else None
                fill = self._plan(value)
            planned.append((key, make_key, value, fill, add_turn))

        def add_entries(values: _Values, entries: _Entries, absent: "list[str]") -> None:
            for key, make_key, value, fill, add_turn in planned:
                if add_turn:
                    for turn in values[value.slot]:
                        add_turn(turn, entries, absent)
                    continue
                name = make_key(values) if make_key else key
                if fill:
                    value = fill(values)
                if value is not None or not (fill or type(key) is MergeKey):
                    entries.append((name, value))
                elif type(key) is not MergeKey:
                    absent.append(name)

        return add_entries

    def _list(self, node: list[Node]) -> Filler | None:
        planned: list[tuple[Node, Filler | None, bool]] = []
        for item in node:
            if type(item) is Turns:
                planned.append((item, self._items_of_turns(item), True))
                continue
            only_splices = isinstance(item, dict) and bool(item) and all(type(key) is MergeKey for key in item)
            planned.append((item, self._spliced_items(item) if only_splices else self._plan(item), only_splices))
        if not any(fill for _, fill, _ in planned):
            return None

        def fill_list(values: _Values) -> Node:
            result = Seq()
            for item, fill, gives_many in planned:
                if fill is None:
                    result.append(item)
                elif (value := fill(values)) is None:
                    continue
                elif gives_many:
                    spend_size(8 * len(value))
                    result += value
                else:
                    result.append(value)
            return result

        return fill_list

    def _of_turn(self, turns: Turns) -> "FillerBuilder":
        return FillerBuilder(self._marker, self._holes, self._alone, turns.first)

    def _items_of_turns(self, turns: Turns) -> Filler:
        fill, slot = self._of_turn(turns).filler(turns.pattern), turns.slot
        return lambda values: list(chain.from_iterable(map(fill, values[slot])))

    def _spliced_items(self, item: dict[str, Node]) -> Filler:
        """The items that `- <<: …` stands for. An empty map is none: as an item, `{}` often means "everything"."""
        merge_key = next(iter(item))
        is_lone = len(item) == 1
        fill = self.filler(item[merge_key] if is_lone else item)

        def items(values: _Values) -> Node:
            value = fill(values)
            if value is None or isinstance(value, list):
                return value
            made = splice([(merge_key, value)]) if is_lone else value
            return [made] if made else None

        return items


def _without(node: dict[str, Node], absent: Sequence[str]) -> Map:
    result = Map(node)
    for key in absent:
        del result[key]
    result.nulled = frozenset(absent)
    return result
