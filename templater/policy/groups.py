"""Dealing a workload's replicas to the domains of a PlacementPolicy."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from templater.kube.manifest import Manifest
from templater.origins import Origin
from templater.policy.quotas import Quota
from templater.yamlio.nodes import replaced
from templater.yamlio.shape import ConfigField


class Domain(NamedTuple):
    """The nodes whose label has one of `values`, and how many replicas they take."""

    values: tuple[str, ...]
    quota: Quota
    name: str
    at: Origin


class NodeRule(NamedTuple):
    """The domains of one node label, in the order that they are filled."""

    key: str
    weight: int | None
    """None for a required rule."""
    domains: list[Domain]
    field: ConfigField


class Group(NamedTuple):
    """The replicas that every rule deals alike."""

    domains: list[Domain]
    """One for each rule."""
    replicas: int


class _Share(NamedTuple):
    """A domain takes the ordinals below `end` that no earlier one took."""

    domain: Domain
    end: int


def groups_of(rules: Sequence[NodeRule], manifest: Manifest, replicas: int) -> list[Group]:
    """At least one group: a workload with no replicas goes where its first would."""
    ordinals = max(replicas, 1)
    deals = [_deal(rule, manifest, replicas, ordinals) for rule in rules]
    cuts = sorted({0, ordinals, *(share.end for deal in deals for share in deal)})
    domains: dict[tuple[object, ...], list[Domain]] = {}
    counts: Counter[tuple[object, ...]] = Counter()
    for start, end in pairwise(cuts):
        dealt = [_domain_of(start, deal) for deal in deals]
        key = tuple(domain.values for domain in dealt)
        domains[key] = dealt
        counts[key] += min(end, replicas) - start
    return [Group(domains=dealt, replicas=counts[key]) for key, dealt in domains.items()]


def _deal(rule: NodeRule, manifest: Manifest, replicas: int, ordinals: int) -> list[_Share]:
    workload = replaced(manifest.data, ("spec", "replicas"), replicas)
    shares = []
    end = 0
    for domain in rule.domains:
        quota = domain.quota.of(workload)
        end = ordinals if quota is None else min(ordinals, end + quota)
        shares.append(_Share(domain, end))
        if end == ordinals:
            return shares
    message = f"has room for {end} of the {replicas} replicas of {manifest.ref}"
    raise rule.field.error(message, 'give its last domain `replicas: ""`, which takes the rest')


def _domain_of(ordinal: int, deal: list[_Share]) -> Domain:
    return next(share.domain for share in deal if ordinal < share.end)
