"""Finds a misspelt component under `pod.affinity.anti`, where a key that no macro asks for would change nothing."""

from collections.abc import Callable, Iterable

from templater.errors import TemplaterError
from templater.wording import misspelt
from templater.yamlio.nodes import Node, origin


class AskedComponents:
    """The components that one release looked up. Only its end shows whether a key is a slip or another of them."""

    def __init__(self) -> None:
        self._asked: dict[str, None] = {"default": None}
        self._tables: dict[int, dict[str, Node]] = {}

    def note(self, component: str, *tables: Node) -> None:
        """Records that `component` was looked for in maps whose keys are components."""
        self._asked[component] = None
        self._tables.update((id(table), table) for table in tables if isinstance(table, dict))

    def refuse_slips(self, chart_names: Callable[[], Iterable[str]]) -> None:
        """`chart_names` gives the strings in the chart's templates, where a component that is turned off still is."""
        if not self._tables:
            return
        asked = set(map(_dashed, self._asked))
        keys = (key for table in self._tables.values() for key in table if _dashed(key) not in asked)
        slips = [(key, meant) for key in keys if (meant := misspelt(key, self._asked))]
        named = set(map(_dashed, chart_names())) if slips else set()
        for key, meant in slips:
            if _dashed(key) not in named:
                message = f"pod.affinity.anti names {key}, which is no component of the chart"
                raise TemplaterError(message, origin(key), f"did you mean {meant}?")


def _dashed(name: str) -> str:
    return name.replace("_", "-")
