"""The steps of one release. The command line, the Python API and the fleet all go through `run_release`."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from templater.errors import TemplaterError
from templater.findings import Finding, Ignores, Subject, failed, found, joined_ignores, without_ignored
from templater.kube.crds import Crds, in_namespace, without_crds_of_others
from templater.kube.ignores import ignores_of
from templater.kube.manifest import Manifest
from templater.kube.nulls import without_idle_nulls
from templater.pipeline.facts import NO_FACTS, PROVIDING_KINDS, EnvironmentFacts, facts_of
from templater.pipeline.hooks import with_hooks_settled
from templater.pipeline.settings import Settings
from templater.policy.requests import refuse_placement_requests
from templater.sources.source import ReleaseInfo, Source, Values
from templater.steps import Steps
from templater.values.layers import OWN_KEY, Layer, stack
from templater.values.unused import unused_keys

if TYPE_CHECKING:
    from templater.checks.summary import CheckSummary
    from templater.pipeline.object_keys import KeyUse
    from templater.pipeline.release_edits import ReleaseEdits


class Release(NamedTuple):
    """A source, and what it is rendered with."""

    source: Source
    layers: Sequence[Layer] = ()
    info: ReleaseInfo = ReleaseInfo()
    key: str = ""
    """What tells it from the other releases of its environment."""
    judged: Mapping[Layer, Sequence[Finding]] = {}
    """The verdict on the keys of the layers that others may share. The rest are judged by this source alone."""
    again: bool = False
    """Whether this is a second render, in which whatever depends on chance or the clock is to differ."""
    fleet_folder: str | None = None


class Finished(NamedTuple):
    """A release's final objects."""

    manifests: Sequence[Manifest]
    findings: list[Finding]
    """About its values, hooks and policies. Those about its objects are in `summary`."""
    summary: "CheckSummary | None"
    crds: Crds
    """Those that count for it."""
    environment: EnvironmentFacts
    """What it was finished with."""
    key_uses: Sequence["KeyUse"] = ()
    """How its keys that must name an object fared. Whoever knows all the releases of a layer reports the misses."""


class Rendered(NamedTuple):
    """A release that has gone as far as it can alone."""

    provides: EnvironmentFacts
    finish: Callable[[EnvironmentFacts], Steps[Finished]]
    """Takes what the whole environment provides, this release included."""


class _Edited(NamedTuple):
    manifests: Sequence[Manifest]
    findings: list[Finding]
    ignores: Ignores
    key_uses: list["KeyUse"]


def run_release(release: Release, settings: Settings) -> Steps[Rendered]:
    """Every step of a release. Rendering, the costly half, happens here; the rest waits for `finish`."""
    defaults, *layers = resolved_layers(release)
    edits = _read_edits(defaults, layers)
    for_source = [layer.for_source for layer in layers]
    values = Values(for_source, stack(defaults.for_source, for_source))
    yield
    of_keys = _value_findings(release, defaults, values, edits.value_ignores) if settings.check_values else []
    yield
    objects, of_values = yield from _render(release, values, settings, of_keys)
    yield

    def edit(rendered: Sequence[Manifest], facts: EnvironmentFacts) -> _Edited:
        manifests = _with_namespace(rendered, release.info.namespace, facts.crds)
        manifests, of_hooks = with_hooks_settled(manifests, release.source.hooks)
        manifests, patch_keys, dropped = edits.patch(manifests, settings.cluster.kube.bundled)
        manifests = edits.place(manifests)
        if facts.crds and not release.source.is_finished:
            manifests = [without_idle_nulls(manifest, facts.crds) for manifest in manifests]
        final, of_policies = _with_policies(manifests, release.source, settings, facts)
        # A policy may split a workload, and findings name it both before and after.
        own = [*manifests, *final]
        return _Edited(
            manifests=final,
            findings=[*(finding for finding in of_hooks if finding.subject not in dropped), *of_policies],
            ignores=edits.ignores(own),
            key_uses=[*patch_keys, *edits.key_uses([*rendered, *own])],
        )

    def finish(environment: EnvironmentFacts) -> "Steps[Finished]":
        own_crds = {**settings.crds, **provides.crds}
        facts = environment._replace(crds={**environment.crds, **own_crds}) if own_crds else environment
        edited = edit(objects, facts)
        manifests = without_crds_of_others(edited.manifests, provides.crds, environment.crds)
        ignores = joined_ignores((ignores_of(manifests), edited.ignores))
        yield
        summary = (yield from _summary(manifests, settings, facts, ignores)) if settings.check_objects else None
        # Values that stop the render leave no objects, which is no fault of the keys.
        was_stopped = not objects and failed(of_values)
        findings = without_ignored([*of_values, *edited.findings], {**ignores, **edits.value_ignores})
        findings, summary = _without_follow_ons(findings, summary)
        return Finished(
            manifests=manifests,
            findings=findings,
            summary=summary,
            crds=facts.crds,
            environment=environment,
            key_uses=[use._replace(miss=None) for use in edited.key_uses] if was_stopped else edited.key_uses,
        )

    # Others must see these as they will be written, such as a Namespace with the label that a policy adds.
    providers = [manifest for manifest in objects if manifest.kind in PROVIDING_KINDS]
    provides = facts_of(edit(providers, NO_FACTS).manifests, release.key) if providers else NO_FACTS
    return Rendered(provides, finish)


