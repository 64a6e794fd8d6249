"""The keys of fleet.yaml, as a JSON Schema for editors. The reader takes its lists of keys from here."""

from typing import Any

from templater.kube.schemas import Schema


def _text(description: str) -> Schema:
    return {"type": ["string", "number"], "description": description}


def _texts(description: str) -> Schema:
    return {"type": ["array", "null"], "items": {"type": ["string", "number"]}, "description": description}


def _free_map(description: str) -> Schema:
    return {"type": ["object", "null"], "description": description}


def _closed_map(keys: dict[str, Any]) -> Schema:
    return {"type": ["object", "null"], "properties": keys, "additionalProperties": False}


OVERRIDE_KEYS: dict[str, Schema] = {
    "chart": _text("builtin:NAME, a folder, a .tgz, oci://…, ALIAS/NAME, or a name in `repo`."),
    "helm": _text("Like `chart`, and says outright that Helm renders it."),
    "manifests": _text("A file or folder of plain YAML, in place of a chart."),
    "repo": _text("The address of the chart's repository."),
    "version": _text("The chart's exact version. A remote chart needs one."),
    "name": _text("The release's name, if it is not its key."),
    "namespace": _text("The namespace of objects that have none."),
    "layers": _texts("Values files, in place of the shared list."),
    "set": _free_map("Values over all layers, with keys as in --set."),
    "vars": _free_map("More placeholders, which win over the environment's."),
    "secrets": {
        "description": "Which Secrets with data may be committed.",
        "anyOf": [
            {"enum": ["refuse", "omit", "allow"]},
            _closed_map({"allow": _texts("Names to commit."), "omit": _texts("Names to leave out.")}),
        ],
    },
}
RELEASE_KEYS: dict[str, Schema] = OVERRIDE_KEYS | {
    "environments": {
        "description": "Where it runs, by name or VAR=VALUE: a list, or a map with overrides for each.",
        "type": ["array", "object"],
        "items": {"type": ["string", "number"]},
        "additionalProperties": _closed_map(OVERRIDE_KEYS),
    }
}
ENVIRONMENT_KEYS: dict[str, Schema] = {
    "vars": _free_map("Placeholders for layers, releases and !fill, such as {stage: prod}."),
    "kubeVersion": _text("The cluster's Kubernetes version. The newest bundled one by default."),
    "apiVersions": _texts("What charts are told is served, beyond Kubernetes' own."),
    "nodes": _text("The cluster's nodes. With them, pending pods and stuck rollouts fail the build."),
    "policies": _texts("Files or folders of policies, applied after the shared ones."),
}
FLEET_KEYS: dict[str, Schema] = {
    "output": _text("The folder of the rendered tree. `rendered` by default."),
    "layers": _texts("Values files; later ones win. One with a {placeholder} may be missing."),
    "crds": _texts("Files or folders of the CRDs that the clusters already have."),
    "policies": _texts("Files or folders of policies for every environment."),
    "defaults": _closed_map(RELEASE_KEYS) | {"description": "Keys for every release that lacks them."},
    "environments": {"type": "object", "minProperties": 1, "additionalProperties": _closed_map(ENVIRONMENT_KEYS)},
    "releases": {"type": "object", "minProperties": 1, "additionalProperties": _closed_map(RELEASE_KEYS)},
}


def fleet_schema() -> Schema:
    """The whole file's."""
    required = ["environments", "releases"]
    return {"$schema": "http://json-schema.org/draft-07/schema#", **_closed_map(FLEET_KEYS), "required": required}
