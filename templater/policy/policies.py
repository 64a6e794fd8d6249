"""Loads policy files, and applies them: every mutation in the order given, then every validation."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from templater.errors import TemplaterError
from templater.findings import Finding, without_ignored
from templater.kube.ignores import idle_ignores, ignores_of
from templater.kube.inputs import read_manifests
from templater.kube.manifest import Manifest
from templater.kube.workloads import workload_key
from templater.policy.refusals import refused
from templater.policy.requests import ANNOTATION, not_given
from templater.policy.surroundings import Surroundings

if TYPE_CHECKING:
    from templater.policy.admission.policies import AdmissionPolicies
    from templater.policy.kyverno.policy import KyvernoPolicy
    from templater.policy.placement import PlacementPolicy

# These often lie in a folder of policies, and change no object.
_BYSTANDERS = ("kustomize.config.k8s.io", "cli.kyverno.io")
_CLASSIC_KINDS = (("kyverno.io", "ClusterPolicy"), ("kyverno.io", "Policy"))
_PLACEMENT_KIND = ("apps.k8s.appscode.com", "PlacementPolicy")
_CEL_KINDS = frozenset(
    kind
    for verb in ("Validating", "Mutating")
    for kind in (
        ("admissionregistration.k8s.io", f"{verb}AdmissionPolicy"),
        ("admissionregistration.k8s.io", f"{verb}AdmissionPolicyBinding"),
        ("policies.kyverno.io", f"{verb}Policy"),
        ("policies.kyverno.io", f"Namespaced{verb}Policy"),
    )
)


class Policies:
    """The policies in some files or folders. Those that mutate are loaded, but run only if it `mutates`."""

    def __init__(self, paths: Sequence[str], *, mutates: bool = True) -> None:
        given = [manifest for path in paths for manifest in read_manifests([path]) if not _is_bystander(manifest)]
        self._given = given
        self._mutates = mutates
        self._admission = _admission_policies(given)
        self._refuse_strangers()
        self._classic = {item: _classic_policy(item) for item in given if _kind(item) in _CLASSIC_KINDS}
        self._placements = _placements([item for item in given if _kind(item) == _PLACEMENT_KIND])
        warnings = [
            *(finding for policy in self._classic.values() for finding in policy.warnings),
            *(self._admission.warnings if self._admission else ()),
            *idle_ignores(given),
        ]
        self.warnings = without_ignored(warnings, ignores_of(given))

    def _refuse_strangers(self) -> None:
        param_kinds = self._admission.param_kinds if self._admission else ()
        for manifest in self._given:
            is_policy = _kind(manifest) in (*_CLASSIC_KINDS, _PLACEMENT_KIND, *_CEL_KINDS)
            if is_policy or (manifest.api_version, manifest.kind) in param_kinds:
                continue
            if manifest.group.endswith("kyverno.io"):
                raise refused(f"the kind {manifest.kind} of {manifest.group}", manifest.at)
            hint = "give Kubernetes' admission policies with their bindings and params, Kyverno's, or a PlacementPolicy"
            raise TemplaterError(f"{manifest.ref} is not a policy", manifest.at, hint)

    def apply(self, manifests: Sequence[Manifest], surroundings: Surroundings) -> tuple[list[Manifest], list[Finding]]:
        """The objects after every policy, with the denials and warnings."""
        findings: list[Finding] = []
        report = findings.append
        admission = self._admission.start(manifests, surroundings, report) if self._admission else None
        current = list(manifests)
        for policy in self._given if self._mutates else ():
            if policy in self._classic:
                current = [self._classic[policy].apply(item, surroundings.namespace_labels, report) for item in current]
            elif _kind(policy) == _PLACEMENT_KIND:
                current = self._placed(current, policy.name, surroundings, report)
            elif admission:
                current = admission.mutate(policy, current)
        if self._mutates:
            # A rule may have added the annotation after its policy's turn.
            current = self._placed(current, None, surroundings, report)
        if admission:
            current = admission.mutate_again(current)
            admission.validate(current)
        return current, list(dict.fromkeys(findings))

    def _placed(
        self, manifests: list[Manifest], only: str | None, surroundings: Surroundings, report: Callable[[Finding], None]
    ) -> list[Manifest]:
        results = []
        for item in manifests:
            name = item.annotation(ANNOTATION)
            if name is None or only not in (None, name):
                results.append(item)
            elif name in self._placements:
                results += self._placements[name].apply(item, workload_key(item) in surroundings.autoscaled, report)
            else:
                raise not_given(name, item, self._placements)
        return results


def _kind(manifest: Manifest) -> tuple[str, str]:
    return manifest.group, manifest.kind


def _is_bystander(manifest: Manifest) -> bool:
    return manifest.group in _BYSTANDERS or manifest.at.file.endswith("kustomization.yaml")


def _admission_policies(given: Sequence[Manifest]) -> "AdmissionPolicies | None":
    """None without any, which spares loading CEL."""
    if not (own := [manifest for manifest in given if _kind(manifest) in _CEL_KINDS]):
        return None
    from templater.policy.admission.policies import AdmissionPolicies

    return AdmissionPolicies(own, given)


def _classic_policy(manifest: Manifest) -> "KyvernoPolicy":
    from templater.policy.kyverno.policy import KyvernoPolicy

    return KyvernoPolicy(manifest)


def _placements(manifests: Sequence[Manifest]) -> dict[str, "PlacementPolicy"]:
    if not manifests:
        return {}
    from templater.policy.placement import PlacementPolicy

    policies = {}
    for manifest in manifests:
        if manifest.name in policies:
            raise TemplaterError(f"the PlacementPolicy {manifest.name} is given twice", manifest.at, "rename one")
        policies[manifest.name] = PlacementPolicy(manifest)
    return policies
