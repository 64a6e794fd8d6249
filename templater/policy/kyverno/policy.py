"""A ClusterPolicy or Policy: its rules in order, and the copies that autogen makes of those about Pods."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.findings import Finding, found
from templater.kube.manifest import Manifest
from templater.kube.schemas import bundle, bundled_versions
from templater.kube.selectors import Labels
from templater.kube.workloads import controller_template
from templater.origins import Origin
from templater.policy.kyverno import autogen
from templater.policy.kyverno.match import Match, Subject, filters_of, hangs_on_missing_namespace, namespace_of
from templater.policy.kyverno.mutation import PATCHES, Run, Step, mutation
from templater.policy.kyverno.variables import Unresolved
from templater.policy.refusals import refuse_keys
from templater.policy.selectors import guessed
from templater.wording import listed, misspelt
from templater.yamlio.shape import ConfigField

_RULE_KEYS = (
    "name match exclude context preconditions mutate validate generate verifyImages celPreconditions "
    "imageExtractors skipBackgroundRequests reportProperties"
).split()
_NEED_TARGETS = ("targets", "mutateExistingOnPolicyUpdate")


class _Rule(NamedTuple):
    name: str
    at: Origin
    match: Match
    exclude: Match
    step: Step
    as_pod: tuple[str, ...] = ()
    """In a copy that autogen made, the kinds that `Pod` stands for."""


class KyvernoPolicy:
    """A policy's mutate rules. What cannot be applied is refused on loading, and `warnings` has what may surprise."""

    def __init__(self, manifest: Manifest) -> None:
        self.name = manifest.name
        self.warnings: list[Finding] = []
        self._at = manifest.at
        self._subject = manifest.subject
        self._namespace = manifest.namespace if manifest.kind == "Policy" else None

        spec = ConfigField(manifest.tree, manifest.at)["spec"].required()
        refuse_keys(spec, *_NEED_TARGETS)
        self._stops_at_one = spec["applyRules"].choice(("All", "One"), "All") == "One"
        fields = _rule_fields(spec)
        mutating = [field for field in fields if field["mutate"]]
        rules = [_rule(field) for field in mutating]
        self._warn_of_misspelt_kinds(mutating)
        self._warn_of_unevaluated([field for field in fields if not field["mutate"]])
        about_pods = [rule for rule, field in zip(rules, mutating, strict=True) if autogen.is_about_pods(field)]
        self._rules = rules + self._autogen_copies(about_pods, autogen.controllers_of(manifest), fields)

    def _warn_of_misspelt_kinds(self, rules: list[ConfigField]) -> None:
        known = {name.rpartition("/")[2]: None for name in bundle(bundled_versions()[-1]).kinds}
        filters = [item for rule in rules for side in ("match", "exclude") for item in filters_of(rule[side])]
        for item in filters:
            for field in item["resources"]["kinds"].items():
                kind = field.text()
                if kind.isalpha() and kind not in known and (meant := misspelt(kind, known)):
                    self._warn("unknown-kind", field.at, f"Kubernetes has no kind {kind}", f"did you mean {meant}?")

    def _warn_of_unevaluated(self, rules: list[ConfigField]) -> None:
        if rules:
            names = listed([rule["name"].text("?") for rule in rules])
            self._warn("not-evaluated", rules[0].at, f"validate and generate rules are not evaluated: {names}", None)

    def _autogen_copies(
        self, about_pods: list[_Rule], controllers: tuple[str, ...], fields: list[ConfigField]
    ) -> list[_Rule]:
        """The Pod rules again, for controllers. There are none, and a warning, if one of `fields` turns autogen off."""
        if not about_pods or not controllers:
            return []
        if obstacle := autogen.first_obstacle(fields):
            message = (
                f"{obstacle.feature} turns autogen off, so its Pod rules change no Deployment or other controller here"
            )
            self._warn("no-autogen", obstacle.at, message, "match the controllers' kinds, and patch spec.template")
            return []
        return [rule._replace(as_pod=controllers) for rule in about_pods]

    def _warn(self, rule: str, at: Origin, message: str, hint: str | None) -> None:
        self.warnings.append(found(f"policy/{rule}", message, at=at, hint=hint, subject=self._subject))

    def apply(self, manifest: Manifest, namespaces: Mapping[str, Labels], warn: Callable[[Finding], None]) -> Manifest:
        """The object after each rule that matches it, in order. It is the same `Manifest` if none changes it."""
        if self._namespace not in (None, namespace_of(manifest)):
            return manifest
        template = controller_template(manifest)
        for rule in self._rules:
            if rule.as_pod and not template:
                continue
            subject = Subject(manifest, namespaces, rule.as_pod)
            reaches = rule.match(subject) and not rule.exclude(subject)
            if hangs_on_missing_namespace(rule.match, rule.exclude, subject):
                warn(guessed(f"rule {rule.name} of policy {self.name}", rule.at, manifest, reaches))
            if not reaches:
                continue
            result = self._run(rule, manifest, template if rule.as_pod else (), warn)
            if self._stops_at_one and result is not manifest:
                return result
            manifest = result
        return manifest

    def _run(
        self, rule: _Rule, manifest: Manifest, template: tuple[str, ...], warn: Callable[[Finding], None]
    ) -> Manifest:
        run = Run(manifest, template, skipped=partial(self._skipped, rule, manifest, warn))
        try:
            rule.step(run, run.variables())
            return run.settle()
        except TemplaterError as error:
            message = f"policy {self.name}, rule {rule.name}, on {manifest.ref}: {error.message}"
            raise TemplaterError(message, error.at or self._at, error.hint) from None

    def _skipped(self, rule: _Rule, manifest: Manifest, warn: Callable[[Finding], None], error: Unresolved) -> None:
        message = f"rule {rule.name} of policy {self.name} was skipped, as {error.message}"
        warn(found("policy/skipped", message, at=error.at, hint=error.hint, subject=manifest.subject))


def _rule(field: ConfigField) -> _Rule:
    refuse_keys(field, "celPreconditions")
    refuse_keys(field["mutate"], *_NEED_TARGETS)
    step = mutation(field, field["mutate"].only(*PATCHES, *_NEED_TARGETS))
    return _Rule(
        name=field["name"].text(),
        at=field.at,
        match=Match(field["match"].required()),
        exclude=Match(field["exclude"]),
        step=step,
    )


def _rule_fields(spec: ConfigField) -> list[ConfigField]:
    fields = [field.only(*_RULE_KEYS) for field in spec["rules"].required().items()]
    for field in fields:
        refuse_keys(field, "verifyImages")
        if not (field["mutate"] or field["validate"] or field["generate"]):
            raise field.error("does nothing", "add `mutate`")
    return fields
