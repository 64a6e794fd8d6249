"""Pod placement: affinity, topology spread and tolerations."""

from templater.checks.api import metadata
from templater.checks.api.rules import (
    OPTIONAL,
    POSITIVE,
    Fields,
    Tables,
    between,
    conflict,
    each,
    form,
    form_or_empty,
    in_form,
    invalid,
    one_of,
    unique,
)
from templater.checks.problem import Problems
from templater.kube import taints
from templater.kube.affinity import HARD_SPREAD, SOFT_SPREAD
from templater.kube.manifest import Data
from templater.kube.selectors import Labels
from templater.kube.workloads import Workload
from templater.origins import Path

_LABEL_KEYS = each(form("label-key"))
TAINT_EFFECTS = " ".join(taints.EFFECTS)

_FIELDS: Fields = {
    "core.v1.WeightedPodAffinityTerm": {"weight": between(1, 100)},
    "core.v1.PodAffinityTerm": {
        "topologyKey": form("label-key"),
        "namespaces": each(form("dns-label")),
        "matchLabelKeys": _LABEL_KEYS,
        "mismatchLabelKeys": _LABEL_KEYS,
    },
    "core.v1.PreferredSchedulingTerm": {"weight": between(1, 100), "preference": OPTIONAL},
    "core.v1.NodeSelector": {"nodeSelectorTerms": {"minItems": 1}},
    "core.v1.NodeSelectorRequirement": {
        "key": form("label-key"),
        "operator": one_of("In NotIn Exists DoesNotExist Gt Lt"),
    },
    "core.v1.TopologySpreadConstraint": {
        "maxSkew": POSITIVE,
        "minDomains": POSITIVE,
        "whenUnsatisfiable": one_of(f"{HARD_SPREAD} {SOFT_SPREAD}"),
        "nodeAffinityPolicy": one_of("Honor Ignore"),
        "nodeTaintsPolicy": one_of("Honor Ignore"),
        "matchLabelKeys": _LABEL_KEYS,
    },
    "core.v1.Toleration": {
        "key": form_or_empty("label-key"),
        "operator": one_of("Equal Exists", or_empty=True),
        "effect": one_of(TAINT_EFFECTS, or_empty=True),
        "value": form("label-value"),
    },
    "core.v1.Taint": {"key": form("label-key"), "value": form("label-value"), "effect": one_of(TAINT_EFFECTS)},
    "core.v1.PodSchedulingGate": {"name": form("label-key")},
}


def placement(workload: Workload) -> Problems:
    """The affinity, spreads and tolerations of its pod."""
    pod, labels, path = workload.pod, workload.labels, workload.pod_path
    for raw in workload.pod_terms:
        yield from _pod_term(raw.term, labels, (*path, *raw.path))
    for raw in workload.node_terms:
        yield from node_term(raw.term, (*path, *raw.path), required=raw.weight is None)
    if constraints := pod.get("topologySpreadConstraints"):
        yield from _spread(constraints, labels, (*path, "topologySpreadConstraints"))
    for index, item in enumerate(pod.get("tolerations", ())):
        yield from toleration(item, (*path, "tolerations", index))


def _pod_term(term: Data, labels: Labels, path: Path) -> Problems:
    for field in ("labelSelector", "namespaceSelector"):
        if field in term:
            yield from metadata.selector(term[field], (*path, field))
    if "matchLabelKeys" in term or "mismatchLabelKeys" in term:
        yield from _label_keys(term, labels, path)


def _label_keys(term: Data, labels: Labels, path: Path) -> Problems:
    selector = term.get("labelSelector")
    matching, mismatching = term.get("matchLabelKeys", []), term.get("mismatchLabelKeys", [])
    if selector is None:
        for field in ("matchLabelKeys", "mismatchLabelKeys"):
            if term.get(field):
                yield conflict((*path, field), "cannot be set without a labelSelector", "add a labelSelector")
        return
    # The server first adds the keys that the pod has to the selector, then refuses a key that stands there twice.
    keys = [*selector.get("matchLabels", ()), *(item["key"] for item in selector.get("matchExpressions", ()))]
    keys += [key for key in matching if key in labels]
    for index, key in enumerate(matching):
        here = (*path, "matchLabelKeys", index)
        if keys.count(key) > 1:
            yield conflict(here, f"{key} is also in the labelSelector", "keep it in one place")
        elif key in mismatching:
            yield conflict(here, f"{key} is also in mismatchLabelKeys", "keep it in one place")


def node_term(term: Data, path: Path, *, required: bool) -> Problems:
    """A node selector term. The server checks the label values of a required one only."""
    for index, item in enumerate(term.get("matchExpressions", ())):
        here = (*path, "matchExpressions", index)
        yield from metadata.value_count(item, here)
        if required:
            for position, value in enumerate(item.get("values", ())):
                yield from in_form("label-value", value, (*here, "values", position))
    for index, item in enumerate(term.get("matchFields", ())):
        here = (*path, "matchFields", index)
        if item["key"] != "metadata.name":
            yield invalid((*here, "key"), "must be metadata.name", "labels belong in matchExpressions")
        if item["operator"] not in ("In", "NotIn"):
            yield invalid((*here, "operator"), "must be In or NotIn")
        elif len(item.get("values", ())) != 1:
            yield invalid((*here, "values"), "must be exactly one node name", "write a term for each node")
        else:
            yield from in_form("dns-subdomain", item["values"][0], (*here, "values", 0))


def _spread(constraints: list[Data], labels: Labels, path: Path) -> Problems:
    pairs = [(item["topologyKey"], item["whenUnsatisfiable"]) for item in constraints]
    yield from unique(
        pairs, lambda index: (*path, index, "topologyKey"), "a topologyKey with the same whenUnsatisfiable"
    )
    for index, item in enumerate(constraints):
        yield from _pod_term(item, labels, (*path, index))
        if "minDomains" in item and item["whenUnsatisfiable"] != HARD_SPREAD:
            yield conflict((*path, index, "minDomains"), "can be set only with whenUnsatisfiable: DoNotSchedule")


def toleration(item: Data, path: Path) -> Problems:
    exists = item.get("operator") == "Exists"
    if not item.get("key") and not exists:
        yield invalid((*path, "operator"), "must be Exists when there is no key", "add a key, or use Exists")
    if exists and item.get("value"):
        yield conflict((*path, "operator"), "cannot be Exists when there is a value", "remove the value, or use Equal")
    if "tolerationSeconds" in item and item.get("effect") != taints.NO_EXECUTE:
        yield conflict((*path, "effect"), "must be NoExecute when tolerationSeconds is set", "remove tolerationSeconds")


TABLES = Tables(fields=_FIELDS)
