"""What a PlacementPolicy's rules add to a pod. The pod has not been checked yet, so it is read as `ConfigField`s."""

from collections.abc import Sequence
from typing import NamedTuple

from templater.kube.affinity import PREFERRED, REQUIRED
from templater.origins import Origin
from templater.policy.quotas import Quota
from templater.yamlio.convert import located
from templater.yamlio.nodes import Node, replaced, text
from templater.yamlio.shape import ConfigField

HARD, SOFT = "DoNotSchedule", "ScheduleAnyway"
MOST = 2**31 - 1
_SPREADS = ("topologySpreadConstraints",)


class Spread(NamedTuple):
    key: str
    max_skew: int
    action: str
    at: Origin


class Domain(NamedTuple):
    values: tuple[str, ...]
    quota: Quota
    name: str
    at: Origin


class NodeRule(NamedTuple):
    key: str
    weight: int | None
    """None for a required rule."""
    domains: list[Domain]
    field: ConfigField


def _at_path(field: ConfigField, path: Sequence[str]) -> ConfigField:
    for step in path:
        field = field[step]
    return field


def with_field(field: ConfigField, path: Sequence[str], value: Node, at: Origin) -> ConfigField:
    _at_path(field, path)  # says which step is not a map
    return ConfigField(replaced(field.node, [text(step, at) for step in path], value), field.at, field.path)


def _appended(field: ConfigField, path: Sequence[str], item: Node, at: Origin) -> ConfigField:
    items = [entry.node for entry in _at_path(field, path).items()]
    return with_field(field, path, [*items, item], at)


def with_spread(pod: ConfigField, spread: Spread, selector: Node) -> ConfigField:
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
        if action == HARD:
            new = same.node if same["maxSkew"].integer(1, MOST) <= max_skew else same.node | {"maxSkew": new["maxSkew"]}
        pod = with_field(pod, _SPREADS, [new if item is same else item.node for item in existing], at)
    term, path = (
        {"labelSelector": selector} | located({"topologyKey": key}, at),
        ("affinity", "podAntiAffinity", REQUIRED),
    )
    if action == HARD and term not in [item.node for item in _at_path(pod, path).items()]:
        pod = _appended(pod, path, term, at)
    return pod


def with_domains(pod: ConfigField, rules: Sequence[NodeRule], domains: Sequence[Domain]) -> Node:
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
            for term in _at_path(pod, path).items() or [ConfigField({}, at)]
        ]
        pod = with_field(pod, path, terms, at)
    return pod.node


def without_revision_key(node: Node) -> Node:
    """Each group has its own pod-template-hash, and matching on it would make the groups ignore each other."""
    if isinstance(node, list):
        return [without_revision_key(item) for item in node]
    if not isinstance(node, dict):
        return node
    result = {key: without_revision_key(value) for key, value in node.items()}
    if isinstance(keys := result.get("matchLabelKeys"), list):
        return replaced(result, ("matchLabelKeys",), [key for key in keys if key != "pod-template-hash"] or None)
    return result