def resolved_layers(release: Release) -> list[Layer]:
    """The source's defaults and then the release's layers, with each reference replaced by what it comes to."""
    layers = [release.source.defaults, *release.layers]
    if not any(layer.references for layer in layers):
        return layers
    from templater.pipeline.references import surroundings
    from templater.values.resolver import resolved

    around = surroundings(release.source, release.info, release.fleet_folder)
    return resolved(release.source.defaults, release.layers, around)


class _NoEdits:
    """Stands for `ReleaseEdits` where no layer has the `templater` key, which spares loading its code."""

    @property
    def value_ignores(self) -> Ignores:
        return {}

    def patch(
        self, manifests: Sequence[Manifest], kube_version: str
    ) -> tuple[Sequence[Manifest], list["KeyUse"], set[Subject]]:
        return manifests, [], set()

    def place(self, manifests: Sequence[Manifest]) -> Sequence[Manifest]:
        return manifests

    def ignores(self, manifests: Sequence[Manifest]) -> Ignores:
        return {}

    def key_uses(self, manifests: Sequence[Manifest]) -> list["KeyUse"]:
        return []


def _read_edits(defaults: Layer, layers: Sequence[Layer]) -> "ReleaseEdits | _NoEdits":
    if not any(OWN_KEY in layer.tree for layer in (defaults, *layers)):
        return _NoEdits()
    from templater.pipeline.release_edits import ReleaseEdits

    return ReleaseEdits(defaults, layers)


def _render(
    release: Release, values: Values, settings: Settings, findings: list[Finding]
) -> Steps[tuple[list[Manifest], list[Finding]]]:
    """The source's objects, and all the findings about its values. There are no objects if the values are to blame."""
    if any(finding.rule == "values/schema" for finding in findings):
        return [], findings
    render = release.source.render_again if release.again else release.source.render
    try:
        with unused_keys() as unused:
            made = render(values, release.info, settings.cluster)
        yield
        objects = list(made)
    except TemplaterError as error:
        if not failed(findings):
            raise TemplaterError(error.message, error.at, error.hint, findings) from None
        # A misspelt key is the likely cause, so it comes first.
        return [], [*findings, found("values/render-failed", error.message, at=error.at, hint=error.hint)]
    if not settings.check_values:
        return objects, findings
    from templater.checks.values import unexpanded_templates

    return objects, [*findings, *dict.fromkeys(unused), *unexpanded_templates(release.source, values, objects)]


def _value_findings(release: Release, defaults: Layer, values: Values, ignores: Ignores) -> list[Finding]:
    from templater.checks.values import KnownKeys, empty_overrides, referred_keys

    source = release.source
    referred = referred_keys(path for layer in (source.defaults, *release.layers) for path in layer.targets)
    judged = dict(release.judged)
    if unjudged := [layer for layer in release.layers if layer not in judged]:
        known = KnownKeys([source], referred)
        judged |= {layer: known.unknown_in(layer) for layer in unjudged}
    verdicts = [judged[layer] for layer in release.layers]
    if source.subcharts:
        from templater.checks.subcharts import subchart_findings

        verdicts.append(list(subchart_findings(source, values.merged, referred)))
    of_keys = without_ignored((finding for verdict in verdicts for finding in verdict), ignores)
    return [*of_keys, *empty_overrides(defaults, values.layers), *_schema_findings(source, values, of_keys)]


def _schema_findings(source: Source, values: Values, of_keys: Sequence[Finding]) -> list[Finding]:
    """Less those about a key that is already reported as a typo."""
    if not (source.schema or source.subcharts):
        return []
    from templater.checks.values_schema import schema_findings

    typos = {finding.field for finding in of_keys if finding.severity == "error"}
    return [finding for finding in schema_findings(source, values.merged) if finding.field not in typos]


def _with_namespace(manifests: Sequence[Manifest], namespace: str | None, crds: Crds) -> Sequence[Manifest]:
    return [in_namespace(manifest, namespace, crds) for manifest in manifests] if namespace else manifests


def _with_policies(
    manifests: Sequence[Manifest], source: Source, settings: Settings, facts: EnvironmentFacts
) -> tuple[Sequence[Manifest], list[Finding]]:
    if not settings.policies:
        if not source.is_finished:
            refuse_placement_requests(manifests)
        return manifests, []
    from templater.policy.surroundings import Surroundings

    surroundings = Surroundings(
        kube_version=settings.cluster.kube.bundled,
        crds=facts.crds,
        namespace_labels=facts.namespaces,
        namespace_annotations=facts.namespace_annotations,
        autoscaled=facts.autoscaled,
    )
    return settings.policies.apply(manifests, surroundings)


def _without_follow_ons(
    findings: list[Finding], summary: "CheckSummary | None"
) -> tuple[list[Finding], "CheckSummary | None"]:
    if not summary or not failed(summary.findings):
        return findings, summary
    from templater.checks.follow_ons import without_follow_ons

    reported = without_ignored(summary.findings, summary.ignores)
    of_objects = without_follow_ons(summary.findings, reported)
    return without_follow_ons(findings, reported), summary._replace(findings=of_objects)


def _summary(
    manifests: Sequence[Manifest], settings: Settings, facts: EnvironmentFacts, ignores: Ignores
) -> Steps["CheckSummary"]:
    from templater.checks.summary import summarise

    return summarise(
        manifests,
        settings.server,
        ignores,
        crds=facts.crds,
        known_namespaces=facts.namespaces,
        autoscaled=facts.autoscaled,
    )
