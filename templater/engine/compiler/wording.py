"""What one file has where its outline has placeholders."""

from collections.abc import Sequence
from typing import Any

from jinja2 import nodes

from templater.engine.compiler.parsing import Slot, Word
from templater.engine.compiler.parts import Part
from templater.origins import TEMPLATE, Origin


class Wording:
    """A file's name, its texts and the words of its tags."""

    def __init__(self, file: str, parts: Sequence[Part], words: Sequence[str | float]) -> None:
        self._file, self._parts, self._words = file, parts, words

    def text(self, slot: Slot) -> str:
        return self._parts[slot.position][2]

    def word(self, constant: Any) -> Any:
        """What a constant or a key of the outline is in this file."""
        return self._words[constant.position] if type(constant) is Word else constant

    def at(self, node: nodes.Node) -> Origin:
        return Origin(self._file, node.lineno, TEMPLATE)

    def name(self, node: nodes.Node) -> str | None:
        """An expression as simple as `values.a.b`, for messages. None for any other."""
        root, steps = chain(node)
        if type(root) is not nodes.Name:
            return None
        return ".".join([root.name, *[str(self.word(step)) for step in steps]])


def chain(node: nodes.Node) -> tuple[nodes.Node, tuple[Any, ...]]:
    """Splits `root.a["b"]` into the root and the constant steps after it."""
    steps: tuple[Any, ...] = ()
    while True:
        if type(node) is nodes.Getattr:
            steps = (node.attr, *steps)
        elif type(node) is nodes.Getitem and type(node.arg) is nodes.Const:
            steps = (node.arg.value, *steps)
        else:
            return node, steps
        node = node.node
