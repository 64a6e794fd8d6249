"""Matches what objects refer to with what the input holds."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from templater.checks.references.offers import Name, Offer, Parts, kinds_offering, names_its_namespace, request_part
from templater.checks.references.uses import Use
from templater.findings import Finding
from templater.kube.manifest import Manifest
from templater.kube.workloads import POD_KINDS
from templater.wording import listed, misspelt, suggest

MISSING_PORT = "reference/missing-port"
_PART_RULES = {"ConfigMap": "reference/missing-key", "Secret": "reference/missing-key", "Service": MISSING_PORT}
_MISSING_REQUEST = "reference/missing-request"
_LONGEST_NAME = 253
# Each suggestion compares a name with all the parts of an object.
_MOST_SUGGESTIONS_EACH = 20
_IN_EVERY_NAMESPACE = (("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt"))
_SCALED_KINDS = (*(kind for (_, kind), pods in POD_KINDS.items() if pods.scales), "DaemonSet")


class Want(NamedTuple):
    """A reference that its own release does not satisfy, with a finding at its line that lacks only a message."""

    name: Name
    part: str | int | None
    has_namespace: bool
    finding: Finding


def unmet(manifest: Manifest, uses: Iterable[Use], offers: Mapping[Name, Offer]) -> Iterator[Want]:
    """The references of an object that these offers do not satisfy."""
    for use in uses:
        name = (use.namespace or manifest.namespace, use.kind, use.name)
        if name[1:] in _IN_EVERY_NAMESPACE or (name in offers and _holds(offers[name].parts, use.part)):
            continue
        rule = "reference/wrong-name" if use.part is None else _PART_RULES.get(use.kind, _MISSING_REQUEST)
        has_namespace = bool(use.namespace) or names_its_namespace(manifest)
        yield Want(name, use.part, has_namespace, manifest.finding(rule, use.path, "", None))


def kinds_behind(wants: Iterable[Want]) -> set[str]:
    """The kinds of object on which it depends whether these wants are `broken`."""
    kinds = {kind for want in wants for kind in kinds_offering(want.name[1])}
    return kinds if kinds.isdisjoint(_SCALED_KINDS) else {*kinds, *_SCALED_KINDS, "LimitRange"}


def _holds(parts: Parts | None, part: str | int | None) -> bool:
    return part is None or parts is None or part in parts


def broken(wants: Sequence[Want], offers: Mapping[Name, Offer], limited: Collection[str]) -> Iterator[Finding]:
    """The references that the input shows to be wrong. In the `limited` namespaces, a LimitRange may add requests."""
    near = _NearMisses(offers, {want.name[:2] for want in wants if want.name not in offers})
    misses: Counter[Name] = Counter()
    for want in wants:
        if want.name not in offers:
            if want.part is None and (hint := near.hint(want)):
                namespace, kind, name = want.name
                message = f"the input has no {kind} {name} in the namespace {namespace}"
                yield want.finding._replace(message=message, hint=hint)
        elif not _holds(parts := offers[want.name].parts, want.part):
            if want.finding.rule != _MISSING_REQUEST:
                misses[want.name] += 1
                yield _missing_part(want, parts if misses[want.name] <= _MOST_SUGGESTIONS_EACH else None)
            elif want.name[0] not in limited:
                yield _missing_request(want, offers[want.name])


def _missing_part(want: Want, parts: Parts | None) -> Finding:
    _, kind, name = want.name
    message = f"{kind}/{name} has no {'port' if kind == 'Service' else 'key'} {want.part}"
    return want.finding._replace(message=message, hint=suggest(str(want.part), sorted(map(str, parts or ()))))


def _missing_request(want: Want, target: Offer) -> Finding:
    _, kind, name = want.name
    message = f"it aims at a share of the request for {want.part}, which {kind}/{name} lacks, so it cannot scale"
    lacking = [name for name in target.containers if request_part(str(want.part), name) not in (target.parts or ())]
    is_of_one_container = want.finding.field and want.finding.field.endswith("containerResource")
    where = "" if is_of_one_container else f" on the container{'s' if lacking[1:] else ''} {listed(lacking)}"
    return want.finding._replace(message=message, hint=f"set that request{where}, or aim at an averageValue")


class _NearMisses:
    """Finds the object that a name probably meant, in a time that does not depend on how many there are."""

    def __init__(self, offers: Mapping[Name, Offer], searched: Collection[tuple[str, str]]) -> None:
        self._offers = offers
        self._elsewhere: dict[tuple[str, str], str] = {}
        self._by_variant: dict[Name, list[str]] = {}
        for (namespace, kind, name), offer in offers.items():
            if offer.has_namespace:
                self._elsewhere.setdefault((kind, name), namespace)
            if (namespace, kind) in searched:
                for variant in _variants(name):
                    self._by_variant.setdefault((namespace, kind, variant), []).append(name)

    def hint(self, want: Want) -> str | None:
        namespace, kind, name = want.name
        for other_kind in _SCALED_KINDS if kind in _SCALED_KINDS else ():
            if (namespace, other_kind, name) in self._offers:
                return f"{name} is a {other_kind}"
        for variant in _variants(name):
            for candidate in self._by_variant.get((namespace, kind, variant), ()):
                if _is_slip(name, candidate):
                    return f"did you mean {candidate}?"
        if want.has_namespace and (other := self._elsewhere.get((kind, name))):
            return f"it is in the namespace {other}"
        return None


def _variants(name: str) -> list[str]:
    """Two names that are one slip apart have one of these in common."""
    if len(name) > _LONGEST_NAME:
        return [name]
    return [name, *(name[:index] + name[index + 1 :] for index, letter in enumerate(name) if not letter.isdigit())]


def _is_slip(typed: str, meant: str) -> bool:
    """A changed letter in a short word makes another name: db-ro and db-rw, prod-eu and prod-au."""
    if not misspelt(typed, [meant]):
        return False
    typed_words, meant_words = re.split("[-.]", typed), re.split("[-.]", meant)
    if len(typed_words) != len(meant_words):
        return "".join(typed_words) == "".join(meant_words)
    for word, other in zip(typed_words, meant_words, strict=True):
        longest = max(len(word), len(other))
        is_changed = len(word) == len(other) and sorted(word) != sorted(other)
        if word != other and longest <= (3 if is_changed else 2):
            return False
    return True
