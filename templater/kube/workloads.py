"""The kinds that make pods: where each keeps its pod template, and the labels that its pods get."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from templater.kube.affinity import HARD_SPREAD, node_terms, pod_terms, spread_terms
from templater.kube.manifest import Data, Manifest
from templater.kube.selectors import VARIES
from templater.origins import Path
from templater.yamlio.nodes import dig

Keys = tuple[str, ...]


class PodKind(NamedTuple):
    """How a kind makes pods. `template` is the path to its pod template, and empty for a Pod."""

    template: Keys
    revision_label: str | None = None
    """The label that tells one revision's pods from another's."""
    scales: bool = False
    """Whether `replicas` stands beside the template."""

    @property
    def replicas_path(self) -> Keys:
        return (*self.template[:-1], "replicas")


POD_TEMPLATE_HASH = "pod-template-hash"
POD_NAME = "statefulset.kubernetes.io/pod-name"
POD_INDEX = "apps.kubernetes.io/pod-index"

PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_TEMPLATE = ("spec", "template")
POD_KINDS: dict[tuple[str, str], PodKind] = {
    ("", "Pod"): PodKind(()),
    ("", "ReplicationController"): PodKind(_TEMPLATE, scales=True),
    ("apps", "DaemonSet"): PodKind(_TEMPLATE, "controller-revision-hash"),
    ("apps", "Deployment"): PodKind(_TEMPLATE, POD_TEMPLATE_HASH, scales=True),
    ("apps", "ReplicaSet"): PodKind(_TEMPLATE, scales=True),
    ("apps", "StatefulSet"): PodKind(_TEMPLATE, "controller-revision-hash", scales=True),
    ("batch", "CronJob"): PodKind(("spec", "jobTemplate", *_TEMPLATE)),
    ("batch", "Job"): PodKind(_TEMPLATE),
    # Only custom kinds that hold a whole template belong here: operators often take partial ones.
    ("argoproj.io", "Rollout"): PodKind(_TEMPLATE, "rollouts-pod-template-hash", scales=True),
    ("zalando.org", "Stack"): PodKind(("spec", "podTemplate"), "stack-version", scales=True),
    ("zalando.org", "StackSet"): PodKind(
        ("spec", "stackTemplate", "spec", "podTemplate"), "stack-version", scales=True
    ),
}


class Workload:
    """An object that makes pods. Its data must have passed the schema."""

    def __init__(self, manifest: Manifest, kind: PodKind, template: Data) -> None:
        self.manifest, self.kind, self.template = manifest, kind, template
        self.owner_spec: Data = dig(manifest.data, kind.template[:-1])
        """The map that holds the template, beside `replicas` and `strategy`."""
        self.pod: Data = template.get("spec", {})
        self.pod_path: Keys = (*kind.template, "spec")
        self.labels = pod_labels(manifest, kind)
        self.containers = containers_with_paths(self.pod, self.pod_path)
        self.pod_terms, self.spread_terms = pod_terms(self.pod), spread_terms(self.pod)
        self.node_terms = list(node_terms(self.pod))

    def required_topologies(self) -> list[tuple[str, Path]]:
        """The topology key of each required term and spread, with its path from the pod spec."""
        terms = [raw for raw in self.pod_terms if raw.weight is None]
        spreads = [raw for raw in self.spread_terms if raw.term["whenUnsatisfiable"] == HARD_SPREAD]
        return [(raw.term["topologyKey"], (*raw.path, "topologyKey")) for raw in terms + spreads]


def workload_of(manifest: Manifest) -> Workload | None:
    """None for an object that has no pod template of its own."""
    kind = POD_KINDS.get((manifest.group, manifest.kind))
    template = dig(manifest.data, kind.template) if kind else None
    if not kind or template is None or borrows_template(manifest):
        return None
    return Workload(manifest, kind, template)


def controller_template(manifest: Manifest) -> Keys:
    """Where a built-in controller has its pod template. Empty for any other object."""
    kind = POD_KINDS.get((manifest.group, manifest.kind))
    if kind and "." not in manifest.group and isinstance(dig(manifest.data, kind.template), dict):
        return kind.template
    return ()


def port_names(container: Data) -> list[str]:
    return [port["name"] for port in container.get("ports", ()) if "name" in port]


def containers_with_paths(pod: Data, path: Path) -> list[tuple[Path, Data]]:
    """Every container of the pod at `path`, init containers included."""
    return [
        ((*path, field, index), container)
        for field in ("containers", "initContainers")
        for index, container in enumerate(pod.get(field, ()))
    ]


def is_sidecar(init_container: Data) -> bool:
    return init_container.get("restartPolicy") == "Always"


def running_containers(pod: Data) -> list[Data]:
    """The containers that run as long as the pod does."""
    return [*pod.get("containers", ()), *filter(is_sidecar, pod.get("initContainers", ()))]


def network_actions(container: Data) -> list[tuple[Keys, Data]]:
    """The `httpGet` or `tcpSocket` of each probe and hook, with the path to it."""
    handlers: list[tuple[Keys, Data]] = [((name,), container[name]) for name in PROBES if name in container]
    if hooks := container.get("lifecycle"):
        handlers += [(("lifecycle", name), hooks[name]) for name in ("postStart", "preStop") if name in hooks]
    return [
        ((*keys, name), handler[name])
        for keys, handler in handlers
        for name in ("httpGet", "tcpSocket")
        if name in handler
    ]


def borrows_template(manifest: Manifest) -> bool:
    """A Rollout may take a Deployment's template, and then has an empty one of its own."""
    return manifest.kind == "Rollout" and dig(manifest.data, ("spec", "workloadRef")) is not None


