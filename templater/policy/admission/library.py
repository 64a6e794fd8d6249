"""The language of policies: Kubernetes' own, with those of Kyverno's functions that need nothing but their input."""

import hashlib
import json
import math
import re
from functools import cache, partial
from typing import Any

from templater.cel.functions import Function, content_of, method, opaque
from templater.cel.language import Language
from templater.policy.kyverno.images import image_parts
from templater.yamlio.convert import plain
from templater.yamlio.reader import read

INPUTS = ("object", "oldObject", "request", "namespaceObject", "params", "exceptions")

_IMAGE = re.compile(r"([-.\w]+(:[0-9]+)?/)?[-_./a-z0-9]{2,255}(:[-.\w]{1,128})?(@sha256:[0-9a-f]{64})?", re.ASCII)


@cache
def language() -> Language:
    functions = [
        Function("jsonpatch.escapeKey", [str], lambda key: key.replace("~", "~0").replace("/", "~1")),
        Function("image", [str], _image),
        Function("parseImageReference", [str], _image),
        Function("isImage", [str], lambda reference: bool(_IMAGE.fullmatch(reference))),
        method("registry", [dict], partial(_image_part, "registry")),
        method("repository", [dict], partial(_image_part, "path")),
        method("tag", [dict], partial(_image_part, "tag")),
        method("digest", [dict], partial(_image_part, "digest")),
        method("identifier", [dict], lambda image: _image_part("digest", image) or _image_part("tag", image)),
        method("containsDigest", [dict], lambda image: bool(_image_part("digest", image))),
        *(Function(name, [str], partial(_hash, name)) for name in ("md5", "sha1", "sha256")),
        Function("json.unmarshal", [str], lambda source: json.loads(source, parse_int=float)),
        Function("yaml.parse", [str], _parsed_yaml),
        Function("math.round", [float, int], _rounded),
        Function("listObjToMap", [list, list, str, str], _paired),
    ]
    return Language(INPUTS, functions)


def _image(reference: str) -> dict[str, object]:
    """These functions name Docker Hub by its API's host, and give its official images their folder."""
    parts = image_parts(reference)
    if parts["registry"] in ("docker.io", "index.docker.io"):
        path = parts["path"] if "/" in parts["path"] else f"library/{parts['path']}"
        parts = parts | {"registry": "index.docker.io", "path": path}
    return opaque("image", parts)


def _image_part(name: str, image: Any) -> Any:
    return content_of("image", image).get(name, "")


def _hash(algorithm: str, value: str) -> str:
    return hashlib.new(algorithm, value.encode(), usedforsecurity=False).hexdigest()


def _parsed_yaml(source: str) -> Any:
    documents = read(source, "", repeats=True)
    return plain(documents[0].root) if documents else None


def _rounded(number: float, places: int) -> float:
    """As in Go, a half goes away from zero."""
    scale = 10.0**places
    return math.copysign(math.floor(abs(number) * scale + 0.5), number) / scale


def _paired(keys: list[Any], values: list[Any], key_field: str, value_field: str) -> dict[str, Any]:
    return {key[key_field]: value[value_field] for key, value in zip(keys, values, strict=False)}
