"""Plans with volumes, replayed pod by pod on the real scheduler and volume controller."""

import random
import time

import pytest

from templater.checks.api.server import server_of
from templater.kube.inputs import read_manifests
from templater.kube.schemas import kube_version
from templater.pipeline.planning import plan_objects
from tests.peers.clusters import ONLY_NODE_AFFINITY_SCORES
from tests.peers.control_plane import ControlPlane
from tests.peers.side_by_side import at_site, create_all, run_together, site_node
from tests.plan.objects import claim, local_class, mounting, stateful, storage_class, volume
from tests.support import HOST, PREFERRED, ZONE, Project, apart, requesting, spread, term, workload

SEEDS = range(30)


def some_storage(rng, site, nodes):
    """Classes and volumes, and claims of every sort for workloads to mount."""
    zones = sorted({item["metadata"]["labels"][ZONE] for item in nodes})
    hosts = [item["metadata"]["name"] for item in nodes]
    local, made = f"{site}-local", f"{site}-made"
    disks = [
        volume(f"{local}-{size}", rng.choice(hosts), HOST, size=f"{size}Gi", storageClassName=local)
        for size in rng.sample(range(1, 10), rng.randint(1, 6))
    ]
    labelled = volume(f"{site}-labelled")
    labelled["metadata"]["labels"] = {ZONE: "__".join(rng.sample(zones, rng.randint(1, 2)))}
    claims = [
        claim("bound", volumeName=f"{site}-bound"),
        claim("labelled", volumeName=f"{site}-labelled"),
        claim("alone", "ReadWriteOncePod", storageClassName=made),
        claim("made", storageClassName=made),
        claim("shared", "ReadWriteMany", storageClassName=made),
        claim("local", size=f"{rng.randint(1, 6)}Gi", storageClassName=local),
    ]
    classes = [local_class(local), storage_class(made, zones=rng.choice([(), rng.sample(zones, rng.randint(1, 2))]))]
    return [*classes, *disks, volume(f"{site}-bound", rng.choice(zones)), labelled], claims


def some_workload(rng, site, name, nodes, claims):
    rules = [
        {},
        {"affinity": apart(term(name, rng.choice([HOST, ZONE])))},
        {"topologySpreadConstraints": [spread(name)]},
        {"nodeSelector": {ZONE: rng.choice(nodes)["metadata"]["labels"][ZONE]}},
    ]
    pod = {"containers": requesting(rng.choice(["100m", "500m", "1"])), **rng.choice(rules)}
    if rng.random() < 0.5:
        names = [item["metadata"]["name"] for item in rng.sample(claims, rng.choice([1, 1, 2]))]
        return workload(name, rng.randint(1, 3), volumes=mounting(*names), **pod)
    templates = [
        claim(label, size=f"{rng.randint(1, 6)}Gi", storageClassName=f"{site}-{rng.choice(['local', 'made'])}")
        for label in ["data", "log"][: rng.randint(1, 2)]
    ]
    return stateful(name, rng.randint(1, 3), *templates, **pod)


def provision(plane):
    """Stands in for a driver of zonal disks and of file shares."""
    for item in plane.list("PersistentVolumeClaim"):
        metadata, spec = item["metadata"], item["spec"]
        host = metadata.get("annotations", {}).get("volume.kubernetes.io/selected-node")
        if not host or "volumeName" in spec:
            continue
        [mode], name = spec["accessModes"], f"pvc-{metadata['uid']}"
        owner = {key: metadata[key] for key in ("namespace", "name", "uid")}
        size = spec["resources"]["requests"]["storage"]
        zone = plane.get("Node", host)["metadata"]["labels"][ZONE]
        made = volume(name, zone, mode=mode, size=size, storageClassName=spec["storageClassName"], claimRef=owner)
        if mode == "ReadWriteMany":
            allowed = plane.get("storage.k8s.io/v1/StorageClass", spec["storageClassName"]).get("allowedTopologies")
            terms = [
                {"matchExpressions": [each | {"operator": "In"} for each in topology["matchLabelExpressions"]]}
                for topology in allowed or ()
            ]
            made["spec"]["nodeAffinity"] = {"required": {"nodeSelectorTerms": terms}} if terms else None
        plane.apply(made)
    time.sleep(0.2)


