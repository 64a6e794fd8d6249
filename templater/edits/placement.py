"""Adding placement to a pod spec: for the `templater` key, the built-in charts and PlacementPolicy.

The pod has not been checked yet, so it is read as a `ConfigField`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from templater.kube.affinity import HARD_SPREAD, PREFERRED, REQUIRED
from templater.kube.quantity import INT32_MAX
from templater.origins import Origin
from templater.values.merge import merge
from templater.yamlio.convert import located
from templater.yamlio.nodes import Node, replaced, text
from templater.yamlio.shape import ConfigField

_SPREADS = "topologySpreadConstraints"
_TERMS = "nodeSelectorTerms"

_Join = Callable[[ConfigField, ConfigField], Node]


class Spread(NamedTuple):
    """A topology spread constraint, less its selector. `action` is its `whenUnsatisfiable`."""

    key: str
    max_skew: int
    action: str
    at: Origin


def _at_path(field: ConfigField, path: Sequence[str]) -> ConfigField:
    for step in path:
        field = field[step]
    return field


def with_field(field: ConfigField, path: Sequence[str], value: Node, at: Origin) -> ConfigField:
    """A copy with `value` at `path`. Keys that are made on the way come from `at`."""
    _at_path(field, path)  # says which step is not a map
    return ConfigField(replaced(field.node, [text(step, at) for step in path], value), field.at, field.path)


def with_placement(pod: ConfigField, additions: Sequence[ConfigField]) -> ConfigField:
    """Adds the affinity, spreads and tolerations of each partial pod spec after the pod's own, so that both hold.

    A spread takes the place of the pod's one with the same key and action, as Kubernetes allows only one.
    """
    replaceable = {_spread_identity(item): position for position, item in enumerate(pod[_SPREADS].items())}
    for added in additions:
        if added["affinity"]:
            both = both_affinities(pod["affinity"], added["affinity"])
            # Merged, so that the pod's keys stay in their order.
            pod = with_field(pod, ("affinity",), merge((pod["affinity"].map(), both)), added.at)
        for spread in added[_SPREADS].items():
            spreads = _nodes(pod[_SPREADS])
            position = replaceable.pop(_spread_identity(spread), len(spreads))
            pod = with_field(pod, (_SPREADS,), [*spreads[:position], spread.node, *spreads[position + 1 :]], added.at)
        if added["tolerations"]:
            pod = with_field(pod, ("tolerations",), _nodes(pod["tolerations"], added["tolerations"]), added.at)
    return pod


def _nodes(*lists: ConfigField) -> list[Node]:
    return [item.node for field in lists for item in field.items()]


def _spread_identity(constraint: ConfigField) -> tuple[str, str]:
    return constraint["topologyKey"].text(""), constraint["whenUnsatisfiable"].text("")


def both_affinities(first: ConfigField, second: ConfigField) -> Node:
    """Two values of a pod's `affinity` as one, in which the rules of both hold. The terms of `first` come first."""
    return _joined(first, second, {section: _both_sections for section in first.map() if second[section]})


def _joined(first: ConfigField, second: ConfigField, joins: Mapping[str, _Join]) -> Node:
    """The entries of two maps, and last those that `joins` makes of both sides."""
    kept = {key: value for key, value in (first.map() | second.map()).items() if key not in joins}
    return kept | {key: join(first[key], second[key]) for key, join in joins.items() if first[key] or second[key]}


def _both_sections(first: ConfigField, second: ConfigField) -> Node:
    is_about_nodes = first.path[-1] == "nodeAffinity"
    return _joined(first, second, {REQUIRED: _both_node_selectors if is_about_nodes else _nodes, PREFERRED: _nodes})


def _both_node_selectors(first: ConfigField, second: ConfigField) -> Node:
    """A node must match one of a selector's terms, so each term of one is joined with each term of the other."""
    ours, theirs = first[_TERMS].items(), second[_TERMS].items()
    if not (ours and theirs):
        return second.node or first.node
    joins = {"matchFields": _nodes, "matchExpressions": _nodes}
    return second.map() | {_TERMS: [_joined(one, other, joins) for one in ours for other in theirs]}


def with_spread(pod: ConfigField, spread: Spread, selector: Node) -> ConfigField:
    """Adds the constraint. One of the same key and action is replaced if it is soft, and tightened if it is hard."""
    fields = {"maxSkew": spread.max_skew, "topologyKey": spread.key, "whenUnsatisfiable": spread.action}
    constraint = located(fields, spread.at) | {"labelSelector": selector}
    same = next((item for item in pod[_SPREADS].items() if _spread_identity(item) == (spread.key, HARD_SPREAD)), None)
    if same and spread.action == HARD_SPREAD:
        if same["maxSkew"].integer(1, INT32_MAX) <= spread.max_skew:
            return pod
        constraint = same.node | {"maxSkew": constraint["maxSkew"]}
    return _adding(pod, (_SPREADS,), [constraint], spread.at)


def with_anti_affinity(pod: ConfigField, key: str, selector: Node, at: Origin) -> ConfigField:
    """Requires a domain of `key` with none of the selected pods, unless the pod has that very term."""
    path = ("affinity", "podAntiAffinity", REQUIRED)
    term = {"labelSelector": selector} | located({"topologyKey": key}, at)
    return pod if term in _nodes(_at_path(pod, path)) else _adding(pod, path, [term], at)


def with_node_affinity(
    pod: ConfigField, key: str, values: Sequence[str], at: Origin, *, weight: int | None
) -> ConfigField:
    """Asks for nodes whose label `key` has one of `values`, beside what the pod asks for. No weight means required."""
    term = {"matchExpressions": [{"key": key, "operator": "In", "values": values}]}
    rules = {PREFERRED: [{"weight": weight, "preference": term}]} if weight else {REQUIRED: {_TERMS: [term]}}
    return _adding(pod, ("affinity", "nodeAffinity"), located(rules, at), at)


def _adding(pod: ConfigField, path: Sequence[str], value: Node, at: Origin) -> ConfigField:
    return with_placement(pod, [with_field(ConfigField({}, at), path, value, at)])
