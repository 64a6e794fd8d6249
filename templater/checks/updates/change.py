"""One object before and after, compared as the API server compares it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from templater.checks.updates.applying import applied
from templater.kube.defaults import with_defaults
from templater.kube.manifest import Data, Manifest
from templater.kube.merging import UNKNOWN, Shape, shape_of
from templater.kube.quantity import parse_quantity
from templater.kube.schemas import Schema, bundle, child_schema, reference, resolved
from templater.origins import Path
from templater.yamlio.nodes import dig


class Change:
    """`old` and `new` are as the server reads them, and `before` and `after` as it would store them."""

    def __init__(self, old: Manifest, new: Manifest, version: str, sent: tuple[Data, Data]) -> None:
        self.old = old
        self.new = new
        self.version = version
        self.sent = sent
        """Both sides with their nulls, as to write a null is to own the field."""

    @property
    def shape(self) -> Shape:
        return shape_of(self.new.api_version, self.new.kind, self.version) or UNKNOWN

    @cached_property
    def before(self) -> Data:
        return with_defaults(self.old, self.version)

    @cached_property
    def after(self) -> Data:
        return with_defaults(self.merged, self.version)

    @cached_property
    def merged(self) -> Manifest:
        """The new object, with the defaults of the old one that stay."""
        old, new = self.sent
        return self.new.reading(applied(old, self.before, new, self.shape), has_nulls=True)

    def sends(self, *path: str) -> tuple[bool, bool]:
        """Whether each side has the field, be it as a null."""
        was, now = (path[-1] in (dig(data, path[:-1]) or ()) for data in self.sent)
        return was, now

    def written(self, *path: str) -> tuple[Any, Any]:
        """What each side says at a path, before any default."""
        return dig(self.old.data, path), dig(self.new.data, path)

    def stored(self, *path: str) -> tuple[Any, Any]:
        return dig(self.before, path), dig(self.after, path)

    def differences(self, *path: str) -> Iterator[Path]:
        """The fields at or below a path whose value changes. Defaults are worked out only if the text differs."""
        was, now = (dig(data, path) for data in self.sent)
        return iter(()) if was == now else self.stored_differences(*path)

    def stored_differences(self, *path: str) -> Iterator[Path]:
        """The same, for a field that other fields can change."""
        bundled = bundle(self.version)
        schema = reference(bundled.kinds[f"{self.new.api_version}/{self.new.kind}"])
        for step in path:
            schema = child_schema(resolved(schema, bundled.definitions), step) or {}
        return _differences(*self.stored(*path), schema, bundled.definitions, path)


def _differences(was: Any, now: Any, schema: Schema, definitions: dict[str, Schema], path: Path) -> Iterator[Path]:
    if was == now:
        return
    schema = resolved(schema, definitions)
    if isinstance(was, dict) and isinstance(now, dict):
        children = [(key, was.get(key), now.get(key)) for key in now | was]
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        children = [(index, *pair) for index, pair in enumerate(zip(was, now, strict=True))]
    else:
        if not (schema.get("format") == "quantity" and _same_amount(was, now)):
            yield path
        return
    for step, old_child, new_child in children:
        yield from _differences(old_child, new_child, child_schema(schema, step) or {}, definitions, (*path, step))


def _same_amount(was: Any, now: Any) -> bool:
    return was is not None and now is not None and parse_quantity(str(was)) == parse_quantity(str(now))
