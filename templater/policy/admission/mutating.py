"""Runs a policy's mutations. They see the server's defaults, and none of those gets into the result."""

from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any

from templater.cel.errors import Failed
from templater.edits.apply_merge import apply_merge
from templater.edits.json_patch import FailedTest, Leniency, json_patch
from templater.errors import TemplaterError
from templater.kube.manifest import Data
from templater.kube.merging import UNKNOWN, shape_of
from templater.kube.secrets import secret_in
from templater.policy.admission.expressions import Code
from templater.policy.admission.model import Mutation
from templater.policy.admission.request import Request, View
from templater.policy.admission.turns import Report, Turn
from templater.yamlio.convert import located, same_data
from templater.yamlio.nodes import Map, Node, dig, origin, place, placed, replaced
from templater.yamlio.shape import ConfigField

# The patch has been tried on the object with its defaults, some of which the written one lacks.
_AS_WRITTEN = Leniency(add_makes_parents=True, remove_may_miss=True)


def mutated(turn: Turn, request: Request, report: Report) -> Request:
    """The object after each mutation in turn. It is the same `Request` if none changes it."""
    for mutation in turn.policy.mutations:
        manifest = request.manifest
        try:
            part = turn.in_first_view(request, partial(_patched, mutation, turn, request))
        except Failed as error:
            for finding in turn.failure(request, f"the policy's mutation {error}", mutation.patch.at):
                report(finding)
            continue
        if part is not dig(manifest.tree, turn.template):
            changed = manifest.edited(replaced(manifest.tree, turn.template, part))
            request = request if same_data(changed.data, manifest.data) else Request(changed, request.surroundings)
    return request


def _patched(mutation: Mutation, turn: Turn, request: Request, view: View) -> Node:
    """The object, or its pod template, after one mutation."""
    code, manifest = mutation.patch, request.manifest
    result = turn.evaluate(code, request, view)
    if not isinstance(result, list if mutation.is_json_patch else dict):
        raise Failed("does not give a list of JSONPatch" if mutation.is_json_patch else "does not give an Object")
    written = dig(manifest.tree, turn.template)
    if not result:
        return written
    seen = request.seen(turn.template, view)
    try:
        originals = _Originals(seen, dig(manifest.data, turn.template), code.names)
        patch = located(_as_written(result, originals, code.names), code.at)
        if manifest.is_secret and _names_data(patch):
            written = _with_strings_as_data(written, request.stored, code)
        if mutation.is_json_patch:
            return _json_patched(written, seen, patch, code)
        kind = ("v1", "Pod") if turn.template else (manifest.api_version, manifest.kind)
        return apply_merge(written, patch, shape_of(*kind, request.surroundings.kube_version) or UNKNOWN)
    except TemplaterError as error:
        # A path can be made of anything that the expression reads.
        may_leak = secret_in([manifest.data, turn.params and turn.params.manifest.data]) is not None
        raise Failed("does not fit the object" if may_leak else f"fails: {error.message}") from None


def _names_data(patch: Node) -> bool:
    if isinstance(patch, dict):
        return "data" in patch
    return any(str(dig(operation, (key,))).startswith("/data") for operation in patch for key in ("path", "from"))


def _with_strings_as_data(secret: Node, stored: Data, code: Code) -> Node:
    """The server moves `stringData` into `data` before a policy runs. Left as it is, it would undo the patch."""
    if not secret.get("stringData") or "stringData" in stored:
        return secret
    rest = placed(Map({key: value for key, value in secret.items() if key != "stringData"}), place(secret))
    return replaced(rest, ("data",), located(stored["data"], origin(secret["stringData"]) or code.at))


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

    def __init__(self, seen: Data, written: Data, names: Mapping[str, int]) -> None:
        self._by_outline: dict[Hashable, list[tuple[Data, Data]]] = {}
        for as_seen, as_written in _paired_maps(seen, written, names):
            self._by_outline.setdefault(_outline(as_seen), []).append((as_seen, as_written))

    def of(self, value: Data) -> Data | None:
        candidates = self._by_outline.get(_outline(value), ())
        return next((as_written for as_seen, as_written in candidates if same_data(as_seen, value)), None)


def _outline(value: Data) -> Hashable:
    """Its keys and its own strings, which tell the items of a long list apart."""
    return frozenset((key, item if isinstance(item, str) else None) for key, item in value.items())


def _paired_maps(seen: Any, written: Any, names: Mapping[str, int]) -> Iterator[tuple[Data, Data]]:
    """An expression reaches only the fields that it names, and copies any others with their map."""
    if isinstance(seen, dict) and isinstance(written, dict):
        if seen and written:
            yield seen, written
        for key, item in written.items():
            if key in names:
                yield from _paired_maps(seen.get(key), item, names)
    elif isinstance(seen, list) and isinstance(written, list):
        for pair in zip(seen, written, strict=False):
            yield from _paired_maps(*pair, names)


def _as_written(value: Any, originals: _Originals, names: Mapping[str, int]) -> Any:
    """A CEL map has no order, so keys take that of the expression, which is the same on every run."""
    if isinstance(value, list):
        return [_as_written(item, originals, names) for item in value]
    if not isinstance(value, dict):
        return value
    keys = sorted(value, key=lambda key: (names.get(key, -1), str(key)))
    return originals.of(value) or {key: _as_written(value[key], originals, names) for key in keys}
