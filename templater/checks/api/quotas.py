"""Resource quotas and limit ranges."""

from itertools import combinations

from templater.checks.api import metadata
from templater.checks.api.containers import is_exclusive
from templater.checks.api.rules import (
    AMOUNT,
    OPTIONAL,
    Fields,
    Tables,
    conflict,
    each,
    entries,
    form,
    in_form,
    invalid,
    one_of,
    required,
    unique_field,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import UNIT
from templater.kube.resources import amounts
from templater.origins import Path

_LIMITS_IN_ORDER = ("min", "defaultRequest", "default", "max")
_RATIO = "maxLimitRequestRatio"
_OF_PODS = "pods cpu memory requests.cpu requests.memory limits.cpu limits.memory".split()
_SCOPES = {
    **dict.fromkeys(
        "Terminating NotTerminating NotBestEffort PriorityClass CrossNamespacePodAffinity".split(), _OF_PODS
    ),
    "BestEffort": ["pods"],
    "VolumeAttributesClass": ["persistentvolumeclaims", "requests.storage"],
}
"""With the resources of Kubernetes' own that each can limit."""
_SCOPE = one_of(" ".join(_SCOPES))

_FIELDS: Fields = {
    "core.v1.LimitRangeSpec": {"limits": OPTIONAL},
    "core.v1.LimitRangeItem": {"type": form("label-key")},
    "core.v1.ResourceQuotaSpec": {"hard": entries("quota-resource", AMOUNT), "scopes": each(_SCOPE)},
    "core.v1.ScopedResourceSelectorRequirement": {
        "scopeName": _SCOPE,
        "operator": one_of("In NotIn Exists DoesNotExist"),
    },
}


def _quota(manifest: Manifest) -> Problems:
    spec = manifest.data.get("spec", {})
    hard = amounts(spec.get("hard", {}))
    for name, amount in hard.items():
        if amount % UNIT and _is_counted(name):
            yield invalid(("spec", "hard", name), "must be a whole number")
    yield from _scopes(spec.get("scopes", []), hard, ("spec", "scopes"))
    path = ("spec", "scopeSelector", "matchExpressions")
    requirements = spec.get("scopeSelector", {}).get("matchExpressions", ())
    yield from _scopes([item["scopeName"] for item in requirements], hard, path)
    for index, item in enumerate(requirements):
        if item["operator"] != "Exists" and not item["scopeName"].endswith("Class"):
            yield invalid((*path, index, "operator"), "must be Exists for this scope")
        yield from metadata.value_count(item, (*path, index))


def _is_counted(resource: str) -> bool:
    if "/" in resource:
        return is_exclusive(resource) and not resource.startswith("requests.")
    return not resource.endswith(("cpu", "memory", "storage")) and "hugepages-" not in resource


def _scopes(scopes: list[str], hard: Data, path: Path) -> Problems:
    for index, scope in enumerate(scopes):
        if f"Not{scope}" in scopes:
            yield conflict((*path, index), f"cannot be set beside Not{scope}", "keep one")
        for name in hard:
            if "/" not in name and name not in _SCOPES.get(scope, hard):
                yield conflict(
                    ("spec", "hard", name), f"cannot be limited in the scope {scope}", "give it its own quota"
                )


def _limit_range(manifest: Manifest) -> Problems:
    limits = manifest.data.get("spec", {}).get("limits", ())
    yield from unique_field(limits, "type", ("spec", "limits"))
    for index, limit in enumerate(limits):
        yield from _limit_type(limit, ("spec", "limits", index))
        yield from _limit_amounts(limit, ("spec", "limits", index))


def _limit_type(limit: Data, path: Path) -> Problems:
    kind = limit["type"]
    if kind in ("Container", "Pod"):
        for field in (*_LIMITS_IN_ORDER, _RATIO):
            for name in limit.get(field, ()):
                yield from in_form("resource-name", name, (*path, field, name))
    elif kind == "PersistentVolumeClaim":
        if "storage" not in limit.get("min", {}) | limit.get("max", {}):
            yield required((*path, "max", "storage"), "unless there is a min.storage")
    elif "/" not in kind:
        yield invalid((*path, "type"), "must be Container, Pod or PersistentVolumeClaim")
    if kind == "Pod":
        for field in filter(limit.get, ("default", "defaultRequest")):
            yield conflict((*path, field), "cannot be set when the type is Pod", "set it for the type Container")


def _limit_amounts(limit: Data, path: Path) -> Problems:
    given = {field: amounts(limit.get(field, {})) for field in (*_LIMITS_IN_ORDER, _RATIO)}
    for lower, upper in combinations(_LIMITS_IN_ORDER, 2):
        for name, amount in given[lower].items():
            if amount > given[upper].get(name, amount):
                yield conflict((*path, lower, name), f"is above its {upper}", f"lower it, or raise the {upper}")
    for name, ratio in given[_RATIO].items():
        if ratio < UNIT:
            yield invalid((*path, _RATIO, name), "must be at least 1")
        elif name in given["max"] and ratio * given["min"].get(name, 0) > given["max"][name] * UNIT:
            yield conflict((*path, _RATIO, name), "is above max divided by min", "lower it")
    defaults = given["max"] | given["default"] if limit["type"] == "Container" else given["default"]
    for name, request in given["defaultRequest"].items():
        if is_exclusive(name) and request != defaults.get(name, request):
            yield conflict((*path, "defaultRequest", name), "must equal its default, as it cannot be overcommitted")


TABLES = Tables(fields=_FIELDS, kinds={"core.v1.LimitRange": _limit_range, "core.v1.ResourceQuota": _quota})
