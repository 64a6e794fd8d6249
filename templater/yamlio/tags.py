"""`!ref`, `!fill` and `!file` as they are read. `templater.values.resolver` gives them their values."""

from collections.abc import Iterator, Sequence

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Node, Unresolved


class MaybeMap(Unresolved):
    """What may come to a map, and so cannot be merged yet."""

    __slots__ = ()


class Reference(Unresolved):
    """A tag with its text."""

    __slots__ = ("argument",)
    tag: str
    example: str

    def __init__(self, argument: str, at: Origin) -> None:
        self.argument, self.at = argument, at

    def __str__(self) -> str:
        return f"{self.tag} {self.argument}"


class Ref(Reference, MaybeMap):
    __slots__ = ()
    tag, example = "!ref", "image.tag"


class Fill(Reference):
    __slots__ = ()
    tag, example = "!fill", '"{release}.example.com", in quotes'

    def __str__(self) -> str:
        return f'{self.tag} "{self.argument}"'


class File(Reference):
    __slots__ = ()
    tag, example = "!file", "app.conf"


TAGS: dict[str, type[Reference]] = {kind.tag: kind for kind in (Ref, Fill, File)}


def misplaced(at: Origin) -> TemplaterError:
    hint = "write the value out; only values files and a release's `set` in fleet.yaml take these tags"
    return TemplaterError("!ref, !fill and !file do not work here", at, hint)


def without_text(tag: str, at: Origin) -> TemplaterError:
    return TemplaterError(f"{tag} takes a string", at, f"write it as in {tag} {TAGS[tag].example}")


def references_in(node: Node) -> Iterator[Reference]:
    """Every tag in a value."""
    if isinstance(node, Reference):
        yield node
    for part in _parts(node):
        yield from references_in(part)


def _parts(node: Node) -> Sequence[Node]:
    if isinstance(node, dict):
        return list(node.values())
    return node if isinstance(node, list) else node.parts if isinstance(node, Unresolved) else ()


def as_typed(node: Node) -> Node:
    """A value for people to read, with each tag as a string."""
    if isinstance(node, dict):
        return {key: as_typed(value) for key, value in node.items()}
    if isinstance(node, list):
        return list(map(as_typed, node))
    return ", ".join(map(str, references_in(node))) if isinstance(node, Unresolved) else node
