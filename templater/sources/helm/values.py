"""Hands layers to Helm so that each number reaches the chart as it was meant.

Helm reads every number of a values file as a float, and prints 20240115 as 2.0240115e+07 and 1.10 as 1.1.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from templater.errors import TemplaterError
from templater.origins import Path, dotted
from templater.values.layers import Layer, user_values
from templater.yamlio.convert import plain
from templater.yamlio.nodes import Integer, Node, Real, dig, spell
from templater.yamlio.writer import dump

_PRINTED_PLAINLY_FROM, _PRINTED_PLAINLY_BELOW = 1e-4, 1e6
_DEEPEST_SET = 30


class HelmValues(NamedTuple):
    """What Helm is given."""

    document: bytes
    integers: list[str]
    """`--set` pairs, the only way to give Helm an integer."""


def for_helm(layers: Sequence[Layer], defaults: Layer) -> HelmValues:
    """The layers merged, with their nulls still in place."""
    from_set = {id(number) for layer in layers if _is_set(layer) for _, number in scalars(layer.tree)}
    merged = user_values(layers)
    data = plain(merged)
    integers = []
    for path, number in scalars(merged):
        if not isinstance(number, Integer | Real):
            continue
        is_set = id(number) in from_set
        if _would_be_respelt(number) and (is_set or _is_meant_as_text(path, number, defaults)):
            dig(data, path[:-1])[path[-1]] = number.spelling
        elif _fits_an_integer(number) and (is_set or abs(number) >= _PRINTED_PLAINLY_BELOW) and _can_be_set(path):
            integers.append(f"{_set_key(path)}={int(number)}")
    return HelmValues(document=dump(data).encode(), integers=integers)


def scalars(node: Node, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Everything in a tree that is no map or list, with its path."""
    if isinstance(node, dict | list):
        for step, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from scalars(item, (*path, step))
    else:
        yield path, node


def _is_set(layer: Layer) -> bool:
    """Whether it is a `--set` or a fleet's `set:`. Helm's own `--set-json` gives floats."""
    return layer.assignment is not None and not layer.at.file.startswith("--set-json")


def _fits_an_integer(number: Integer | Real) -> bool:
    return isinstance(number, Integer) and -(2**63) <= number < 2**63


def _would_be_respelt(number: Integer | Real) -> bool:
    if isinstance(number, Integer):
        return not _fits_an_integer(number) or number.spelling != str(int(number))
    is_plain = _PRINTED_PLAINLY_FROM <= abs(number) < _PRINTED_PLAINLY_BELOW or not number
    return not is_plain or number.spelling != spell(float(number))


def _is_meant_as_text(path: Path, number: Integer | Real, defaults: Layer) -> bool:
    """The chart's default for the key decides."""
    siblings = dig(defaults.tree, path[:-1])
    if not (isinstance(siblings, dict) and path[-1] in siblings):
        return False
    if siblings[path[-1]] is None:
        message = f"Helm would respell the number at {dotted(path)}, and the chart's default does not show its type"
        raise TemplaterError(message, number.at, "quote it if it is text; write a number in its plainest form")
    return isinstance(siblings[path[-1]], str)


def _can_be_set(path: Path) -> bool:
    return len(path) <= _DEEPEST_SET and not any(step == "" or "\0" in str(step) for step in path)


def _set_key(path: Path) -> str:
    steps = (
        f"[{step}]" if isinstance(step, int) else "." + re.sub(r"[\\.,=\[\]{}]", r"\\\g<0>", step) for step in path
    )
    return "".join(steps)[1:]
