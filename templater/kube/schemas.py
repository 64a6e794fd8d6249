"""The schemas of the built-in kinds, bundled for each supported Kubernetes version."""

import json
import os
import re
from functools import cache
from typing import Any, NamedTuple

from templater.errors import TemplaterError
from templater.origins import Origin

Schema = dict[str, Any]

FOLDER = os.path.join(os.path.dirname(__file__), "openapi")


class KubeVersion(NamedTuple):
    wanted: str
    """As our templates see it."""
    bundled: str
    """The version whose schemas are used."""
    suffix: str = ""
    """A vendor's, such as `-eks-1`. Helm's charts look for it."""

    @property
    def note(self) -> str | None:
        if self.wanted.split(".")[:2] == self.bundled.split("."):
            return None
        return f"Kubernetes {self.wanted} is newer than the bundled schemas; checking against {self.bundled}"


@cache
def bundled_versions() -> list[str]:
    return sorted((name.removesuffix(".json") for name in os.listdir(FOLDER) if name.endswith(".json")), key=_numbers)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]


def kube_version(wanted: str | None, at: Origin | None = None) -> KubeVersion:
    versions = bundled_versions()
    if wanted is None:
        return KubeVersion(versions[-1], versions[-1])
    hint = f"schemas are bundled for {versions[0]} to {versions[-1]}"
    if not (match := re.fullmatch(r"v?(([0-9]{1,4}\.[0-9]{1,4})(?:\.[0-9]{1,4})?)([-+].*)?", wanted)):
        raise TemplaterError(f"{wanted} is not a Kubernetes version", at, hint)
    if _numbers(match[2]) < _numbers(versions[0]):
        raise TemplaterError(f"Kubernetes {wanted} is too old", at, hint)
    return KubeVersion(match[1], match[2] if match[2] in versions else versions[-1], match[3] or "")


class Bundle(NamedTuple):
    kinds: dict[str, str]
    """From `apps/v1/Deployment` to the name of its definition."""
    definitions: dict[str, Schema]
    """Only for looking a name up: it does not list those that have not been used."""


class _Definitions(dict[str, Schema]):
    """A bundle has one definition to a line. A run needs few, so each is parsed when it is first looked up."""

    def __init__(self, lines: list[str]) -> None:
        self._texts = dict(line[1:].split('":', 1) for line in lines)

    def __missing__(self, name: str) -> Schema:
        self[name] = json.loads(self._texts[name].removesuffix(","))
        return self[name]


@cache
def bundle(version: str) -> Bundle:
    with open(os.path.join(FOLDER, f"{version}.json"), encoding="utf-8") as stream:
        kinds, _, definitions = stream.read().partition(',"definitions":{\n')
    lines = definitions.rpartition("\n}}")[0].split("\n")
    return Bundle(kinds=json.loads(kinds + "}")["kinds"], definitions=_Definitions(lines))


@cache
def served_kinds(version: str) -> list[str]:
    """Each `apps/v1/Deployment` that a server lists by default: no alpha, no beta and no subresource."""
    unlisted = re.compile(r"v[0-9]+(alpha|beta)|/(Scale|Eviction|TokenRequest)$")
    return [kind for kind in bundle(version).kinds if not unlisted.search(kind)]


@cache
def is_builtin_group(group: str, version: str | None = None) -> bool:
    """A CRD's group must hold a dot, so any other belongs to Kubernetes, if to anyone."""
    return "." not in group or any(
        name.startswith(f"{group}/") for name in bundle(version or bundled_versions()[-1]).kinds
    )


def reference(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def referred_name(schema: Schema) -> str:
    """The name of the definition that it refers to. Empty if it is no reference."""
    name: str = schema.get("$ref", "").rpartition("/")[2]
    return name


def resolved(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    return definitions[referred_name(schema)] if "$ref" in schema else schema


def child_schema(schema: Schema, step: str | int) -> Schema | None:
    """The schema of a field or item of a resolved schema."""
    if isinstance(step, int):
        found = schema.get("items")
    else:
        found = schema.get("properties", {}).get(step, schema.get("additionalProperties"))
    return found if isinstance(found, dict) else None


_ZEROS: dict[str, Any] = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


def decoded(value: Any, schema: Schema | None, definitions: dict[str, Schema]) -> Any:
    """A value as Go reads it: a null field is unset, and a null in a list or map is its type's zero."""
    if schema is None:
        return value
    schema = resolved(schema, definitions)
    if value is None:
        kind = schema.get("type")
        return 0 if isinstance(kind, list) else _ZEROS.get(kind or "")
    if isinstance(value, list):
        return [decoded(item, schema.get("items"), definitions) for item in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", ())
    return {
        key: decoded(item, child_schema(schema, key), definitions)
        for key, item in value.items()
        if item is not None or key not in fields
    }
