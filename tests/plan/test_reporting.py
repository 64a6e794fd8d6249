import pytest

import templater
from tests.plan.objects import THREE, budget, claim, planned, pools, stateful
from tests.support import HOST, IMAGE, apart, pod_spec, requesting, term, workload

OPERATED = {
    "apiVersion": "db.example.com/v1",
    "kind": "Cluster",
    "metadata": {"name": "main"},
    "spec": {"instances": 3},
}
SLIP = IMAGE | {"placement": {"podAntiAffinity": {"hosts": {"mode": "required", "topology": "host"}}}}
LIMITED = workload(runtimeClassName="gvisor")


def cron_job(cpu, **spec):
    template = {"spec": pod_spec(containers=requesting(cpu), restartPolicy="Never")}
    spec = {"schedule": "0 3 * * *", "jobTemplate": {"spec": {"template": template}}, **spec}
    return {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "backup"}, "spec": spec}


@pytest.mark.parametrize(("job", "pending"), [(cron_job(1), 0), (cron_job(2), 1), (cron_job(2, suspend=True), 0)])
def test_a_cron_jobs_pod_must_fit_beside_all_the_others(project, job, pending):
    result = planned(project, THREE, job, workload(kind="DaemonSet", containers=requesting(3)), status=pending)

    assert [item["pending"] for item in result["workloads"]] == [pending, 0]


def test_host_for_node_is_reported_at_its_line_without_nodes(project):
    project.write({"web.yaml": SLIP})

    said = project.run("render web builtin:app -f web.yaml --set replicas=4 --strict", 1).stderr

    assert "web.yaml:" in said
    assert f"write {HOST}, which `placement` calls node" in said


@pytest.mark.parametrize(("labels", "count"), [({}, 1), ({"host": "a"}, 0)])
def test_the_nodes_say_whether_a_topology_exists(project, labels, count):
    web = workload(spec={"strategy": {"type": "Recreate"}}, affinity=apart(term("web", "host")))

    result = planned(project, pools({"count": 2, "labels": labels}), web, status=0)

    findings = project.json("check objects.yaml --nodes nodes.yaml")["findings"]
    assert [item["message"].endswith(f"write {HOST} for host") for item in findings] == [True] * count
    assert len(result.get("warnings", [])) == count


def test_a_note_fails_nothing(project):
    project.write({"nodes.yaml": THREE, "web.yaml": LIMITED})
    check = "check web.yaml --nodes nodes.yaml --strict"

    assert "note: Deployment/web: a RuntimeClass's" in project.run(check).stdout
    assert "::notice " in project.run(f"{check} --format github").stdout
    assert project.json(check) == {
        "findings": [],
        "notes": ["Deployment/web: a RuntimeClass's overhead and node selector are not modelled"],
    }
    assert templater.check([LIMITED], nodes="nodes.yaml") == []


@pytest.fixture
def fleet(project):
    environments = {"dev": {}, "prod": {"nodes": "nodes.yaml"}}
    objects = [stateful("web", 3, claim()), budget(maxUnavailable=1), OPERATED]
    project.write({"fleet.yaml": {"environments": environments, "releases": {"all": {"manifests": "all.yaml"}}}})
    project.write({"nodes.yaml": THREE, "all.yaml": objects})
    return project


def test_build_says_what_is_not_modelled(fleet):
    assert "note: Cluster/main: in prod, the pods that an operator makes are not counted" in fleet.run("build").stderr


def test_a_note_is_silenced_for_the_object_that_ignores_it(fleet):
    other = OPERATED | {"metadata": {"name": "other"}}
    releases = {"all": {"manifests": "all.yaml", "layers": ["quiet.yaml"]}}
    fleet.write({"fleet.yaml": {"environments": {"prod": {"nodes": "nodes.yaml"}}, "releases": releases}})
    ignore = {"*": ["api/no-schema"], "Cluster/main": ["placement/not-modelled"]}
    fleet.write({"all.yaml": [OPERATED, other], "quiet.yaml": {"templater": {"ignore": ignore}}})

    said = fleet.run("build").stderr

    assert "note: Cluster/other: " in said
    assert "Cluster/main" not in said


def test_an_environment_is_planned_as_its_tree_is(fleet):
    fleet.run("build")

    assert fleet.json("plan -e prod --drain") == fleet.json("plan rendered/prod --nodes nodes.yaml --drain")
    assert fleet.json("plan -e dev --nodes nodes.yaml") == fleet.json("plan -e prod")


def test_an_environment_in_trouble_is_still_shown(fleet):
    fleet.write({"all.yaml": workload(containers=requesting(9))})

    assert fleet.json("plan -e prod", 1)["workloads"][0]["pending"] == 1


@pytest.mark.parametrize(
    ("words", "said"),
    [("-e dev", "has no nodes"), ("all.yaml -e prod", "either manifests or -e"), ("all.yaml", "give --nodes")],
)
def test_plan_needs_one_input_and_nodes(fleet, words, said):
    assert said in fleet.run(f"plan {words}", 2).stderr


def test_the_page_marks_added_nodes_tied_pods_and_where_a_drain_stops(project):
    objects = [stateful("web", 3, claim(), affinity=apart(term("web"))), budget(minAvailable=3), cron_job(4)]
    planned(project, pools({"count": 2, "max": 4, "zones": ["a", "b"]}), *objects)

    page = project.run("plan objects.yaml --nodes nodes.yaml --drain --format html", 1).stdout

    assert page.count('<div class="node added" title="pool1-3, added') == 1
    assert page.count('<div class="node stop" title="pool1-1, the drain stops here') == 1
    assert page.count(", tied by a volume") == 3
