"""Adding placement rules to a pod spec. The pod has not been checked yet, so it is read as a `ConfigField`."""

from collections.abc import Sequence
from typing import NamedTuple

from templater.kube.affinity import HARD_SPREAD, PREFERRED, REQUIRED
from templater.kube.quantity import INT32_MAX
from templater.origins import Origin
from templater.yamlio.convert import located
from templater.yamlio.nodes import Node, replaced, text
from templater.yamlio.shape import ConfigField

_SPREADS = ("topologySpreadConstraints",)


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


def _appended(field: ConfigField, path: Sequence[str], item: Node, at: Origin) -> ConfigField:
    items = [entry.node for entry in _at_path(field, path).items()]
    return with_field(field, path, [*items, item], at)


def with_spread(pod: ConfigField, spread: Spread, selector: Node) -> ConfigField:
    """Adds the constraint. One of the same key and action is replaced if it is soft, and tightened if it is hard."""
    fields = {"maxSkew": spread.max_skew, "topologyKey": spread.key, "whenUnsatisfiable": spread.action}
    constraint = located(fields, spread.at) | {"labelSelector": selector}
    existing = _at_path(pod, _SPREADS).items()
    same = next((item for item in existing if _is_same_spread(item, spread)), None)
    if same is None:
        return _appended(pod, _SPREADS, constraint, spread.at)
    if spread.action != HARD_SPREAD:
        replacement = constraint
    elif same["maxSkew"].integer(1, INT32_MAX) > spread.max_skew:
        replacement = same.node | {"maxSkew": constraint["maxSkew"]}
    else:
        replacement = same.node
    return with_field(pod, _SPREADS, [replacement if item is same else item.node for item in existing], spread.at)


def _is_same_spread(constraint: ConfigField, spread: Spread) -> bool:
    return (constraint["topologyKey"].node, constraint["whenUnsatisfiable"].node) == (spread.key, spread.action)


def with_anti_affinity(pod: ConfigField, key: str, selector: Node, at: Origin) -> ConfigField:
    """Requires a domain of `key` with none of the selected pods, unless the pod has that very term."""
    path = ("affinity", "podAntiAffinity", REQUIRED)
    term = {"labelSelector": selector} | located({"topologyKey": key}, at)
    if term in [item.node for item in _at_path(pod, path).items()]:
        return pod
    return _appended(pod, path, term, at)


def with_node_affinity(
    pod: ConfigField, key: str, values: Sequence[str], at: Origin, *, weight: int | None
) -> ConfigField:
    """Asks for nodes whose label `key` has one of `values`, beside what the pod asks for. No weight means required."""
    expression = located({"key": key, "operator": "In", "values": values}, at)
    if weight:
        preference = located({"weight": weight, "preference": {"matchExpressions": [expression]}}, at)
        return _appended(pod, ("affinity", "nodeAffinity", PREFERRED), preference, at)
    # Terms are alternatives, so each must carry the rule.
    path = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
    terms = _at_path(pod, path).items() or [ConfigField({}, at)]
    narrowed = [_appended(term, ("matchExpressions",), expression, at).node for term in terms]
    return with_field(pod, path, narrowed, at)
