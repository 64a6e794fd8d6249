"""ConfigMaps and Secrets. No message here shows a value."""

import base64
import json

from templater.checks.api.formats import format_test
from templater.checks.api.rules import Fields, Tables, entries, invalid, required
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Manifest
from templater.limits import MIB
from templater.origins import Path

_FILES = entries("config-key")

_FIELDS: Fields = {
    "core.v1.ConfigMap": {"data": _FILES, "binaryData": _FILES},
    "core.v1.Secret": {"data": _FILES, "stringData": _FILES},
}

_SECRET_KEYS = {
    "kubernetes.io/tls": ("tls.crt", "tls.key"),
    "kubernetes.io/ssh-auth": ("ssh-privatekey",),
    "kubernetes.io/dockerconfigjson": (".dockerconfigjson",),
    "kubernetes.io/dockercfg": (".dockercfg",),
}


def _contents(manifest: Manifest, text_field: str, base64_field: str) -> dict[str, tuple[Path, bytes]]:
    found: dict[str, tuple[Path, bytes]] = {}
    for key, value in manifest.data.get(base64_field, {}).items():
        found[key] = (base64_field, key), base64.b64decode(value) if format_test("byte")(value) else b"{}"
    return found | {
        key: ((text_field, key), value.encode()) for key, value in manifest.data.get(text_field, {}).items()
    }


def _size(contents: dict[str, tuple[Path, bytes]]) -> Problems:
    if sum([len(content) for _, content in contents.values()]) > MIB:
        largest = max(contents.values(), key=lambda entry: len(entry[1]))[0]
        yield invalid(largest, "the object's data must be at most 1 MiB in all", "split it, or mount it from a volume")


def _config_map(manifest: Manifest) -> Problems:
    yield from _size(_contents(manifest, "data", "binaryData"))
    for key in manifest.data.get("binaryData", ()):
        if key in manifest.data.get("data", ()):
            yield Problem("duplicate", ("binaryData", key), "is also a key of data", "keep one", key=True)


def _secret(manifest: Manifest) -> Problems:
    contents, kind = _contents(manifest, "stringData", "data"), manifest.data.get("type", "")
    yield from _size(contents)
    for key in _SECRET_KEYS.get(kind, ()):
        if key not in contents or (key == "ssh-privatekey" and not contents[key][1]):
            yield required(("data", key), f"for the type {kind}")
        elif key.startswith(".docker") and not _is_json_object(contents[key][1]):
            yield invalid(contents[key][0], "must be a JSON object")
    if kind == "kubernetes.io/basic-auth" and "username" not in contents and "password" not in contents:
        yield required(("data", "username"), f"for the type {kind}, unless there is a password")
    account = "kubernetes.io/service-account.name"
    if kind == "kubernetes.io/service-account-token" and not manifest.annotation(account):
        yield required(("metadata", "annotations", account), f"for the type {kind}")


def _is_json_object(content: bytes) -> bool:
    try:
        return isinstance(json.loads(content), dict | None)
    except (ValueError, RecursionError):
        return False


TABLES = Tables(fields=_FIELDS, kinds={"core.v1.ConfigMap": _config_map, "core.v1.Secret": _secret})
