"""Disruption budgets and autoscalers."""

from templater.checks.api import metadata
from templater.checks.api.gates import Gate
from templater.checks.api.rules import (
    AMOUNT,
    NOT_NEGATIVE,
    POSITIVE,
    REQUIRED,
    SHARE,
    Fields,
    GatedFields,
    Tables,
    between,
    conflict,
    form,
    invalid,
    one_of,
    required,
)
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import parse_quantity
from templater.origins import Path

_BOUNDS = {"minReplicas": POSITIVE, "maxReplicas": POSITIVE}
_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}
_TARGETS = {
    "resource": ("averageUtilization", "averageValue"),
    "containerResource": ("averageUtilization", "averageValue"),
    "pods": ("averageValue",),
    "object": ("value", "averageValue"),
    "external": ("value", "averageValue"),
}

_FIELDS: Fields = {
    "policy.v1.PodDisruptionBudgetSpec": {
        "minAvailable": SHARE,
        "maxUnavailable": SHARE,
        "unhealthyPodEvictionPolicy": one_of("IfHealthyBudget AlwaysAllow"),
    },
    **{f"autoscaling.{version}.HorizontalPodAutoscaler": {"spec": REQUIRED} for version in ("v1", "v2")},
    **{
        f"autoscaling.{version}.CrossVersionObjectReference": dict.fromkeys(("kind", "name"), form("path-segment"))
        for version in ("v1", "v2")
    },
    "autoscaling.v1.HorizontalPodAutoscalerSpec": _BOUNDS | {"targetCPUUtilizationPercentage": POSITIVE},
    "autoscaling.v2.HorizontalPodAutoscalerSpec": _BOUNDS,
    "autoscaling.v2.MetricSpec": {"type": one_of(" ".join(_SOURCES))},
    "autoscaling.v2.ContainerResourceMetricSource": {"name": form("resource-name"), "container": form("dns-label")},
    "autoscaling.v2.MetricIdentifier": {"name": form("path-segment")},
    "autoscaling.v2.MetricTarget": {"type": one_of("Utilization Value AverageValue"), "averageUtilization": POSITIVE},
    "autoscaling.v2.HPAScalingRules": {
        "stabilizationWindowSeconds": between(0, 3600),
        "selectPolicy": one_of("Max Min Disabled"),
        "policies": {"minItems": 1},
    },
    "autoscaling.v2.HPAScalingPolicy": {
        "type": one_of("Pods Percent"),
        "value": POSITIVE,
        "periodSeconds": between(1, 1800),
    },
}
_GATED_FIELDS: GatedFields = {
    Gate.AUTOSCALER_TOLERANCE: {"autoscaling.v2.HPAScalingRules": {"tolerance": AMOUNT}},
    Gate.SCALE_TO_ZERO: {
        f"autoscaling.{version}.HorizontalPodAutoscalerSpec": {"minReplicas": NOT_NEGATIVE} for version in ("v1", "v2")
    },
}


def _budget(manifest: Manifest) -> Problems:
    spec = manifest.data.get("spec", {})
    if "minAvailable" in spec and "maxUnavailable" in spec:
        hint = "keep one; null removes the one that an earlier layer set"
        yield conflict(("spec", "maxUnavailable"), "cannot be set beside minAvailable", hint)
    yield from metadata.selector(spec.get("selector"), ("spec", "selector"))


def _autoscaler(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if spec["maxReplicas"] < spec.get("minReplicas", 1):
        yield conflict(("spec", "maxReplicas"), "is below minReplicas", "raise it, or lower minReplicas")
    target = spec["scaleTargetRef"]
    if target["kind"] != "ReplicationController" and target.get("apiVersion", "").count("/") != 1:
        yield invalid(
            ("spec", "scaleTargetRef", "apiVersion"), "must name a group and version", "write it like apps/v1"
        )
    for index, metric in enumerate(spec.get("metrics", ())):
        yield from _metric(metric, ("spec", "metrics", index))


def _wakes_from_zero(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    # autoscaling/v1 keeps the metrics that it has no field for in this annotation.
    if spec.get("minReplicas") != 0 or manifest.annotation("autoscaling.alpha.kubernetes.io/metrics"):
        return
    if not any(metric["type"] in ("Object", "External") for metric in spec.get("metrics", ())):
        hint = "add one, as no pod is left to measure, or raise minReplicas"
        yield conflict(("spec", "minReplicas"), "can be 0 only with an Object or External metric", hint)


def _metric(metric: Data, path: Path) -> Problems:
    if not (source := _SOURCES.get(metric["type"])):
        return
    for other in _TARGETS:
        if other in metric and other != source:
            yield conflict((*path, other), f"cannot be set when the type is {metric['type']}")
    if source not in metric:
        yield required((*path, source), f"when the type is {metric['type']}")
        return
    target = metric[source]["target"]
    here = (*path, source, "target")
    present = [field for field in _TARGETS[source] if field in target]
    if not present:
        yield Problem("required", here, f"needs {' or '.join(_TARGETS[source])}", "add it")
    elif len(present) > 1 and source != "object":
        yield conflict((*here, present[1]), f"cannot be set beside {present[0]}")
    for field in ("value", "averageValue"):
        if field in target and (amount := parse_quantity(target[field])) is not None and amount <= 0:
            yield invalid((*here, field), "must be above 0")


TABLES = Tables(
    fields=_FIELDS,
    gated_fields=_GATED_FIELDS,
    kinds={
        "policy.v1.PodDisruptionBudget": _budget,
        "autoscaling.v1.HorizontalPodAutoscaler": _autoscaler,
        "autoscaling.v2.HorizontalPodAutoscaler": _autoscaler,
    },
    gated_kinds={
        Gate.SCALE_TO_ZERO: {
            f"autoscaling.{version}.HorizontalPodAutoscaler": _wakes_from_zero for version in ("v1", "v2")
        }
    },
)
