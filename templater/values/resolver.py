"""Gives `!ref`, `!fill` and `!file` their values, so that the layers read as if those had been typed there."""

from collections.abc import Callable, Container, Generator, Mapping, Sequence
from typing import NamedTuple

from templater import limits
from templater.errors import TemplaterError
from templater.origins import Origin, Path, dotted
from templater.values.braces import parts, unknown_placeholder
from templater.values.layers import GLOBAL_KEY, OWN_KEY, Edit, Layer, assignment, user_values
from templater.values.merge import Overlay, drop_nulls, merge, over
from templater.values.targets import VALUES_PREFIX, target_path
from templater.wording import counted, suggest
from templater.yamlio.convert import too_deep
from templater.yamlio.expansion import Expansion
from templater.yamlio.nodes import (
    Map,
    Node,
    Seq,
    Spelled,
    Unresolved,
    dig,
    kind_of,
    place,
    placed,
    spell,
    spelled,
    text,
)
from templater.yamlio.tags import File, Fill, Ref, references_in

_Steps = Generator[Unresolved, Node, Node]
"""Work that yields each reference that it needs, and is sent its value. A chain is too long for Python's stack."""


class Surroundings(NamedTuple):
    """What references can read beside the values."""

    names: Mapping[str, Node]
    """The placeholders of `!fill`."""
    text_of: Callable[[File], str]
    subcharts: Container[Path] = ()
    """Where their values lie."""


def resolved(defaults: Layer, layers: Sequence[Layer], surroundings: Surroundings) -> list[Layer]:
    """The defaults and then the layers, with results for references. One that the merge overrides stays as it is."""
    root = merge((defaults.tree, user_values(layers)))
    results = _Results(root, surroundings)
    _Expander(results).whole(root, 0)
    everything = [defaults, *layers]
    for layer in everything:
        for reference in _outside_the_merge(layer):
            results.of(reference)
    expander = _Expander(results)
    return [expander.layer(layer) if layer.references else layer for layer in everything]


def _outside_the_merge(layer: Layer) -> list[Unresolved]:
    """Each layer's patches apply in turn and its sections are checked, so no later layer overrides these."""
    own = layer.tree.get(OWN_KEY)
    if not isinstance(own, dict):
        return list(references_in(own))
    sections = [section for section in own.values() if isinstance(section, Unresolved)]
    return list(references_in([*sections, dig(own, ["patches"])]))


class _Results:
    """What each reference comes to, found once. A map or list may still hold references, which may point into it."""

    def __init__(self, root: dict[str, Node], surroundings: Surroundings) -> None:
        self._root = root
        self._surroundings = surroundings
        self._expansion = Expansion("references")
        self._known: dict[Unresolved, Node] = {}

    def __contains__(self, node: Unresolved) -> bool:
        return node in self._known

    def of(self, node: Unresolved) -> Node:
        if node in self._known:
            return self._known[node]
        waiting = [(node, self._steps(node))]
        started = {node}
        answer = None
        while waiting:
            current, steps = waiting[-1]
            try:
                needed = steps.send(answer)
            except StopIteration as done:
                answer = self._known[current] = done.value
                waiting.pop()
                continue
            if needed in started:
                raise _cycle(current)
            started.add(needed)
            waiting.append((needed, self._steps(needed)))
            answer = None
        return answer

    def _steps(self, node: Unresolved) -> _Steps:
        if isinstance(node, Ref):
            target = yield from self._lookup(target_path(node.argument, node.at), node.at)
            self._expansion.add(target, node.at)
            return _blamed_on(node.at, drop_nulls(target) if isinstance(target, dict) else target)
        if isinstance(node, Fill):
            return (yield from self._filled(node))
        if isinstance(node, File):
            content = text(self._surroundings.text_of(node), node.at)
            self._expansion.add(content, node.at)
            return content
        if isinstance(node, Edit):
            return node.applied((yield from self._value(node.below)))
        assert isinstance(node, Overlay)
        above = yield from self._value(node.above)
        if not isinstance(above, dict):
            return above
        merged = over((yield from self._value(node.below)), above)
        self._expansion.spend(len(merged), 0, node.at)
        return merged

    def _value(self, node: Node) -> _Steps:
        if not isinstance(node, Unresolved):
            return node
        return self._known[node] if node in self._known else (yield node)

    def _lookup(self, path: Path, at: Origin) -> _Steps:
        node: Node = self._root
        for depth, step in enumerate(path):
            if step == GLOBAL_KEY and path[:depth] in self._surroundings.subcharts:
                node = yield from self._globals_of(path[:depth], at)
            if not _has(node, step):
                raise _missing(path, depth, node, at)
            node = yield from self._value(dig(node, [step]))
        return node

    def _globals_of(self, subchart: Path, at: Origin) -> _Steps:
        """A map of the `global` that a subchart sees, where each chart above it wins in turn."""
        seen: dict[str, Node] = {}
        for depth in range(len(subchart), -1, -1):
            values = yield from self._lookup(subchart[:depth], at)
            if (own := dig(values, [GLOBAL_KEY])) is not None:
                seen = merge((seen, {GLOBAL_KEY: own}))
        return seen

    def _filled(self, fill: Fill) -> _Steps:
        names = self._surroundings.names
        pieces: list[Node] = list(parts(fill.argument))
        for slot in range(1, len(pieces), 2):
            name = pieces[slot]
            if name.startswith(VALUES_PREFIX):
                value = yield from self._lookup(target_path(name.removeprefix(VALUES_PREFIX), fill.at), fill.at)
            elif name in names:
                value = names[name]
            else:
                raise unknown_placeholder(name, [*names, "values.PATH"], names.get("environment"), fill.at)
            if not isinstance(value, str | int | float):
                hint = "give it a value" if value is None else "name one value in it, or take it whole with !ref"
                raise TemplaterError(f"{{{name}}} is {kind_of(value)}, which cannot be part of a string", fill.at, hint)
            self._expansion.spend(0, len(value) if isinstance(value, str) else 0, fill.at)
            pieces[slot] = value
        blamed = max([fill.at, *filter(None, map(place, pieces))], key=lambda at: at.rank)
        return text("".join(map(spell, pieces)), blamed)


