"""Our own records as bytes, and back. Unlike a pickle, reading one can only make the types that were listed."""

import json
from collections.abc import Iterable
from typing import Any

from templater.errors import TemplaterError
from templater.kube.manifest import Manifest


class Codec:
    """Takes JSON's scalars, bytes, lists, tuples, sets, dicts with any keys, Manifests, and the given NamedTuples.

    The result is a line of JSON, in which each container but a list is `{tag: content}`, then the bytes that it names.
    """

    def __init__(self, records: Iterable[type[tuple[Any, ...]]]) -> None:
        self._records = {record.__name__: record for record in records}

    def encode(self, value: object) -> bytes:
        attached = bytearray()
        return json.dumps(self._tagged(value, attached), separators=(",", ":")).encode() + b"\n" + attached

    def _tagged(self, value: object, attached: bytearray) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, bytes):
            start = len(attached)
            attached += value
            return {"bytes": [start, len(attached)]}
        if isinstance(value, Manifest):
            return {"Manifest": [json.dumps(value.data), self._tagged(value.at, attached)]}
        if isinstance(value, dict):
            return {"dict": [[self._tagged(part, attached) for part in entry] for entry in value.items()]}
        name = type(value).__name__
        if not isinstance(value, list | tuple | set | frozenset) or name not in (*_CONTAINERS, *self._records):
            raise TypeError(f"a {name} cannot be stored")
        items = [self._tagged(item, attached) for item in value]
        return items if name == "list" else {name: items}

    def decode(self, content: bytes) -> Any:
        """Raises ValueError for what is not in this form. The types of a record's fields are not checked."""
        end = content.index(b"\n") + 1

        def untagged(tagged: dict[str, Any]) -> Any:
            [(tag, items)] = tagged.items()
            if tag == "bytes":
                return content[end + items[0] : end + items[1]]
            if tag == "Manifest":
                return Manifest(json.loads(items[0]), items[1])
            return _CONTAINERS[tag](items) if tag in _CONTAINERS else self._records[tag](*items)

        try:
            return json.loads(content[:end], object_hook=untagged)
        except (LookupError, TypeError, AttributeError, RecursionError, TemplaterError) as error:
            raise ValueError("this is not a stored record") from error


_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}
