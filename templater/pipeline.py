"""The flow: layers → chart → policies → checks or plan. Every command is a slice of it.

Each stage imports its libraries only when it runs, as start-up is most of a single render's time.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from templater.errors import TemplaterError
from templater.findings import Finding, failed, without_ignored
from templater.kube.crds import Crd, Crds, crds_in, in_namespace
from templater.kube.manifest import Manifest, ignores_of, read_manifests
from templater.kube.schemas import KubeVersion
from templater.kube.selectors import Labels
from templater.kube.workloads import POD_KINDS, WorkloadKey, namespace_labels, scale_targets, workload_key
from templater.origins import Origin

if TYPE_CHECKING:
    from templater.checks.api.server import Server
    from templater.checks.survey import Survey
    from templater.plan.result import Plan
    from templater.policy.policies import Policies
    from templater.sources.jinja_chart import Chart, Release
    from templater.values.layers import Layer


class Made(NamedTuple):
    manifests: list[Manifest]
    findings: list[Finding]


class Surroundings(NamedTuple):
    """What the other releases of an environment add to a release's world."""

    crds: Crds = {}
    namespaces: Mapping[str, Labels] = {}
    autoscaled: Collection[WorkloadKey] = ()

    @classmethod
    def of(cls, manifests: Sequence[Manifest]) -> "Surroundings":
        return cls(crds_in(manifests), namespace_labels(manifests), scale_targets(manifests))

    @classmethod
    def joined(cls, parts: Sequence["Surroundings"]) -> "Surroundings":
        return cls(
            {kind: crd for part in parts for kind, crd in part.crds.items()},
            {name: labels for part in parts for name, labels in part.namespaces.items()},
            {target for part in parts for target in part.autoscaled},
        )


ALONE = Surroundings()


def read_crds(paths: Sequence[str]) -> Crds:
    crds: dict[tuple[str, str], Crd] = {}
    for path in paths:
        if not (found := crds_in(read_manifests([path]))):
            hint = "give a CustomResourceDefinition of apiextensions.k8s.io/v1"
            raise TemplaterError("there is no usable CRD here", Origin(path), hint)
        crds |= found
    return crds


class Pipeline:
    """The settings that all the releases of one run, or of one environment, share."""

    def __init__(self, kube: KubeVersion, crds: Crds | None = None, policies: Sequence[str] = ()) -> None:
        self.kube, self.crds = kube, crds or {}
        self.policies: Policies | None = None
        if policies:
            from templater.policy import policies as module

            self.policies = module.Policies(policies)

    @property
    def policy_warnings(self) -> list[Finding]:
        return self.policies.warnings if self.policies else []

    @cached_property
    def server(self) -> "Server":
        from templater.checks.api.server import Server

        return Server(self.kube.bundled)

    def render(
        self, chart: "Chart", layers: Sequence["Layer"], release: "Release", unknown_keys: Sequence[Finding] | None
    ) -> Made:
        """`unknown_keys` is what the layers' keys were found to be; None turns the checks of values off."""
        from templater.checks.values import empty_overrides
        from templater.checks.values_schema import schema_findings
        from templater.values.layers import stack

        values = stack(chart.defaults, layers)
        findings: list[Finding] = []
        if unknown_keys is not None:
            typos = {finding.field for finding in unknown_keys if finding.severity == "error"}
            refused = [finding for finding in schema_findings(chart, values) if finding.field not in typos]
            findings = [*unknown_keys, *empty_overrides(chart.defaults, layers), *refused]
            if refused:
                return Made([], findings)
        try:
            return Made(chart.render(values, release, self.kube.wanted), findings)
        except TemplaterError as error:
            if not failed(findings):
                raise TemplaterError(error.message, error.at, error.hint, findings) from None
            # A misspelt key is the likely cause, so it comes first.
            consequence = Finding(
                "error", "values/render-failed", error.message, None, None, error.file, error.line, error.hint
            )
            return Made([], [*findings, consequence])

    def mutate(self, made: Made, namespace: str | None = None, around: Surroundings = ALONE) -> Made:
        """Gives the objects their namespace, then applies the policies."""
        manifests = made.manifests
        if namespace:
            crds = {**around.crds, **self.crds, **crds_in(manifests)}
            manifests = [in_namespace(manifest, namespace, crds) for manifest in manifests]
        around = Surroundings.joined([around, Surroundings.of(manifests)])
        manifests, warnings = (
            self.policies.apply(manifests, around.namespaces, around.autoscaled) if self.policies else (manifests, [])
        )
        return Made(manifests, made.findings + without_ignored(warnings, ignores_of(manifests)))

    def survey(self, manifests: Sequence[Manifest], around: Surroundings = ALONE) -> "Survey":
        from templater.checks.survey import survey

        return survey(manifests, self.server, {**around.crds, **self.crds})

    def conclude(self, surveys: Sequence["Survey"], nodes: str | None = None) -> list[Finding]:
        from templater.checks.survey import conclude

        if nodes is None:
            return conclude(surveys)
        from templater.checks.scheduling import plan_findings

        plan = self._plan([manifest for part in surveys for manifest in part.readable], nodes, None)
        finishing = (workload_key(outcome.manifest) for outcome in plan.outcomes if outcome.rollout == "completes")
        return [
            *conclude(surveys, finishing),
            *without_ignored(plan_findings(plan), ignores_of(item.manifest for item in plan.outcomes)),
        ]

    def check(self, manifests: Sequence[Manifest], nodes: str | None = None) -> list[Finding]:
        return self.conclude([self.survey(manifests)], nodes)

    def plan(self, manifests: Sequence[Manifest], nodes: str, lose: str | None = None) -> "Plan":
        """Refuses workloads that the API server would refuse: their pods would never exist."""
        readable, errors, seen = [], [], set()
        for manifest in filter(matters_to_plan, manifests):
            findings, read, _ = self.server.judge(manifest, {})
            findings = without_ignored(findings, ignores_of([manifest]))
            if not (manifest.kind == "Pod" and read and read.data["spec"].get("nodeName")):  # it already runs
                errors += [finding for finding in findings if finding.severity == "error"]
            if manifest.name and manifest.identity in seen and manifest.kind != "Namespace":
                message, hint = "this object is in the input twice", "plan one environment at a time"
                errors.append(manifest.finding("api/duplicate-object", ("metadata", "name"), message, hint))
            seen.add(manifest.identity)
            readable += [read] if read else []
        if errors:
            raise TemplaterError(
                "the API server would refuse these objects, so there is nothing to plan", findings=errors
            )
        return self._plan(readable, nodes, lose)

    def _plan(self, manifests: Sequence[Manifest], nodes: str, lose: str | None) -> "Plan":
        from templater.checks.scheduling import read_cluster
        from templater.plan.planner import plan

        return plan(manifests, read_cluster(nodes, self.server), lose)


def matters_to_plan(manifest: Manifest) -> bool:
    others = ("HorizontalPodAutoscaler", "Namespace", "LimitRange", "ResourceQuota", "ScaledObject")
    return manifest.kind in others or any(
        manifest.kind == kind and (manifest.group == group or "." not in manifest.group) for group, kind in POD_KINDS
    )


def judge_keys(layers: Iterable["Layer"], chart: "Chart") -> list[Finding]:
    from templater.checks.values import unknown_keys

    return [finding for layer in layers for finding in unknown_keys(layer, [chart])]
