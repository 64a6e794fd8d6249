"""The bundled schemas with every subject's field rules laid over them, compiled for the kinds in use."""

from collections.abc import Callable, Iterable
from functools import cache

from templater.checks.api import (
    config,
    containers,
    metadata,
    networking,
    plugins,
    pods,
    scaling,
    scheduling,
    volumes,
    workloads,
)
from templater.checks.api.gates import gates_of
from templater.checks.api.rules import PRESENCE, Fields, Tables
from templater.checks.api.validator import Validator
from templater.checks.problem import Problem
from templater.kube.manifest import Manifest
from templater.kube.schemas import Schema, bundle, reference, referred_name
from templater.kube.workloads import PodKind

_COMMON_SUBJECTS = (
    config.TABLES,
    containers.TABLES,
    metadata.TABLES,
    networking.TABLES,
    plugins.TABLES,
    pods.TABLES,
    scaling.TABLES,
    scheduling.TABLES,
    volumes.TABLES,
    workloads.TABLES,
)
_NOT_EMPTY = {"string": "minLength", "array": "minItems", "object": "minProperties"}
_INTEGER_RANGES = {f"int{bits}": {"minimum": -(2 ** (bits - 1)), "maximum": 2 ** (bits - 1) - 1} for bits in (32, 64)}


def _subjects(definition: str) -> tuple[Tables, ...]:
    """Those that bear on a kind. A rare one is imported only when such a kind is met."""
    match definition.split("."):
        case ["admissionregistration", *_]:
            from templater.checks.api.admission import TABLES
        case ["apiextensions", *_]:
            from templater.checks.api.crds import TABLES
        case ["apiregistration" | "coordination" | "node" | "scheduling", *_]:
            from templater.checks.api.cluster import TABLES
        case ["batch", *_]:
            from templater.checks.api.jobs import TABLES
        case ["discovery", *_] | ["core", "v1", "Endpoints"]:
            from templater.checks.api.endpoints import TABLES
        case ["flowcontrol", *_]:
            from templater.checks.api.flow_control import TABLES
        case ["core", "v1", "LimitRange" | "ResourceQuota"]:
            from templater.checks.api.quotas import TABLES
        case ["rbac", *_]:
            from templater.checks.api.rbac import TABLES
        case ["storage", *_] | ["core", "v1", "PersistentVolume"]:
            from templater.checks.api.storage import TABLES
        case _:
            return _COMMON_SUBJECTS
    return (*_COMMON_SUBJECTS, TABLES)


def _field_tables(version: str, definition: str) -> list[Fields]:
    """The usual ones, and then those of the gates that are on."""
    subjects, gates = _subjects(definition), gates_of(version)
    usual = [subject.fields for subject in subjects]
    gated = [table for subject in subjects for gate, table in subject.gated_fields.items() if gate in gates]
    return usual + gated


@cache
def kind_rules(version: str, definition: str) -> list[Callable[[Manifest], Iterable[Problem]]]:
    """The rules that relate the fields of a kind, in this version of Kubernetes."""
    subjects, gates = _subjects(definition), gates_of(version)
    usual = [subject.kinds for subject in subjects]
    gated = [table for subject in subjects for gate, table in subject.gated_kinds.items() if gate in gates]
    return [table[definition] for table in usual + gated if definition in table]


def _with_integer_range(schema: Schema) -> Schema:
    """JSON Schema applies formats to strings only, so `int32` becomes a range."""
    bounds = _INTEGER_RANGES.get(schema.get("format", ""))
    return bounds | {key: value for key, value in schema.items() if key != "format"} if bounds else schema


class _Assembly:
    """Gathers the definitions that one kind reaches."""

    def __init__(self, version: str, tables: list[Fields]) -> None:
        self._bundled = bundle(version).definitions
        self._rules: Fields = {}
        for table in tables:
            for name, rules in table.items():
                self._rules[name] = self._rules.get(name, {}) | rules
        self.definitions: dict[str, Schema] = {}
        self.formats: set[str] = set()

    def field(self, schema: Schema, rule: Schema) -> Schema:
        """The field's schema with `rule` laid over it. What it refers to joins `definitions`."""
        if "$ref" in schema:
            self._define(referred_name(schema))
            return schema
        result = {**_with_integer_range(schema), **rule}
        for part in ("items", "additionalProperties"):
            if part in schema:
                result[part] = self.field(schema[part], rule.get(part, {}))
        if "properties" in schema:
            result["properties"] = {name: self.field(child, {}) for name, child in schema["properties"].items()}
        if result.get("format") == "double":
            del result["format"]
        for judged in (result, result.get("propertyNames", {})):
            if "format" in judged:
                self.formats.add(judged["format"])
        return result

    def _define(self, name: str) -> None:
        if name in self.definitions:
            return
        bundled = self._bundled[name]
        # The name is taken first, as a definition may reach itself.
        self.definitions[name] = bundled
        if "properties" in bundled:
            self.definitions[name] = self._closed(bundled, self._rules.get(name, {}))

    def _closed(self, bundled: Schema, rules: dict[str, Schema]) -> Schema:
        """A definition with the rules of its fields, that takes no other field."""
        properties = {}
        required = []
        for name, schema in bundled["properties"].items():
            rule = rules.get(name, {})
            field = self.field(schema, rule)
            presence = field.pop(PRESENCE, rule.get(PRESENCE))
            by_rule = presence == "required"
            if by_rule or (presence is None and name in bundled.get("required", ())):
                required.append(name)
                kind = schema.get("type")
                if kind == "string" or (by_rule and isinstance(kind, str) and kind in _NOT_EMPTY):
                    field[_NOT_EMPTY[kind]] = 1
            properties[name] = field
        return bundled | {"properties": properties, "required": required, "additionalProperties": False}


def _compile(version: str, root: Schema) -> Validator:
    assembly = _Assembly(version, _field_tables(version, referred_name(root)))
    root = assembly.field(root, {})
    return Validator(root, assembly.definitions, assembly.formats, draft=7)


@cache
def builtin_validator(version: str, definition: str) -> Validator:
    """For a kind that this version of Kubernetes defines."""
    return _compile(version, reference(definition))


@cache
def custom_validator(version: str, kind: PodKind | None) -> Validator:
    """For the parts of a custom resource that Kubernetes defines: its metadata, and any whole pod template."""
    schema: Schema = {"type": "object", "properties": {}}
    if kind:
        count = {"type": "integer", "format": "int32", "minimum": 0}
        scaler = {"type": "object", "properties": {"minReplicas": count, "maxReplicas": count}}
        beside = {"replicas": count, "autoscaler": scaler, "horizontalPodAutoscaler": scaler}
        schema["properties"] = beside | {kind.template[-1]: reference("core.v1.PodTemplateSpec")}
        for step in reversed(kind.template[:-1]):
            schema = {"type": "object", "properties": {step: schema}}
    schema["properties"]["metadata"] = reference("meta.v1.ObjectMeta")
    return _compile(version, schema)
