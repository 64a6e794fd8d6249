"""Which layer set each value, and what it overrode."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from templater.errors import TemplaterError
from templater.origins import DEFAULT, Origin, Path, dotted
from templater.values.layers import Layer
from templater.wording import suggest, visible
from templater.yamlio.convert import plain
from templater.yamlio.nodes import Node, Spelled, Unresolved, dig, origin, place
from templater.yamlio.tags import as_typed, references_in
from templater.yamlio.writer import inline

_WIDEST_COLUMN = 56
_DIM = "\x1b[2m"
_CYAN = "\x1b[36m"
_RESET = "\x1b[0m"


class Setting(NamedTuple):
    """A value that one layer gave, and where."""

    value: Node
    at: Origin
    typed: Node
    """The value before references were resolved. Inside a referred map, the reference to that map."""

    @property
    def reference(self) -> str | None:
        """The tags that gave the value, unless they were overridden and gave none."""
        if any(references_in(self.value)):
            return None
        return ", ".join(map(str, references_in(self.typed))) or None


class Leaf(NamedTuple):
    path: Path
    value: Node
    """None if a layer removed it."""
    settings: list[Setting]
    """The winning one first."""


def leaves(values: dict[str, Node], layers: Sequence[Layer], typed: Sequence[Layer], under: Path = ()) -> list[Leaf]:
    """The leaves at or below `under`. A list is a leaf, as layers replace it whole.

    `typed` are the same layers before their references were resolved.
    """
    under = tuple(takewhile(lambda step: isinstance(step, str), under))
    roots = [Setting(layer.tree, layer.at, given.tree) for layer, given in zip(layers, typed, strict=True)][::-1]
    everything = list(_walk(values, roots, ()))
    found = [leaf for leaf in everything if leaf.path[: len(under)] == under]
    if under and not found:
        known = {dotted(leaf.path[: len(under)]): None for leaf in everything}
        raise TemplaterError(f"no layer sets {dotted(under)}", Origin("--explain"), suggest(dotted(under), known))
    return found


def _walk(node: dict[str, Node], settings: list[Setting], path: Path) -> Iterator[Leaf]:
    by_key: dict[str, list[Setting]] = {}
    for tree, at, typed in settings:
        if isinstance(tree, dict):
            for key, value in tree.items():
                if isinstance(typed, Unresolved):
                    setting = Setting(value, typed.at, typed)
                else:
                    given = dig(typed, [key])
                    setting = Setting(value, _place(key, given) or at, given)
                by_key.setdefault(key, []).append(setting)
    for key in (*node, *sorted((by_key.keys() - node.keys()) & getattr(node, "nulled", set()))):
        value = node.get(key)
        if isinstance(value, dict) and (value or getattr(value, "nulled", None)):
            yield from _walk(value, by_key[key], (*path, key))
        else:
            # The latest layer is not always the winner: a map over a null brings the defaults back.
            ordered = sorted(by_key[key], key=lambda setting: setting.value is not value)
            # A null in the chart's defaults only declares its key.
            settings_shown = [item for item in ordered if item.value is not None or item.at.rank != DEFAULT]
            yield Leaf((*path, key), value, settings_shown or ordered)


def _place(key: str, value: Node) -> Origin | None:
    """A later document of a file keeps the first one's key, and an alias its anchor's value, so the later line wins."""
    return max(filter(None, (origin(key), place(value))), key=lambda at: at.line or 0, default=None)


def as_json(found: Sequence[Leaf]) -> dict[str, Any]:
    """Each leaf with its source, and the values that it overrode."""

    def entry(setting: Setting) -> dict[str, Any]:
        source = {"file": setting.at.file, "line": setting.at.line}
        reference = {"reference": setting.reference} if setting.reference else {}
        return {"value": plain(as_typed(setting.value)), **reference, **source}

    return {
        "values": [
            {"key": _key(path), **entry(winner._replace(value=value)), "overrides": list(map(entry, others))}
            for path, value, (winner, *others) in found
        ]
    }


def _key(path: Path) -> str:
    """As `--set` spells it."""
    return visible(dotted(step.replace(".", "\\.") if isinstance(step, str) else step for step in path))


def as_text(found: Sequence[Leaf], colour: bool) -> str:
    """An aligned listing: each leaf with its source, then the values that it overrode."""
    rows = []
    for path, value, (winner, *others) in found:
        absent = "(unset)" if winner.at.rank == DEFAULT else "(removed)"
        shown = absent if value is None else _shown(value)
        rows.append((f"{_key(path)}: {shown}{_via(winner)}", winner.at, False))
        rows += [(f"  overrides {_shown(other.value, 40)}{_via(other)}", other.at, True) for other in others]
    width = min(max((len(row[0]) for row in rows), default=0), _WIDEST_COLUMN)
    return "".join(
        _line(visible(left).ljust(width), visible(str(at)), beaten=beaten, colour=colour) for left, at, beaten in rows
    )


def _via(setting: Setting) -> str:
    return f" ({setting.reference})" if setting.reference else ""


def _line(left: str, at: str, *, beaten: bool, colour: bool) -> str:
    if not colour:
        return f"{left}  {at}\n"
    if beaten:
        return f"{_DIM}{left}  {at}{_RESET}\n"
    return f"{left}  {_CYAN}{at}{_RESET}\n"


def _shown(value: Node, most: int = 200) -> str:
    line: str = as_typed(value) if isinstance(value, Unresolved) else inline(plain(as_typed(value)))
    if isinstance(value, Spelled) and value.spelling != line:
        line += f" (typed {value.spelling})"
    return line if len(line) <= most else line[: most - 1] + "…"
