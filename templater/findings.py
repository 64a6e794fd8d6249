"""Every rule, what a rule says about an object or a value, and the filter that applies `templater/ignore`."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from templater.origins import Origin, located_message

Severity = Literal["error", "warning", "note"]


class Rule(NamedTuple):
    """How much a rule's findings weigh, and whether a user can silence them."""

    severity: Severity
    can_be_ignored: bool = True


_ERROR = Rule("error")
_WARNING = Rule("warning")
_FIRM_ERROR = Rule("error", can_be_ignored=False)

# docs/checks.md explains each. A name never changes once it is released.
RULES: dict[str, Rule] = {
    "values/typo": _ERROR,
    "values/unused": _WARNING,
    "values/no-effect": _WARNING,
    "values/helm-template": _WARNING,
    "values/schema": _FIRM_ERROR,
    "values/render-failed": _FIRM_ERROR,
    "values/no-such-object": _FIRM_ERROR,
    "api/unknown-field": _ERROR,
    "api/type": _ERROR,
    "api/required": _ERROR,
    "api/invalid": _ERROR,
    "api/conflict": _ERROR,
    "api/duplicate": _ERROR,
    "api/not-found": _ERROR,
    "api/too-large": _ERROR,
    "api/duplicate-object": _ERROR,
    "api/removed-version": _ERROR,
    "api/unknown-kind": _ERROR,
    "api/crd-rule": _ERROR,
    "api/no-schema": _WARNING,
    "api/rule-not-run": _WARNING,
    "apply/hook": _ERROR,
    "apply/duplicate-key": _ERROR,
    "apply/no-name": _FIRM_ERROR,
    "apply/only-once": _ERROR,
    "update/immutable": _ERROR,
    "update/data-loss": _ERROR,
    "update/replicas-reset": _ERROR,
    "update/stale-config": _WARNING,
    "api/idle-ignore": _WARNING,
    "admission/pod-security": _ERROR,
    "reference/wrong-name": _WARNING,
    "reference/missing-key": _WARNING,
    "reference/missing-port": _WARNING,
    "reference/missing-request": _WARNING,
    "reference/autoscaled-replicas": _WARNING,
    "reference/variable-order": _WARNING,
    "reference/node-port-taken": _WARNING,
    "reference/millibytes": _WARNING,
    "placement/unsatisfiable": _ERROR,
    "placement/selector-matches-nothing": _WARNING,
    "placement/rollout-deadlock": _WARNING,
    "placement/budget-blocks-drain": _WARNING,
    "placement/deprecated-label": _WARNING,
    "placement/legacy-annotation": _WARNING,
    "placement/pending": _ERROR,
    "placement/rollout-stuck": _ERROR,
    "placement/rollout-stuck-when-scaled": _WARNING,
    "placement/single-writer": _WARNING,
    "placement/unknown-topology": _WARNING,
    "placement/not-modelled": Rule("note"),
    "policy/denied": _ERROR,
    "policy/warned": _WARNING,
    "policy/unbound": _WARNING,
    "policy/skipped": _WARNING,
    "policy/no-autogen": _WARNING,
    "policy/unknown-kind": _WARNING,
    "policy/not-evaluated": _WARNING,
    "policy/one-pod-per-zone": _WARNING,
    "fleet/orphan-values": _FIRM_ERROR,
    "fleet/misspelt-var": _FIRM_ERROR,
    "fleet/copied-file": _WARNING,
    "fleet/secret": _FIRM_ERROR,
    "fleet/not-ours": _FIRM_ERROR,
    "fleet/missing-namespace": _WARNING,
    "fleet/helm-hook": _WARNING,
    "fleet/random-chart": _FIRM_ERROR,
}
IGNORABLE_RULES = tuple(name for name, rule in RULES.items() if rule.can_be_ignored)


class Subject(NamedTuple):
    """The object that a finding is about. Both parts are None for a finding about values or a file."""

    object: str | None = None
    namespace: str | None = None


NO_OBJECT = Subject()


class Finding(NamedTuple):
    """The verdict of one rule on one field. `found` makes one."""

    severity: Severity
    rule: str
    message: str
    object: str | None = None
    field: str | None = None
    file: str | None = None
    line: int | None = None
    hint: str | None = None
    namespace: str | None = None

    @property
    def subject(self) -> Subject:
        return Subject(self.object, self.namespace)

    def moved(self, at: Origin) -> "Finding":
        """The same finding, blamed on another line."""
        return self._replace(file=at.file or None, line=at.line)

    def __str__(self) -> str:
        about = " ".join(filter(None, (self.object, self.field)))
        return located_message(
            self.file, self.line, f"{self.severity}: {about}: {self.message} [{self.rule}]", self.hint
        )


def found(
    rule: str,
    message: str,
    *,
    at: Origin | None,
    hint: str | None,
    subject: Subject = NO_OBJECT,
    field: str | None = None,
) -> Finding:
    """A finding with the severity that the table gives its rule."""
    return Finding(
        severity=RULES[rule].severity,
        rule=rule,
        message=message,
        object=subject.object,
        field=field or None,
        file=(at.file or None) if at else None,
        line=at.line if at else None,
        hint=hint,
        namespace=subject.namespace,
    )


Ignores = Mapping[Subject, frozenset[str]]
"""The rules that users have silenced for each subject."""


def without_ignored(findings: Iterable[Finding], ignores: Ignores) -> list[Finding]:
    """The findings that users have not silenced, and those that they cannot."""
    return [
        finding
        for finding in findings
        if finding.rule not in ignores.get(finding.subject, ()) or not RULES[finding.rule].can_be_ignored
    ]


def joined_ignores(parts: Iterable[Ignores]) -> Ignores:
    """What any of the parts silences."""
    joined: dict[Subject, frozenset[str]] = {}
    for part in parts:
        for subject, rules in part.items():
            joined[subject] = joined.get(subject, frozenset()) | rules
    return joined


def failed(findings: Iterable[Finding], strict: bool = False) -> bool:
    """Whether there is an error, or with `strict` a warning."""
    return any(finding.severity == "error" or (strict and finding.severity == "warning") for finding in findings)
