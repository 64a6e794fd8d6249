"""Builds located nodes from libyaml's events."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from sys import intern
from typing import Any, NamedTuple

import yaml

from templater import files, limits
from templater.errors import TemplaterError
from templater.origins import USER, Origin
from templater.yamlio import scalars, tags
from templater.yamlio.convert import too_deep
from templater.yamlio.expansion import Expansion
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
    references: Sequence[tags.Reference] = ()


def read_file(path: str, *, repeats: bool = False) -> list[Document]:
    return read(files.read_text(path), files.shown(path), repeats=repeats)


def read(source: str, file: str, rank: int = USER, *, repeats: bool = False, values: bool = False) -> list[Document]:
    """The documents of a YAML or JSON text that are not empty. Only `values` may hold references."""
    new = tuple.__new__  # a NamedTuple's own constructor takes twice as long, and this runs for every line

    def documents(part: str, first_line: int) -> list[Document]:
        return parse(part, lambda line: new(Origin, (file, first_line + line, rank)), repeats=repeats, values=values)

    if not file.endswith((".yaml", ".yml")) and (objects := json_values(source)):
        return [document for value, line in objects for document in documents(json_as_yaml(value), line)]
    return documents(json_as_yaml(source) if file.endswith(".json") else source, 1)


def parse(
    source: str,
    place: Callable[[int], Origin],
    marker: str | None = None,
    *,
    repeats: bool = False,
    values: bool = False,
) -> list[Document]:
    """`place` turns a line, counted from 0, into an origin. With the `marker` of holes, `<<` is left unresolved.

    With `repeats` the last of two equal keys wins, as it does in Helm's output, which its user often cannot change.
    """
    if not hasattr(yaml, "CBaseLoader"):
        hint = "install PyYAML from a wheel: pip install --force-reinstall --only-binary PyYAML PyYAML"
        raise TemplaterError("this PyYAML was built without libyaml, which templater needs", hint=hint)
    ended = source if source.endswith("\n") else source + "\n"
    parser: Any = yaml._yaml.CParser(ended.encode(errors="surrogatepass"))
    events = iter(parser.get_event, None)
    try:
        checked = refusing_no_break_spaces(events, place) if "\xa0" in source else events
        return _build(checked, place, marker, repeats, values)
    except yaml.YAMLError as error:
        raise syntax_error(error, source, place) from None


def _build(
    events: Iterable[Any], place: Callable[[int], Origin], marker: str | None, repeats: bool, values: bool
) -> list[Document]:
    # Every byte of input passes through this loop, which is why it is one function.
    documents: list[Document] = []
    anchors = _Anchors()
    references: list[tags.Reference] = []
    stack: list[tuple[Any, Any, bool, bool, str | None]] = []
    parent: Any = None
    key: Any = None
    node: Node = None
    wants_key = merges = flow = False
    line, at = -1, place(0)
    words, number_starts = scalars.WORDS, scalars.NUMBER_STARTS
    scalar, map_start, map_end = yaml.ScalarEvent, yaml.MappingStartEvent, yaml.MappingEndEvent
    list_start, list_end = yaml.SequenceStartEvent, yaml.SequenceEndEvent

    for event in events:
        kind = type(event)
        if kind is map_end or kind is list_end:
            node = _merged(parent) if merges and marker is None else parent
            parent, key, merges, flow, anchor = stack.pop()
            wants_key = False
            if anchor:
                anchors.nodes[anchor] = node
        else:
            if event.start_mark.line != line:
                line = event.start_mark.line
                at = place(line)
            if kind is scalar:
                value = event.value
                if event.tag:
                    node = _tagged(value, event.tag, at, is_key=wants_key, values=values)
                    merges = merges or type(node) is MergeKey
                    if isinstance(node, tags.Reference):
                        references.append(node)
                elif wants_key:
                    value = intern(value)
                    if value == "<<" and not event.style:
                        node, merges = MergeKey(value), True
                    else:
                        node = Bare(value) if marker and not event.style and value[:1] == marker else Text(value)
                    node.at = at
                    node.exact = value
                elif not event.style and (value in words or value[0] in number_starts):
                    if not value and flow and key and ":" in key:
                        raise TemplaterError("a key runs into its value", key.at, "put a space after the colon")
                    node = scalars.unquoted(value, at)
                else:
                    node = Bare(value) if marker and not event.style and value[0] == marker else Text(value)
                    node.at = at
                    node.exact = value
                if event.anchor:
                    anchors.nodes[event.anchor] = node
            elif kind is map_start or kind is list_start:
                if len(stack) >= limits.DEPTH:
                    raise too_deep(at)
                if event.tag and event.tag != scalars.CORE_TAG + ("map" if kind is map_start else "seq"):
                    raise _tag_on_a_collection(event.tag, at, values)
                if event.anchor:
                    anchors.nodes[event.anchor] = _OPEN
                stack.append((parent, key, merges, flow, event.anchor))
                wants_key = kind is map_start
                parent = Map() if wants_key else Seq()
                parent.at = at if key is None else key.at
                key, merges, flow = None, False, event.flow_style
                continue
            elif kind is yaml.AliasEvent:
                node = anchors.follow(event.anchor, at, len(stack))
            else:
                if kind is yaml.DocumentEndEvent and node is not None:
                    documents.append(Document(node, origin(node) or at, anchors.used, references))
                references = []
                anchors.start_document()
                continue

        if key is not None:
            parent[key] = node
            key, wants_key = None, True
        elif type(parent) is Map:
            key = node if type(node) is Text else _as_key(node, at)
            wants_key = False
            if key in parent and not repeats:
                raise duplicate_key(key, parent, key.at)
        elif parent is not None:
            parent.append(node)
    return documents


def _tagged(value: str, tag: str, at: Origin, *, is_key: bool, values: bool) -> Node:
    if is_key and value == "<<" and tag == _MERGE_TAG:
        key = MergeKey(value)
        key.at, key.exact = at, value
        return key
    return _reference(tag, value, at, values) if tag in tags.TAGS else scalars.tagged(value, tag, at)


def _reference(tag: str, argument: str, at: Origin, allowed: bool) -> tags.Reference:
    if not allowed:
        raise tags.misplaced(at)
    if not argument:
        raise tags.without_text(tag, at)
    return tags.TAGS[tag](argument, at)


def _tag_on_a_collection(tag: str, at: Origin, values: bool) -> TemplaterError:
    if tag not in tags.TAGS:
        return scalars.unknown_tag(at)
    return tags.without_text(tag, at) if values else tags.misplaced(at)


def _as_key(node: Node, at: Origin) -> str:
    if isinstance(node, Text):
        return node
    if isinstance(node, tags.Reference):
        raise TemplaterError("a reference cannot be a key", at, "write the key out")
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
        for source in value if isinstance(value, (list, tuple)) else (value,):
            if isinstance(source, tags.Reference):
                hint = "use an alias, or refer to the whole map and add keys to it in a later layer or document"
                raise TemplaterError("`<<` cannot take a reference", source.at, hint)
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
        self.start_document()

    @cached_property
    def expansion(self) -> Expansion:
        return Expansion("aliases")

    def start_document(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.used: list[Node] = []

    def follow(self, name: str, at: Origin, depth: int) -> Node:
        # The name is not shown: it may be a password that starts with `*`.
        if name not in self.nodes:
            hint = "an anchor is seen only later in its own document; quote a value that starts with `*`"
            raise TemplaterError("this alias has no anchor", at, hint)
        node = self.nodes[name]
        if node is _OPEN:
            raise TemplaterError("this alias is inside its own anchor", at, "move the shared part out")
        self.used.append(node)
        self.expansion.add(node, at, depth)
        return node
