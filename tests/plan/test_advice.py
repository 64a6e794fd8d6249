"""Each fix that a plan suggests is applied, and the plan is made again."""

import re

import pytest

from tests.plan.objects import (
    THREE,
    budget,
    claim,
    local_class,
    mounting,
    on_port,
    planned,
    pools,
    rolling,
    stateful,
    storage_class,
    volume,
)
from tests.support import HOST, PREFERRED, ZONE, apart, near, node, pod, requesting, spread, term, workload

FOUR = [*THREE, node("n4", "a")]
CONTROL = {"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}
TEAM = {"key": "team", "effect": "NoSchedule"}
WITH_CONTROL = [*THREE[:2], node("n3", "c", taints=[CONTROL])]
APART = apart(term("web"))
RATHER_APART = {"podAntiAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term("web")}]}}
DISK = mounting("data")
LOCAL = [local_class(), volume("taken", claimRef={"name": "other"}), claim(storageClassName="local")]
BOUND_IN_A = [volume("disk", "a"), claim(volumeName="disk")]
ON_SSD = {"nodeSelector": {"disk": "ssd"}}
SMALL_C = [*THREE[:2], node("n3", "c", cpu="1")]
IN_C = {"nodeSelector": {ZONE: "c"}}


def web(replicas=1, **fields):
    """Its update needs no spare room, so that only its placement is in question."""
    return workload(replicas=replicas, spec={"strategy": {"type": "Recreate"}}, **fields)


def spread_out(replicas, key=ZONE, cpu=0, **fields):
    return web(replicas, containers=requesting(cpu), topologySpreadConstraints=[spread("web", key, **fields)])


def edge(surge, containers):
    bounds = {"maxSurge": surge, "maxUnavailable": 1 - surge}
    return workload(kind="DaemonSet", spec={"updateStrategy": {"rollingUpdate": bounds}}, containers=containers)


# The nodes and objects in trouble, and for each suggested fix, in order, the same with that fix applied.
CASES = {
    "tainted node in a spread": (
        [WITH_CONTROL, spread_out(5, HOST)],
        {
            f"set nodeTaintsPolicy: Honor on its spread over {HOST}": [
                WITH_CONTROL,
                spread_out(5, HOST, nodeTaintsPolicy="Honor"),
            ]
        },
    ),
    "too few domains": (
        [THREE, spread_out(4, minDomains=4)],
        {f"set minDomains: 1 on its spread over {ZONE}": [THREE, spread_out(4, minDomains=1)]},
    ),
    "full zone in a spread": (
        [SMALL_C, spread_out(3, cpu=2)],
        {
            "add a node with 2 cpu free": [[*SMALL_C, node("n4", "c", cpu="2")], spread_out(3, cpu=2)],
            "request less": [SMALL_C, spread_out(3, cpu=1)],
            "raise maxSkew": [SMALL_C, spread_out(3, cpu=2, maxSkew=2)],
            "use ScheduleAnyway": [SMALL_C, spread_out(3, cpu=2, whenUnsatisfiable="ScheduleAnyway")],
        },
    ),
    "slip in a spread": (
        [THREE, spread_out(2, "host")],
        {f"write {HOST} for host": [THREE, spread_out(2, HOST)]},
    ),
    "unknown label": (
        [THREE, spread_out(2, "rack")],
        {"label the nodes with rack": [[node("n1", labels={"rack": "1"})], spread_out(2, "rack")]},
    ),
    "anti-affinity beside the control plane": (
        [WITH_CONTROL, web(3, affinity=APART)],
        {
            "add a node": [[*WITH_CONTROL, node("n4")], web(3, affinity=APART)],
            "make the anti-affinity preferred": [WITH_CONTROL, web(3, affinity=RATHER_APART)],
        },
    ),
    "another's anti-affinity": (
        [THREE, workload("db", kind="DaemonSet", affinity=APART), web()],
        {
            "narrow the anti-affinity of DaemonSet/db": [
                THREE,
                workload("db", kind="DaemonSet", affinity=apart(term("db"))),
                web(),
            ],
        },
    ),
    "affinity": (
        [THREE, web(affinity=near(term("db")))],
        {
            "run a pod with app=db in a namespace that the rule covers": [
                THREE,
                web(affinity=near(term("db"))),
                workload("db"),
            ],
            "make the rule preferred": [
                THREE,
                web(affinity={"podAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term("db")}]}}),
            ],
        },
    ),
    "a taint that alone would not help": (
        [[node("n1", cpu="1", taints=[TEAM]), node("n2", unschedulable=True)], web(containers=requesting(2))],
        {"uncordon a node": [[node("n1", cpu="1", taints=[TEAM]), node("n2")], web(containers=requesting(2))]},
    ),
    "two faults": (
        [[node("n1", taints=[TEAM], unschedulable=True)], web()],
        {"uncordon a node; and tolerate team": [[node("n1", taints=[TEAM])], web(tolerations=[TEAM])]},
    ),
    "only a control plane": (
        [WITH_CONTROL[2:], web()],
        {f"tolerate {CONTROL['key']}": [WITH_CONTROL[2:], web(tolerations=[CONTROL])]},
    ),
    "node selector": (
        [THREE[:2], web(**IN_C)],
        {"label nodes to match": [[node("n1", "c")], web(**IN_C)], "relax the rule": [THREE[:2], web()]},
    ),
    "host port": (
        [THREE, web(4, containers=on_port())],
        {"add a node": [FOUR, web(4, containers=on_port())], "drop the host port": [THREE, web(4)]},
    ),
    "pool at its max": (
        [pools({"count": 1, "max": 2}), web(3, affinity=APART)],
        {
            "raise the max of the pool pool1 to add a node": [pools({"count": 1, "max": 3}), web(3, affinity=APART)],
            "make the anti-affinity preferred": [pools({"count": 1, "max": 2}), web(3, affinity=RATHER_APART)],
        },
    ),
    "tainted pool": (
        [pools({"count": 0, "max": 2, "taints": [TEAM]}), web()],
        {"tolerate team": [pools({"count": 0, "max": 2, "taints": [TEAM]}), web(tolerations=[TEAM])]},
    ),
    "volume in another zone": (
        [[node("n1", "a"), node("n2", "b", labels={"disk": "ssd"})], web(volumes=DISK, **ON_SSD), *BOUND_IN_A],
        {
            "label nodes to match": [
                [node("n1", "a", labels={"disk": "ssd"})],
                web(volumes=DISK, **ON_SSD),
                *BOUND_IN_A,
            ],
            "relax the rule": [THREE, web(volumes=DISK), *BOUND_IN_A],
        },
    ),
    "volume in no zone of the cluster": (
        [THREE, web(volumes=DISK), volume("disk", "z"), claim(volumeName="disk")],
        {"move the data of the claim data to a new volume": [THREE, web(volumes=DISK), claim()]},
    ),
    "no free volume": (
        [THREE, web(volumes=DISK), *LOCAL],
        {
            "add a PersistentVolume for the claim data": [
                THREE,
                web(volumes=DISK),
                *LOCAL,
                volume("new", storageClassName="local"),
            ]
        },
    ),
    "class for other zones": (
        [THREE, web(volumes=DISK), claim(storageClassName="ssd"), storage_class("ssd", zones=["z"])],
        {
            "add their zone to the allowedTopologies of that class": [
                THREE,
                web(volumes=DISK),
                claim(storageClassName="ssd"),
                storage_class("ssd", zones=["z", "a"]),
            ]
        },
    ),
    "claim for one pod": (
        [THREE, web(2, volumes=DISK), claim(mode="ReadWriteOncePod")],
        {
            "give each pod a claim of its own, as a StatefulSet does": [
                THREE,
                stateful("web", 2, claim(mode="ReadWriteOncePod")),
            ]
        },
    ),
    "rollout with no spare node": (
        [THREE, workload(replicas=3, affinity=APART)],
        {
            "set strategy.rollingUpdate.maxUnavailable: 1": [
                THREE,
                workload(replicas=3, spec=rolling(maxUnavailable=1), affinity=APART),
            ],
            "add a node": [FOUR, workload(replicas=3, affinity=APART)],
            "make the anti-affinity preferred": [THREE, workload(replicas=3, affinity=RATHER_APART)],
        },
    ),
    "rollout over one writer": (
        [FOUR, workload(volumes=DISK), claim()],
        {
            "set strategy.rollingUpdate.maxUnavailable: 1": [
                FOUR,
                workload(spec=rolling(maxUnavailable=1), volumes=DISK),
                claim(),
            ]
        },
    ),
    "replicas over one writer": (
        [FOUR, workload(replicas=2, volumes=DISK), claim()],
        {
            "give each pod a claim of its own, as a StatefulSet does": [FOUR, stateful("web", 2, claim())],
            "make the claim ReadWriteMany": [FOUR, workload(replicas=2, volumes=DISK), claim(mode="ReadWriteMany")],
        },
    ),
    "daemon surge": (
        [THREE, edge(1, on_port())],
        {
            "set updateStrategy.rollingUpdate to maxSurge: 0 and maxUnavailable: 1": [THREE, edge(0, on_port())],
            "drop the host port": [THREE, edge(1, requesting(1))],
        },
    ),
    "tight budget": (
        [THREE, web(3), budget(minAvailable=3)],
        {"give PodDisruptionBudget/web the limit maxUnavailable: 1": [THREE, web(3), budget(maxUnavailable=1)]},
    ),
    "two budgets": (
        [THREE, web(3), budget(maxUnavailable=1), budget(name="other", minAvailable=1)],
        {"keep one budget for these pods": [THREE, web(3), budget(maxUnavailable=1)]},
    ),
    "budget over a bare pod": (
        [THREE, pod("a", {"app": "web"}), budget(maxUnavailable=1)],
        {
            "give PodDisruptionBudget/web a whole number as minAvailable": [
                THREE,
                pod("a", {"app": "web"}),
                budget(minAvailable=0),
            ],
            "narrow its selector": [THREE, pod("a", {"app": "web"}), budget("db", maxUnavailable=1)],
        },
    ),
    "drain under a spread": (
        [THREE, spread_out(6), budget(maxUnavailable=1)],
        {
            f"set nodeTaintsPolicy: Honor on its spread over {ZONE}": [
                THREE,
                spread_out(6, nodeTaintsPolicy="Honor"),
                budget(maxUnavailable=1),
            ],
            "give PodDisruptionBudget/web the limit maxUnavailable: 2": [
                THREE,
                spread_out(6),
                budget(maxUnavailable=2),
            ],
        },
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_every_suggested_fix_works(project, name):
    broken, fixed = CASES[name]

    result = planned(project, *broken, flags="--drain", status=1)

    reason = next(item["reason"] for item in (*result["workloads"], result["drain"]) if item["reason"])
    assert re.split("[;,] or ", reason.partition("To fix it, ")[2]) == list(fixed)
    for inputs in fixed.values():
        planned(project, *inputs, flags="--drain", status=0)
