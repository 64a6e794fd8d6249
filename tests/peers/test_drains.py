"""Drains through the real eviction API and disruption controller, planned from what kubectl dumps."""

import json
import subprocess

import pytest

from tests.peers.control_plane import ApiError, ControlPlane
from tests.peers.side_by_side import SITE, at_site, create_all, on_node, run_together, site_node
from tests.plan.objects import budget, claim, rolling, stateful, volume
from tests.support import HOST, apart, near, requesting, spread, term, workload

CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
ONE = budget(maxUnavailable=1)
APART = apart(term("web"))


def web(replicas, name="web", **fields):
    return workload(name, replicas, spec=rolling(maxUnavailable="100%"), **fields)


def with_disks(site, zones):
    """A StatefulSet whose pods have their volumes in these zones."""
    disks = [volume(f"{site}-{index}", f"{site}-{zone}") for index, zone in enumerate(zones)]
    claims = [claim(f"data-web-{index}", volumeName=f"{site}-{index}") for index in range(len(zones))]
    return [*disks, *claims, stateful("web", len(zones), claim(), spec={"podManagementPolicy": "Parallel"})]


def pinned(site, index, replicas=2, **fields):
    return web(replicas, nodeSelector=on_node(site, index), **fields)


# Each runs on three nodes in three zones, and ends alike however the scheduler breaks its ties.
DRAINS = {
    "one-a-node": lambda site: [web(3, affinity=APART), ONE],
    "one-pending-already": lambda site: [web(4, affinity=APART), ONE],
    "one-pending-and-one-more": lambda site: [web(4, affinity=APART), budget(maxUnavailable=2)],
    "all-needed": lambda site: [web(3, affinity=APART), budget(minAvailable=3)],
    "share-rounds-up-to-all": lambda site: [web(3, affinity=APART), budget(minAvailable="67%")],
    "share-leaves-one": lambda site: [web(3, affinity=APART), budget(minAvailable="66%")],
    "no-limit": lambda site: [web(3, affinity=APART), budget()],
    "two-budgets": lambda site: [pinned(site, 1, 1), ONE, budget(name="other", minAvailable=0)],
    "no-budget": lambda site: [pinned(site, 1)],
    "pinned": lambda site: [pinned(site, 2), ONE],
    "pinned-share-rounds-up": lambda site: [pinned(site, 1), budget(maxUnavailable="51%")],
    "tolerates-the-cordon": lambda site: [pinned(site, 0, tolerations=[{"operator": "Exists"}]), ONE],
    "spread": lambda site: [web(6, topologySpreadConstraints=[spread("web")]), ONE],
    "spread-honours-taints": lambda site: [
        web(6, topologySpreadConstraints=[spread("web", HOST, nodeTaintsPolicy="Honor")]),
        ONE,
    ],
    "no-room": lambda site: [web(6, containers=requesting(2)), ONE],
    "room-for-one": lambda site: [web(6, containers=requesting(2)), budget(maxUnavailable=2)],
    "disk-in-each-zone": lambda site: [*with_disks(site, "abc"), ONE],
    "two-disks-in-a-zone": lambda site: [*with_disks(site, "abb"), ONE],
    "daemons-stay": lambda site: [workload(kind="DaemonSet"), budget(minAvailable=3)],
    "daemons-count-as-ready": lambda site: [
        workload("agent", kind="DaemonSet", labels={"app": "web", "is": "agent"}),
        pinned(site, 0, labels={"app": "web", "is": "web"}),
        budget(minAvailable=3),
    ],
    "daemons-have-no-scale": lambda site: [
        workload("agent", kind="DaemonSet", labels={"app": "web", "is": "agent"}),
        pinned(site, 1, 1, labels={"app": "web", "is": "web"}),
        ONE,
    ],
    "two-workloads-one-budget": lambda site: (
        [pinned(site, 1, 1, name=name, labels={"app": "web", "is": name}) for name in "ab"] + [ONE]
    ),
    "follows-a-pinned-pod": lambda site: [pinned(site, 2, 1, name="db"), web(2, affinity=near(term("db"))), ONE],
}


