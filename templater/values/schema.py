"""A chart's values.schema.json."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.values.reads import Reads, everything
from templater.yamlio.convert import plain
from templater.yamlio.nodes import Node, dig, locate
from templater.yamlio.reader import read

SCHEMA_FILE = "values.schema.json"

_BASE = "file:///chart/"


class ValuesSchema:
    """`text_of` and `shown` give a file of the chart by its path: its content, and its name in messages."""

    def __init__(self, text_of: Callable[[str], str], shown: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._shown = shown
        self.file = shown(SCHEMA_FILE)

    def _tree(self, path: str) -> Node:
        return _parse(self._text_of(path), self._shown(path))

    def as_data(self) -> Any:
        """The schema as plain data that the caller owns."""
        return plain(self._tree(SCHEMA_FILE))

    @property
    def declared(self) -> Reads:
        """The keys that the schema declares."""
        return _declared_keys(self._text_of(SCHEMA_FILE), self.file)

    @cached_property
    def validator(self) -> Any:
        """The compiled schema, which never reaches the network."""
        import jsonschema_rs

        schema = self.as_data()
        if isinstance(schema, dict) and str(schema.get("$schema")).rstrip("#").endswith("//json-schema.org/schema"):
            del schema["$schema"]  # "the latest draft", which Helm's own docs use
        try:
            if not isinstance(schema, dict | bool):
                raise ValueError("it must be a JSON object")
            return jsonschema_rs.validator_for(schema, retriever=self._retrieve, base_uri=_BASE + SCHEMA_FILE)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            at = locate(self._tree(SCHEMA_FILE), getattr(error, "instance_path", ())) or Origin(self.file)
            hint = "correct the schema; a $ref may name this file or another of the chart, and never the network"
            raise TemplaterError(f"the schema cannot be used: {str(error).splitlines()[0]}", at, hint) from None

    def _retrieve(self, uri: str) -> Any:
        if not uri.startswith(_BASE):
            raise LookupError("only files of the chart can be referred to")
        return plain(self._tree(uri.removeprefix(_BASE)))


@lru_cache(maxsize=256)
def _parse(source: str, file: str) -> Node:
    documents = read(source, file)
    return documents[0].root if documents else {}


@lru_cache(maxsize=256)
def _declared_keys(source: str, file: str) -> Reads:
    root = _parse(source, file)
    made: dict[int, Reads] = {}  # a schema may refer to itself

    def keys(schema: Node) -> Reads:
        if id(schema) not in made:
            made[id(schema)] = reads = Reads()
            for part in _parts(schema, root):
                reads.whole |= _takes_any_key(part)
                for name, child in _properties(part).items():
                    reads[name] = everything() if name in reads else keys(child)
        return made[id(schema)]

    return keys(root)


def _properties(schema: dict[str, Node]) -> dict[str, Node]:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def _takes_any_key(schema: dict[str, Node]) -> bool:
    in_another_file = not str(schema.get("$ref", "#")).startswith("#")
    by_pattern = bool(schema.get("patternProperties"))
    return in_another_file or by_pattern or isinstance(schema.get("additionalProperties"), dict)


def _parts(schema: Node, root: Node) -> list[dict[str, Node]]:
    """A schema and all that it brings in for the same value."""
    parts = [schema] if isinstance(schema, dict) else []
    seen = {id(schema)}
    for part in parts:
        for other in _brought_in(part, root):
            if isinstance(other, dict) and id(other) not in seen:
                seen.add(id(other))
                parts.append(other)
    return parts


def _brought_in(schema: dict[str, Node], root: Node) -> list[Node]:
    reference = schema.get("$ref")
    is_local = isinstance(reference, str) and reference.startswith("#")
    referred = dig(root, str(reference).split("/")[1:]) if is_local else None
    lists = [schema[word] for word in ("allOf", "anyOf", "oneOf") if isinstance(schema.get(word), list)]
    return [referred, schema.get("then"), schema.get("else"), *(item for items in lists for item in items)]