def schedule(plane, owner, ordinal, wish):
    """The node that the real scheduler gives a workload's pod, or None."""
    template, namespace = owner["spec"]["template"], owner["metadata"]["namespace"]
    name = f"{owner['metadata']['name']}-{ordinal}"
    spec = dict(template["spec"])
    if templates := owner["spec"].get("volumeClaimTemplates"):
        names = [f"{item['metadata']['name']}-{name}" for item in templates]
        for claim_name, item in zip(names, templates, strict=True):
            plane.create(claim() | {"metadata": {"name": claim_name, "namespace": namespace}, "spec": item["spec"]})
        spec["volumes"] = mounting(*names)
        yield  # claims reach the scheduler by another watch than pods do
    preference = {"weight": 1, "preference": {"matchExpressions": [{"key": HOST, "operator": "In", "values": [wish]}]}}
    spec["affinity"] = spec.get("affinity", {}) | {"nodeAffinity": {PREFERRED: [preference]}}
    metadata = {"name": name, "namespace": namespace, **template["metadata"]}
    plane.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    while True:
        yield
        found = plane.get("Pod", name, namespace)
        if "nodeName" in found["spec"]:
            return found["spec"]["nodeName"]
        if any(item.get("reason") == "Unschedulable" for item in found["status"].get("conditions", ())):
            return None


def some_cluster(seed):
    """What the cluster has, and the workloads to add."""
    rng, site = random.Random(seed), f"s{seed}"
    zones = ["a", "b", *rng.choices("abc", k=rng.randint(1, 3))]
    nodes = [site_node(site, index, zone, cpu=rng.choice("124")) for index, zone in enumerate(zones)]
    storage, claims = some_storage(rng, site, nodes)
    _, *workloads = at_site(site, [some_workload(rng, site, name, nodes, claims) for name in "abcd"])
    return at_site(site, [*nodes, *storage, *claims]), workloads


def replay(plane, project, dump, workloads):
    """Each pod's node in the plan, and on the real control plane. A pending pod has None."""
    project.write({"nodes.yaml": dump, "objects.yaml": workloads})
    objects = read_manifests([str(project.folder / "objects.yaml")])
    plan = plan_objects(objects, str(project.folder / "nodes.yaml"), server_of(kube_version(None).bundled))
    ours = [(manifest.name, node) for manifest, node in plan.placements]
    ours += [(outcome.manifest.name, None) for outcome in plan.outcomes if outcome.pending]
    by_name = {item["metadata"]["name"]: item for item in workloads}
    theirs = []
    for name, wish in ours:
        ordinal = sum(earlier == name for earlier, _ in theirs)
        theirs.append((name, (yield from schedule(plane, by_name[name], ordinal, wish or "any"))))
    return ours, theirs


@pytest.fixture(scope="module")
def replays(tmp_path_factory):
    clusters = {seed: some_cluster(seed) for seed in SEEDS}
    with ControlPlane(profile=ONLY_NODE_AFFINITY_SCORES, controllers=["persistentvolume-binder"]) as plane:
        create_all(plane, [item for dump, _ in clusters.values() for item in dump])
        scripts = {seed: replay(plane, Project(tmp_path_factory.mktemp("site")), *clusters[seed]) for seed in SEEDS}
        return run_together(scripts, lambda: provision(plane))


@pytest.mark.parametrize("seed", SEEDS)
def test_scheduler_allows_each_placement_and_no_more(replays, seed):
    ours, theirs = replays[seed]

    assert ours == theirs


def test_the_clusters_have_both_placed_and_pending_pods(replays):
    nodes = [node for _, theirs in replays.values() for _, node in theirs]

    assert len(SEEDS) < nodes.count(None) < len(nodes) / 2
