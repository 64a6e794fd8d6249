import random
import time
from collections import Counter

import pytest

from templater.checks.api.server import server_of
from templater.kube.inputs import read_manifests
from templater.kube.schemas import kube_version
from templater.pipeline.planning import plan_objects
from tests.peers.clusters import APPS, ONLY_NODE_AFFINITY_SCORES, some_nodes, some_workload, tight_rollout
from tests.peers.control_plane import ControlPlane
from tests.support import HOST, PREFERRED, ROOT, node, workload


@pytest.fixture(scope="module")
def steerable():
    """A scheduler that puts a pod on its preferred node exactly when the filters allow that node."""
    with ControlPlane(profile=ONLY_NODE_AFFINITY_SCORES) as running:
        running.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "other"}})
        yield running


def schedule(plane, deployment, name, wish):
    """The node that the real scheduler gives one more pod of a Deployment, or None."""
    template, namespace = deployment["spec"]["template"], deployment["metadata"]["namespace"]
    affinity = template["spec"]["affinity"]
    preference = {"weight": 1, "preference": {"matchExpressions": [{"key": HOST, "operator": "In", "values": [wish]}]}}
    spec = template["spec"] | {
        "affinity": affinity | {"nodeAffinity": affinity.get("nodeAffinity", {}) | {PREFERRED: [preference]}}
    }
    metadata = {"name": name, "namespace": namespace, **template["metadata"]}
    plane.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    for _ in range(3000):
        found = plane.get("Pod", name, namespace)
        if "nodeName" in found["spec"] or found["status"].get("conditions"):
            return found["spec"].get("nodeName")
        time.sleep(0.01)
    raise TimeoutError(name)


@pytest.mark.parametrize("seed", range(80))
def test_scheduler_allows_each_placement_and_no_more(project, steerable, seed):
    rng = random.Random(seed)
    nodes, workloads = some_nodes(rng), {name: some_workload(rng, name) for name in APPS}
    project.write({"nodes.yaml": nodes, "objects.yaml": list(workloads.values())})
    plan = plan_objects(read_manifests(["objects.yaml"]), "nodes.yaml", server_of(kube_version(None).bundled))

    steerable.load(nodes, [])
    time.sleep(0.3)  # Nodes reach the scheduler by another watch than Pods do

    for number, (manifest, wish) in enumerate(plan.placements):
        assert schedule(steerable, workloads[manifest.name], f"pod-{number}", wish) == wish
    for outcome in plan.outcomes:
        if outcome.pending:
            assert schedule(steerable, workloads[outcome.manifest.name], outcome.manifest.name, "any") is None


@pytest.mark.parametrize("seed", range(24))
def test_counts_and_rollouts_equal_the_controllers(project, plane, seed):
    nodes, workloads = tight_rollout(random.Random(seed))
    project.write({"nodes.yaml": nodes, "objects.yaml": workloads})

    [theirs] = plane.observe(nodes, workloads).values()

    in_trouble = bool(theirs["pending"]) or theirs["rollout"] == "stuck"
    [ours] = project.json("plan objects.yaml --nodes nodes.yaml", status=int(in_trouble))["workloads"]
    assert {key: ours[key] for key in theirs} == theirs


def test_majority_on_spot_lands_as_its_quotas_say(project, plane):
    kinds = {f"n{index}": "spot" if index < 3 else "on-demand" for index in range(6)}
    nodes = [
        node(name, f"z{index % 3}", labels={"karpenter.sh/capacity-type": kinds[name]})
        for index, name in enumerate(kinds)
    ]
    annotations = {"templater/placement-policy": "mostly-spot"}
    project.write({"web.yaml": workload("web", 7) | {"metadata": {"name": "web", "annotations": annotations}}})

    plane.load(nodes, project.json(f"mutate web.yaml --policy {ROOT}/policies/mostly-spot.yaml")["items"])

    assert Counter(kinds[item["spec"]["nodeName"]] for item in plane.list("Pod")) == {"spot": 4, "on-demand": 3}
