"""The bundled schemas with every subject's field rules laid over them, compiled for the kinds in use."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any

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
from templater.checks.api.rules import PRESENCE, Fields
from templater.checks.api.validator import Validator
from templater.checks.problem import Problem
from templater.kube.manifest import Manifest
from templater.kube.schemas import Schema, bundle, reference, referred_name
from templater.kube.workloads import PodKind

_COMMON_SUBJECTS = (config, containers, metadata, networking, plugins, pods, scaling, scheduling, volumes, workloads)
_RARE_SUBJECTS = {
    "admissionregistration": "admission",
    "apiextensions": "crds",
    "apiregistration": "cluster",
    "batch": "jobs",
    "coordination": "cluster",
    "core.v1.Endpoints": "endpoints",
    "core.v1.LimitRange": "quotas",
    "core.v1.PersistentVolume": "storage",
    "core.v1.ResourceQuota": "quotas",
    "discovery": "endpoints",
    "flowcontrol": "flow_control",
    "node": "cluster",
    "rbac": "rbac",
    "scheduling": "cluster",
    "storage": "storage",
}
"""From a kind's definition, or its group, to the module that is imported when such a kind is met."""

_NOT_EMPTY = {"string": "minLength", "array": "minItems", "object": "minProperties"}
_INTEGER_RANGES = {f"int{bits}": {"minimum": -(2 ** (bits - 1)), "maximum": 2 ** (bits - 1) - 1} for bits in (32, 64)}


def _tables(name: str, version: str, definition: str) -> list[Any]:
    """Each subject's table of this name that bears on a kind, and then those of the gates that are on."""
    subjects = [*_COMMON_SUBJECTS]
    if rare := _RARE_SUBJECTS.get(definition) or _RARE_SUBJECTS.get(definition.partition(".")[0]):
        subjects.append(import_module(f"{__package__}.{rare}"))
    usual = [vars(subject).get(name, {}) for subject in subjects]
    gated = [entry for subject in subjects for entry in vars(subject).get(f"GATED_{name}", {}).items()]
    return usual + [table for gate, table in gated if gate in gates_of(version)]


@cache
def kind_rules(version: str, definition: str) -> list[Callable[[Manifest], Iterable[Problem]]]:
    """The rules that relate the fields of a kind, in this version of Kubernetes."""
    return [kinds[definition] for kinds in _tables("KINDS", version, definition) if definition in kinds]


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
    assembly = _Assembly(version, _tables("FIELDS", version, referred_name(root)))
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
