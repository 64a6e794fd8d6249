import pytest

from tests.plan.objects import THREE, autoscaler, on_port, owned_by, planned, stateful
from tests.support import ZONE, apart, pod, requesting, term, workload

SURGE = {"updateStrategy": {"rollingUpdate": {"maxSurge": "10%", "maxUnavailable": 0}}}
ON_DELETE = {"updateStrategy": {"type": "OnDelete"}}


def running(kind, owner, name, node, **fields):
    return pod(name, {"app": owner.partition("-")[0]}, owned_by(kind, owner), nodeName=node, **fields)


@pytest.mark.parametrize(
    ("spec", "containers", "update"),
    [
        ({}, on_port(), "completes"),
        (SURGE, on_port(), "stuck"),
        (SURGE, requesting(3), "stuck"),
        (SURGE, requesting(2), "completes"),
        (ON_DELETE, on_port(), None),
    ],
)
def test_a_daemon_sets_update_has_its_own_key(project, spec, containers, update):
    edge = workload(kind="DaemonSet", spec=spec, containers=containers)

    [outcome] = planned(project, THREE, edge, status=int(update == "stuck"))["workloads"]

    assert (outcome["rollout"], outcome["update"]) == (None, update)


def test_a_surge_pod_meets_the_port_of_the_running_pod_not_its_own(project):
    old = [running("DaemonSet", "web", f"web-{name}", name, containers=on_port(81)) for name in ("n1", "n2", "n3")]

    result = planned(project, THREE + old, workload(kind="DaemonSet", spec=SURGE, containers=on_port(80)), status=0)

    assert result["workloads"][0]["update"] == "completes"


@pytest.mark.parametrize(("partition", "update"), [(0, "stuck"), (2, "completes")])
def test_a_stateful_sets_new_pod_meets_the_rules_of_the_old_ones(project, partition, update):
    old = [
        running("StatefulSet", "db", f"db-{index}", f"n{index + 1}", affinity=apart(term("db", ZONE)))
        for index in range(3)
    ]
    db = stateful(
        "db", 2, spec={"updateStrategy": {"rollingUpdate": {"partition": partition}}}, nodeSelector={ZONE: "a"}
    )

    [outcome] = planned(project, THREE + old, db)["workloads"]

    assert (outcome["pending"], outcome["update"]) == (0, update)
    assert update == "completes" or "it stops at db-1" in outcome["reason"]


def test_a_rollout_is_played_at_the_size_that_the_autoscaler_has_reached(project):
    rule = apart(term("web"))
    old = [running("ReplicaSet", "web-5d4f", f"web-{name}", name, affinity=rule) for name in ("n1", "n2", "n3")]

    [outcome] = planned(project, THREE + old, workload(affinity=rule), autoscaler(1, 9), status=1)["workloads"]

    assert (outcome["scheduled"], outcome["rollout"]) == (1, "stuck")


@pytest.mark.parametrize(("most", "rules"), [(2, []), (3, ["rollout-deadlock", "rollout-stuck-when-scaled"])])
def test_a_rollout_that_sticks_only_at_the_maximum_is_a_warning(project, most, rules):
    result = planned(project, THREE, workload(affinity=apart(term("web"))), autoscaler(1, most), status=0)

    findings = project.json("check objects.yaml --nodes nodes.yaml")["findings"]
    assert [item["rule"].partition("/")[2] for item in findings if item["rule"].startswith("placement")] == rules
    assert ("once it is scaled to 3 pods" in str(result.get("warnings"))) == bool(rules)
