"""What holds for any plan, on seeded clusters that grow and have volumes."""

import random

import pytest

from tests.peers.clusters import APPS, TAINT, some_workload
from tests.plan.objects import autoscaler, budget, claim, mounting, planned, pools, stateful
from tests.support import ZONE, requesting, workload


def some_input(rng):
    nodes = pools(
        {"count": rng.randint(1, 3), "max": rng.randint(3, 7), "zones": ["a", "b", "c"], "cpu": 2},
        {"count": 0, "max": 3, "zones": ["a"], "labels": {"pool": "x"}, "taints": rng.choice([[], [TAINT]])},
    )
    objects = [
        *(some_workload(rng, name) for name in APPS),
        workload("agent", kind="DaemonSet", containers=requesting("300m")),
        workload("writer", volumes=mounting("data")),
        stateful("db", rng.randint(1, 4), claim(), containers=requesting("500m")),
        claim(mode=rng.choice(["ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany"])),
        budget(rng.choice([*APPS, "db"]), maxUnavailable=1),
    ]
    rng.shuffle(objects)
    return nodes, objects


def down(result):
    return [[item["down"] for item in loss["workloads"]] for loss in result["losses"]]


@pytest.mark.parametrize("seed", range(25))
def test_one_question_leaves_no_trace_in_the_answer_to_another(project, seed):
    nodes, objects = some_input(random.Random(seed))
    least = next(
        item["spec"]["replicas"] for item in objects if item["metadata"]["name"] == "a" and item["kind"] == "Deployment"
    )
    scaler = autoscaler(least, 20, "a")

    alone = planned(project, nodes, *objects, flags=f"--lose {ZONE}")
    after_others = planned(project, nodes, *objects, scaler, flags=f"--lose {ZONE} --drain")

    assert after_others["workloads"] == alone["workloads"]
    assert down(after_others) == down(alone)
    assert all("To fix it" in item["reason"] for item in alone["workloads"] if item["pending"])
