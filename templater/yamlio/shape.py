"""Reading a file of fixed shape, such as fleet.yaml or a policy, with each mistake named at its line."""

from collections.abc import Collection, Iterator

from templater.errors import TemplaterError
from templater.origins import Origin, Path, dotted
from templater.wording import suggest
from templater.yamlio.nodes import Node, Unresolved, is_boolean, kind_of, origin, spell, text
from templater.yamlio.tags import misplaced


class ConfigField:
    """A value with its path and place. A missing or null one is false, and reads as empty or as the default."""

    __slots__ = ("at", "node", "path")

    def __init__(self, node: Node, at: Origin, path: Path = ()) -> None:
        self.node, self.at, self.path = node, origin(node) or at, path

    def __bool__(self) -> bool:
        return self.node is not None

    def __getitem__(self, name: str) -> "ConfigField":
        return ConfigField(self.map().get(name), self.at, (*self.path, name))

    def error(self, message: str, hint: str | None = None) -> TemplaterError:
        """An error at this field, whose message goes on from the field's path."""
        return TemplaterError(f"{dotted(self.path) or 'the document'} {message}", self.at, hint)

    def _wrong(self, wanted: str, example: str) -> TemplaterError:
        if isinstance(self.node, Unresolved):
            return misplaced(self.at)
        problem = f"must be {wanted}, not {kind_of(self.node)}" if self else "is required"
        return self.error(problem, f"write {wanted}, such as {example}")

    def required(self) -> "ConfigField":
        """Refuses a value that is missing or empty."""
        if self.node in (None, "", [], {}):
            raise self.error("is required", "add it here")
        return self

    def map(self) -> dict[str, Node]:
        if self.node is not None and not isinstance(self.node, dict):
            raise self._wrong("a map", "{key: value}")
        return self.node or {}

    def only(self, *known: str) -> "ConfigField":
        """Refuses any other key."""
        for key in self.map():
            if key not in known:
                message = f"unknown key {dotted((*self.path, key))}"
                raise TemplaterError(message, origin(key) or self.at, suggest(key, known))
        return self

    def entries(self) -> Iterator[tuple[str, "ConfigField"]]:
        """The keys and values of a map."""
        for key, value in self.map().items():
            yield key, ConfigField(value, origin(key) or self.at, (*self.path, key))

    def items(self) -> list["ConfigField"]:
        """The items of a list."""
        if self.node is not None and not isinstance(self.node, list):
            raise self._wrong("a list", "[a, b]")
        return [ConfigField(item, self.at, (*self.path, index)) for index, item in enumerate(self.node or ())]

    def text(self, default: str | None = None) -> str:
        """A scalar as it was typed, so that `1.30` stays 1.30. Without a default it is required."""
        if isinstance(self.node, str):
            if "\0" in self.node:
                raise self.error("holds a NUL character", "remove it")
            return self.node
        if self.node is None and default is not None:
            return default
        if not isinstance(self.node, int | float):
            raise self._wrong("a string", '"text"; quote one that starts with `{`')
        return text(spell(self.node), self.at)

    def texts(self) -> list[str]:
        return [item.text() for item in self.items()]

    def text_map(self) -> dict[str, str]:
        return {key: value.text() for key, value in self.entries()}

    def choice(self, choices: Collection[str], default: str | None = None) -> str:
        value = self.text(default)
        if value not in choices:
            raise self.error(f"must be one of {', '.join(choices)}, not {value}", suggest(value, choices))
        return str(value)

    def integer(self, low: int, high: int, default: int | None = None) -> int:
        if self.node is None and default is not None:
            return default
        if not isinstance(self.node, int) or is_boolean(self.node):
            raise self._wrong("a whole number", str(low))
        if not low <= self.node <= high:
            raise self.error(f"must be from {low} to {high:,}", "choose a number in that range")
        return int(self.node)
