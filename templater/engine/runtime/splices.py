"""Refuses a `<<` that would lose placement rules. They add up, so a pod without some of them still looks right."""

from collections.abc import Iterator, Sequence

from templater.engine.runtime.budget import spend_steps
from templater.errors import TemplaterError
from templater.yamlio.nodes import Node, origin
from templater.yamlio.reader import MergeKey

_PLACEMENT_FIELDS = ("affinity", "tolerations", "topologySpreadConstraints")


def refuse_hidden_placement(entries: Sequence[tuple[str, Node]], result: dict[str, Node]) -> None:
    """`result` is what splicing `entries` gave. Each spliced rule must still be in it."""
    for field in _PLACEMENT_FIELDS:
        if field not in result:
            continue
        for merge_key, rules in _spliced(entries, field):
            if not _holds(result[field], rules):
                own_key = next((key for key, _ in entries if key == field), None)
                message = f"this {field} hides the one spliced in at {merge_key.at}"
                if own_key is None:
                    message = f"another splice hides the {field} that this one brings"
                hint = f"to keep both, pass one as placement.pod_spec(…, {field}=…); to replace it, use `merge`"
                raise TemplaterError(message, origin(own_key) or merge_key.at, hint)


def _spliced(entries: Sequence[tuple[str, Node]], field: str) -> Iterator[tuple[MergeKey, Node]]:
    for key, value in entries:
        if type(key) is MergeKey:
            sources = value if isinstance(value, list | tuple) else (value,)
            # A scalar under such a name is a label or a setting, and no rule.
            yield from ((key, source[field]) for source in sources if isinstance(source.get(field), dict | list))


def _holds(kept: Node, rules: Node) -> bool:
    if kept == rules or not rules:
        return True
    if isinstance(rules, dict):
        return all(_holds(kept.get(key) if isinstance(kept, dict) else None, part) for key, part in rules.items())
    if not (isinstance(rules, list) and isinstance(kept, list)):
        return False
    return set(map(_hashable, rules)) <= set(map(_hashable, kept))


def _hashable(node: Node) -> Node:
    spend_steps(1)
    if isinstance(node, dict):
        return frozenset((key, _hashable(value)) for key, value in node.items())
    return tuple(map(_hashable, node)) if isinstance(node, list | tuple) else node
