"""Moves a subchart's defaults under its key, so that their references still mean what they did."""

from templater.values.braces import parts
from templater.values.merge import Overlay
from templater.values.targets import VALUES_PREFIX
from templater.yamlio.nodes import Map, Node, Seq, place, placed
from templater.yamlio.tags import Fill, Ref, references_in


def rebased(node: Node, key: str) -> Node:
    """A value whose references start at `key`, and whose `{release}` is the name that the subchart sees."""
    if isinstance(node, Ref):
        return Ref(f"{key}.{node.argument}", node.at)
    if isinstance(node, Fill):
        return Fill(_rebased_text(node.argument, key), node.at)
    if isinstance(node, Overlay):
        return Overlay(rebased(node.below, key), rebased(node.above, key))
    if not any(references_in(node)):
        return node
    if isinstance(node, dict):
        return placed(Map({name: rebased(item, key) for name, item in node.items()}), place(node))
    return placed(Seq([rebased(item, key) for item in node]), place(node)) if isinstance(node, list) else node


def _rebased_text(argument: str, key: str) -> str:
    pieces = enumerate(parts(argument))
    return "".join(_placeholder(piece, key) if index % 2 else _literal(piece) for index, piece in pieces)


def _placeholder(name: str, key: str) -> str:
    if name.startswith(VALUES_PREFIX):
        return f"{{{VALUES_PREFIX}{key}.{name.removeprefix(VALUES_PREFIX)}}}"
    return f"{{release}}-{key}" if name == "release" else f"{{{name}}}"


def _literal(piece: str) -> str:
    return piece.replace("{", "{{").replace("}", "}}")
