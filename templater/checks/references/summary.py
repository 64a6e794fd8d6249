"""The references of one release that only the whole environment can judge, and that judgement."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from templater.checks.api.server import Verdict
from templater.checks.placement.selection import PodIndex, Selection
from templater.checks.references import ports
from templater.checks.references.names import Want, broken, unmet
from templater.checks.references.offers import Name, Offer, offers_of
from templater.checks.references.uses import uses_of
from templater.findings import Finding
from templater.kube.manifest import Manifest
from templater.kube.workloads import WorkloadKey


class References(NamedTuple):
    """What a release offers to the others, and what it needs of them."""

    offers: dict[Name, Offer]
    wants: list[Want]
    target_ports: list[ports.TargetPort]
    node_ports: list[ports.NodePort]
    is_judged: bool = True

    def as_background(self) -> "References":
        """The same offers, with nothing to report."""
        return self._replace(wants=[], target_ports=[], is_judged=False)


def references_of(
    manifests: Sequence[Manifest],
    verdicts: Sequence[Verdict],
    services: Sequence[Selection],
    pods: PodIndex,
    autoscaled: Collection[WorkloadKey],
) -> References:
    """`services` has the selector of each Service, and `pods` those of this release."""
    offers = offers_of(manifests, verdicts, autoscaled)
    readable = [(verdict.read, verdict.workload) for verdict in verdicts if verdict.read]
    return References(
        offers=offers,
        wants=[want for read, workload in readable for want in unmet(read, uses_of(read, workload), offers)],
        target_ports=[port for service in services for port in ports.unmet_target_ports(service, pods)],
        node_ports=[
            port for read, _ in readable if read.kind == "Service" and not read.group for port in ports.node_ports(read)
        ],
    )


def broken_references(releases: Sequence[References], limited: Collection[str]) -> Iterator[Finding]:
    """The findings about names and node ports. The `limited` namespaces have a LimitRange."""
    if wants := [want for release in releases for want in release.wants]:
        offers = {name: offer for release in releases for name, offer in release.offers.items()}
        yield from broken(wants, offers, limited)
    yield from ports.taken_twice(
        own=(port for release in releases if release.is_judged for port in release.node_ports),
        of_others=(port for release in releases if not release.is_judged for port in release.node_ports),
    )
