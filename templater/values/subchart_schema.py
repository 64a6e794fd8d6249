"""Puts a subchart's schema into its parent's, for editors."""

from typing import Any


def with_subchart(parent: Any, key: str, subchart: Any, is_derived: bool) -> dict[str, Any]:
    """A parent's schema that `is_derived` from defaults only adds keys. One that its author wrote holds too."""
    outer = parent if isinstance(parent, dict) else {}
    properties = outer.get("properties", {})
    own = properties.get(key)
    # A layer may hold the keys that the parent adds, such as a condition's, and leave out what the parent gives.
    inner = {
        name: part
        for name, part in (_moved(subchart, key) if isinstance(subchart, dict) else {}).items()
        if name not in ("$schema", "$id", "required") and (name, part) != ("additionalProperties", False)
    }
    if isinstance(own, dict) and is_derived:
        described = {"description": own["description"]} if "description" in own else {}
        inner |= described | {"properties": own.get("properties", {}) | inner.get("properties", {})}
    elif own is not None:
        inner |= {"allOf": [*inner.get("allOf", ()), own]}
    return outer | {"properties": properties | {key: inner}}


def _moved(schema: Any, key: str) -> Any:
    """A copy whose references into itself lead to its new place."""
    if isinstance(schema, list):
        return [_moved(item, key) for item in schema]
    if not isinstance(schema, dict):
        return schema
    moved = {name: _moved(part, key) for name, part in schema.items()}
    reference = moved.get("$ref")
    if isinstance(reference, str) and (reference == "#" or reference.startswith("#/")):
        return moved | {"$ref": f"#/properties/{key}{reference[1:]}"}
    return moved
