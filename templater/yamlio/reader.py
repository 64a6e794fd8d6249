"""Builds located nodes from libyaml's events."""

import re
from collections.abc import Callable, Iterable
from sys import intern
from typing import Any, NamedTuple

import yaml

from templater import files, limits
from templater.errors import TemplaterError
from templater.origins import USER, Origin
from templater.yamlio import scalars
from templater.yamlio.convert import too_deep
from templater.yamlio.nodes import Map, Node, Seq, Text, kind_of, origin, text
from templater.yamlio.syntax import json_as_yaml, json_values, refusing_no_break_spaces, syntax_error

_MERGE_TAG = scalars.CORE_TAG + "merge"


class MergeKey(Text):
    """An unquoted `<<`. Each is a key of its own, so that one map can hold several."""

    __slots__ = ()
    __hash__ = object.__hash__
    __eq__ = object.__eq__


class Bare(Text):
    """An unquoted scalar of a template that starts with a hole."""

    __slots__ = ()


class Document(NamedTuple):
    root: Node
    at: Origin
    aliased: list[Node]
    """The anchored nodes that an alias refers to."""


def read_file(path: str, *, repeats: bool = False) -> list[Document]:
    return read(files.read_text(path), files.shown(path), repeats=repeats)


def read(source: str, file: str, rank: int = USER, *, repeats: bool = False) -> list[Document]:
    """The documents of a YAML or JSON text that are not empty."""
    new = tuple.__new__  # a NamedTuple's own constructor takes twice as long, and this runs for every line

    def documents(part: str, first_line: int) -> list[Document]:
        return parse(part, lambda line: new(Origin, (file, first_line + line, rank)), repeats=repeats)

    if not file.endswith((".yaml", ".yml")) and (values := json_values(source)):
        return [document for value, line in values for document in documents(json_as_yaml(value), line)]
    return documents(json_as_yaml(source) if file.endswith(".json") else source, 1)


def parse(
    source: str, place: Callable[[int], Origin], marker: str | None = None, *, repeats: bool = False
) -> list[Document]:
    """`place` turns a line, counted from 0, into an origin. With the `marker` of holes, `<<` is left unresolved.

    With `repeats` the last of two equal keys wins, as it does in Helm's output, which its user often cannot change.
    """
    if not hasattr(yaml, "CBaseLoader"):
        hint = "install PyYAML from a wheel: pip install --force-reinstall --only-binary PyYAML PyYAML"
        raise TemplaterError("this PyYAML was built without libyaml, which templater needs", hint=hint)
    ended = source if source.endswith("\n") else source + "\n"
    parser: Any = yaml.CBaseLoader(ended.encode(errors="surrogatepass"))
    events = iter(parser.get_event, None)
    try:
        return _build(refusing_no_break_spaces(events, place) if "\xa0" in source else events, place, marker, repeats)
    except yaml.YAMLError as error:
        raise syntax_error(error, source, place) from None


def _build(events: Iterable[Any], place: Callable[[int], Origin], marker: str | None, repeats: bool) -> list[Document]:
    # Every byte of input passes through this loop, which is why it is one function.
    documents: list[Document] = []
    anchors = _Anchors()
    stack: list[tuple[Any, Any, bool, bool, str | None]] = []
    parent: Any = None
    key: Any = None
    node: Node = None
    in_map = merges = flow = False
    line, at = -1, place(0)
    words, number_starts = scalars.WORDS, scalars.NUMBER_STARTS
    scalar, map_start, map_end = yaml.ScalarEvent, yaml.MappingStartEvent, yaml.MappingEndEvent

    for event in events:
        kind = type(event)
        if kind is map_end or kind is yaml.SequenceEndEvent:
            node = _merged(parent) if merges and marker is None else parent
            parent, key, merges, flow, anchor = stack.pop()
            in_map = type(parent) is Map
            if anchor:
                anchors.nodes[anchor] = node
        else:
            if event.start_mark.line != line:
                line = event.start_mark.line
                at = place(line)
            if kind is scalar:
                value = event.value
                is_key = in_map and key is None
                if event.tag:
                    if is_key and value == "<<" and event.tag == _MERGE_TAG:
                        node, merges = MergeKey(value), True
                        node.at, node.exact = at, value
                    else:
                        node = scalars.tagged(value, event.tag, at)
                elif not (is_key or event.style) and (value in words or value[0] in number_starts):
                    if not value and flow and key and ":" in key:
                        raise TemplaterError("a key runs into its value", key.at, "put a space after the colon")
                    node = scalars.unquoted(value, at)
                else:
                    if event.style:
                        node = Text(value)
                    elif is_key and value == "<<":
                        node, merges = MergeKey(value), True
                    else:
                        node = Bare(value) if marker and value.startswith(marker) else Text(value)
                    node.at, node.exact = at, intern(value) if is_key else value
                if event.anchor:
                    anchors.nodes[event.anchor] = node
            elif kind is map_start or kind is yaml.SequenceStartEvent:
                if len(stack) >= limits.DEPTH:
                    raise too_deep(at)
                if event.tag and event.tag != scalars.CORE_TAG + ("map" if kind is map_start else "seq"):
                    raise scalars.unknown_tag(at)
                if event.anchor:
                    anchors.nodes[event.anchor] = _OPEN
                stack.append((parent, key, merges, flow, event.anchor))
                in_map = kind is map_start
                parent = Map() if in_map else Seq()
                parent.at = at if key is None else key.at
                key, merges, flow = None, False, event.flow_style
                continue
            elif kind is yaml.AliasEvent:
                node = anchors.follow(event.anchor, at, len(stack))
            else:
                if kind is yaml.DocumentEndEvent and node is not None:
                    documents.append(Document(node, origin(node) or at, anchors.used))
                anchors.start_document()
                continue

        if not in_map:
            if parent is not None:
                parent.append(node)
        elif key is None:
            key = node if isinstance(node, Text) else _as_key(node, at)
            if key in parent and not repeats:
                raise duplicate_key(key, parent, key.at)
        else:
            parent[key] = node
            key = None
    return documents


