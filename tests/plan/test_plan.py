import pytest

from templater import TemplaterError
from templater.checks.api.server import server_of
from templater.kube.inputs import read_manifests
from templater.kube.resources import pod_requests
from templater.kube.schemas import kube_version
from templater.pipeline.planning import plan_objects
from templater.plan.page import as_html
from tests.plan.objects import THREE, rolling
from tests.support import PREFERRED, ZONE, apart, near, node, pod, requesting, spread, term, workload

TAINT = {"key": "team", "effect": "NoSchedule"}


def plan(project, nodes, *objects, lose=None):
    project.write({"nodes.yaml": nodes, "objects.yaml": list(objects)})
    return plan_objects(read_manifests(["objects.yaml"]), "nodes.yaml", server_of(kube_version(None).bundled), lose)


@pytest.mark.parametrize(
    ("nodes", "objects", "counts", "why"),
    [
        (THREE, [workload(replicas=4, affinity=apart(term("web")))], (3, 1), "pod anti-affinity"),
        (THREE, [workload("db", 3, affinity=apart(term("web"))), workload()], (0, 1), "anti-affinity of Deployment/db"),
        (THREE, [workload(affinity=near(term("db")))], (0, 1), "no pod with app=db"),
        (THREE, [workload(replicas=4, containers=requesting(3))], (3, 1), "too little cpu"),
        (THREE, [workload(nodeSelector={"disk": "ssd"})], (0, 1), "disk=ssd"),
        (
            [node("n1", taints=[TAINT]), node("n2", unschedulable=True)],
            [workload()],
            (0, 1),
            "1 are cordoned; 1 have the taint",
        ),
        (
            [*THREE[:2], node("n3", "c", taints=[TAINT])],
            [workload(replicas=5, topologySpreadConstraints=[spread("web")])],
            (2, 3),
            "spread",
        ),
        (THREE, [workload(replicas=5, kind="StatefulSet", affinity=apart(term("web")))], (3, 2), "web-3 fits nowhere"),
        (
            [node("n1", unschedulable=True), node("n2", taints=[TAINT]), node("n3", cpu="1")],
            [workload(kind="DaemonSet", containers=requesting(2))],
            (1, 1),
            "of 1 node, 1 have too little cpu",
        ),
    ],
)
def test_pending_pods_say_why(project, nodes, objects, counts, why):
    outcome = plan(project, nodes, *objects).outcomes[-1]

    assert (outcome.scheduled, outcome.pending) == counts
    assert why in outcome.reason.why


def test_a_pending_pod_is_tried_again_when_its_target_lands(project):
    web, db = plan(project, THREE, workload(replicas=2, affinity=near(term("db"))), workload("db")).outcomes

    assert web.nodes == dict.fromkeys(db.nodes, 2)


