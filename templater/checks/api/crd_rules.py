"""Runs a CRD's CEL rules, `x-kubernetes-validations`, on a custom resource."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import pairwise
from textwrap import shorten
from typing import Any, NamedTuple

from templater.cel.errors import CelError, Failed
from templater.cel.language import Expression, Inputs, Language, language_of
from templater.cel.tokens import reads, tokens_of
from templater.checks.api.crd_values import Reader, names_in_rules, with_times
from templater.checks.api.custom import CRD_RULE, LIST_TYPE, MAP_KEYS, RULE_NOT_RUN, RULES, CustomSchema
from templater.findings import Finding
from templater.kube.manifest import Data, Manifest
from templater.kube.schemas import Schema, child_schema
from templater.origins import Path
from templater.yamlio.nodes import dig

_FIELD_STEP = re.compile(r"\.([^.\[]+)|\['((?:\\.|[^'\\])*)'\]")
_LONGEST_MESSAGE = 5 * 1024
_COMPARISONS = frozenset(("self", "oldSelf", "==", "!="))


def rule_language() -> Language:
    """The one that rules are written in."""
    return language_of("self", "oldSelf")


def field_steps(field_path: str) -> Path | None:
    """The steps of a rule's `fieldPath`, such as `.a['b.c']`. None if it is malformed."""
    if _FIELD_STEP.sub("", field_path):
        return None
    return tuple(plain or re.sub(r"\\(.)", r"\1", quoted) for plain, quoted in _FIELD_STEP.findall(field_path))


@lru_cache(maxsize=4096)
def _compiled(source: str) -> Expression:
    return rule_language().compile(source)


class _Rule:
    """One entry of a schema's rules, compiled when first run."""

    def __init__(self, entry: Data, schema: Schema) -> None:
        self._entry, self._schema = entry, schema
        self.source = " ".join(str(entry.get("rule", "")).split())
        self.tokens = tokens_of(str(entry.get("rule", "")))
        self.is_transition = reads(self.tokens, "oldSelf")
        self.old_is_optional = self.is_transition and bool(entry.get("optionalOldSelf"))
        self.compares_values = any(
            token in ("==", "!=") and following.isidentifier() for token, following in pairwise(self.tokens)
        )
        self.field = field_steps(str(entry.get("fieldPath") or "")) or ()

    @cached_property
    def expression(self) -> Expression:
        return self._compile(self.tokens)

    def _compile(self, tokens: Sequence[str]) -> Expression:
        source = " ".join(tokens)
        # Times are read into one spelling, so as text they compare equal just as well.
        names = frozenset(tokens)
        if not names <= _COMPARISONS and (made := with_times("self", self._schema, names)):
            source = f"cel.bind(self, {made}, {source})"
        # No optional can be passed in, so the old value comes as a list of none or one.
        old = "oldSelf[?0]" if self.old_is_optional else "oldSelf[0]"
        if not names <= _COMPARISONS and (made := with_times("v", self._schema, names)):
            old = f"oldSelf[?0].optMap(v, {made})" + ("" if self.old_is_optional else ".value()")
        return _compiled(f"cel.bind(oldSelf, {old}, {source})" if reads(tokens, "oldSelf") else source)

    def message(self, inputs: Inputs) -> str:
        """As the server chooses it: a `messageExpression` that gives no one-line text is passed over."""
        if source := self._entry.get("messageExpression"):
            with suppress(CelError):
                text = self._compile(tokens_of(str(source))).evaluate(inputs)
                if isinstance(text, str) and 0 < len(text.strip()) <= _LONGEST_MESSAGE and "\n" not in text.strip():
                    return text.strip()
        return str(self._entry.get("message") or "").strip() or "breaks a rule of its CRD"


def _entries(schema: Schema) -> list[Data]:
    """A CRD from `--crd` has not been checked itself, and an entry that is no rule is reported as not run."""
    entries = schema.get(RULES) or []
    return [entry if isinstance(entry, dict) else {} for entry in (entries if isinstance(entries, list) else [{}])]


