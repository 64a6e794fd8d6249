"""Loads policy files, and applies them in the order given."""

from collections.abc import Collection, Mapping, Sequence

from templater.errors import TemplaterError
from templater.findings import Finding, without_ignored
from templater.kube.manifest import Manifest, idle_ignores, ignores_of, read_manifests
from templater.kube.selectors import Labels
from templater.kube.workloads import WorkloadKey, workload_key
from templater.policy.kyverno.policy import KyvernoPolicy
from templater.policy.kyverno.refusals import refused
from templater.policy.placement import PlacementPolicy
from templater.policy.requests import ANNOTATION, not_given

# These often lie in a folder of policies, and change no object.
_BYSTANDERS = ("kustomize.config.k8s.io", "cli.kyverno.io")


class Policies:
    def __init__(self, paths: Sequence[str]) -> None:
        self._all: list[KyvernoPolicy | PlacementPolicy] = []
        self._placements: dict[str, PlacementPolicy] = {}
        self.warnings: list[Finding] = []
        for path in paths:
            for manifest in read_manifests([path]):
                if manifest.group not in _BYSTANDERS and not manifest.at.file.endswith("kustomization.yaml"):
                    self._add(manifest)

    def _add(self, manifest: Manifest) -> None:
        if manifest.group == "kyverno.io" and manifest.kind in ("ClusterPolicy", "Policy"):
            self._all.append(kyverno := KyvernoPolicy(manifest))
            self.warnings += without_ignored([*kyverno.warnings, *idle_ignores([manifest])], ignores_of([manifest]))
        elif (manifest.group, manifest.kind) == ("apps.k8s.appscode.com", "PlacementPolicy"):
            if manifest.name in self._placements:
                raise TemplaterError(f"the PlacementPolicy {manifest.name} is given twice", manifest.at, "rename one")
            self._all.append(placement := PlacementPolicy(manifest))
            self._placements[manifest.name] = placement
        elif manifest.group.endswith("kyverno.io"):
            raise refused(f"the kind {manifest.kind} of {manifest.group}", manifest.at)
        else:
            hint = "give a ClusterPolicy or Policy of kyverno.io/v1, or a PlacementPolicy of apps.k8s.appscode.com/v1"
            raise TemplaterError(f"{manifest.ref} is not a policy", manifest.at, hint)

    def apply(
        self, manifests: Sequence[Manifest], namespaces: Mapping[str, Labels], autoscaled: Collection[WorkloadKey] = ()
    ) -> tuple[list[Manifest], list[Finding]]:
        """The objects after every policy, and the warnings. The other arguments tell of their whole environment."""
        warnings: list[Finding] = []

        def place(items: list[Manifest], only: PlacementPolicy | None) -> list[Manifest]:
            results = []
            for item in items:
                name = item.annotation(ANNOTATION)
                if name is None or (only and only.name != name):
                    results.append(item)
                else:
                    results += self._placement(name, item).apply(
                        item, workload_key(item) in autoscaled, warnings.append
                    )
            return results

        current = list(manifests)
        for policy in self._all:
            if isinstance(policy, KyvernoPolicy):
                current = [policy.apply(item, namespaces, warnings.append) for item in current]
            else:
                current = place(current, policy)
        # A Kyverno rule may have added the annotation after its policy's turn.
        return place(current, None), warnings

    def _placement(self, name: str, manifest: Manifest) -> PlacementPolicy:
        if name not in self._placements:
            raise not_given(name, manifest, self._placements)
        return self._placements[name]
