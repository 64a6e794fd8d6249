"""The CEL policies among some files, each with its bindings and params."""

from collections.abc import Sequence

from templater.findings import Finding, found
from templater.kube.manifest import Manifest
from templater.origins import Origin
from templater.policy.admission.idle_rules import idle_rules
from templater.policy.admission.kinds import kubernetes_policy, kyverno_policy, spec_of
from templater.policy.admission.model import AdmissionPolicy
from templater.policy.admission.mutating import mutated
from templater.policy.admission.params import Params
from templater.policy.admission.request import Request
from templater.policy.admission.turns import Report, meets_conditions, turns_of
from templater.policy.admission.validating import denials
from templater.policy.surroundings import Surroundings
from templater.wording import suggest


class AdmissionPolicies:
    """`given` has every object of the policy files, and `own` those of the CEL kinds among them."""

    def __init__(self, own: Sequence[Manifest], given: Sequence[Manifest]) -> None:
        bindings = [manifest for manifest in own if manifest.kind.endswith("Binding")]
        self._policies = {
            manifest: _policy(manifest, bindings) for manifest in own if not manifest.kind.endswith("Binding")
        }
        self._given = given
        self.param_kinds = {policy.param_kind for policy in self._policies.values()}
        self.warnings = [
            *_unbound(list(self._policies.values()), bindings),
            *(finding for manifest in own for finding in idle_rules(manifest)),
        ]

    def start(self, objects: Sequence[Manifest], surroundings: Surroundings, report: Report) -> "Admission":
        """A run on the objects of one release, which may hold params too."""
        params = Params((*self._given, *objects), self.param_kinds, surroundings)
        return Admission(self._policies, params, surroundings, report)


class Admission:
    """The CEL policies at work on one release."""

    def __init__(
        self,
        policies: dict[Manifest, AdmissionPolicy],
        params: Params,
        surroundings: Surroundings,
        report: Report,
    ) -> None:
        self._policies = policies
        self._params = params
        self._surroundings = surroundings
        self._report = report
        self._requests: dict[Manifest, Request] = {}
        self._left_by: dict[Manifest, set[Manifest]] = {}

    def mutate(self, policy: Manifest, objects: Sequence[Manifest]) -> list[Manifest]:
        """The objects after the mutations of one policy, if it has any."""
        if not (policy in self._policies and self._policies[policy].mutations):
            return list(objects)
        results = [self._mutated(self._policies[policy], manifest) for manifest in objects]
        if self._policies[policy].runs_again:
            self._left_by[policy] = set(results)
        return results

    def mutate_again(self, objects: Sequence[Manifest]) -> list[Manifest]:
        """The second turn of the policies that ask for one, on the objects that have changed since their first."""
        results = list(objects)
        for policy, unchanged in self._left_by.items():
            results = [item if item in unchanged else self._mutated(self._policies[policy], item) for item in results]
        return results

    def validate(self, objects: Sequence[Manifest]) -> None:
        """Reports every denial."""
        policies = [policy for policy in self._policies.values() if policy.validations]
        for manifest in objects if policies else ():
            request = self._requests.pop(manifest, None) or Request(manifest, self._surroundings)
            for policy in policies:
                for turn in turns_of(policy, request, self._params, self._report):
                    for finding in denials(turn, request) if meets_conditions(turn, request, self._report) else ():
                        self._report(finding)
            if request.template:
                self._warn_of_refused_pods(request)

    def _warn_of_refused_pods(self, workload: Request) -> None:
        """Kubernetes' own policies have no autogen: the server takes the workload, and then judges each of its pods."""
        policies = {
            manifest: policy
            for manifest, policy in self._policies.items()
            if "AdmissionPolicy" in manifest.kind and not policy.match.fits_object(workload)
        }
        if not any(policy.validations for policy in policies.values()):
            return
        findings: list[Finding] = []
        admission = Admission(policies, self._params, self._surroundings, findings.append)
        pods = [workload.pod()]
        for policy in policies:
            pods = admission.mutate(policy, pods)
        admission.validate(pods)
        for finding in findings:
            if finding.rule == "policy/denied":
                self._report(_about_pods_of(workload, finding))

    def _mutated(self, policy: AdmissionPolicy, manifest: Manifest) -> Manifest:
        request = self._requests.pop(manifest, None) or Request(manifest, self._surroundings)
        for turn in turns_of(policy, request, self._params, self._report):
            if meets_conditions(turn, request, self._report):
                request = mutated(turn, request, self._report)
        self._requests[request.manifest] = request
        return request.manifest


def _about_pods_of(workload: Request, denial: Finding) -> Finding:
    return found(
        "policy/warned",
        f"its pods would be refused: {denial.message}",
        at=Origin(denial.file or "", denial.line),
        hint=denial.hint,
        subject=workload.manifest.subject,
        field=".".join(filter(None, (*workload.template, denial.field))),
    )


def _policy(manifest: Manifest, bindings: Sequence[Manifest]) -> AdmissionPolicy:
    if manifest.group == "policies.kyverno.io":
        return kyverno_policy(manifest)
    return kubernetes_policy(
        manifest, [binding for binding in bindings if _bound(binding) == (manifest.kind, manifest.name)]
    )


def _bound(binding: Manifest) -> tuple[str, str]:
    return binding.kind.removesuffix("Binding"), spec_of(binding)["policyName"].text()


def _unbound(policies: Sequence[AdmissionPolicy], bindings: Sequence[Manifest]) -> list[Finding]:
    """A warning for each of Kubernetes' policies that has no binding, and each binding that has no policy."""
    manifests = [policy.manifest for policy in policies if "AdmissionPolicy" in policy.manifest.kind]
    names = {(manifest.kind, manifest.name) for manifest in manifests}
    bound = {_bound(binding) for binding in bindings}
    lone_policies = [
        manifest.finding(
            "policy/unbound", (), "no binding names it, so it does nothing", f"add a {manifest.kind}Binding"
        )
        for manifest in manifests
        if (manifest.kind, manifest.name) not in bound
    ]
    lone_bindings = [
        binding.finding(
            "policy/unbound",
            ("spec", "policyName"),
            "names no policy that was given",
            suggest(_bound(binding)[1], sorted(name for _, name in names)) or "give the policy's file too",
        )
        for binding in bindings
        if _bound(binding) not in names
    ]
    return [*lone_policies, *lone_bindings]
