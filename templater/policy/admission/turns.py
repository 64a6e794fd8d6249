"""The times that a policy runs on an object: once for each binding and param whose match and conditions hold."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from templater.cel.errors import CannotRun, Failed
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.kube.crds import is_namespaced
from templater.kube.manifest import Manifest
from templater.kube.selectors import matches
from templater.kube.workloads import Keys, string_map
from templater.origins import Origin, Path
from templater.policy.admission.expressions import Code
from templater.policy.admission.model import AdmissionPolicy, Binding, ParamRef
from templater.policy.admission.request import Request
from templater.policy.selectors import guessed

Report = Callable[[Finding], None]


class Turn(NamedTuple):
    policy: AdmissionPolicy
    binding: Binding
    template: Keys
    """Where the pod stands that the policy sees, if it reaches the object only as a controller of pods."""
    params: Manifest | None = None

    def evaluate(self, code: Code, request: Request) -> tuple[Any, bool]:
        """The result, and whether it came of the defaulted object. Raises `Failed`."""
        try:
            if not self.policy.sees_defaults:
                # What is written decides, as for Kyverno's CLI; but in a cluster, a default is there to be read.
                with suppress(Failed):
                    return code.expression.evaluate(request.inputs(self.template, False, self.params)), False
            return code.expression.evaluate(request.inputs(self.template, True, self.params)), True
        except CannotRun as error:
            message = f"{self.policy.manifest.ref} on {request.manifest.ref}: the expression {error}"
            raise TemplaterError(message, code.at, "simplify it, or leave this policy to the cluster") from None

    def holds(self, code: Code, request: Request) -> bool:
        result, _ = self.evaluate(code, request)
        if not isinstance(result, bool):
            raise Failed("does not give true or false")
        return result

    def denial(self, request: Request, message: str, at: Origin, path: Path = ()) -> Finding:
        """At the object's line, with the policy's in the hint."""
        rule, verb = ("policy/denied", "denied") if self.binding.denies else ("policy/warned", "warned of")
        hint = f"{verb} by {self.policy.manifest.ref} at {at}"
        if not request.knows_namespace and self._reads_namespace():
            hint += f"; the Namespace {request.namespace} is not in the input, so only its name was known"
        return request.manifest.finding(rule, path, message, hint)

    def _reads_namespace(self) -> bool:
        policy = self.policy
        codes = [
            *policy.conditions,
            *(item.test for item in policy.validations),
            *(item.patch for item in policy.mutations),
        ]
        return any("namespaceObject" in code.names for code in codes)

    def failure(self, request: Request, message: str, at: Origin, path: Path = ()) -> list[Finding]:
        """A denial, unless the policy ignores its own failures."""
        return [] if self.policy.ignores_failures else [self.denial(request, message, at, path)]


def turns_of(policy: AdmissionPolicy, request: Request, params: Sequence[Manifest], report: Report) -> Iterator[Turn]:
    """`params` has the objects of the policy's `paramKind`. Whether the conditions hold is for `meets_conditions`."""
    is_controller = request.plural in policy.controllers and bool(request.template)
    reaches = policy.match.rules[0].fits_place(request) if is_controller else policy.match.fits_object(request)
    if not reaches or policy.namespace not in (None, request.namespace) or _is_exempt(request.manifest):
        return
    for binding in policy.bindings:
        if not binding.match.fits_object(request):
            continue
        both = policy.match._replace(namespaces=policy.match.namespaces + binding.match.namespaces)
        fits = both.fits_namespace(request)
        if both.hangs_on_missing_namespace(request):
            report(guessed(policy.manifest.ref, policy.manifest.at, request.manifest, fits))
        if not fits:
            continue
        turn = Turn(policy, binding, request.template if is_controller else ())
        if not (policy.param_kind and binding.params):
            yield turn
        elif chosen := [item for item in params if _is_chosen(item, binding.params, request)]:
            yield from (turn._replace(params=item) for item in chosen)
        elif binding.params.is_required:
            wanted = " ".join(filter(None, (policy.param_kind[1], binding.params.name)))
            message = f"the policy's params, {wanted}, are neither among the policy files nor among these objects"
            for finding in turn.failure(request, message, policy.manifest.at):
                report(finding)


def meets_conditions(turn: Turn, request: Request, report: Report) -> bool:
    """A condition that is false outweighs one that fails."""
    failures = []
    for condition in turn.policy.conditions:
        try:
            if not turn.holds(condition, request):
                return False
        except Failed as error:
            failures.append((f"the policy's condition {error}", condition.at))
    for finding in turn.failure(request, *failures[0]) if failures else ():
        report(finding)
    return not failures


def _is_exempt(manifest: Manifest) -> bool:
    """So that a bad policy can always be repaired."""
    return manifest.group == "admissionregistration.k8s.io" and "AdmissionPolicy" in manifest.kind


def _is_chosen(candidate: Manifest, reference: ParamRef, request: Request) -> bool:
    is_in_reach = not is_namespaced(candidate, request.surroundings.crds) or candidate.namespace == (
        reference.namespace or request.namespace
    )
    labels = string_map(candidate.metadata.get("labels"))
    return is_in_reach and reference.name in ("", candidate.name) and matches(reference.selector, labels)
