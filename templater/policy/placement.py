"""AppsCode's PlacementPolicy: spread over zones and nodes, and replicas dealt to domains by quota."""

import hashlib
import re
from collections.abc import Callable, Sequence

from templater.errors import TemplaterError
from templater.findings import Finding, found
from templater.kube.affinity import HOSTNAME, ZONE
from templater.kube.manifest import Manifest
from templater.policy.pod_edits import (
    HARD,
    MOST,
    SOFT,
    Domain,
    NodeRule,
    Spread,
    with_domains,
    with_field,
    with_spread,
    without_revision_key,
)
from templater.policy.quotas import Quota
from templater.yamlio.convert import located
from templater.yamlio.nodes import Node, dig, replaced
from templater.yamlio.shape import ConfigField

ANNOTATION = "templater/placement-policy"
GROUP_LABEL = "templater/placement-group"

_POD = ("spec", "template", "spec")


def _action(field: ConfigField) -> str:
    return field["whenUnsatisfiable"].choice((HARD, SOFT), HARD)


def _node_rule(field: ConfigField) -> NodeRule:
    field.only("topologyKey", "whenUnsatisfiable", "weight", "domains")
    domains: list[Domain] = []
    names: dict[tuple[str, ...], str] = {}
    for item in field["domains"].required().items():
        values = tuple(item.only("values", "replicas")["values"].required().texts())
        name = re.sub("[^a-z0-9]+", "-", values[0].lower()).strip("-") or "empty"
        if values not in names:
            names[values] = f"{name}-{len(domains) + 1}" if name in names.values() else name
        domains.append(Domain(values, Quota(item["replicas"]), names[values], item["values"].at))
    weight = field["weight"].integer(1, 100, 50) if _action(field) == SOFT else None
    return NodeRule(field["topologyKey"].required().text(), weight, domains, field)


class PlacementPolicy:
    def __init__(self, manifest: Manifest) -> None:
        self.name, self._at = manifest.name, manifest.at
        spec = ConfigField(manifest.tree, manifest.at)["spec"]
        if spec["clusterSpreadConstraint"]:
            raise spec["clusterSpreadConstraint"].error("is not supported", "give each cluster its own environment")
        spec.only("zoneSpreadConstraint", "nodeSpreadConstraint", "affinity", "clusterSpreadConstraint")
        self._spreads = [
            Spread(
                key,
                field.only("maxSkew", "whenUnsatisfiable")["maxSkew"].integer(1, MOST, 1),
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
        spec = ConfigField(manifest.tree, manifest.at)["spec"]
        replicas = spec["replicas"].integer(0, MOST, 1)
        pod = spec["template"]["spec"].required()
        for spread in self._spreads:
            pod = with_spread(pod, spread, spec["selector"].required().map())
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
            tree = replaced(base, _POD, with_domains(pod, self._rules, domains))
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
        for spread in self._spreads:
            if (spread.key, spread.action) == (ZONE, HARD) and 0 < len(zones) <= replicas:
                message = (
                    f"{self.name} allows one pod in each of its {len(zones)} zones, "
                    f"so with {replicas} replicas no zone is left for another pod or a rollout"
                )
                hint = f"use {SOFT} for zones, or fewer replicas"
                warn(found("policy/one-pod-per-zone", message, at=spread.at, hint=hint, subject=manifest.subject))

    def _groups(self, manifest: Manifest, replicas: int) -> list[tuple[list[Domain], int]]:
        """Each rule deals the ordinals to its domains in order. A group is the ordinals that are dealt alike."""
        workload = replaced(manifest.data, ("spec", "replicas"), replicas)
        total = max(replicas, 1)
        deals = []
        for rule in self._rules:
            ends, end = [], 0
            for domain in rule.domains:
                if end < total:
                    quota = domain.quota.of(workload)
                    end = total if quota is None else min(total, end + quota)
                    ends.append((end, domain))
            if end < total:
                message = f"has room for {end} of the {replicas} replicas of {manifest.ref}"
                raise rule.field.error(message, 'give its last domain `replicas: ""`, which takes the rest')
            deals.append(ends)
        groups: dict[tuple[object, ...], tuple[list[Domain], int]] = {}
        start = 0
        for end in sorted({total, *(end for ends in deals for end, _ in ends)} - {0}):
            domains = [next(domain for stop, domain in ends if stop > start) for ends in deals]
            key = tuple(domain.values for domain in domains)
            groups[key] = domains, groups.get(key, (domains, 0))[1] + min(end, replicas) - start
            start = end
        return list(groups.values())

    def _as_group(self, tree: Node, domains: Sequence[Domain], count: int) -> Node:
        name = "-".join(domain.name for rule, domain in zip(self._rules, domains, strict=True) if len(rule.domains) > 1)
        if len(name) > 63:
            name = f"{name[:54]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        whole = ConfigField(tree, self._at)
        changes = {
            ("metadata", "name"): f"{whole['metadata']['name'].text()}-{name}",
            ("spec", "replicas"): count,
            ("spec", "selector", "matchLabels", GROUP_LABEL): name,
            ("spec", "template", "metadata", "labels", GROUP_LABEL): name,
        }
        for path, value in changes.items():
            tree = with_field(ConfigField(tree, self._at), path, located(value, self._at), self._at).node
        return replaced(tree, _POD, without_revision_key(dig(tree, _POD)))
