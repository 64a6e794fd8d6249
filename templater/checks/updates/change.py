"""One object before and after, compared as the API server compares it."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from templater.kube.defaults import with_defaults
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import parse_quantity
from templater.kube.schemas import Schema, bundle, child_schema, reference, resolved
from templater.origins import Path, dotted
from templater.yamlio.nodes import dig

# A server whose feature gate is off drops these fields, and so sees no change.
_GATED = re.compile(
    r"\.containers\[\d+\]\.restartPolicy$"
    r"|\.(restartPolicyRules|hostnameOverride|stopSignal|fileKeyRef|clusterTrustBundle|podCertificate)\b"
)


class Change:
    """`old` and `new` are as written, and `before` and `after` as the server would store them."""

    def __init__(self, old: Manifest, new: Manifest, version: str) -> None:
        self.old = old
        self.new = new
        self.version = version

    @cached_property
    def before(self) -> Data:
        return with_defaults(self.old, self.version)

    @cached_property
    def after(self) -> Data:
        return with_defaults(self.new, self.version)

    def written(self, *path: str) -> tuple[Any, Any]:
        """What each side says at a path, before any default."""
        return dig(self.old.data, path), dig(self.new.data, path)

    def stored(self, *path: str) -> tuple[Any, Any]:
        return dig(self.before, path), dig(self.after, path)

    def differences(self, *path: str) -> Iterator[Path]:
        """The fields at or below a path whose value changes. Defaults are worked out only if the text differs."""
        was, now = self.written(*path)
        return iter(()) if was == now else self.stored_differences(*path)

    def stored_differences(self, *path: str) -> Iterator[Path]:
        """The same, for a field that other fields can change."""
        bundled = bundle(self.version)
        schema = reference(bundled.kinds[f"{self.new.api_version}/{self.new.kind}"])
        for step in path:
            schema = child_schema(resolved(schema, bundled.definitions), step) or {}
        found = _differences(*self.stored(*path), schema, bundled.definitions, path)
        return (changed for changed in found if not _GATED.search(dotted(changed)))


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
