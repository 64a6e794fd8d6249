"""Renders and checks a selection of a fleet. Each environment is checked as a whole, and nothing is written."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from templater.checks.survey import Survey, once_per_group
from templater.errors import Finding, TemplaterError, failed
from templater.files import decode
from templater.fleet.config import Environment, Fleet, HelmChart, Selection, Target
from templater.fleet.layout import Files, files_of, release_of
from templater.fleet.releases import Releases
from templater.fleet.workers import parallel_map
from templater.kube.crds import Crds, crds_in
from templater.kube.manifest import Manifest, manifests_of
from templater.pipeline import ALONE, Surroundings, matters_to_plan
from templater.yamlio.reader import read

_RELEASES_WORTH_A_WORKER = 20


class Options(NamedTuple):
    for_tree: bool = True
    """False when the objects are only shown: they are returned as data, Secrets included."""
    check: bool = True
    confirm: Files | None = None
    """The tree that Helm charts should reproduce. One that does not is rendered again, to see if it is random."""
    progress: Callable[[], None] = lambda: None


class Product(NamedTuple):
    """What comes back from one release."""

    files: Files
    objects: list[dict[str, object]]
    findings: list[Finding]
    omitted: list[str]
    survey: Survey | None
    crds: Crds


class Failure(NamedTuple):
    error: TemplaterError
    releases: list[str]


class Production(NamedTuple):
    products: list[Product]
    findings: list[Finding]
    failures: list[Failure]


def produce(fleet: Fleet, selection: Selection, existing: Files, options: Options) -> Production:
    """The `existing` files stand in for the releases outside the selection."""
    targets = selection.targets
    releases = Releases(fleet, judges_shared_layers=options.for_tree and len(targets) == len(fleet.targets))
    by_environment: dict[str, list[int]] = {}
    for index, target in enumerate(targets):
        by_environment.setdefault(target.environment.name, []).append(index)
    findings = [item for name in by_environment for item in releases.pipeline(fleet.environments[name]).policy_warnings]
    others = {name: list(_stand_ins(fleet, name, selection, existing, releases)) for name in by_environment}
    around = dict.fromkeys(by_environment, ALONE)

    def make(target: Target) -> Product | TemplaterError:
        try:
            return _product(releases, target, around[target.environment.name], options)
        except TemplaterError as error:
            return error

    with ExitStack() as stack:
        worth_a_worker = 1 if _prepare_helm(releases, targets, stack) else _RELEASES_WORTH_A_WORKER
        results = []
        for result in parallel_map(make, targets, worth_a_worker):
            results.append(result)
            options.progress()
        # A release may use a CRD that another brings, and a policy may read the labels of another's Namespace.
        again = []
        for name, indexes in by_environment.items():
            made = {index: product for index in indexes if isinstance(product := results[index], Product)}
            around[name] = _surroundings([*others[name], *made.values()])
            policies = releases.pipeline(fleet.environments[name]).policies
            everyone = bool(policies and policies.reads_namespaces and around[name].namespaces)
            again += [index for index, product in made.items() if everyone or _lacked_a_crd(product, around[name])]
        for index, result in zip(
            again, parallel_map(make, [targets[index] for index in again], worth_a_worker), strict=True
        ):
            results[index] = result

    failures: dict[str, Failure] = {}
    for name, indexes in by_environment.items():
        products = []
        for index in indexes:
            if isinstance(result := results[index], TemplaterError):
                failures.setdefault(str(result), Failure(result, [])).releases.append(targets[index].folder)
            else:
                products.append(result)
                findings += result.findings
        if options.check:
            environment = fleet.environments[name]
            complete = len(products) == len(indexes) and not any(failed(product.findings) for product in products)
            if not options.for_tree:
                complete &= len(others[name]) + len(indexes) >= sum(
                    item.environment is environment for item in fleet.targets
                )
            findings += _concluded(releases, environment, [*others[name], *products], complete)
    done = [result for result in results if isinstance(result, Product)]
    return Production(done, once_per_group(dict.fromkeys(findings)), list(failures.values()))


def _concluded(
    releases: Releases, environment: Environment, products: Sequence[Product], complete: bool
) -> Iterator[Finding]:
    """Where a release is missing its pods are too, and neither selectors nor the plan can be judged."""
    surveys = [product.survey for product in products if product.survey]
    for finding in releases.pipeline(environment).conclude(surveys, environment.nodes if complete else None):
        if finding.rule not in _ABOUT_A_CLUSTER:
            yield finding
        elif complete or finding.rule != "placement/selector-matches-nothing":
            yield finding._replace(message=f"in {environment.name}, {finding.message}")


_ABOUT_A_CLUSTER = (
    "api/duplicate-object",
    "placement/pending",
    "placement/rollout-stuck",
    "placement/selector-matches-nothing",
    "placement/budget-blocks-drain",
)


def _prepare_helm(releases: Releases, targets: Sequence[Target], stack: ExitStack) -> bool:
    """Pulls each remote chart once. Returns whether any release needs Helm."""
    charts = {target.chart: target.chart_at for target in targets if isinstance(target.chart, HelmChart)}
    if remote := [chart for chart in charts if chart.version]:
        import tempfile

        from templater.fleet.helm import pull

        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="templater-"))
        releases.archives.update(
            zip(remote, parallel_map(lambda chart: pull(chart, charts[chart], folder), remote, 1), strict=True)
        )
    return bool(charts)


def _product(releases: Releases, target: Target, around: Surroundings, options: Options) -> Product:
    manifests, findings = releases.render(target, around, check=options.check)
    survey = _portable_survey(releases, target, manifests, around) if options.check else None
    if not options.for_tree:
        return Product({}, [manifest.data for manifest in manifests], findings, [], survey, crds_in(manifests))
    secrets = [item for item in manifests if item.is_secret and (item.data.get("data") or item.data.get("stringData"))]
    kept = manifests if target.secrets == "allow" else [item for item in manifests if item not in secrets]
    if target.secrets == "refuse":
        hint = "keep secrets out of Git (see docs/gitops.md), or give the release `secrets: omit` or `secrets: allow`"
        message = f"this Secret of {target.release} has data, which would be committed"
        findings += [item.finding("error", "fleet/secret", (), message, hint) for item in secrets]
    files = files_of(target.folder, kept)
    if (
        options.confirm is not None
        and isinstance(target.chart, HelmChart)
        and not files.items() <= options.confirm.items()
    ):
        findings += _randomness(target, kept, releases.render(target, around).manifests)
    omitted = [f"{item.ref} of {target.folder}" for item in secrets if target.secrets == "omit"]
    return Product(files, [], findings, omitted, survey, crds_in(manifests))


def _randomness(target: Target, first: Sequence[Manifest], second: Sequence[Manifest]) -> Iterator[Finding]:
    again = {manifest.identity: manifest.data for manifest in second}
    for manifest in first:
        if manifest.data != again.get(manifest.identity):
            message = f"the Helm chart of {target.release} renders this differently each time, so it always drifts"
            hint = (
                "it makes a random password, a certificate or a timestamp: set that value, or name an existing Secret"
            )
            yield Finding("warning", "fleet/random-chart", message, manifest.ref, None, *target.chart_at[:2], hint)


def _portable_survey(releases: Releases, target: Target, manifests: Sequence[Manifest], around: Surroundings) -> Survey:
    """Without the trees of origins, which would be slow to send between processes."""
    survey = releases.pipeline(target.environment).survey(manifests, around)
    planned = []
    if target.environment.nodes:
        from templater.checks.scheduling import count_path

        planned = [
            item.reading(item.data, {}, item.origin(count_path(item)))
            for item in survey.readable
            if matters_to_plan(item)
        ]
    return survey._replace(readable=planned, source=target.release)


def _stand_ins(
    fleet: Fleet, environment: str, selection: Selection, existing: Files, releases: Releases
) -> Iterator[Product]:
    """The environment's other releases, from their files. Their own faults are not this run's business."""
    texts: dict[str, list[tuple[str, bytes]]] = {}
    for path, content in existing.items() if selection.releases else ():
        place = release_of(path)
        if place[0] == environment and not selection.covers(*place):
            texts.setdefault(place[1], []).append((f"{fleet.output}/{path}", content))
    for release, entries in texts.items():
        documents = (document for name, content in entries for document in read(decode(content, name), name))
        manifests = list(manifests_of((root, at) for root, at, _ in documents))
        survey = releases.pipeline(fleet.environments[environment]).survey(manifests)
        budgets = [budget._replace(finding=None) for budget in survey.budgets]
        quiet = survey._replace(findings=[], claims=[], deadlocks=[], budgets=budgets, source=release)
        yield Product({}, [], [], [], quiet, crds_in(manifests))


def _surroundings(products: Sequence[Product]) -> Surroundings:
    namespaces = {
        name: labels for product in products if product.survey for name, labels in product.survey.namespaces.items()
    }
    return Surroundings({kind: crd for product in products for kind, crd in product.crds.items()}, namespaces)


def _lacked_a_crd(product: Product, around: Surroundings) -> bool:
    if not (around.crds and product.survey):
        return False
    return any(
        identity[:2] in around.crds and identity[:2] not in product.crds for identity, _, _ in product.survey.objects
    )