def pod_labels(manifest: Manifest, kind: PodKind) -> dict[str, str]:
    """The template's labels and those that the cluster adds. Safe on an object that is not valid."""
    labels = string_map(dig(manifest.data, (*kind.template, "metadata", "labels")))
    if kind.revision_label:
        labels[kind.revision_label] = VARIES
    if manifest.kind == "StatefulSet":
        labels |= {POD_NAME: VARIES, POD_INDEX: VARIES}
    elif manifest.kind == "DaemonSet":
        labels["pod-template-generation"] = VARIES
    elif manifest.kind in ("Job", "CronJob"):
        labels |= job_labels(manifest.name if manifest.kind == "Job" else VARIES, VARIES)
    elif manifest.kind == "StackSet":
        labels = string_map(manifest.metadata.get("labels")) | {"stackset": manifest.name} | labels
    return labels


def job_labels(name: str, uid: str) -> dict[str, str]:
    """What the server adds to a Job's pods."""
    labels = {"job-name": name, "controller-uid": uid}
    return labels | {f"batch.kubernetes.io/{key}": value for key, value in labels.items()}


def string_map(labels: object) -> dict[str, str]:
    """Labels or annotations as text. Anything but a map has none."""
    return {key: str(value) for key, value in labels.items()} if isinstance(labels, dict) else {}


class Scale(NamedTuple):
    """How many pods a workload runs. `most` is above `least` only under an autoscaler."""

    least: int
    most: int


WorkloadKey = tuple[str, str, str]
"""Namespace, kind and name."""


def autoscalers(manifests: Iterable[Manifest]) -> dict[WorkloadKey, Scale]:
    """The range that each HorizontalPodAutoscaler gives its target. The objects must be valid."""
    found = {}
    for manifest in manifests:
        if manifest.kind == "HorizontalPodAutoscaler" and manifest.group == "autoscaling":
            spec = manifest.data["spec"]
            target = (manifest.namespace, spec["scaleTargetRef"]["kind"], spec["scaleTargetRef"]["name"])
            found[target] = Scale(spec.get("minReplicas", 1), spec["maxReplicas"])
    return found


def scale_targets(manifests: Iterable[Manifest]) -> set[WorkloadKey]:
    """What any kind of autoscaler targets. Safe on objects that are not valid."""
    return {
        (item.namespace, str(target.get("kind", "Deployment")), str(target.get("name")))
        for item in manifests
        if item.kind in ("HorizontalPodAutoscaler", "ScaledObject")
        and isinstance(target := dig(item.data, ("spec", "scaleTargetRef")), dict)
    }


def namespace_labels(manifests: Iterable[Manifest], field: str = "labels") -> dict[str, dict[str, str]]:
    """The labels of each Namespace object by its name, or another such `field` of its metadata."""
    namespaces = (item for item in manifests if item.kind == "Namespace" and not item.group)
    return {item.name: string_map(item.metadata.get(field)) for item in namespaces}


def workload_key(manifest: Manifest) -> WorkloadKey:
    return manifest.namespace, manifest.kind, manifest.name


def least_replicas(workload: Workload, autoscaled: Mapping[WorkloadKey, Scale]) -> int:
    """The fewest pods that it runs, given the range of each autoscaler."""
    return (autoscaled.get(workload_key(workload.manifest)) or own_scale(workload)).least


def old_pod_labels(deployment: Workload) -> dict[str, str]:
    """Those of a pod that an update is to replace."""
    return deployment.labels | {POD_TEMPLATE_HASH: "old"}


def own_scale(workload: Workload) -> Scale:
    """The count that the object itself asks for; an autoscaler that targets it overrides this."""
    spec: Any = workload.owner_spec
    if workload.manifest.group == "zalando.org":
        scaler = spec.get("autoscaler") or spec.get("horizontalPodAutoscaler")
        if scaler and "maxReplicas" in scaler:
            return Scale(scaler.get("minReplicas", 1), scaler["maxReplicas"])
    if workload.manifest.kind in ("Job", "CronJob"):
        parallel = spec.get("parallelism", 1)
        count = 0 if spec.get("suspend") else min(parallel, spec.get("completions", parallel))
    else:
        count = spec.get("replicas", 1) if workload.kind.scales else 1
    return Scale(count, count)