def test_preferred_rules_beat_free_room(project):
    nodes = [node("n1", "a", cpu="64"), node("n2", "b")]
    liking = {"podAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term("db")}]}}

    outcomes = plan(
        project, nodes, pod("db", {"app": "db"}, nodeName="n2"), workload(affinity=liking), workload("other")
    ).outcomes

    assert [outcome.nodes for outcome in outcomes] == [{"n2": 1}, {"n2": 1}, {"n1": 1}]


@pytest.mark.parametrize(
    ("spec", "fields", "rollout"),
    [
        ({}, {}, "stuck"),
        (rolling(maxUnavailable="34%"), {}, "completes"),
        (rolling(maxSurge=0, maxUnavailable="10%"), {}, "completes"),
        ({"strategy": {"type": "Recreate"}}, {}, "completes"),
        ({}, {"matchLabelKeys": ["pod-template-hash"]}, "completes"),
    ],
)
def test_rollout_with_no_spare_node(project, spec, fields, rollout):
    [outcome] = plan(project, THREE, workload(replicas=3, spec=spec, affinity=apart(term("web", **fields)))).outcomes

    assert outcome.rollout == rollout


def test_a_rollout_starts_from_the_running_pods_with_their_own_rules(project):
    owned = {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d4f", "uid": "1"}]}
    old = [
        pod(f"web-{name}", {"app": "web"}, owned, nodeName=name, affinity=apart(term("web")))
        for name in ("n1", "n2", "n3")
    ]

    [outcome] = plan(project, THREE + old, workload(replicas=3)).outcomes

    assert (outcome.scheduled, outcome.rollout) == (3, "stuck")
    assert "the old Deployment/web" in outcome.reason.why


def test_a_count_below_zero_plans_no_pods_even_if_its_error_is_ignored(project):
    ignoring = {"metadata": {"name": "web", "annotations": {"templater/ignore": "api/invalid"}}}

    assert plan(project, THREE, workload(replicas=-1) | ignoring).outcomes[0][1:3] == (0, 0)


def test_finished_pods_take_no_room(project):
    done = pod("done", nodeName="n1", containers=requesting(4)) | {"status": {"phase": "Succeeded"}}

    assert not plan(project, [node("n1"), done], pod("new", containers=requesting(4))).in_trouble


def test_an_autoscalers_minimum_is_planned_and_its_maximum_tried(project):
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "minReplicas": 2,
        "maxReplicas": 9,
    }
    scaler = {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "a"},
        "spec": spec,
    }

    result = plan(project, THREE, workload(containers=requesting(3)), scaler)

    assert result.outcomes[0].scheduled == 2
    assert "only 3 of its autoscaler's maximum of 9" in result.warnings[0]


def test_a_lost_zone_still_counts_for_a_required_spread(project):
    strict = workload("a", 3, topologySpreadConstraints=[spread("a")])
    honouring = workload("b", 3, topologySpreadConstraints=[spread("b", nodeTaintsPolicy="Honor")])

    losses = plan(project, THREE, strict, honouring, lose=ZONE).losses

    assert [[hit[1:4] for hit in loss.damage] for loss in losses] == [[(2, 0, 1), (2, 1, 0)]] * 3


def test_a_sketch_deals_its_nodes_over_its_zones(project):
    sketch = "pools: [{count: 3, zones: [a, b], cpu: 1, memory: 1Gi, taints: ['a=b:PreferNoSchedule']}]"

    assert [item.labels[ZONE] for item in plan(project, sketch, workload()).nodes] == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("nodes", "objects", "words"),
    [
        ("pools:\n  - {count: 1, cpus: 1}", [workload()], r"nodes\.yaml:2: unknown key"),
        ("pools:\n  - {count: 1, cpu: 1, memory: 1GB}", [workload()], r"nodes\.yaml:2: .* quantity"),
        ([pod("a")], [workload()], "no nodes"),
        (THREE, [workload(spec={"affinity": {}})], "would refuse"),
        (THREE, [workload(), workload()], "in the input twice"),
        (THREE, [workload(replicas=10**9)], "limit of 500,000 pods"),
    ],
)
def test_bad_input_is_refused(project, nodes, objects, words):
    with pytest.raises(TemplaterError, match=words):
        plan(project, nodes, *objects)


def test_what_is_not_modelled_is_noted(project):
    claiming = workload(volumes=[{"name": "a", "persistentVolumeClaim": {"claimName": "a"}}])

    assert list(map(str, plan(project, THREE, claiming).notes)) == [
        "these claims are in neither input, so their volumes tie no pod to a zone or node: a"
    ]


def test_sidecars_add_to_the_main_containers_and_to_later_init_containers():
    def cpu(amount, **fields):
        return {"resources": {"limits": {"cpu": amount}}, **fields}

    spec = {"containers": [cpu(1)], "initContainers": [cpu(4), cpu(2, restartPolicy="Always"), cpu(3)]}

    assert pod_requests(spec)["cpu"] == 5 * 10**9


def test_names_stay_text_on_the_page(project):
    page = as_html(plan(project, [node("n1", '"><script>x')], workload()))

    assert "<script>x" not in page
    assert "&lt;script&gt;x" in page
