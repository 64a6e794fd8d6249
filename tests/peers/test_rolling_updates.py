"""The updates of DaemonSets and StatefulSets, and those over a claim, on the real controllers."""

import pytest

from tests.peers.control_plane import ControlPlane
from tests.peers.side_by_side import at_site, create_all, site_node
from tests.plan.objects import claim, mounting, on_port, rolling, volume
from tests.support import ZONE, apart, near, requesting, term, workload

SURGE = {"updateStrategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}


def over_one_pods_claim(site, **fields):
    storage = [volume(site, mode="ReadWriteOncePod"), claim(mode="ReadWriteOncePod", volumeName=site)]
    return [*storage, workload(volumes=mounting("data"), **fields)]


UPDATES = {
    "daemon-port": [workload(kind="DaemonSet", containers=on_port())],
    "surge-port": [workload(kind="DaemonSet", spec=SURGE, containers=on_port())],
    "surge-room": [workload(kind="DaemonSet", spec=SURGE, containers=requesting(2))],
    "surge-no-room": [workload(kind="DaemonSet", spec=SURGE, containers=requesting(3))],
    "surge-apart": [workload(kind="DaemonSet", spec=SURGE, affinity=apart(term("web")))],
    "stateful-apart": [workload(replicas=3, kind="StatefulSet", affinity=apart(term("web", ZONE)))],
    "stateful-together": [workload(replicas=2, kind="StatefulSet", affinity=near(term("web")))],
    "one-pod": over_one_pods_claim("one-pod"),
    "one-pod-stops-first": over_one_pods_claim("one-pod-stops-first", spec=rolling(maxUnavailable=1)),
}


def cluster(site):
    return [site_node(site, index, zone) for index, zone in enumerate("abc")]


@pytest.fixture(scope="module")
def verdicts():
    change = {"spec": {"template": {"metadata": {"annotations": {"roll": "1"}}}}}
    with ControlPlane(controllers=["persistentvolume-binder"]) as plane:
        create_all(plane, [item for site in UPDATES for item in at_site(site, cluster(site) + UPDATES[site])])
        plane.settle()
        for site, objects in UPDATES.items():
            plane.patch(objects[-1]["kind"], "web", change, site)
        plane.settle()
        pods = {site: plane.list("Pod", site) for site in UPDATES}
    return {site: "completes" if all(map(is_updated, pods[site])) else "stuck" for site in UPDATES}


def is_updated(pod):
    return "roll" in pod["metadata"].get("annotations", {}) and pod["status"]["phase"] == "Running"


@pytest.mark.parametrize("site", UPDATES)
def test_an_update_ends_as_the_real_one_does(project, verdicts, site):
    project.write({"nodes.yaml": cluster(site), "objects.yaml": at_site(site, UPDATES[site])})

    [ours] = project.json("plan objects.yaml --nodes nodes.yaml", (0, 1))["workloads"]

    assert (ours["rollout"] or ours["update"]) == verdicts[site]
