"""What an editor is told of the `templater` key, which a layer may have whatever its chart."""

from typing import Any

from templater.findings import IGNORABLE_RULES
from templater.values.layers import OWN_KEY

_PLACEMENT = {
    "podAntiAffinity": "Named rules that keep the pods away from other pods, by default from each other.",
    "podAffinity": "Named rules that keep the pods near other pods.",
    "nodeAffinity": "Named rules about the labels of nodes.",
    "spread": "Named rules that spread the pods evenly over a topology.",
    "tolerations": "Named tolerations.",
}


def with_own_key(schema: Any) -> Any:
    """A chart's schema with the `templater` key among its properties. One that cannot have any stays as it is."""
    if not (isinstance(schema, dict) and isinstance(schema.get("properties", {}), dict)):
        return schema
    return schema | {"properties": {**schema.get("properties", {}), OWN_KEY: _own_key()}}


def _own_key() -> dict[str, Any]:
    patch = {"type": ["object", "array", "null"]}
    rules = _closed({name: _map_of({"type": ["object", "null"]}, words) for name, words in _PLACEMENT.items()})
    ignored = {"type": ["array", "null"], "items": {"enum": list(IGNORABLE_RULES)}}
    sections = {
        "patches": _map_of(patch, "By Kind/name: a strategic merge patch, a JSON patch, or null to drop the object."),
        "placement": _map_of(rules, "By Kind/name: placement rules to add to the workload's pods."),
        "ignore": _map_of(ignored, "By Kind/name: the rules to silence."),
    }
    return {"description": "Edits what the release renders. In Kind/name, * is a wildcard.", **_closed(sections)}


def _map_of(values: dict[str, Any], description: str) -> dict[str, Any]:
    return {"description": description, "type": ["object", "null"], "additionalProperties": values}


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
