"""Autogen: which controllers a policy's rules about Pods reach too, and what turns that off."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from templater.kube.manifest import Manifest
from templater.origins import Origin
from templater.policy.kyverno.match import filters_of, is_pod
from templater.yamlio.shape import ConfigField

_ANNOTATION = "pod-policies.kyverno.io/autogen-controllers"
_CONTROLLERS = ("DaemonSet", "Deployment", "Job", "StatefulSet", "ReplicaSet", "ReplicationController", "CronJob")


class Obstacle(NamedTuple):
    """A feature of one rule that turns autogen off for its whole policy."""

    feature: str
    at: Origin


def controllers_of(policy: Manifest) -> tuple[str, ...]:
    """The kinds that the policy's annotation asks autogen for."""
    names = (policy.annotation(_ANNOTATION) or "all").replace(" ", "")
    if names == "none":
        return ()
    return _CONTROLLERS if names == "all" else tuple(names.split(","))


def is_about_pods(rule: ConfigField) -> bool:
    return any(any(map(is_pod, item["resources"]["kinds"].texts())) for item in filters_of(rule["match"]))


def first_obstacle(rules: Iterable[ConfigField]) -> Obstacle | None:
    return next((obstacle for rule in rules for obstacle in _obstacles(rule)), None)


def _obstacles(rule: ConfigField) -> Iterator[Obstacle]:
    patches = [rule["mutate"]]
    while patches:
        patch = patches.pop(0)
        if patch["patchesJson6902"]:
            yield Obstacle("patchesJson6902", patch["patchesJson6902"].at)
        patches += patch["foreach"].items()
    for item in filters_of(rule["match"]) + filters_of(rule["exclude"]):
        resources = item["resources"]
        for name in ("name", "names", "selector", "annotations"):
            if resources[name].node:
                yield Obstacle(f"a filter on {name}", resources[name].at)
        kinds = resources["kinds"].texts()
        if len(kinds) > 1 and any(map(is_pod, kinds)):
            yield Obstacle("Pod beside another kind", resources["kinds"].at)
