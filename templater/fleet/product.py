"""What one release contributes to a build: its files, and the facts that its environment's checks need."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from templater.checks.survey import Survey
from templater.findings import Finding
from templater.fleet.config import HelmChart, ReleaseInstance
from templater.fleet.layout import Files, files_of
from templater.fleet.releases import Releases
from templater.kube.kinds import install_order
from templater.kube.manifest import Data, Manifest
from templater.origins import BUILTIN_PREFIX
from templater.pipeline import ALONE, Surroundings, matters_to_plan


class Options(NamedTuple):
    for_tree: bool = True
    """False when the objects are only shown: they are returned as data, Secrets included."""
    check: bool = True
    confirm: Files | None = None
    """The tree that Helm charts should reproduce. One that does not is rendered again, to see if it is random."""


class Product(NamedTuple):
    """It holds no tree of origins, which would be slow to send between processes."""

    files: Files
    objects: list[Data]
    findings: list[Finding]
    omitted: list[str]
    survey: Survey | None
    brings: Surroundings


def product_of(releases: Releases, target: ReleaseInstance, around: Surroundings, options: Options) -> Product:
    manifests, findings = releases.render(target, around, check=options.check)
    survey = _survey(releases, target, manifests, around) if options.check else None
    brings = Surroundings.of(manifests)
    if not options.for_tree:
        return Product({}, [manifest.data for manifest in manifests], findings, [], survey, brings)
    secrets = [item for item in manifests if item.is_secret and (item.data.get("data") or item.data.get("stringData"))]
    kept = manifests if target.secrets == "allow" else [item for item in manifests if item not in secrets]
    if target.secrets == "refuse":
        hint = "name an existing Secret instead, or give the release `secrets: omit` or `secrets: allow`"
        message = f"this Secret of {target.release} has data, which would be committed"
        findings += [item.finding("fleet/secret", (), message, hint) for item in secrets]
    files = files_of(target.folder, kept)
    if (
        options.confirm is not None
        and isinstance(target.chart, HelmChart)
        and not files.items() <= options.confirm.items()
    ):
        findings += _randomness(target, kept, releases.render(target, around).manifests)
    omitted = [f"{item.ref} of {target.folder}" for item in secrets if target.secrets == "omit"]
    return Product(files, [], findings, omitted, survey, brings)


def stand_in(releases: Releases, target: ReleaseInstance, manifests: Sequence[Manifest]) -> Product:
    """A release outside the selection, from its files. Its own faults are not this run's business."""
    survey = _survey(releases, target, manifests, ALONE)
    budgets = [budget._replace(finding=None) for budget in survey.budgets]
    quiet = survey._replace(findings=[], claims=[], deadlocks=[], budgets=budgets)
    return Product({}, [], [], [], quiet, Surroundings.of(manifests))


def _randomness(target: ReleaseInstance, first: Sequence[Manifest], second: Sequence[Manifest]) -> Iterator[Finding]:
    again = {manifest.identity: manifest.data for manifest in second}
    for manifest in first:
        if manifest.data != again.get(manifest.identity):
            message = f"the Helm chart of {target.release} renders this differently each time, so it always drifts"
            hint = (
                "it makes a random password, a certificate or a timestamp: set that value, or name an existing Secret"
            )
            yield Finding("warning", "fleet/random-chart", message, manifest.ref, None, *target.chart_at[:2], hint)


def _survey(releases: Releases, target: ReleaseInstance, manifests: Sequence[Manifest], around: Surroundings) -> Survey:
    survey = releases.pipeline(target.environment).survey(manifests, around)
    planned = []
    if target.environment.nodes:
        from templater.checks.scheduling import count_path

        # In an order that the files of the tree can reproduce, so that a partial build makes the same plan.
        for item in sorted(
            filter(matters_to_plan, survey.readable), key=lambda item: (install_order(item.kind), item.identity)
        ):
            at = item.origin(count_path(item))
            planned.append(item.reading(item.data, {}, target.chart_at if at.file.startswith(BUILTIN_PREFIX) else at))
    return survey._replace(readable=planned, source=target.release)