def _has(node: Node, step: str | int) -> bool:
    if isinstance(step, int):
        return isinstance(node, list) and step < len(node)
    return isinstance(node, dict) and (step in node or step in getattr(node, "nulled", ()))


def _missing(path: Path, depth: int, parent: Node, at: Origin) -> TemplaterError:
    step, above = path[depth], dotted(path[:depth])
    hint: str | None
    if not depth and step == "values":
        hint = "a path starts at the top of the values: leave out `values.`"
    elif isinstance(parent, dict) and isinstance(step, str):
        hint = suggest(step, parent) or "set it in a layer"
    elif isinstance(parent, list):
        hint = f"{above} is a list of {counted(len(parent), 'item')}, and the first is {above}[0]"
    else:
        hint = f"{above} is {kind_of(parent)}"
    return TemplaterError(f"this refers to {dotted(path)}, which no layer sets", at, hint)


def _cycle(node: Unresolved) -> TemplaterError:
    hint = "write one of the values out; a reference sees the merged values, never an earlier layer's"
    return TemplaterError("this reference leads back to itself", node.at, hint)


def _blamed_on(at: Origin, node: Node) -> Node:
    """Moves what a chart typed to the line of the user's reference, as only that line is theirs to change."""
    own = place(node) or at
    here = at if own.rank < at.rank else own
    if isinstance(node, dict):
        return _map_like(node, {_blamed_on(at, key): _blamed_on(at, item) for key, item in node.items()}, here)
    if isinstance(node, list):
        return placed(Seq([_blamed_on(at, item) for item in node]), here)
    if here is own:
        return node
    if isinstance(node, Spelled):
        return spelled(type(node)(node), node.spelling, here)  # type: ignore[call-arg]
    return text(node, here) if isinstance(node, str) else node


def _map_like(model: dict[str, Node], entries: dict[str, Node], at: Origin | None) -> Map:
    result = placed(Map(entries), at)
    if nulled := getattr(model, "nulled", None):
        result.nulled = nulled
    return result


class _Expander:
    """Writes results out in full, within the limits."""

    def __init__(self, results: _Results) -> None:
        self._results = results
        self._expansion = Expansion("references")
        self._open: set[Unresolved] = set()

    def whole(self, node: Node, depth: int, via: Origin | None = None) -> Node:
        """The value with no reference left in it. `via` is the reference that brought it here."""
        if isinstance(node, Unresolved):
            if node in self._open:
                raise _cycle(node)
            self._open.add(node)
            result = self.whole(self._results.of(node), depth, node.at)
            self._open.remove(node)
            return result
        if via:
            texts = node if isinstance(node, dict) else [node] if isinstance(node, str) else []
            self._expansion.spend(1, sum(map(len, texts)), via)
        if not isinstance(node, dict | list):
            return node
        if via and depth >= limits.DEPTH:
            raise too_deep(via)
        if isinstance(node, list):
            return placed(Seq([self.whole(item, depth + 1, via) for item in node]), place(node))
        return _map_like(node, {key: self.whole(item, depth + 1, via) for key, item in node.items()}, place(node))

    def layer(self, layer: Layer) -> Layer:
        if layer.assignment:
            path, value = layer.assignment
            return assignment(path, self._where_needed(value, len(path)), layer.at)
        return Layer(layer.at, self._where_needed(layer.tree, 0))

    def _where_needed(self, node: Node, depth: int) -> Node:
        if isinstance(node, Overlay):
            return over(self._where_needed(node.below, depth), self._where_needed(node.above, depth))
        if isinstance(node, Unresolved):
            return self.whole(node, depth) if node in self._results else node
        if isinstance(node, dict):
            return placed(Map({key: self._where_needed(item, depth + 1) for key, item in node.items()}), place(node))
        if isinstance(node, list):
            return placed(Seq([self._where_needed(item, depth + 1) for item in node]), place(node))
        return node
