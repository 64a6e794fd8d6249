"""AppsCode's PlacementPolicy: spread over zones and nodes, and replicas dealt to domains by quota."""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from templater.errors import Finding, Origin, TemplaterError
from templater.kube.affinity import HOSTNAME, PREFERRED, REQUIRED, ZONE
from templater.kube.manifest import Manifest
from templater.policy.quotas import Quota
from templater.yamlio.convert import located, plain
from templater.yamlio.nodes import Node, dig, replaced, text
from templater.yamlio.shape import Field

ANNOTATION = "templater/placement-policy"
GROUP_LABEL = "templater/placement-group"

_HARD, _SOFT = "DoNotSchedule", "ScheduleAnyway"
_POD = ("spec", "template", "spec")
_SPREADS = ("topologySpreadConstraints",)
_MOST = 2**31 - 1


class _Spread(NamedTuple):
    key: str
    max_skew: int
    action: str
    at: Origin


class _Domain(NamedTuple):
    values: tuple[str, ...]
    quota: Quota
    name: str
    at: Origin


class _NodeRule(NamedTuple):
    key: str
    weight: int | None
    """None for a required rule."""
    domains: list[_Domain]
    field: Field


def _action(field: Field) -> str:
    return field["whenUnsatisfiable"].choice((_HARD, _SOFT), _HARD)


def _node_rule(field: Field) -> _NodeRule:
    field.only("topologyKey", "whenUnsatisfiable", "weight", "domains")
    domains: list[_Domain] = []
    names: dict[tuple[str, ...], str] = {}
    for item in field["domains"].required().items():
        values = tuple(item.only("values", "replicas")["values"].required().texts())
        name = re.sub("[^a-z0-9]+", "-", values[0].lower()).strip("-") or "empty"
        if values not in names:
            names[values] = f"{name}-{len(domains) + 1}" if name in names.values() else name
        domains.append(_Domain(values, Quota(item["replicas"]), names[values], item["values"].at))
    weight = field["weight"].integer(1, 100, 50) if _action(field) == _SOFT else None
    return _NodeRule(field["topologyKey"].required().text(), weight, domains, field)


class PlacementPolicy:
    def __init__(self, manifest: Manifest) -> None:
        self.name, self._at = manifest.name, manifest.at
        spec = Field(manifest.tree, manifest.at)["spec"]
        if spec["clusterSpreadConstraint"]:
            raise spec["clusterSpreadConstraint"].error("is not supported", "give each cluster its own environment")
        spec.only("zoneSpreadConstraint", "nodeSpreadConstraint", "affinity", "clusterSpreadConstraint")
        self._spreads = [
            _Spread(
                key,
                field.only("maxSkew", "whenUnsatisfiable")["maxSkew"].integer(1, _MOST, 1),
                _action(field),
                field.at,
            )
            for key, field in ((ZONE, spec["zoneSpreadConstraint"]), (HOSTNAME, spec["nodeSpreadConstraint"]))
            if field
        ]
        self._rules = [_node_rule(item) for item in spec["affinity"].only("nodeAffinity")["nodeAffinity"].items()]

    def apply(self, manifest: Manifest, autoscaled: bool, warn: Callable[[Finding], None]) -> list[Manifest]:
        """The workload, or one Deployment for each group of its replicas."""
        if manifest.kind not in ("Deployment", "StatefulSet"):
            raise self._refusal(manifest, "only a Deployment or a StatefulSet can have one", "remove the annotation")
        spec = Field(manifest.tree, manifest.at)["spec"]
        replicas = spec["replicas"].integer(0, _MOST, 1)
        pod = spec["template"]["spec"].required()
        for spread in self._spreads:
            pod = Field(_with_spread(pod, spread, spec["selector"].required().map()), pod.at, pod.path)
        self._warn_of_too_few_zones(manifest, replicas, warn)
        groups = self._groups(manifest, replicas)
        splits = manifest.kind == "Deployment" and any(len(rule.domains) > 1 for rule in self._rules)
        if len(groups) > 1 and not splits:
            raise self._refusal(
                manifest, "its replicas go to different domains, and a StatefulSet cannot be split", "use one domain"
            )
        if splits and autoscaled:
            raise self._refusal(
                manifest, "it is split by domain, so an autoscaler cannot target it", "remove the autoscaler"
            )
        annotations = {
            key: value for key, value in manifest.tree["metadata"]["annotations"].items() if key != ANNOTATION
        }
        base = replaced(manifest.tree, ("metadata", "annotations"), annotations or None)
        results = []
        for domains, count in groups:
            tree = replaced(base, _POD, _with_domains(pod, self._rules, domains))
            results.append(Manifest(self._as_group(tree, domains, count) if splits else tree, manifest.at))
        return results

    def _refusal(self, manifest: Manifest, problem: str, hint: str) -> TemplaterError:
        at = manifest.origin(("metadata", "annotations", ANNOTATION))
        return TemplaterError(
            f"the PlacementPolicy {self.name} cannot be applied to {manifest.ref}: {problem}", at, hint
        )

    def _warn_of_too_few_zones(self, manifest: Manifest, replicas: int, warn: Callable[[Finding], None]) -> None:
        zones = {
            value for rule in self._rules if rule.key == ZONE for domain in rule.domains for value in domain.values
        }
        rule = "policy/one-pod-per-zone"
        for spread in self._spreads:
            if (
                (spread.key, spread.action) == (ZONE, _HARD)
                and 0 < len(zones) <= replicas
                and not manifest.ignores(rule)
            ):
                message = (
                    f"{self.name} allows one pod in each of its {len(zones)} zones, "
                    f"so with {replicas} replicas no zone is left for another pod or a rollout"
                )
                warn(
                    Finding(
                        "warning",
                        rule,
                        message,
                        manifest.ref,
                        None,
                        *spread.at[:2],
                        f"use {_SOFT} for zones, or fewer replicas",
                    )
                )

    def _groups(self, manifest: Manifest, replicas: int) -> list[tuple[list[_Domain], int]]:
        """Each rule deals the ordinals to its domains in order. A group is the ordinals that are dealt alike."""
        workload = replaced(manifest.data, ("spec", "replicas"), replicas)
        total = max(replicas, 1)
        deals = []
        for rule in self._rules:
            ends, end = [], 0
            for domain in rule.domains:
                if end < total:
                    quota = domain.quota.of(plain(workload))
                    end = total if quota is None else min(total, end + quota)
                    ends.append((end, domain))
            if end < total:
                message = f"has room for {end} of the {replicas} replicas of {manifest.ref}"
                raise rule.field.error(message, 'give its last domain `replicas: ""`, which takes the rest')
            deals.append(ends)
        groups: dict[tuple[object, ...], tuple[list[_Domain], int]] = {}
        start = 0
        for end in sorted({total, *(end for ends in deals for end, _ in ends)} - {0}):
            domains = [next(domain for stop, domain in ends if stop > start) for ends in deals]
            key = tuple(domain.values for domain in domains)
            groups[key] = domains, groups.get(key, (domains, 0))[1] + min(end, replicas) - start
            start = end
        return list(groups.values())

    def _as_group(self, tree: Node, domains: Sequence[_Domain], count: int) -> Node:
        name = "-".join(domain.name for rule, domain in zip(self._rules, domains, strict=True) if len(rule.domains) > 1)
        if len(name) > 63:
            name = f"{name[:54]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        whole = Field(tree, self._at)
        changes = {
            ("metadata", "name"): f"{whole['metadata']['name'].text()}-{name}",
            ("spec", "replicas"): count,
            ("spec", "selector", "matchLabels", GROUP_LABEL): name,
            ("spec", "template", "metadata", "labels", GROUP_LABEL): name,
        }
        for path, value in changes.items():
            tree = _set(Field(tree, self._at), path, located(value, self._at), self._at)
        return replaced(tree, _POD, _without_revision_key(dig(tree, _POD)))