class _Node:
    """A place in the schema. Its rules and children are made only once an object reaches it."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema | {"properties": schema.get("properties") or {}}
        self.rules = [_Rule(entry, self.schema) for entry in _entries(schema)]
        self._children: dict[int, _Node] = {}

    def child(self, step: str | int) -> "_Node | None":
        if not (schema := child_schema(self.schema, step)):
            return None
        if id(schema) not in self._children:
            self._children[id(schema)] = _Node(schema)
        return self._children[id(schema)]


class _Place(NamedTuple):
    """A value that has rules. `old` is None if nothing was there before."""

    node: _Node
    path: Path
    value: Any
    old: Any


def broken_rules(schema: CustomSchema, manifest: Manifest) -> list[Finding]:
    """By the rules that need no earlier version."""
    places = _places(_root(schema), (), schema.stored(manifest.data), None)
    return [
        finding
        for place in places
        for finding in _run([rule for rule in place.node.rules if not rule.is_transition], place, manifest)
    ]


def broken_transitions(schema: CustomSchema, old: Manifest | None, new: Manifest) -> list[Finding]:
    """By the rules that read `oldSelf`. With no `old`, the object is being created."""
    findings: list[Finding] = []
    for place in _places(_root(schema), (), schema.stored(new.data), schema.stored(old.data) if old else None):
        has_old = place.old is not None
        rules = [rule for rule in place.node.rules if rule.old_is_optional or (rule.is_transition and has_old)]
        findings += _run(rules, place, new)
    return findings


@lru_cache(maxsize=256)
def _root(schema: CustomSchema) -> _Node:
    return _Node(schema.root)


def _places(node: _Node, path: Path, value: Any, old: Any) -> Iterator[_Place]:
    if node.rules:
        yield _Place(node, path, value, old)
    for step, item, old_item in _children(node.schema, value, old):
        if item is not None and (child := node.child(step)):
            yield from _places(child, (*path, step), item, old_item)


def _children(schema: Schema, value: Any, old: Any) -> Iterator[tuple[str | int, Any, Any]]:
    """Each step down, with what is and was there. Only in a list with keys can an item be told to be the same."""
    if isinstance(value, dict):
        yield from ((key, item, dig(old, (key,))) for key, item in value.items())
    elif isinstance(value, list):
        keys = schema.get(MAP_KEYS) or ()

        def identity(item: Any) -> str:
            return repr([dig(item, (key,)) for key in keys])

        is_paired = schema.get(LIST_TYPE) == "map" and isinstance(old, list)
        earlier = {identity(item): item for item in old} if is_paired else {}
        yield from ((index, item, earlier.get(identity(item))) for index, item in enumerate(value))


def _inputs(place: _Place, reader: Reader) -> Inputs:
    value = reader.read(place.value, place.node.schema)
    old = [] if place.old is None else [reader.read(place.old, place.node.schema)]
    return rule_language().inputs({"self": value, "oldSelf": old})


def _run(rules: Sequence[_Rule], place: _Place, manifest: Manifest) -> Iterator[Finding]:
    views = {aligns: _inputs(place, Reader(aligns=aligns)) for aligns in {rule.compares_values for rule in rules}}
    for rule in rules:
        inputs = views[rule.compares_values]
        try:
            if not rule.expression.holds(inputs):
                yield _refusal(manifest, place, rule, rule.message(inputs))
        except Failed as error:
            yield _refusal(manifest, place, rule, f"breaks a rule of its CRD, which {error}")
        except CelError as error:
            message = f"a rule of the CRD of {manifest.kind} is not checked, as it {error}: {rule.source}"
            yield manifest.finding(RULE_NOT_RUN, place.path, message, "try the object with a server-side dry run")


def _refusal(manifest: Manifest, place: _Place, rule: _Rule, message: str) -> Finding:
    """It is at the value from the highest layer, of those that the rule names."""
    path = (*place.path, *rule.field)
    finding = manifest.finding(
        CRD_RULE, path, message, f"the CRD requires {shorten(rule.source, 200, placeholder=' …')}"
    )
    written = dig(manifest.data, path)
    fields = written if isinstance(written, dict) else ()
    named = [(*path, key) for key in fields if not set(names_in_rules(key)).isdisjoint(rule.tokens)]
    at = max(map(manifest.supplier, named or [path]), key=lambda origin: origin.rank)
    return finding.moved(at)
