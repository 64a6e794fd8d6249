"""What goes wrong on nearly any cluster, and so is said without a list of nodes."""

from collections.abc import Iterator, Mapping, Sequence

from templater.findings import Finding
from templater.kube.affinity import HOSTNAME, meant_topology, pod_selector
from templater.kube.claims import ONE_POD, mounted_claims, single_writer
from templater.kube.manifest import Manifest
from templater.kube.rollout import rolling_bounds
from templater.kube.selectors import matches
from templater.kube.workloads import Scale, Workload, WorkloadKey, least_replicas, old_pod_labels, workload_key
from templater.yamlio.nodes import dig

# Some clusters do label their nodes with these words.
_PLAUSIBLE_LABELS = ("zone", "region", "node")


def slipped_topologies(workloads: Sequence[Workload]) -> Iterator[Finding]:
    """The required rules over an everyday word, such as `host`, in place of the label that it means."""
    for workload in workloads:
        for key, path in workload.required_topologies():
            if key not in _PLAUSIBLE_LABELS and (meant := meant_topology(key)):
                short = "node" if meant == HOSTNAME else meant.rpartition("/")[2]
                yield workload.manifest.finding(
                    "placement/unknown-topology",
                    (*workload.pod_path, *path),
                    f"Kubernetes gives no node the label {key}, so the required rule over it does not work",
                    f"write {meant}, which `placement` calls {short}",
                )


def single_writer_rollouts(
    workloads: Sequence[Workload], claims: Sequence[Manifest], scales: Mapping[WorkloadKey, Scale]
) -> list[tuple[WorkloadKey, Finding]]:
    """The Deployments whose new pod needs a claim that the old one keeps. A plan may show that they finish."""
    if not claims:
        return []
    modes = {
        (claim.namespace, claim.name): single_writer(dig(claim.data, ("spec", "accessModes")) or ()) for claim in claims
    }
    return [
        (workload_key(workload.manifest), finding)
        for workload in workloads
        if workload.manifest.kind == "Deployment" and (finding := _held_claim(workload, modes, scales))
    ]


def _held_claim(
    workload: Workload, modes: Mapping[tuple[str, str], str | None], scales: Mapping[WorkloadKey, Scale]
) -> Finding | None:
    manifest = workload.manifest
    replicas = least_replicas(workload, scales)
    bounds = rolling_bounds(workload.owner_spec, replicas)
    if not bounds or bounds.unavailable >= replicas:
        return None
    claims = mounted_claims(workload.pod)
    for index, volume in enumerate(workload.pod.get("volumes", ())):
        claim = claims.get(volume["name"], "")
        mode = modes.get((manifest.namespace, claim))
        if mode == ONE_POD or (mode and not _stays_on_its_node(workload)):
            where = "" if mode == ONE_POD else " on another node"
            return manifest.finding(
                "placement/single-writer",
                (*workload.pod_path, "volumes", index, "persistentVolumeClaim", "claimName"),
                f"a rolling update keeps an old pod until a new one is ready, "
                f"and a new pod{where} cannot mount the {mode} claim {claim} until then",
                "set strategy.rollingUpdate.maxUnavailable: 1, or strategy.type: Recreate"
                if replicas == 1
                else "use a StatefulSet, or a ReadWriteMany claim",
            )
    return None


def _stays_on_its_node(workload: Workload) -> bool:
    """Whether it names its node, or requires its new pods to be beside its old ones."""
    pod = workload.pod
    old_pod = old_pod_labels(workload)
    return bool(pod.get("nodeName") or HOSTNAME in pod.get("nodeSelector", ())) or any(
        (raw.section, raw.weight, raw.term["topologyKey"]) == ("podAffinity", None, HOSTNAME)
        and matches(pod_selector(raw.term, workload.manifest.namespace, workload.labels).labels, old_pod)
        for raw in workload.pod_terms
    )
