"""The rules that look across all the releases of an environment.

What a rule needs to see of other releases must be among what `fleet/neighbours.py` picks.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from templater.checks.api.custom import RULE_NOT_RUN
from templater.checks.api.server import NO_SCHEMA
from templater.checks.placement.provided import CustomResources
from templater.checks.placement.selection import PodIndex, blocked_drains, still_unmatched
from templater.checks.references.ports import broken_target_ports
from templater.checks.references.summary import broken_references
from templater.checks.summary import CheckSummary, Definition
from templater.findings import Finding, Subject, found
from templater.kube.manifest import Identity
from templater.kube.workloads import WorkloadKey
from templater.origins import Origin

DUPLICATE = "api/duplicate-object"


def check_across(summaries: Sequence[CheckSummary], finishing: Collection[WorkloadKey] = ()) -> list[Finding]:
    """The findings of each release, then those of all together. `finishing` has the rollouts known to finish."""
    return [
        *(finding for summary in summaries for finding in summary.findings),
        *_duplicates(summaries),
        *_selections(summaries),
        *broken_references([summary.references for summary in summaries], _limited_namespaces(summaries)),
        *(finding for summary in summaries for key, finding in summary.deadlocks if key not in finishing),
    ]


def once_per_group(findings: Iterable[Finding]) -> list[Finding]:
    """Keeps only the first warning about each group that has no schema, and each rule that cannot be run."""
    kept: dict[object, Finding] = {}
    for position, finding in enumerate(findings):
        kept.setdefault(finding.message if finding.rule in (NO_SCHEMA, RULE_NOT_RUN) else position, finding)
    return list(kept.values())


def _selections(summaries: Sequence[CheckSummary]) -> list[Finding]:
    unmatched = [item for summary in summaries for item in summary.unmatched]
    budgets = [budget for summary in summaries for budget in summary.budgets]
    target_ports = [port for summary in summaries for port in summary.references.target_ports]
    if not (unmatched or budgets or target_ports):
        return []
    namespaces = {name: labels for summary in summaries for name, labels in summary.namespaces.items()}
    autoscaled = {key: least for summary in summaries for key, least in summary.autoscaled.items()}
    index = PodIndex((pods for summary in summaries for pods in summary.pods), namespaces)
    identities = (identity for summary in summaries for identity, _, _ in summary.definitions)
    resources = CustomResources(identities if unmatched else ())
    expected_here = [item for item in unmatched if not resources.may_own_pods_of(item.selector)]
    return [
        *still_unmatched(expected_here, index),
        *blocked_drains(budgets, index, autoscaled),
        *broken_target_ports(target_ports, index),
    ]


def _limited_namespaces(summaries: Sequence[CheckSummary]) -> set[str]:
    return {
        namespace
        for summary in summaries
        for (_, kind, _, _), namespace, _ in summary.definitions
        if kind == "LimitRange"
    }


def _duplicates(summaries: Sequence[CheckSummary]) -> Iterator[Finding]:
    first_of: dict[Identity, tuple[Origin, str]] = {}
    for summary in summaries:
        for identity, namespace, at in summary.definitions:
            if identity in first_of:
                yield _duplicate(*first_of[identity], (identity, namespace, at), summary.release)
            else:
                first_of[identity] = at, summary.release


def _duplicate(first_at: Origin, first_release: str, second: Definition, second_release: str) -> Finding:
    place = f" at {first_at}" if first_at.file else ""
    message = f"the same object is already defined{place}"
    if first_release != second_release:
        message = f"the releases {first_release} and {second_release} both make this object, the first{place}"
    (_, kind, _, name), namespace, at = second
    subject = Subject(f"{kind}/{name}", namespace)
    hint = "rename one, or remove it"
    if kind == "Namespace" and first_release != second_release:
        hint = (
            f"drop it from one release: put `templater: {{patches: {{Namespace/{name}: null}}}}` in a layer of its own"
        )
    return found(DUPLICATE, message, at=at, hint=hint, subject=subject, field="metadata.name")
