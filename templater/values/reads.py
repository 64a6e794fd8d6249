"""The keys of the values that a source reads."""

from collections.abc import Iterable


class Reads(dict[str, "Reads"]):
    """A tree of the keys that are read. Where a chain such as `values.a.b` ends, all below it may be used."""

    whole = False

    def add(self, steps: Iterable[str], whole: bool) -> None:
        node = self
        for step in steps:
            node = node.setdefault(step, Reads())
        node.whole |= whole

    def reaches(self, path: Iterable[str | int]) -> bool:
        """Whether the value at `path` may be read."""
        node = self
        for step in path:
            if node.whole or isinstance(step, int):
                return True
            if step not in node:
                return False
            node = node[step]
        return True


def everything() -> Reads:
    """The reads of something that may use any key."""
    reads = Reads()
    reads.whole = True
    return reads
