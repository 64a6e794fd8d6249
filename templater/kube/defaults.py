"""An object as the API server holds it: decoded into Go's types, with its defaults filled in."""

from collections.abc import Callable
from typing import Any

from templater.kube.manifest import Data, Manifest
from templater.kube.merging import Shape
from templater.kube.quantity import canonical_quantity
from templater.kube.schemas import Schema, bundle, child_schema, decoded, reference, referred_name, resolved
from templater.kube.server_defaults import DEFAULTS, OBJECT_DEFAULTS, RELATED_DEFAULTS

# Go cannot tell a plain field's zero value from its absence, but can for a pointer. The schemas do not say which
# a field is. Strings are plain but for these, and booleans, numbers and structs are pointers but for those.
_POINTER_STRINGS = frozenset(
    "apiGroup ingressClassName loadBalancerClass runtimeClassName storageClassName volumeAttributesClassName".split()
)
_PLAIN_FIELDS = frozenset(
    """globalDefault hostIPC hostNetwork hostPID paused publishNotReadyAddresses readOnly stdin stdinOnce tty
    chapAuthDiscovery chapAuthSession unschedulable
    generation partition
    failureThreshold healthCheckNodePort hostPort initialDelaySeconds minReadySeconds nodePort number periodSeconds
    successThreshold targetPort timeoutSeconds value
    devices metadata resources spec status strategy updateStrategy""".split()
)
_POINTERS = {
    ("core.v1.PodSpec", "resources"),
    ("core.v1.CSIVolumeSource", "readOnly"),
    *((f"core.v1.{source}VolumeSource", "fsType") for source in ("AzureDisk", "CSI", "Local")),
}
"""Pointers whose name is that of a plain field elsewhere."""


def with_defaults(manifest: Manifest, version: str) -> Data:
    """A built-in object as the server stores it, so that two ways to write the same object come out equal.

    What admission plugins and controllers add is not included. Any other kind is returned as it is.
    """
    kinds, definitions = bundle(version)
    if not (name := kinds.get(f"{manifest.api_version}/{manifest.kind}")):
        return manifest.data
    schema = reference(name)
    stored: Data = _Defaulter(definitions).value(decoded(manifest.data, schema, definitions), schema)
    return OBJECT_DEFAULTS[name](stored) if name in OBJECT_DEFAULTS else stored


def has_its_shape(manifest: Manifest, version: str) -> bool:
    """Whether a built-in object has maps and lists just where its schema does, which `with_defaults` relies on."""
    kinds, definitions = bundle(version)

    def fits(value: Any, declared: Schema | None) -> bool:
        if value is None or declared is None:
            return True
        schema = resolved(declared, definitions)
        if isinstance(value, dict):
            return schema.get("type") == "object" and all(fits(value[key], child_schema(schema, key)) for key in value)
        if isinstance(value, list):
            return schema.get("type") == "array" and all(fits(item, schema.get("items")) for item in value)
        return schema.get("type") not in ("object", "array")

    return fits(manifest.data, reference(kinds[f"{manifest.api_version}/{manifest.kind}"]))


def item_identifier(shape: Shape) -> Callable[[Any], str]:
    """Gives what tells an item of this list from the others to server-side apply. A missing key has its default."""
    defaults = DEFAULTS.get(shape.item().definition, {})

    def identity(item: Any) -> str:
        keys = shape.map_keys if isinstance(item, dict) else ()
        return repr([str(item.get(key, defaults.get(key))) for key in keys] or str(item))

    return identity


class _Defaulter:
    def __init__(self, definitions: dict[str, Schema]) -> None:
        self._definitions = definitions

    def value(self, value: Any, schema: Schema | None) -> Any:
        if schema is None:
            return value
        name = referred_name(schema)
        schema = resolved(schema, self._definitions)
        if not isinstance(value, dict | list):
            return canonical_quantity(value) if schema.get("format") == "quantity" else value
        if isinstance(value, list):
            return [self.value(item, schema.get("items")) for item in value]
        if "properties" in schema:
            kept = (key for key in value if (name, key) in _POINTERS or not self._is_unset(key, value[key], schema))
            value = _filled(name, {key: value[key] for key in kept})
        return {key: self.value(item, child_schema(schema, key)) for key, item in value.items()}

    def _is_unset(self, key: str, value: Any, owner: Schema) -> bool:
        if isinstance(value, dict):
            field = resolved(child_schema(owner, key) or {}, self._definitions)
            is_struct = "properties" in field
            if is_struct and key in _PLAIN_FIELDS:
                return all(self._is_unset(name, item, field) for name, item in value.items())
            return not value and not is_struct
        if isinstance(value, str):
            return not value and key not in _POINTER_STRINGS
        return not value and (isinstance(value, list) or key in _PLAIN_FIELDS)


def _filled(definition: str, fields: Data) -> Data:
    missing = {key: value for key, value in DEFAULTS.get(definition, {}).items() if key not in fields}
    related: Callable[[Data], Data] | None = RELATED_DEFAULTS.get(definition)
    return related(fields | missing) if related else fields | missing
