"""What a server-side apply leaves of an object. A value that the server filled in has no owner, so it stays."""

from collections.abc import Iterator
from typing import Any

from templater.kube.defaults import item_identifier
from templater.kube.merging import Shape
from templater.origins import Path


def applied(old: Any, stored: Any, new: Any, shape: Shape) -> Any:
    """`new` and what stays of `stored`, which the server made of `old`. A null does not clear what stays in a map."""
    if isinstance(new, list) and old and stored:
        return [
            item if was is None else applied(old[was], stored[was], item, shape.item())
            for was, item in zip(_earlier_places(old, new, shape), new, strict=True)
        ]
    if not isinstance(stored, dict) or not isinstance(new, dict | None) or shape.map_type == "atomic":
        return new
    old, written = old or {}, new or {}
    unowned = {key: value for key, value in stored.items() if key not in old}
    own = {key: applied(old.get(key), stored.get(key), value, shape.field(key)) for key, value in written.items()}
    return unowned | own or new


def nulled_maps(old: Any, new: Any, shape: Shape, path: Path = ()) -> Iterator[Path]:
    """The places where `old` has a map and `new` a null."""
    if old == new:
        return
    if isinstance(old, dict) and new is None:
        yield path
    elif isinstance(old, dict) and isinstance(new, dict):
        for key, value in new.items():
            yield from nulled_maps(old.get(key), value, shape.field(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        for index, was in enumerate(_earlier_places(old, new, shape)):
            if was is not None:
                yield from nulled_maps(old[was], new[index], shape.item(), (*path, index))


def _earlier_places(old: list[Any], new: list[Any], shape: Shape) -> list[int | None]:
    """For each new item, the index of the old one that it is merged with."""
    if shape.list_type != "map":
        return [None] * len(new)
    identity = item_identifier(shape)
    places = {identity(item): index for index, item in enumerate(old)}
    return [places.get(identity(item)) for item in new]
