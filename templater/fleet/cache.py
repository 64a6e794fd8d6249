"""Keeps what is slow to make again: finished Helm releases, and the verdicts on their layers' keys."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from templater.cache import Cache, digest
from templater.checks.placement.selection import PlacedBudget, Pods, Unmatched
from templater.checks.references.names import Want
from templater.checks.references.offers import Offer
from templater.checks.references.ports import NodePort, TargetPort
from templater.checks.references.summary import References
from templater.checks.summary import CheckSummary, Definition
from templater.checks.updates.verdicts import ConfigChange, Judgement
from templater.findings import Finding, Subject
from templater.fleet import fingerprints
from templater.fleet.layout import Files
from templater.fleet.records import Codec
from templater.fleet.results import Before, Halves, ReleaseResult
from templater.kube.affinity import PodSelector
from templater.kube.budgets import Budget
from templater.kube.crds import Crd
from templater.origins import Origin
from templater.pipeline.facts import EnvironmentFacts
from templater.pipeline.object_keys import KeyUse
from templater.steps import Steps


class _Entry(NamedTuple):
    provides: EnvironmentFacts
    facts_used: str
    """A digest of the part of its environment's facts that can have shaped the result."""
    update_of: str
    """A digest of the files that the result was judged as an update of."""
    result: ReleaseResult


_CODEC = Codec(
    (
        *(_Entry, ReleaseResult, EnvironmentFacts, Crd, Finding, Subject, Origin, KeyUse),
        *(CheckSummary, Pods, Unmatched, PodSelector, PlacedBudget, Budget),
        *(References, Offer, Want, TargetPort, NodePort),
        *(Judgement, ConfigChange),
    )
)


def cached_release(cache: Cache, key: str, start: Callable[[], Steps[Halves]], before: Before) -> Steps[Halves]:
    """The halves that `start` gives. It is called only if the release, or what it uses of the others, has changed."""
    entry = _load(cache, key)
    if isinstance(entry, _Entry):
        provides, made = entry.provides, None
    else:
        provides, made = yield from start()

    def finish(facts: EnvironmentFacts) -> Steps[ReleaseResult]:
        if isinstance(entry, _Entry) and entry.facts_used == _facts_used(facts, provides, entry.result):
            if not before.differs_from(entry.result.files):
                return entry.result._replace(update=None)
            if entry.update_of == _of_files(before.deployed):
                return entry.result
        second_half = made or (yield from start())[1]
        result = yield from second_half(facts)
        if not result.is_refused:
            facts_used = _facts_used(facts, provides, result)
            update_of = _of_files(before.deployed) if result.update else ""
            cache.put(key, _CODEC.encode(_Entry(provides, facts_used, update_of, result)))
        return result

    return provides, finish


def cached_findings(cache: Cache, key: str, find: Callable[[], list[Finding]]) -> list[Finding]:
    """What `find` gives, which is called only if the cache does not have it."""
    if isinstance(findings := _load(cache, key), list):
        return findings
    findings = find()
    cache.put(key, _CODEC.encode(findings))
    return findings


def _of_files(files: Files) -> str:
    return digest(part for entry in sorted(files.items()) for part in entry)


def _load(cache: Cache, key: str) -> Any:
    content = cache.get(key)
    try:
        return _CODEC.decode(content) if content else None
    except ValueError:
        return None


def _facts_used(facts: EnvironmentFacts, provides: EnvironmentFacts, result: ReleaseResult) -> str:
    """Leaves out what cannot matter, so that a change in one release does not redo all the others."""
    definitions: Sequence[Definition] = result.summary.definitions if result.summary else ()
    groups = {group for (group, _, _, _), _, _ in definitions} | {group for group, _ in provides.crds}
    crds = [fingerprints.of_crd(crd) for (group, _), crd in facts.crds.items() if group in groups]
    namespaces = sorted({namespace for _, namespace, _ in definitions})
    labels = [(facts.namespaces.get(name), facts.namespace_annotations.get(name)) for name in namespaces]
    autoscaled = sorted(key for key in facts.autoscaled if key[0] in namespaces)
    return digest([*crds, repr(labels), repr(autoscaled)])
