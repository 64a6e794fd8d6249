"""Misspelt keys for a Helm chart, whose templates may read any key in ways that cannot be followed."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from templater.findings import Finding, found
from templater.origins import Origin, Path, dotted
from templater.wording import misspelt
from templater.yamlio.nodes import Node, origin

_MOST_COMPARISONS = 200_000


class HelmKeys(NamedTuple):
    """What the Helm charts that load a layer declare at one path, and the names that they mention anywhere."""

    declared: Sequence[Node]
    texts: Sequence[Container[str]]

    def child(self, key: str) -> "HelmKeys":
        return HelmKeys([node[key] for node in self.declared if isinstance(node, dict) and key in node], self.texts)

    def mention(self, key: str) -> bool:
        return any(key in text for text in self.texts)

    def names(self) -> list[str]:
        return list({name: None for node in self.declared if isinstance(node, dict) for name in node})


def slips(node: dict[str, Node], path: Path, keys: HelmKeys, layer_at: Origin) -> Iterator[Finding]:
    """Each key that is a slip away from a declared sibling, and that no chart mentions."""
    siblings = keys.names()
    comparisons = 0
    for key, value in node.items():
        child = keys.child(key)
        if child.declared:
            if isinstance(value, dict):
                yield from slips(value, (*path, key), child, layer_at)
            continue
        # Past this point a layer is for some other chart, and comparing all keys with all would take minutes.
        comparisons += len(siblings)
        if comparisons < _MOST_COMPARISONS and (meant := _meant(key, siblings)) and not keys.mention(key):
            yield found(
                "values/typo",
                "the chart does not mention this key anywhere",
                at=origin(key) or layer_at,
                hint=f"did you mean {dotted((*path, meant))}?",
                field=dotted((*path, key)),
            )


def _meant(key: str, siblings: Sequence[str]) -> str | None:
    """`rbd1Pool` beside `rbd2Pool` is another name, not a slip."""
    digits = re.findall("[0-9]", key)
    return misspelt(key, (name for name in siblings if re.findall("[0-9]", name) == digits))
