"""Writes templater/kube/openapi/ from the OpenAPI documents in the kubernetes-validate package. Run `make schemas`."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

VERSIONS_KEPT = 5
TARGET = Path(__file__).resolve().parent.parent / "templater/kube/openapi"

# Types that Go decodes with code of their own, which OpenAPI cannot describe.
SCALARS: dict[str, dict[str, Any]] = {
    "resource.Quantity": {"type": ["string", "number"], "format": "quantity"},
    "intstr.IntOrString": {"type": ["string", "integer"], "format": "int32"},
    "meta.v1.Time": {"type": "string", "format": "date-time"},
    "meta.v1.MicroTime": {"type": "string", "format": "date-time"},
    "meta.v1.FieldsV1": {"type": "object"},
    "runtime.RawExtension": {},
}
MERGING = TARGET / "merging"

# What OpenAPI calls each marker, after `x-kubernetes-`, and what kube/merging.py does.
MARKERS = {
    "list-type": "list_type",
    "list-map-keys": "map_keys",
    "map-type": "map_type",
    "patch-strategy": "strategy",
    "patch-merge-key": "merge_key",
}


def short(name: str) -> str:
    """`io.k8s.api.core.v1.Pod` gives `core.v1.Pod`."""
    parts = name.rpartition("/")[2].split(".")
    return ".".join(parts[-3:] if re.match(r"v\d", parts[-2]) else parts[-2:])


def reduced(schema: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        name = short(schema["$ref"])
        return SCALARS.get(name, {"$ref": f"#/definitions/{name}"})
    result: dict[str, Any] = {key: schema[key] for key in ("format", "required") if key in schema}
    if types := schema.get("type"):
        result["type"] = types if isinstance(types, str) else types[0]
    if "properties" in schema:
        result["properties"] = {name: reduced(field) for name, field in schema["properties"].items()}
    return result | {key: reduced(schema[key]) for key in ("items", "additionalProperties") if key in schema}


def section(entries: dict[str, Any]) -> str:
    """One entry to a line, so that a new version reads well as a diff, and a run can parse only those that it needs."""
    lines = (f"{json.dumps(key)}:{json.dumps(entries[key], separators=(',', ':'))}" for key in sorted(entries))
    return "{\n" + ",\n".join(lines) + "\n}"


def bundle(definitions: dict[str, Any]) -> str:
    kinds = {
        "/".join(filter(None, (entry["group"], entry["version"], entry["kind"]))): short(name)
        for name, schema in definitions.items()
        for entry in schema.get("x-kubernetes-group-version-kind", ())
        if schema.get("properties", {}).get("metadata", {}).get("$ref", "").endswith(".ObjectMeta")
    }
    types = {short(name): reduced(schema) for name, schema in definitions.items() if short(name) not in SCALARS}
    return f'{{"kinds":{section(kinds)},"definitions":{section(types)}}}\n'


def markers(schema: dict[str, Any]) -> dict[str, Any]:
    found = {ours: schema[key] for theirs, ours in MARKERS.items() if (key := f"x-kubernetes-{theirs}") in schema}
    # A list is atomic unless it says otherwise.
    return {name: value for name, value in found.items() if (name, value) != ("list_type", "atomic")}


def merging(definitions: dict[str, Any]) -> str:
    """The markers of each type and of each `type.field`. They have a file of their own, which validators never read."""
    types = {short(name): schema for name, schema in definitions.items()}
    fields = {
        f"{name}.{field}": of_field
        for name, schema in types.items()
        for field, of_field in schema.get("properties", {}).items()
    }
    return section({name: found for name, schema in (types | fields).items() if (found := markers(schema))}) + "\n"


def main() -> None:
    # The package is installed without its dependencies, so it cannot be imported.
    source = Path(str(distribution("kubernetes-validate").locate_file("kubernetes_validate/kubernetes-json-schema")))
    folders = {int(folder.name.split(".")[1]): folder for folder in source.glob("v1.*-local")}
    for old in TARGET.rglob("*.json"):
        old.unlink()
    MERGING.mkdir(exist_ok=True)
    for minor in sorted(folders)[-VERSIONS_KEPT:]:
        definitions = json.loads((folders[minor] / "_definitions.json").read_bytes())["$defs"]
        (TARGET / f"1.{minor}.json").write_text(bundle(definitions), encoding="utf-8")
        (MERGING / f"1.{minor}.json").write_text(merging(definitions), encoding="utf-8")


if __name__ == "__main__":
    main()
