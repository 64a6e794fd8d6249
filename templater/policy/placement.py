"""AppsCode's PlacementPolicy: spread over zones and nodes, and replicas dealt to domains by quota."""

import hashlib
import re
from collections.abc import Callable, Sequence

from templater.edits.placement import Spread, with_anti_affinity, with_field, with_node_affinity, with_spread
from templater.errors import TemplaterError
from templater.findings import Finding, found
from templater.kube.affinity import HARD_SPREAD, HOSTNAME, SOFT_SPREAD, ZONE
from templater.kube.manifest import Manifest
from templater.kube.quantity import INT32_MAX
from templater.kube.workloads import POD_TEMPLATE_HASH
from templater.policy.groups import Domain, Group, NodeRule, groups_of
from templater.policy.quotas import Quota
from templater.policy.requests import ANNOTATION
from templater.yamlio.convert import located
from templater.yamlio.nodes import Node, dig, replaced
from templater.yamlio.shape import ConfigField

GROUP_LABEL = "templater/placement-group"

_POD = ("spec", "template", "spec")
_LONGEST_LABEL = 63


def _action(field: ConfigField) -> str:
    return field["whenUnsatisfiable"].choice((HARD_SPREAD, SOFT_SPREAD), HARD_SPREAD)


def _spread(key: str, field: ConfigField) -> Spread:
    field.only("maxSkew", "whenUnsatisfiable")
    return Spread(key=key, max_skew=field["maxSkew"].integer(1, INT32_MAX, 1), action=_action(field), at=field.at)


def _node_rule(field: ConfigField) -> NodeRule:
    field.only("topologyKey", "whenUnsatisfiable", "weight", "domains")
    domains = _domains(field["domains"].required())
    weight = field["weight"].integer(1, 100, 50) if _action(field) == SOFT_SPREAD else None
    return NodeRule(key=field["topologyKey"].required().text(), weight=weight, domains=domains, field=field)


def _domains(field: ConfigField) -> list[Domain]:
    """A domain is named after its first value. Only domains with the same values share a name."""
    domains = []
    names: dict[tuple[str, ...], str] = {}
    for number, item in enumerate(field.items(), 1):
        item.only("values", "replicas")
        values = tuple(item["values"].required().texts())
        if values not in names:
            name = re.sub("[^a-z0-9]+", "-", values[0].lower()).strip("-") or "empty"
            names[values] = f"{name}-{number}" if name in names.values() else name
        domains.append(Domain(values=values, quota=Quota(item["replicas"]), name=names[values], at=item["values"].at))
    return domains


def _without_annotation(tree: Node) -> Node:
    others = {key: value for key, value in tree["metadata"]["annotations"].items() if key != ANNOTATION}
    return replaced(tree, ("metadata", "annotations"), others or None)


def _without_revision_key(node: Node) -> Node:
    """Each group has its own template hash, and matching on it would make the groups ignore each other."""
    if isinstance(node, list):
        return [_without_revision_key(item) for item in node]
    if not isinstance(node, dict):
        return node
    result = {key: _without_revision_key(value) for key, value in node.items()}
    if isinstance(keys := result.get("matchLabelKeys"), list):
        return replaced(result, ("matchLabelKeys",), [key for key in keys if key != POD_TEMPLATE_HASH] or None)
    return result