def _as_key(node: Node, at: Origin) -> str:
    if node is None or isinstance(node, dict | list):
        hint = "quote a value that starts with `{{`; values are never templates"
        raise TemplaterError(f"{kind_of(node)} cannot be a key", at, hint)
    return text(str(node), at)


def duplicate_key(key: str, keys: Iterable[str], at: Origin | None) -> TemplaterError:
    first = origin(next(other for other in keys if other == key))
    shown = re.sub("[\ufdd0-\ufdef][0-9]+[\ufdd0-\ufdef]", "{{ }}", key)
    return TemplaterError(f"duplicate key {shown}", at, f"it is also set at {first}; keep one, or merge the two")


def _merged(node: Map) -> Map:
    result = splice(node.items())
    result.at = node.at
    return result


def splice(entries: Iterable[tuple[str, Node]]) -> Map:
    """Resolves `<<`: a map's own keys win, then later `<<`s, then the earlier maps in the list of one `<<`."""
    result = Map()
    own: dict[str, None] = {}
    for key, value in entries:
        if type(key) is not MergeKey:
            if key in own:
                raise duplicate_key(key, own, origin(key))
            own[key] = None
            result.pop(key, None)
            result[key] = value
            continue
        taken: dict[str, Node] = {}
        for source in value if isinstance(value, list | tuple) else (value,):
            if not isinstance(source, dict):
                raise TemplaterError(
                    f"`<<` takes a map or a list of maps, not {kind_of(source)}",
                    origin(source) if key.at.rank < USER and origin(source) else key.at,
                    "a template splices a list's items with `- <<: {{ list }}`, alone in a list item",
                )
            if isinstance(source, Map) and source.nulled:
                result.nulled |= source.nulled
            taken |= {name: item for name, item in source.items() if name not in taken and name not in own}
        result.update(taken)
    return result


_OPEN = object()


class _Anchors:
    """The anchors of the current document, and how far a file's aliases have expanded it."""

    def __init__(self) -> None:
        self.count = self.size = 0
        self.start_document()

    def start_document(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.used: list[Node] = []
        self.measured: dict[int, tuple[int, int, int]] = {}

    def follow(self, name: str, at: Origin, depth: int) -> Node:
        # The name is not shown: it may be a password that starts with `*`.
        if name not in self.nodes:
            hint = "an anchor is seen only later in its own document; quote a value that starts with `*`"
            raise TemplaterError("this alias has no anchor", at, hint)
        node = self.nodes[name]
        if node is _OPEN:
            raise TemplaterError("this alias is inside its own anchor", at, "move the shared part out")
        self.used.append(node)
        count, size, height = self._measure(node)
        self.count += count
        self.size += size
        if depth + height > limits.DEPTH:
            raise too_deep(at)
        if self.count > limits.ALIAS_NODES or self.size > limits.FILE_BYTES:
            limit = f"{limits.ALIAS_NODES:,} nodes or {limits.FILE_BYTES // limits.MIB} MiB"
            raise TemplaterError(f"aliases expand past the limit of {limit}", at, "use fewer nested aliases")
        return node

    def _measure(self, node: Node) -> tuple[int, int, int]:
        """The nodes, characters and levels that `node` stands for."""
        if not isinstance(node, dict | list):
            return 1, len(node) if isinstance(node, str) else 0, 0
        if id(node) not in self.measured:
            parts = [(1, sum(map(len, node)) if isinstance(node, dict) else 0, 0)]
            parts += map(self._measure, node.values() if isinstance(node, dict) else node)
            counts, sizes, heights = zip(*parts, strict=True)
            self.measured[id(node)] = sum(counts), sum(sizes), max(heights) + 1
        return self.measured[id(node)]
