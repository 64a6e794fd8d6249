"""The times that a policy runs on an object: once for each binding and param whose match and conditions hold."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

from templater.cel.errors import CannotRun, Failed
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.kube.manifest import Manifest
from templater.kube.workloads import Keys
from templater.origins import Origin, Path
from templater.policy.admission.expressions import Code
from templater.policy.admission.model import AdmissionPolicy, Binding
from templater.policy.admission.params import Params
from templater.policy.admission.request import Request, View
from templater.policy.selectors import guessed

Report = Callable[[Finding], None]
T = TypeVar("T")


class Turn(NamedTuple):
    policy: AdmissionPolicy
    binding: Binding
    template: Keys
    """Where the pod stands that the policy sees, if it reaches the object only as a controller of pods."""
    params: Request | None = None

    def in_first_view(self, request: Request, attempt: Callable[[View], T]) -> T:
        """The result in the first view of the object that has one. Raises `Failed` if none has.

        For a MutatingPolicy what is written decides, as in Kyverno's CLI. But what works in a cluster must not fail.
        """
        views = [View.STORED] if self.policy.sees_defaults else [View.WRITTEN, View.STORED]
        if request.manifest.has_nulls:
            views.append(View.PRUNED)
        for view in views[:-1]:
            with suppress(Failed):
                return attempt(view)
        return attempt(views[-1])

    def evaluate(self, code: Code, request: Request, view: View) -> Any:
        """Raises `Failed`."""
        try:
            return code.expression.evaluate(request.inputs(self.template, view, self.params))
        except CannotRun as error:
            message = f"{self.policy.manifest.ref} on {request.manifest.ref}: the expression {error}"
            raise TemplaterError(message, code.at, "simplify it, or leave this policy to the cluster") from None

    def holds(self, code: Code, request: Request) -> bool:
        result = self.in_first_view(request, partial(self.evaluate, code, request))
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


def turns_of(policy: AdmissionPolicy, request: Request, params: Params, report: Report) -> Iterator[Turn]:
    """Whether the conditions hold is for `meets_conditions`."""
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
        elif chosen := params.chosen(policy.param_kind, binding.params, request.namespace):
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