def _at_path(field: Field, path: Sequence[str]) -> Field:
    for step in path:
        field = field[step]
    return field


def _set(field: Field, path: Sequence[str], value: Node, at: Origin) -> Node:
    _at_path(field, path)  # says which step is not a map
    return replaced(field.node, [text(step, at) for step in path], value)


def _appended(field: Field, path: Sequence[str], item: Node, at: Origin) -> Field:
    items = [entry.node for entry in _at_path(field, path).items()]
    return Field(_set(field, path, [*items, item], at), field.at, field.path)


def _with_spread(pod: Field, spread: _Spread, selector: Node) -> Node:
    key, max_skew, action, at = spread
    new = located({"maxSkew": max_skew, "topologyKey": key, "whenUnsatisfiable": action}, at) | {
        "labelSelector": selector
    }
    existing = _at_path(pod, _SPREADS).items()
    same = next(
        (item for item in existing if (item["topologyKey"].node, item["whenUnsatisfiable"].node) == (key, action)), None
    )
    if same is None:
        pod = _appended(pod, _SPREADS, new, at)
    else:
        if action == _HARD:
            new = (
                same.node if same["maxSkew"].integer(1, _MOST) <= max_skew else same.node | {"maxSkew": new["maxSkew"]}
            )
        pod = Field(
            _set(pod, _SPREADS, [new if item is same else item.node for item in existing], at), pod.at, pod.path
        )
    term, path = (
        {"labelSelector": selector} | located({"topologyKey": key}, at),
        ("affinity", "podAntiAffinity", REQUIRED),
    )
    if action == _HARD and term not in [item.node for item in _at_path(pod, path).items()]:
        pod = _appended(pod, path, term, at)
    return pod.node


def _with_domains(pod: Field, rules: Sequence[_NodeRule], domains: Sequence[_Domain]) -> Node:
    for rule, domain in zip(rules, domains, strict=True):
        at = domain.at
        expression = located({"key": rule.key, "operator": "In", "values": domain.values}, at)
        if rule.weight:
            item = located({"weight": rule.weight, "preference": {"matchExpressions": [expression]}}, at)
            pod = _appended(pod, ("affinity", "nodeAffinity", PREFERRED), item, at)
            continue
        # Terms are alternatives, so each must carry the rule.
        path = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
        terms = [
            _appended(term, ("matchExpressions",), expression, at).node
            for term in _at_path(pod, path).items() or [Field({}, at)]
        ]
        pod = Field(_set(pod, path, terms, at), pod.at, pod.path)
    return pod.node


def _without_revision_key(node: Node) -> Node:
    """Each group has its own pod-template-hash, and matching on it would make the groups ignore each other."""
    if isinstance(node, list):
        return [_without_revision_key(item) for item in node]
    if not isinstance(node, dict):
        return node
    result = {key: _without_revision_key(value) for key, value in node.items()}
    if isinstance(keys := result.get("matchLabelKeys"), list):
        return replaced(result, ("matchLabelKeys",), [key for key in keys if key != "pod-template-hash"] or None)
    return result
