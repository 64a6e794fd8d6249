"""What lets a plan's pods start, and is still likely to hurt."""

from collections.abc import Iterator, Sequence

from templater.kube.claims import ONE_NODE
from templater.kube.workloads import Workload
from templater.plan.controllers import Controller
from templater.plan.nodes import Nodes
from templater.plan.reasons import Reason, meant_label
from templater.plan.result import Concern
from templater.plan.rollout import OWN_CLAIMS
from templater.plan.updates import has_update, why_next_update_sticks
from templater.plan.volumes import Volumes
from templater.wording import counted

UNKNOWN_TOPOLOGY = "placement/unknown-topology"
SINGLE_WRITER = "placement/single-writer"
STUCK_WHEN_SCALED = "placement/rollout-stuck-when-scaled"


def unknown_topologies(workload: Workload, nodes: Nodes) -> Iterator[Concern]:
    """The required rules over a label that no node has."""
    for key, path in workload.required_topologies():
        if not nodes.having(key):
            meant = meant_label(key, nodes)
            effect = "keeps no pods apart" if "podAntiAffinity" in path else "lets no pod start"
            why = f"no node has the label {key}, so the required rule over it {effect}"
            fix = f"write {meant} for {key}" if meant else f"label the nodes with {key}"
            yield Concern(UNKNOWN_TOPOLOGY, workload.manifest, (*workload.pod_path, *path), Reason(why, fix))


def shared_claims(volumes: Volumes, controllers: Sequence[Controller]) -> Iterator[Concern]:
    """The scheduler does not look at where a volume is attached, so it binds pods that then cannot start."""
    if not (shared := set(volumes.shared_across_nodes())):
        return
    for controller in controllers:
        workload = controller.workload
        waiting = (
            claim
            for pod, node in controller.placed.values()
            for claim in pod.claims
            if claim in shared and claim.attached_elsewhere(node)
        )
        if claim := next(waiting, None):
            nodes = counted(len(claim.users), "node")
            why = f"pods on {nodes} mount the {ONE_NODE} claim {claim.name}, and only those of one can start"
            yield Concern(SINGLE_WRITER, workload.manifest, (*workload.pod_path, "volumes"), Reason(why, OWN_CLAIMS))


def at_largest_size(controller: Controller, play_update: bool) -> tuple[str | None, Concern | None]:
    """Scales it up as far as its autoscaler and the room allow: what keeps it smaller, and an update that sticks."""
    least, most = controller.scale
    if most <= least or controller.pending:
        return None, None
    workload = controller.workload
    with controller.state.what_if():
        controller.want(most)
        controller.fill()
        size = len(controller.placed)
        limit = f"only {size:,} of its autoscaler's maximum of {most:,}"
        too_large = f"{workload.manifest.ref} can scale to {limit}: {controller.reason()}" if size < most else None
        reason = why_next_update_sticks(controller) if play_update and size > least and has_update(controller) else None
    if not reason:
        return too_large, None
    stuck = Reason(f"once it is scaled to {counted(size, 'pod')}, its rollout is stuck: {reason.why}", reason.fix)
    return too_large, Concern(STUCK_WHEN_SCALED, workload.manifest, workload.kind.replicas_path, stuck)
