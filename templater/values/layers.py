"""Layers of values, and the result of stacking them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from templater import files, limits
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, USER, Origin, Path, dotted
from templater.values.merge import drop_nulls, merge
from templater.yamlio.convert import located, too_deep
from templater.yamlio.nodes import Map, Node, Seq, kind_of, origin, place, placed, text
from templater.yamlio.reader import read
from templater.yamlio.tags import MaybeMap, Reference, references_in

OWN_KEY = "templater"
"""The top-level key that edits what a release renders. No source sees it."""
GLOBAL_KEY = "global"
"""The top-level key that a chart shares with its subcharts."""

# Only what Helm and Helmfile define: Prometheus, Alertmanager and others have Go templates of their own.
_HELM_TEMPLATE = re.compile(
    r"""\{\{(?:-?\s*(?:include|tpl)\s
    |[^{}]{0,200}?(?<![\w)\]])\.(?:Values|StateValues|Release|Chart|Capabilities|Files|Template|Environment)\b[\w.]*)""",
    re.VERBOSE,
)


class HelmTemplate(NamedTuple):
    """A string of a layer that only Helm would expand."""

    path: Path
    value: str
    opening: str
    """Its first template, from the braces to the name that gives it away."""


class Layer:
    """What one file, flag or dict says."""

    def __init__(
        self,
        at: Origin,
        tree: dict[str, Node],
        aliased: frozenset[int] = frozenset(),
        assignment: tuple[Path, Node] | None = None,
        references: Sequence[Reference] = (),
        has_braces: bool = True,
    ) -> None:
        self.at, self.tree = at, tree
        self.aliased = aliased
        """The ids of the anchored nodes that an alias uses."""
        self.assignment = assignment
        """For a `--set` pair, which replaces what is at its path instead of merging."""
        self.references = references
        self._has_braces = has_braces
        """Most files have none, and so neither a `{}` nor a Helm template to look for."""

    @cached_property
    def targets(self) -> frozenset[Path]:
        """The paths that its references read."""
        if not self.references:
            return frozenset()
        from templater.values.targets import targets_of

        return frozenset(targets_of(self.references))

    @property
    def for_source(self) -> "Layer":
        """The layer without the `templater` key."""
        return self._without_own_key if OWN_KEY in self.tree else self

    @cached_property
    def _without_own_key(self) -> "Layer":
        rest = Map({key: value for key, value in self.tree.items() if key != OWN_KEY})
        return Layer(self.at, placed(rest, place(self.tree)), self.aliased)

    @cached_property
    def empty_maps(self) -> list[tuple[Path, Origin]]:
        found = []
        maps: list[tuple[Path, dict[str, Node]]] = [((), self.tree)] if self._has_braces else []
        for path, node in maps:
            for key, value in node.items():
                if isinstance(value, dict):
                    if value:
                        maps.append(((*path, key), value))
                    else:
                        found.append(((*path, key), origin(key) or self.at))
        return found

    @cached_property
    def helm_templates(self) -> list[HelmTemplate]:
        return list(_helm_templates(self.tree, ())) if self._has_braces else []


def _helm_templates(node: dict[str, Node] | list[Node], path: Path) -> Iterator[HelmTemplate]:
    entries: Iterable[tuple[str | int, Node]] = node.items() if isinstance(node, dict) else enumerate(node)
    for step, value in entries:
        if isinstance(value, str):
            if "{{" in value and (match := _HELM_TEMPLATE.search(value)):
                yield HelmTemplate((*path, step), value, match[0])
        elif isinstance(value, dict | list):
            yield from _helm_templates(value, (*path, step))


def parse_layer(source: str, name: str, rank: int = USER) -> Layer:
    documents = read(source, name, rank, values=rank != TEMPLATE)
    for root, at, *_ in documents:
        if not isinstance(root, dict):
            raise TemplaterError(f"values must be a map, not {kind_of(root)}", at, "write `key: value` lines")
        _refuse_encrypted(root, at)
    aliased = frozenset(id(node) for document in documents for node in document.aliased)
    references = [reference for document in documents for reference in document.references]
    if references and len(documents) > limits.DOCUMENTS_WITH_REFERENCES:
        message = f"a file with references is over the limit of {limits.DOCUMENTS_WITH_REFERENCES} documents"
        raise TemplaterError(message, documents[limits.DOCUMENTS_WITH_REFERENCES].at, "split it into several files")
    return Layer(
        Origin(name),
        merge(document.root for document in documents),
        aliased,
        references=references,
        has_braces="{" in source,
    )


def _refuse_encrypted(root: dict[str, Node], at: Origin) -> None:
    if isinstance(sops := root.get("sops"), dict) and "mac" in sops:
        hint = "decrypt them at the point of use: sops decrypt FILE | templater render … -f -"
        raise TemplaterError("these values are still encrypted by SOPS", origin(sops) or at, hint)


def read_layer(path: str) -> Layer:
    if path.lower().endswith(".gotmpl"):
        hint = "write out the values that it makes in a .yaml file; layers are never templates"
        raise TemplaterError("a .gotmpl file is a Helmfile template, not values", Origin(str(path)), hint)
    source = files.read_text(path)
    if path == files.STDIN and not source:
        raise TemplaterError(
            "no values came through the pipe", Origin(files.shown(path)), "did the command before it fail?"
        )
    return parse_layer(source, files.shown(path))


def dict_layer(values: Mapping[str, Any], at: Origin) -> Layer:
    tree = located(dict(values), at)
    _refuse_encrypted(tree, at)
    return Layer(at, tree)


def assignment(path: Path, value: Node, at: Origin) -> Layer:
    if len(path) > limits.DEPTH:
        raise too_deep(at)
    tree = _Editor().assign({}, path, value, at)
    return Layer(at, tree, assignment=(path, value), references=list(references_in(value)))


def stack(defaults: Layer, layers: Iterable[Layer]) -> dict[str, Node]:
    """The values that templates see. The layers meet each other first, and the defaults once, as in Helm."""
    return drop_nulls(merge((defaults.tree, user_values(layers))))


def user_values(layers: Iterable[Layer]) -> dict[str, Node]:
    """The layers over each other, with their nulls still in place."""
    user: dict[str, Node] = {}
    editor = _Editor()
    for layer in layers:
        user = editor.assign(user, *layer.assignment, layer.at) if layer.assignment else merge((user, layer.tree))
    return user


class Edit(MaybeMap):
    """A `--set` pair that waits for the `!ref` that stands `depth` steps along its path."""

    __slots__ = ("_depth", "_path", "_value", "below")

    def __init__(self, below: MaybeMap, depth: int, path: Path, value: Node, at: Origin) -> None:
        self.below, self.at = below, at
        self._depth, self._path, self._value = depth, path, value

    def applied(self, result: Node) -> Node:
        """What `below` came to, with the pair set in it."""
        name = dotted(self._path[: self._depth])  # as one key, so that a message still has the whole path
        return _Editor().assign({name: result}, (name, *self._path[self._depth :]), self._value, self.at)[name]


class _Editor:
    """Applies `--set` pairs, copying each map and list on their paths once however many pairs pass through it."""

    def __init__(self) -> None:
        self._copies: dict[int, Node] = {}

    def assign(self, tree: dict[str, Node], path: Path, value: Node, at: Origin) -> dict[str, Node]:
        root: dict[str, Node] = self._own(tree, at)
        node: Node = root
        for depth, step in enumerate(path, 1):
            if isinstance(step, int):
                node.extend([None] * (step + 1 - len(node)))
                present = node[step] is not None
            else:
                step, present = text(step, at), step in node
            if depth == len(path):
                node[step] = value
                break
            empty: Node = [] if isinstance(path[depth], int) else {}
            child = node[step] if present else empty
            if isinstance(child, MaybeMap):
                node[step] = Edit(child, depth, path, value, at)
                break
            if not isinstance(child, type(empty)):
                where = f" at {origin(child)}" if origin(child) else ""
                message = f"cannot set {dotted(path)}: {dotted(path[:depth])} is {kind_of(child)}{where}"
                raise TemplaterError(message, at, f"make it {kind_of(empty)} there, or set it whole with --set-json")
            node[step] = self._own(child, at)
            node = node[step]
        return root

    def _own(self, node: Node, at: Origin) -> Node:
        if id(node) not in self._copies:
            node = Map(node) if isinstance(node, dict) else Seq(node)
            self._copies[id(node)] = node
        node.at = at
        return node
