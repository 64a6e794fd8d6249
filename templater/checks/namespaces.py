"""The namespaces that an environment uses, against those that it makes."""

from collections.abc import Iterator, Sequence

from templater.checks.summary import CheckSummary
from templater.findings import Finding, found
from templater.wording import misspelt
from templater.yamlio.nodes import origin

MISSING_NAMESPACE = "fleet/missing-namespace"
_MOST_COMPARISONS = 100_000
_HINT = (
    "build a release that makes it, such as builtin:namespaces; "
    "if it is made elsewhere, ignore this rule for any object in it"
)


def unmade_namespaces(summaries: Sequence[CheckSummary]) -> list[str]:
    """Those that are used, and neither made nor said to be made elsewhere. None if no namespace is made at all."""
    made = {name for summary in summaries for name in summary.namespaces}
    if not made:
        return []
    made_elsewhere = {
        subject.namespace
        for summary in summaries
        for subject, rules in summary.ignores.items()
        if MISSING_NAMESPACE in rules
    }
    return sorted({name for summary in summaries for name in summary.used_namespaces} - made - made_elsewhere)


def missing_namespaces(summaries: Sequence[CheckSummary], of_releases: Sequence[str]) -> Iterator[Finding]:
    """A warning for each namespace that is unmade.

    `of_releases` know the lines that gave releases their namespaces, which a Helm template only repeats.
    """
    made = dict.fromkeys(name for summary in summaries for name in summary.namespaces)
    first_uses = {name: at for summary in reversed(summaries) for name, at in summary.used_namespaces.items()}
    named_at = {name: origin(name) for name in of_releases}
    missing = unmade_namespaces(summaries)
    candidates = made if len(missing) * len(made) <= _MOST_COMPARISONS else {}
    for name in missing:
        meant = misspelt(name, candidates)
        message = f"no release makes the namespace {name}, so its objects cannot be applied to a new cluster"
        hint = f"did you mean {meant}?" if meant else _HINT
        yield found(MISSING_NAMESPACE, message, at=named_at.get(name) or first_uses[name], hint=hint)
