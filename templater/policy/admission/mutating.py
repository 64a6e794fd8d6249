"""Runs a policy's mutations. They see the server's defaults, and none of those gets into the result."""

from collections.abc import Iterator, Mapping
from typing import Any

from templater.cel.errors import Failed
from templater.edits.apply_merge import apply_merge
from templater.edits.json_patch import FailedTest, Leniency, json_patch
from templater.errors import TemplaterError
from templater.kube.manifest import Data, Manifest
from templater.kube.merging import UNKNOWN, shape_of
from templater.policy.admission.expressions import Code
from templater.policy.admission.model import Mutation
from templater.policy.admission.request import Request
from templater.policy.admission.turns import Report, Turn
from templater.yamlio.convert import located, same_data
from templater.yamlio.nodes import Node, dig, replaced
from templater.yamlio.shape import ConfigField

# The patch has been tried on the object with its defaults, some of which the written one lacks.
_AS_WRITTEN = Leniency(add_makes_parents=True, remove_may_miss=True)


def mutated(turn: Turn, request: Request, report: Report) -> Request:
    """The object after each mutation in turn. It is the same `Request` if none changes it."""
    for mutation in turn.policy.mutations:
        manifest = request.manifest
        try:
            part = _patched(mutation, turn, request)
        except Failed as error:
            for finding in turn.failure(request, f"the policy's mutation {error}", mutation.patch.at):
                report(finding)
            continue
        if part is not dig(manifest.tree, turn.template):
            changed = Manifest(replaced(manifest.tree, turn.template, part), manifest.at)
            request = request if same_data(changed.data, manifest.data) else Request(changed, request.surroundings)
    return request


def _patched(mutation: Mutation, turn: Turn, request: Request) -> Node:
    """The object, or its pod template, after one mutation."""
    code, manifest = mutation.patch, request.manifest
    result, is_defaulted = turn.evaluate(code, request)
    if not isinstance(result, list if mutation.is_json_patch else dict):
        raise Failed("does not give a list of JSONPatch" if mutation.is_json_patch else "does not give an Object")
    written = dig(manifest.tree, turn.template)
    if not result:
        return written
    seen = request.seen(turn.template, is_defaulted)
    try:
        patch = located(_as_written(result, _Originals(seen, dig(manifest.data, turn.template)), code.names), code.at)
        if mutation.is_json_patch:
            return _json_patched(written, seen, patch, code)
        kind = ("v1", "Pod") if turn.template else (manifest.api_version, manifest.kind)
        return apply_merge(written, patch, shape_of(*kind, request.surroundings.kube_version) or UNKNOWN)
    except TemplaterError as error:
        # A path can be made of anything that the expression reads.
        may_leak = manifest.is_secret or (turn.params and turn.params.is_secret)
        raise Failed("does not fit the object" if may_leak else f"fails: {error.message}") from None


def _json_patched(written: Node, seen: Data, patch: Node, code: Code) -> Node:
    operations = ConfigField(patch, code.at).items()
    try:
        json_patch(seen, operations, hint="")
    except FailedTest:
        return written
    for_written = [ConfigField(_for_written(item.map()), code.at) for item in operations if item["op"].node != "test"]
    return json_patch(written, for_written, hint="", leniency=_AS_WRITTEN)


def _for_written(operation: Data) -> Data:
    """A field that is replaced may be one that only a default supplied."""
    is_of_a_field = not operation["path"].rpartition("/")[2].isdecimal()
    return operation | {"op": "add"} if operation["op"] == "replace" and is_of_a_field else operation


class _Originals:
    """Finds how a map that an expression copied from the object was written."""

    def __init__(self, seen: Data, written: Data) -> None:
        self._by_keys: dict[frozenset[str], list[tuple[Data, Data]]] = {}
        for as_seen, as_written in _paired_maps(seen, written):
            self._by_keys.setdefault(frozenset(as_seen), []).append((as_seen, as_written))

    def of(self, value: Data) -> Data | None:
        candidates = self._by_keys.get(frozenset(value), ())
        return next((as_written for as_seen, as_written in candidates if same_data(as_seen, value)), None)


def _paired_maps(seen: Any, written: Any) -> Iterator[tuple[Data, Data]]:
    if isinstance(seen, dict) and isinstance(written, dict):
        if seen and written:
            yield seen, written
        for key, item in written.items():
            yield from _paired_maps(seen.get(key), item)
    elif isinstance(seen, list) and isinstance(written, list):
        for pair in zip(seen, written, strict=False):
            yield from _paired_maps(*pair)


def _as_written(value: Any, originals: _Originals, names: Mapping[str, int]) -> Any:
    """A CEL map has no order, so keys take that of the expression, which is the same on every run."""
    if isinstance(value, list):
        return [_as_written(item, originals, names) for item in value]
    if not isinstance(value, dict):
        return value
    keys = sorted(value, key=lambda key: (names.get(key, -1), str(key)))
    return originals.of(value) or {key: _as_written(value[key], originals, names) for key in keys}
