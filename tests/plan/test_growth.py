import pytest

from tests.plan.objects import autoscaler, budget, planned, pools, rolling
from tests.support import HOST, ZONE, apart, pod, requesting, spread, term, workload

IN_PLACE = rolling(maxSurge=0, maxUnavailable=1)


def test_a_pool_grows_only_as_far_as_pods_need(project):
    web = workload(replicas=5, spec=IN_PLACE, containers=requesting(2))

    result = planned(project, pools({"name": "p", "count": 1, "max": 9}), web, status=0)

    assert result["pools"] == [{"name": "p", "count": 1, "added": 2, "peak": 3, "max": 9}]
    assert result["workloads"][0]["nodes"] == {"p-1": 2, "p-2": 2, "p-3": 1}


def test_nodes_that_are_not_added_do_not_count_in_a_spread(project):
    web = workload(replicas=6, topologySpreadConstraints=[spread("web", HOST)])

    result = planned(project, pools({"count": 2, "max": 9}), web, status=0)

    assert "pools" not in result


def test_the_pool_and_zone_that_take_the_pod_grow_from_nothing(project):
    nodes = pools({"count": 1, "max": 5}, {"name": "gpu", "count": 0, "max": 4, "zones": ["a", "b"]})

    [job] = planned(project, nodes, pod("job", nodeSelector={ZONE: "b"}), status=0)["workloads"]

    assert job["nodes"] == {"gpu-2": 1}


@pytest.mark.parametrize("order", [1, -1])
def test_each_node_of_a_growing_pool_gets_its_daemon_pods_first(project, order):
    objects = [
        workload("agent", kind="DaemonSet", containers=requesting(1)),
        workload("web", 3, spec=IN_PLACE, containers=requesting(2)),
    ]

    result = planned(project, pools({"count": 1, "max": 9}), *objects[::order], status=0)

    assert [item["scheduled"] for item in result["workloads"]] == [3, 3]


def test_a_pod_that_would_not_fit_a_new_node_adds_none(project):
    objects = [workload("agent", kind="DaemonSet", containers=requesting(1)), workload(containers=requesting(4))]

    result = planned(project, pools({"name": "p", "count": 1, "max": 9}), *objects, status=1)

    assert "pools" not in result
    assert result["workloads"][0]["scheduled"] == 1
    assert "the pool p does not grow, as its new nodes have too little cpu" in result["workloads"][1]["reason"]


def test_what_an_update_an_autoscaler_or_a_drain_adds_is_only_the_peak(project):
    objects = [
        workload("agent", kind="DaemonSet"),
        workload(affinity=apart(term("web"))),
        autoscaler(2, 4),
        budget(maxUnavailable=1),
    ]

    result = planned(project, pools({"name": "p", "count": 2, "max": 9}), *objects, flags="--drain", status=0)

    assert result["pools"] == [{"name": "p", "count": 2, "added": 0, "peak": 4, "max": 9}]
    assert [item["scheduled"] for item in result["workloads"]] == [2, 2]
    assert result["drain"]["nodes"] == 2


def test_a_pool_grows_outside_a_lost_zone(project):
    nodes = pools({"count": 2, "max": 6, "zones": ["a", "b"]})
    web = workload(replicas=2, affinity=apart(term("web")))

    losses = planned(project, nodes, web, flags=f"--lose {ZONE}", status=0)["losses"]

    assert [loss["workloads"][0]["placedAgain"] for loss in losses] == [1, 1]


def test_a_max_below_the_count_is_refused_at_its_line(project):
    project.write({"nodes.yaml": "pools:\n- count: 3\n  max: 2\n  cpu: 1\n  memory: 1Gi", "web.yaml": workload()})

    assert "nodes.yaml:3" in project.run("plan web.yaml --nodes nodes.yaml", 2).stderr


def test_a_pending_pod_is_tried_again_once_another_has_made_the_pool_grow(project):
    """Only a zone's first node gets the daemon pod, which leaves no room there for the large one."""
    daemon = workload("agent", kind="DaemonSet", containers=requesting(3), affinity=apart(term("agent", ZONE)))
    large, small = pod("large", containers=requesting(3)), pod("small")

    result = planned(project, pools({"count": 0, "max": 2, "zones": ["a"]}), daemon, large, small)

    assert [item["nodes"] for item in result["workloads"]] == [{"pool1-1": 1}, {"pool1-2": 1}, {"pool1-1": 1}]


def test_a_lost_pod_is_tried_again_once_another_has_made_the_pool_grow(project):
    daemon = workload("agent", kind="DaemonSet", containers=requesting(3), affinity=apart(term("agent", ZONE)))
    nodes = pools({"name": "a", "count": 1, "cpu": 8, "zones": ["a"]}, {"count": 0, "max": 2, "zones": ["b"]})
    objects = [daemon, workload("large", spec=IN_PLACE, containers=requesting(3)), workload("small", spec=IN_PLACE)]

    [loss] = planned(project, nodes, *objects, flags=f"--lose {ZONE}=a")["losses"]

    assert [item["placedAgain"] for item in loss["workloads"][1:]] == [1, 1]
