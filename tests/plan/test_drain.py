import pytest

from tests.plan.objects import THREE, budget, claim, owned_by, planned, rolling, stateful
from tests.support import HOST, apart, node, pod, requesting, spread, term, workload

ONE = budget(maxUnavailable=1)
ON_N2 = {"nodeSelector": {HOST: "n2"}}


def web(replicas, **fields):
    return workload(replicas=replicas, spec=rolling(maxUnavailable=1), **fields)


@pytest.mark.parametrize(
    ("objects", "stopped_at", "why"),
    [
        ([web(3, affinity=apart(term("web"))), ONE], None, None),
        ([web(4, affinity=apart(term("web"))), ONE], "n1", "has 1 pod pending"),
        ([web(2, **ON_N2)], None, None),
        ([web(2, **ON_N2), ONE], "n2", "1 are being drained"),
        ([web(2, **ON_N2), budget(maxUnavailable="51%")], None, None),
        ([web(2, **ON_N2, tolerations=[{"operator": "Exists"}]), ONE], None, None),
        ([web(3), budget(minAvailable="67%")], "n1", "it needs 3 ready pods, and has 3"),
        ([web(3), budget()], "n1", "it has no limit"),
        ([web(3), ONE, budget(name="other", minAvailable=1)], "n1", "more than one budget"),
        ([web(6, topologySpreadConstraints=[spread("web")]), ONE], "n1", "topology spread"),
        ([web(6, topologySpreadConstraints=[spread("web", nodeTaintsPolicy="Honor")]), ONE], None, None),
        ([stateful("web", 6, claim()), ONE], "n1", "claim data-web-0, which is in the zone a"),
        ([stateful("web", 6), ONE], None, None),
        ([workload(kind="DaemonSet"), budget(minAvailable=3)], None, None),
        ([pod("a", {"app": "web"}), ONE], "n1", "needs a number of replicas"),
    ],
)
def test_a_drain_names_the_first_node_that_cannot_be_emptied(project, objects, stopped_at, why):
    result = planned(project, THREE, *objects, flags="--drain", status=int(bool(stopped_at)))

    assert result["drain"]["stoppedAt"] == stopped_at
    assert why in result["drain"]["reason"] if why else result["drain"]["emptied"] == 3
    assert result["workloads"] == planned(project, THREE, *objects)["workloads"]


@pytest.mark.parametrize(("spare_cpu", "stopped_at"), [("4", None), ("1", "n1")])
@pytest.mark.parametrize("dump_is_input", [False, True])
def test_running_pods_of_other_workloads_move_under_their_budgets(project, spare_cpu, stopped_at, dump_is_input):
    running = [
        pod(name, {"app": "dns"}, owned_by("ReplicaSet", "dns-1"), nodeName="n1", containers=requesting("1500m"))
        for name in ("a", "b")
    ]
    daemon = pod("agent", {"app": "agent"}, owned_by("DaemonSet", "agent"), nodeName="n1")
    dump = [
        node("n1"),
        node("n2", cpu=spare_cpu),
        *running,
        daemon,
        budget("dns", maxUnavailable=1),
        budget("agent", minAvailable=1),
    ]

    result = planned(project, dump, *(dump if dump_is_input else [workload()]), flags="--drain")

    assert result["drain"]["stoppedAt"] == stopped_at


def test_the_inputs_budget_replaces_the_clusters(project):
    assert (
        planned(project, [*THREE, budget(minAvailable=3)], web(3), ONE, flags="--drain", status=0)["drain"]["emptied"]
        == 3
    )


def test_a_pod_that_does_not_come_back_is_a_warning(project):
    [warning] = planned(project, THREE, pod("once"), flags="--drain", status=0)["warnings"]

    assert warning.endswith("after the drain than before it: Pod/once")
