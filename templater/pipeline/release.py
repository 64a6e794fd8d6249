"""The steps of one release. The command line, the Python API and the fleet all go through `run_release`."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from templater.errors import TemplaterError
from templater.findings import Finding, failed, found, without_ignored
from templater.kube.crds import Crds, in_namespace, without_crds_of_others
from templater.kube.manifest import Manifest, ignores_of
from templater.pipeline.facts import NO_FACTS, PROVIDING_KINDS, EnvironmentFacts, facts_of
from templater.pipeline.hooks import with_hooks_settled
from templater.pipeline.settings import Settings
from templater.policy.requests import refuse_placement_requests
from templater.sources.source import ReleaseInfo, Source, Values
from templater.values.layers import Layer, stack

if TYPE_CHECKING:
    from templater.checks.summary import CheckSummary


class Release(NamedTuple):
    """A source, and what it is rendered with."""

    source: Source
    layers: Sequence[Layer] = ()
    info: ReleaseInfo = ReleaseInfo()
    key: str = ""
    """What tells it from the other releases of its environment."""
    judged: Mapping[Layer, Sequence[Finding]] = {}
    """The verdict on the keys of the layers that others may share. The rest are judged by this source alone."""


class Finished(NamedTuple):
    """A release's final objects."""

    manifests: Sequence[Manifest]
    findings: list[Finding]
    """About its values, hooks and policies. Those about its objects are in `summary`."""
    summary: "CheckSummary | None"


class Rendered(NamedTuple):
    """A release that has gone as far as it can alone."""

    provides: EnvironmentFacts
    finish: Callable[[EnvironmentFacts], Finished]
    """Takes what the whole environment provides, this release included."""


def run_release(release: Release, settings: Settings) -> Rendered:
    """Every step of a release. Rendering, the costly half, happens here; the rest waits for `finish`."""
    values = Values(release.layers, stack(release.source.defaults, release.layers))
    objects, of_values = _render(release, values, settings)

    def edit(manifests: Sequence[Manifest], facts: EnvironmentFacts) -> tuple[Sequence[Manifest], list[Finding]]:
        manifests = _with_namespace(manifests, release.info.namespace, facts.crds)
        manifests, of_hooks = with_hooks_settled(manifests, release.source.hooks)
        manifests, of_policies = _with_policies(manifests, release.source, settings, facts)
        return manifests, [*of_hooks, *of_policies]

    def finish(environment: EnvironmentFacts) -> Finished:
        facts = environment._replace(crds={**environment.crds, **settings.crds, **provides.crds})
        manifests, of_edits = edit(objects, facts)
        manifests = without_crds_of_others(manifests, provides.crds, environment.crds)
        return _checked(manifests, [*of_values, *of_edits], settings, facts)

    # Others must see these as they will be written, such as a Namespace with the label that a policy adds.
    providers = [manifest for manifest in objects if manifest.kind in PROVIDING_KINDS]
    provides = facts_of(edit(providers, NO_FACTS)[0], release.key) if providers else NO_FACTS
    return Rendered(provides, finish)


def _render(release: Release, values: Values, settings: Settings) -> tuple[list[Manifest], list[Finding]]:
    """The source's objects, and the findings about its values. There are no objects if the values are to blame."""
    findings = _value_findings(release, values) if settings.check_values else []
    if any(finding.rule == "values/schema" for finding in findings):
        return [], findings
    try:
        objects = release.source.render(values, release.info, settings.cluster)
    except TemplaterError as error:
        if not failed(findings):
            raise TemplaterError(error.message, error.at, error.hint, findings) from None
        # A misspelt key is the likely cause, so it comes first.
        return [], [*findings, found("values/render-failed", error.message, at=error.at, hint=error.hint)]
    if settings.check_values:
        from templater.checks.values import unexpanded_templates

        findings += unexpanded_templates(release.source, values, objects)
    return objects, findings


def _value_findings(release: Release, values: Values) -> list[Finding]:
    from templater.checks.values import empty_overrides, unknown_keys
    from templater.checks.values_schema import schema_findings

    source = release.source
    verdicts = [
        release.judged[layer] if layer in release.judged else unknown_keys(layer, [source]) for layer in release.layers
    ]
    of_keys = [finding for verdict in verdicts for finding in verdict]
    typos = {finding.field for finding in of_keys if finding.severity == "error"}
    of_schema = [finding for finding in schema_findings(source, values.merged) if finding.field not in typos]
    return [*of_keys, *empty_overrides(source.defaults, release.layers), *of_schema]


def _with_namespace(manifests: Sequence[Manifest], namespace: str | None, crds: Crds) -> Sequence[Manifest]:
    return [in_namespace(manifest, namespace, crds) for manifest in manifests] if namespace else manifests


def _with_policies(
    manifests: Sequence[Manifest], source: Source, settings: Settings, facts: EnvironmentFacts
) -> tuple[Sequence[Manifest], list[Finding]]:
    if not settings.policies:
        if not source.is_finished:
            refuse_placement_requests(manifests)
        return manifests, []
    return settings.policies.apply(manifests, facts.namespaces, facts.autoscaled)


def _checked(
    manifests: Sequence[Manifest], findings: list[Finding], settings: Settings, facts: EnvironmentFacts
) -> Finished:
    ignores = ignores_of(manifests)
    summary = None
    if settings.check_objects:
        from templater.checks.summary import summarise

        summary = summarise(manifests, settings.server, facts.crds, ignores)
    return Finished(manifests, without_ignored(findings, ignores), summary)