def is_current(plane, site):
    """Whether the disruption controller has caught up with the pods. One that cannot count them says so."""
    pods = [pod for pod in plane.list("Pod", site) if pod["metadata"]["labels"]["app"] == "web"]
    ready = sum(pod["status"]["phase"] == "Running" for pod in pods)
    statuses = [item["status"] for item in plane.list("policy/v1/PodDisruptionBudget", site)]
    # Of two budgets over one pod the controller updates only one, and the server heeds neither.
    return len(statuses) > 1 or all(
        any(condition["reason"] == "SyncFailed" for condition in status.get("conditions", ()))
        or (status["currentHealthy"] == ready and not status.get("disruptedPods"))
        for status in statuses
    )


def evict(plane, site, name):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    try:
        plane.call("POST", "Pod", site, f"/{name}/eviction", eviction)
    except ApiError as error:
        if error.status == 429 or "more than one PodDisruptionBudget" in str(error):
            return False
        raise
    return True


def drain(plane, site, nodes):
    """As `kubectl drain --ignore-daemonsets` and `uncordon` of each node. Returns the one that stays occupied."""
    for name in nodes:
        # The taint is the node controller's work, which would also find these nodes dead.
        plane.patch("Node", name, {"spec": {"unschedulable": True, "taints": [CORDON]}})
        pods = [pod for pod in plane.list("Pod", site) if pod["spec"].get("nodeName") == name]
        left = [pod["metadata"]["name"] for pod in pods if pod["metadata"]["ownerReferences"][0]["kind"] != "DaemonSet"]
        while left:
            while not is_current(plane, site):
                yield
            refused = [pod for pod in left if not evict(plane, site, pod)]
            if refused == left:
                return name
            left = refused
            yield
        plane.patch("Node", name, {"spec": {"unschedulable": False, "taints": None}})
        yield
    return None


def dumped(plane):
    command = [
        "kubectl",
        f"--kubeconfig={plane.kubeconfig}",
        f"--cache-dir={plane.kubeconfig.parent}/cache",
        "get",
        "nodes,ns,pods,pv,pvc,sc,pdb",
        "-A",
        "-o",
        "json",
    ]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["items"]


@pytest.fixture(scope="module")
def real():
    """The dump of the clusters before their drains, and the node at which each stopped."""
    with ControlPlane(controllers=["disruption", "persistentvolume-binder"]) as plane:
        nodes = {site: [site_node(site, index, zone) for index, zone in enumerate("abc")] for site in DRAINS}
        create_all(plane, [item for site in DRAINS for item in at_site(site, nodes[site] + DRAINS[site](site))])
        plane.settle()
        dump = dumped(plane)
        drains = {site: drain(plane, site, [item["metadata"]["name"] for item in nodes[site]]) for site in DRAINS}
        return dump, run_together(drains, plane.settle)


@pytest.mark.parametrize("site", DRAINS)
def test_a_drain_stops_where_the_real_one_does(project, real, site):
    dump, stopped_at = real
    own = [item for item in dump if item["kind"] != "Node" or item["metadata"]["labels"][SITE] == site]
    own = [item for item in own if item["metadata"].get("namespace", site) == site]
    workloads = [item for item in at_site(site, DRAINS[site](site)) if item["apiVersion"] == "apps/v1"]
    project.write({"nodes.yaml": own, "objects.yaml": workloads})

    ours = project.json("plan objects.yaml --nodes nodes.yaml --drain", (0, 1))["drain"]

    assert ours["stoppedAt"] == stopped_at[site]


def test_some_drains_stop_and_some_finish(real):
    _, stopped_at = real

    assert 8 <= list(stopped_at.values()).count(None) <= len(DRAINS) - 8
