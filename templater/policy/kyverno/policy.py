"""A ClusterPolicy or Policy: its rules in order, and the copies that autogen makes of those about Pods."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.findings import Finding, found
from templater.kube.manifest import Manifest
from templater.kube.schemas import bundle, bundled_versions, is_builtin_group
from templater.kube.selectors import Labels
from templater.kube.workloads import POD_KINDS
from templater.origins import Origin
from templater.policy.kyverno.match import Match, Subject, filters_of, is_pod, namespace_of
from templater.policy.kyverno.mutation import PATCHES, Run, Step, mutation
from templater.policy.kyverno.refusals import refuse_keys
from templater.policy.kyverno.variables import Unresolved
from templater.wording import listed, misspelt
from templater.yamlio.nodes import dig
from templater.yamlio.shape import ConfigField

_AUTOGEN = "pod-policies.kyverno.io/autogen-controllers"
_CONTROLLERS = ("DaemonSet", "Deployment", "Job", "StatefulSet", "ReplicaSet", "ReplicationController", "CronJob")
_RULE_KEYS = (
    "name match exclude context preconditions mutate validate generate verifyImages celPreconditions "
    "imageExtractors skipBackgroundRequests reportProperties"
).split()
_NEED_TARGETS = ("targets", "mutateExistingOnPolicyUpdate")


class _Rule(NamedTuple):
    name: str
    match: Match
    exclude: Match
    step: Step
    as_pod: tuple[str, ...] = ()


class KyvernoPolicy:
    def __init__(self, manifest: Manifest) -> None:
        self.name, self._at = manifest.name, manifest.at
        self._namespace = manifest.namespace if manifest.kind == "Policy" else None
        self._subject = manifest.subject
        self.warnings: list[Finding] = []
        spec = ConfigField(manifest.tree, manifest.at)["spec"].required()
        refuse_keys(spec, *_NEED_TARGETS)
        self._stops_at_one = spec["applyRules"].choice(("All", "One"), "All") == "One"
        fields = [field.only(*_RULE_KEYS) for field in spec["rules"].required().items()]
        for field in fields:
            refuse_keys(field, "verifyImages")
            if not (field["mutate"] or field["validate"] or field["generate"]):
                raise field.error("does nothing", "add `mutate`")
        mutating = [field for field in fields if field["mutate"]]
        self._rules = list(map(_rule, mutating))
        filters = [item for field in mutating for side in ("match", "exclude") for item in filters_of(field[side])]
        known = {name.rpartition("/")[2]: None for name in bundle(bundled_versions()[-1]).kinds}
        for kind in (kind for item in filters for kind in item["resources"]["kinds"].items()):
            if kind.text().isalpha() and kind.text() not in known and (match := misspelt(kind.text(), known)):
                self._warn("unknown-kind", kind.at, f"Kubernetes has no kind {kind.text()}", f"did you mean {match}?")
        about_pods = [rule for rule, field in zip(self._rules, mutating, strict=True) if _is_about_pods(field)]
        if others := [field for field in fields if not field["mutate"]]:
            names = listed([field["name"].text("?") for field in others])
            self._warn("not-evaluated", others[0].at, f"validate and generate rules are not evaluated: {names}", None)
        controllers = tuple((manifest.annotation(_AUTOGEN) or ",".join(_CONTROLLERS)).replace(" ", "").split(","))
        if about_pods and controllers != ("none",):
            if obstacle := next(filter(None, map(_stops_autogen, fields)), None):
                message = (
                    f"{obstacle[0]} turns autogen off, so its Pod rules change no Deployment or other controller here"
                )
                self._warn("no-autogen", obstacle[1], message, "match the controllers' kinds, and patch spec.template")
            else:
                self._rules += [
                    rule._replace(as_pod=_CONTROLLERS if controllers == ("all",) else controllers)
                    for rule in about_pods
                ]

    def _warn(self, rule: str, at: Origin, message: str, hint: str | None) -> None:
        self.warnings.append(found(f"policy/{rule}", message, at=at, hint=hint, subject=self._subject))

    def apply(self, manifest: Manifest, namespaces: Mapping[str, Labels], warn: Callable[[Finding], None]) -> Manifest:
        if self._namespace not in (None, namespace_of(manifest)):
            return manifest
        kind = POD_KINDS.get((manifest.group, manifest.kind)) if is_builtin_group(manifest.group) else None
        has_template = kind and kind.template and isinstance(dig(manifest.data, kind.template), dict)
        for rule in self._rules:
            subject = Subject(manifest, namespaces, rule.as_pod)
            if (rule.as_pod and not has_template) or not rule.match(subject) or rule.exclude(subject):
                continue
            run = Run(
                manifest, kind.template if kind and rule.as_pod else (), partial(self._skipped, rule, manifest, warn)
            )
            try:
                rule.step(run, run.variables())
                before, manifest = manifest, run.settle()
            except TemplaterError as error:
                message = f"policy {self.name}, rule {rule.name}, on {manifest.ref}: {error.message}"
                raise TemplaterError(message, error.at or self._at, error.hint) from None
            if self._stops_at_one and manifest is not before:
                break
        return manifest

    def _skipped(self, rule: _Rule, manifest: Manifest, warn: Callable[[Finding], None], error: Unresolved) -> None:
        message = f"rule {rule.name} of policy {self.name} was skipped, as {error.message}"
        warn(found("policy/skipped", message, at=error.at, hint=error.hint, subject=manifest.subject))


def _rule(field: ConfigField) -> _Rule:
    refuse_keys(field, "celPreconditions")
    refuse_keys(field["mutate"], *_NEED_TARGETS)
    step = mutation(field, field["mutate"].only(*PATCHES, *_NEED_TARGETS))
    return _Rule(field["name"].text(), Match(field["match"].required()), Match(field["exclude"]), step)


def _is_about_pods(rule: ConfigField) -> bool:
    return any(any(map(is_pod, item["resources"]["kinds"].texts())) for item in filters_of(rule["match"]))


def _stops_autogen(rule: ConfigField) -> tuple[str, Origin] | None:
    patches = [rule["mutate"]]
    for patch in patches:
        if patch["patchesJson6902"]:
            return "patchesJson6902", patch["patchesJson6902"].at
        patches += patch["foreach"].items()
    for item in filters_of(rule["match"]) + filters_of(rule["exclude"]):
        for name in ("name", "names", "selector", "annotations"):
            if item["resources"][name].node:
                return f"a filter on {name}", item["resources"][name].at
        kinds = item["resources"]["kinds"]
        if len(kinds.texts()) > 1 and any(map(is_pod, kinds.texts())):
            return "Pod beside another kind", kinds.at
    return None