class PlacementPolicy:
    """One policy, read and checked once, for the workloads whose annotation names it."""

    def __init__(self, manifest: Manifest) -> None:
        self.name, self._at = manifest.name, manifest.at
        spec = ConfigField(manifest.tree, manifest.at)["spec"]
        if spec["clusterSpreadConstraint"]:
            raise spec["clusterSpreadConstraint"].error("is not supported", "give each cluster its own environment")
        spec.only("zoneSpreadConstraint", "nodeSpreadConstraint", "affinity", "clusterSpreadConstraint")
        constraints = {ZONE: spec["zoneSpreadConstraint"], HOSTNAME: spec["nodeSpreadConstraint"]}
        self._spreads = [_spread(key, field) for key, field in constraints.items() if field]
        self._rules = [_node_rule(item) for item in spec["affinity"].only("nodeAffinity")["nodeAffinity"].items()]

    def apply(self, manifest: Manifest, autoscaled: bool, warn: Callable[[Finding], None]) -> list[Manifest]:
        """The workload, or one Deployment for each group of its replicas."""
        if manifest.kind not in ("Deployment", "StatefulSet"):
            raise self._refusal(manifest, "only a Deployment or a StatefulSet can have one", "remove the annotation")
        spec = ConfigField(manifest.tree, manifest.at)["spec"]
        replicas = spec["replicas"].integer(0, INT32_MAX, 1)
        pod = self._spread_pod(spec)
        self._warn_of_too_few_zones(manifest, replicas, warn)

        groups = groups_of(self._rules, manifest, replicas)
        splits = manifest.kind == "Deployment" and any(len(rule.domains) > 1 for rule in self._rules)
        if len(groups) > 1 and not splits:
            problem = "its replicas go to different domains, and a StatefulSet cannot be split"
            raise self._refusal(manifest, problem, "use one domain")
        if splits and autoscaled:
            problem = "it is split by domain, so an autoscaler cannot target it"
            raise self._refusal(manifest, problem, "remove the autoscaler")

        base = _without_annotation(manifest.tree)
        results = []
        for group in groups:
            tree = replaced(base, _POD, self._in_domains(pod, group.domains))
            results.append(Manifest(self._as_group(tree, group) if splits else tree, manifest.at))
        return results

    def _spread_pod(self, spec: ConfigField) -> ConfigField:
        """The workload's pod with the spreads. A hard one also allows only one pod in each domain."""
        pod = spec["template"]["spec"].required()
        for spread in self._spreads:
            selector = spec["selector"].required().map()
            pod = with_spread(pod, spread, selector)
            if spread.action == HARD_SPREAD:
                pod = with_anti_affinity(pod, spread.key, selector, spread.at)
        return pod

    def _in_domains(self, pod: ConfigField, domains: Sequence[Domain]) -> Node:
        for rule, domain in zip(self._rules, domains, strict=True):
            pod = with_node_affinity(pod, rule.key, domain.values, domain.at, weight=rule.weight)
        return pod.node

    def _refusal(self, manifest: Manifest, problem: str, hint: str) -> TemplaterError:
        at = manifest.origin(("metadata", "annotations", ANNOTATION))
        return TemplaterError(
            f"the PlacementPolicy {self.name} cannot be applied to {manifest.ref}: {problem}", at, hint
        )

    def _required_zones(self) -> set[str]:
        """The zones that every required rule allows. Empty if none is about zones."""
        allowed = [
            {zone for domain in rule.domains for zone in domain.values}
            for rule in self._rules
            if rule.key == ZONE and rule.weight is None
        ]
        return set.intersection(*allowed) if allowed else set()

    def _warn_of_too_few_zones(self, manifest: Manifest, replicas: int, warn: Callable[[Finding], None]) -> None:
        zones = self._required_zones()
        for spread in self._spreads:
            if (spread.key, spread.action) == (ZONE, HARD_SPREAD) and 0 < len(zones) <= replicas:
                message = (
                    f"{self.name} allows one pod in each of its {len(zones)} zones, "
                    f"so with {replicas} replicas no zone is left for another pod or a rollout"
                )
                hint = f"use {SOFT_SPREAD} for zones, or fewer replicas"
                warn(found("policy/one-pod-per-zone", message, at=spread.at, hint=hint, subject=manifest.subject))

    def _as_group(self, tree: Node, group: Group) -> Node:
        """The Deployment with the group's own name, count and label."""
        chosen = zip(self._rules, group.domains, strict=True)
        name = "-".join(domain.name for rule, domain in chosen if len(rule.domains) > 1)
        if len(name) > _LONGEST_LABEL:
            suffix = f"-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
            name = name[: _LONGEST_LABEL - len(suffix)] + suffix
        whole = ConfigField(tree, self._at)
        changes = {
            ("metadata", "name"): f"{whole['metadata']['name'].text()}-{name}",
            ("spec", "replicas"): group.replicas,
            ("spec", "selector", "matchLabels", GROUP_LABEL): name,
            ("spec", "template", "metadata", "labels", GROUP_LABEL): name,
        }
        for path, value in changes.items():
            tree = with_field(ConfigField(tree, self._at), path, located(value, self._at), self._at).node
        return replaced(tree, _POD, _without_revision_key(dig(tree, _POD)))
