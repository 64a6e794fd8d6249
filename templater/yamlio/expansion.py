"""The limit on what aliases and references expand to, as a small file can stand for a vast tree."""

from templater import limits
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.convert import too_deep
from templater.yamlio.nodes import Node


class Expansion:
    """A running total. `what` names the things that expand, in the plural."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._count = self._size = 0
        self._measured: dict[int, tuple[int, int, int]] = {}
        self._kept: list[Node] = []  # so that no id is used again

    def add(self, node: Node, at: Origin, depth: int = 0) -> None:
        """Counts a whole value, which is repeated `depth` levels down."""
        count, size, height = self._measure(node)
        if depth + height > limits.DEPTH:
            raise too_deep(at)
        self.spend(count, size, at)

    def spend(self, count: int, size: int, at: Origin) -> None:
        """Counts this many nodes and characters."""
        self._count += count
        self._size += size
        if self._count > limits.ALIAS_NODES or self._size > limits.FILE_BYTES:
            limit = f"{limits.ALIAS_NODES:,} nodes or {limits.FILE_BYTES // limits.MIB} MiB"
            raise TemplaterError(f"{self._what} expand past the limit of {limit}", at, f"use fewer nested {self._what}")

    def _measure(self, node: Node) -> tuple[int, int, int]:
        """The nodes, characters and levels that `node` stands for."""
        if not isinstance(node, dict | list):
            return 1, len(node) if isinstance(node, str) else 0, 0
        if id(node) not in self._measured:
            parts = [(1, sum(map(len, node)) if isinstance(node, dict) else 0, 0)]
            parts += map(self._measure, node.values() if isinstance(node, dict) else node)
            counts, sizes, heights = zip(*parts, strict=True)
            self._measured[id(node)] = sum(counts), sum(sizes), max(heights) + 1
            self._kept.append(node)
        return self._measured[id(node)]
