"""Renders and checks a selection of a fleet. Each environment is checked as a whole, and nothing is written."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from templater.checks.placement.selection import MATCHES_NOTHING
from templater.checks.survey import once_per_group
from templater.errors import TemplaterError
from templater.findings import Finding, failed
from templater.fleet.config import Environment, Fleet, HelmChart, ReleaseInstance, Selection
from templater.fleet.layout import Files, manifests_in
from templater.fleet.product import Options, Product, product_of, stand_in
from templater.fleet.releases import Releases
from templater.pipeline import ALONE, Pipeline, Surroundings
from templater.workers import parallel_map

_RELEASES_WORTH_A_WORKER = 20
_ABOUT_A_CLUSTER = (
    "api/duplicate-object",
    "placement/pending",
    "placement/rollout-stuck",
    "placement/budget-blocks-drain",
    MATCHES_NOTHING,
)

Result = Product | TemplaterError


class Failure(NamedTuple):
    error: TemplaterError
    releases: list[str]


class Production(NamedTuple):
    products: list[Product]
    findings: list[Finding]
    failures: list[Failure]


def produce(
    fleet: Fleet, selection: Selection, existing: Files, options: Options, progress: Callable[[], None] = lambda: None
) -> Production:
    """The `existing` files stand in for the releases outside the selection."""
    targets = selection.targets
    releases = Releases(fleet, judges_shared_layers=options.for_tree and len(targets) == len(fleet.targets))
    members: dict[str, list[ReleaseInstance]] = {target.environment.name: [] for target in targets}
    for target in fleet.targets:
        members.get(target.environment.name, []).append(target)
    pipelines = {name: releases.pipeline(fleet.environments[name]) for name in members}
    results: dict[str, Result] = dict(_stand_ins(releases, fleet.output, selection, members, existing))
    around = dict.fromkeys(members, ALONE)

    def make(target: ReleaseInstance) -> Result:
        try:
            return product_of(releases, target, around[target.environment.name], options)
        except TemplaterError as error:
            return error

    def products(environment: str) -> list[Product]:
        return [result for target in members[environment] if isinstance(result := results.get(target.folder), Product)]

    with ExitStack() as stack:
        releases.pull_helm_charts(targets, stack)
        worth_a_worker = (
            1 if any(isinstance(target.chart, HelmChart) for target in targets) else _RELEASES_WORTH_A_WORKER
        )
        for target, result in zip(targets, parallel_map(make, targets, worth_a_worker), strict=True):
            results[target.folder] = result
            progress()
        around = {name: Surroundings.joined([product.brings for product in products(name)]) for name in members}
        again = [
            target
            for target in targets
            if _needs_the_others(
                results[target.folder], pipelines[target.environment.name], around[target.environment.name]
            )
        ]
        results.update(zip((target.folder for target in again), parallel_map(make, again, worth_a_worker), strict=True))

    production = Production([], [item for pipeline in pipelines.values() for item in pipeline.policy_warnings], [])
    failures: dict[str, Failure] = {}
    unsound = set()
    for target in targets:
        if isinstance(result := results[target.folder], TemplaterError):
            failures.setdefault(str(result), Failure(result, [])).releases.append(target.folder)
        else:
            production.products.append(result)
            production.findings.extend(result.findings)
        if isinstance(result, TemplaterError) or failed(result.findings):
            unsound.add(target.environment.name)
    for name in members if options.check else ():
        complete = name not in unsound and (options.for_tree or len(products(name)) == len(members[name]))
        production.findings.extend(_concluded(pipelines[name], fleet.environments[name], products(name), complete))
    return Production(production.products, once_per_group(dict.fromkeys(production.findings)), list(failures.values()))


def _stand_ins(
    releases: Releases, output: str, selection: Selection, members: dict[str, list[ReleaseInstance]], existing: Files
) -> Iterator[tuple[str, Product]]:
    others = {
        target.folder: target
        for group in members.values()
        for target in group
        if not selection.covers(target.environment.name, target.release)
    }
    folders: dict[str, Files] = {}
    for path, content in existing.items() if others else ():
        if (folder := path.rpartition("/")[0]) in others:
            folders.setdefault(folder, {})[path] = content
    for folder, files in folders.items():
        yield folder, stand_in(releases, others[folder], manifests_in(files, output))


def _needs_the_others(result: Result, pipeline: Pipeline, around: Surroundings) -> bool:
    """Whether a release must be rendered again, knowing the CRDs, Namespaces and autoscalers that the others bring."""
    if pipeline.policies and (around.namespaces or around.autoscaled):
        return True
    if isinstance(result, TemplaterError) or not result.survey:
        return isinstance(result, Product) and bool(around.crds or (pipeline.policies and around.autoscaled))
    kinds = (identity[:2] for identity, _, _ in result.survey.objects)
    return bool(around.crds) and any(kind in around.crds and kind not in result.brings.crds for kind in kinds)


def _concluded(
    pipeline: Pipeline, environment: Environment, products: Sequence[Product], complete: bool
) -> Iterator[Finding]:
    """Where a release is missing its pods are too, and neither selectors nor the plan can be judged."""
    surveys = [product.survey for product in products if product.survey]
    for finding in pipeline.conclude(surveys, environment.nodes if complete else None):
        if finding.rule not in _ABOUT_A_CLUSTER:
            yield finding
        elif complete or finding.rule != MATCHES_NOTHING:
            yield finding._replace(message=f"in {environment.name}, {finding.message}")
