import pytest

import templater
from tests.support import REQUIRED, ZONE, apart, near, node, pod, spread, term, workload


def rules(*objects, **options):
    return [finding.rule.removeprefix("placement/") for finding in templater.check(objects, **options)]


def on_nodes(*terms, **fields):
    made = [
        {"matchExpressions": [{"key": "a", "operator": op, "values": values} for op, values in item]} for item in terms
    ]
    return workload(affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": made}}}, **fields)


def service(selector, **metadata):
    spec = {"selector": selector, "ports": [{"port": 80}]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a", **metadata}, "spec": spec}


def budget(name="a", **limits):
    spec = {"selector": {"matchLabels": {"app": "web"}}, **limits}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": spec}


def autoscaler(least):
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "minReplicas": least,
        "maxReplicas": 9,
        "metrics": [
            {"type": "Pods", "pods": {"metric": {"name": "a"}, "target": {"type": "AverageValue", "averageValue": 1}}}
        ],
    }
    return {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "web"},
        "spec": spec,
    }


IGNORING = {"templater/ignore": "api/invalid, placement/selector-matches-nothing"}
REPELLING = apart(term("web"))
CASES = {
    "unsatisfiable": [
        [on_nodes([("In", ["x"]), ("In", ["y"])])],
        [on_nodes([("Gt", ["4"]), ("Lt", ["5"])])],
        [on_nodes([("DoesNotExist", [])], nodeSelector={"a": "x"})],
        [workload(affinity=near(term("db")) | apart(term("db", ZONE))), workload("db")],
        [workload(affinity=near(term("db"), term("web"))), workload("db")],
    ],
    "selector-matches-nothing": [
        [workload(affinity=apart(term("wbe")))],
        [workload(topologySpreadConstraints=[spread("wbe")])],
        [workload(), service({"app": "web"}, namespace="other")],
        [budget()],
    ],
    "rollout-deadlock": [
        [workload(replicas=3, affinity=REPELLING)],
        [workload(replicas=None, affinity=REPELLING), autoscaler(2)],
    ],
    "budget-blocks-drain": [
        [workload(replicas=3), budget()],
        [workload(replicas=2), budget(minAvailable="51%")],
        [workload(), budget(maxUnavailable=0)],
    ],
    "deprecated-label": [[workload(affinity=near(term("web", "failure-domain.beta.kubernetes.io/zone")))]],
    "legacy-annotation": [[pod("a", metadata={"annotations": {"scheduler.alpha.kubernetes.io/affinity": "{}"}})]],
}


@pytest.mark.parametrize(("rule", "objects"), [(rule, objects) for rule, cases in CASES.items() for objects in cases])
def test_mistake_is_found(rule, objects):
    assert rules(*objects) == [rule]


@pytest.mark.parametrize(
    "objects",
    [
        [on_nodes([("In", ["x"]), ("NotIn", ["x"])], [("Gt", ["4"]), ("Lt", ["6"])])],
        [workload(replicas=4, affinity=near(term("web", ZONE)) | REPELLING)],
        [workload(replicas=3, affinity=apart(term("web", matchLabelKeys=["pod-template-hash"])))],
        [workload(replicas=3, affinity=REPELLING, spec={"strategy": {"type": "Recreate"}})],
        [workload("db", kind="StatefulSet"), service({"statefulset.kubernetes.io/pod-name": "db-0"})],
        [service({"app": "elsewhere"}, annotations=IGNORING)],
        [workload(replicas=None), autoscaler(3), budget(minAvailable=2)],
        [workload(affinity=near(term("db", namespaceSelector={}))), pod("db", {"app": "db"}, {"namespace": "other"})],
    ],
)
def test_sound_placement_is_quiet(objects):
    assert rules(*objects) == []


def test_two_budgets_on_one_pod_block_a_drain():
    assert (
        rules(workload(replicas=3), budget("a", maxUnavailable=1), budget("b", maxUnavailable=1))
        == ["budget-blocks-drain"] * 2
    )


@pytest.mark.parametrize(
    ("count", "found"), [(2, ["rollout-deadlock", "pending"]), (3, ["rollout-deadlock", "rollout-stuck"]), (4, [])]
)
def test_nodes_turn_the_deadlock_warning_into_an_answer(project, count, found):
    project.write({"nodes.yaml": [node(f"n{index}") for index in range(count)]})

    assert rules(workload(replicas=3, affinity=REPELLING), nodes="nodes.yaml") == found
