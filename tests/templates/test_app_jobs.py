import re

import pytest

import templater
from tests.support import IMAGE

MIGRATE = {"jobs": {"migrate": {"args": ["migrate"]}}}


def made(kind, *layers, name="web"):
    return [item for item in templater.render("builtin:app", IMAGE, *layers, name=name) if item["kind"] == kind]


def job_pod(*layers):
    [job] = made("Job", *layers)
    return job["spec"]["template"]


def test_a_job_has_the_main_pods_surroundings_and_nothing_that_only_a_server_needs():
    values = {
        "kind": "StatefulSet",
        "ports": {"http": 80},
        "probes": {"liveness": {"tcpSocket": {"port": 80}}},
        "lifecycle": {"preStop": {"sleep": {"seconds": 5}}},
        "config": {"LEVEL": "info"},
        "volumes": {"cache": {"mountPath": "/cache", "emptyDir": {}}},
        "volumeClaims": {"data": {"mountPath": "/data", "size": "1Gi"}},
        "sidecars": {"proxy": {"image": "proxy:1"}},
        "initContainers": {"wait": {"image": "wait:1"}},
        "serviceAccount": {"name": "shop"},
        "nodeSelector": {"disk": "ssd"},
        "podSpec": {"priorityClassName": "high", "readinessGates": [{"conditionType": "a.example/ready"}]},
        "placement": {
            "nodeAffinity": {"pool": {"key": "pool", "in": ["a"]}},
            "spread": {"zones": {"topology": "zone"}},
            "tolerations": {"spot": {"key": "spot", "operator": "Exists"}},
        },
    }
    main = made("StatefulSet", values)[0]["spec"]["template"]["spec"]

    assert job_pod(values, MIGRATE)["spec"] == {
        "restartPolicy": "Never",
        "containers": [
            {
                "name": "app",
                "image": main["containers"][0]["image"],
                "args": ["migrate"],
                "envFrom": [{"configMapRef": {"name": "web"}}],
                "volumeMounts": [{"name": "cache", "mountPath": "/cache"}],
            }
        ],
        "affinity": {"nodeAffinity": main["affinity"]["nodeAffinity"]},
        "serviceAccountName": "shop",
        "volumes": [{"name": "cache", "emptyDir": {}}],
        "nodeSelector": {"disk": "ssd"},
        "tolerations": [{"key": "spot", "operator": "Exists"}],
        "priorityClassName": "high",
    }


def test_a_jobs_variable_replaces_the_main_one_in_its_place():
    values = {"env": {"A": 1, "B": "$(A)"}, "jobs": {"migrate": {"env": {"C": 3, "A": 2}}}}

    env = job_pod(values)["spec"]["containers"][0]["env"]

    assert [(item["name"], item["value"]) for item in env] == [("A", "2"), ("B", "$(A)"), ("C", "3")]


@pytest.mark.parametrize(
    ("job", "command", "args"),
    [({}, ["app"], ["serve"]), ({"args": ["up"]}, ["app"], ["up"]), ({"command": ["sh"]}, ["sh"], None)],
)
def test_a_job_with_its_own_command_does_not_get_the_main_arguments(job, command, args):
    [container] = job_pod({"command": ["app"], "args": ["serve"], "jobs": {"a": job}})["spec"]["containers"]

    assert (container["command"], container.get("args")) == (command, args)


def test_a_jobs_pods_lack_the_selectors_labels_even_where_other_labels_repeat_them():
    values = {"selectorLabels": {"app": "a"}, "labels": {"app": "a", "team": 1}, "podLabels": {"app": "a"}}

    labels = job_pod(values, MIGRATE)["metadata"]["labels"]

    assert labels == {"team": "1", "templater/job-of": "web", "templater/job": "migrate"}


@pytest.mark.parametrize("values", [MIGRATE, {"kind": "Job"}])
def test_a_jobs_name_changes_with_its_spec_and_only_then(values):
    changes = [{}, {"ingress": {"path": "/a"}}, {"image": {"tag": "other"}}, {"config": {"A": 1}}, {"config": {"A": 2}}]

    names = [made("Job", values, change)[0]["metadata"]["name"] for change in changes]

    assert re.fullmatch(r"web(-migrate)?-[0-9a-f]{8}", names[0])
    assert names[0] == names[1]
    assert len(set(names)) == 4


def test_a_job_is_marked_to_be_replaced_and_keeps_its_own_sync_options():
    [job] = made("Job", {"kind": "Job", "annotations": {"argocd.argoproj.io/sync-options": "Prune=false"}})

    assert job["metadata"]["annotations"] == {
        "kustomize.toolkit.fluxcd.io/force": "enabled",
        "argocd.argoproj.io/sync-options": "Prune=false,Force=true,Replace=true",
    }


@pytest.mark.parametrize(("kind", "job", "limit"), [("Job", {}, 63), ("CronJob", {"schedule": "@daily"}, 52)])
def test_long_names_are_cut_to_fit_and_stay_apart(kind, job, limit):
    names = {item["metadata"]["name"] for item in made(kind, {"jobs": {"one": job, "two": job}}, name="w" * 53)}

    assert [len(name) for name in names] == [limit, limit]


def test_a_cronjobs_fields_go_to_it_or_to_its_jobs():
    fields = {"concurrencyPolicy": "Forbid", "suspend": True, "backoffLimit": 0}
    values = {"kind": "CronJob", "schedule": "@daily", "workloadSpec": fields}

    specs = [item["spec"] for item in made("CronJob", values, {"jobs": {"a": {"schedule": "@daily", **fields}}})]

    assert [list(spec) for spec in specs] == [["schedule", "concurrencyPolicy", "suspend", "jobTemplate"]] * 2
    assert [list(spec["jobTemplate"]["spec"]) for spec in specs] == [["backoffLimit", "template"]] * 2


def test_the_sidecars_of_kind_job_stop_with_it():
    values = {"kind": "Job", "sidecars": {"proxy": {"image": "p"}}, "initContainers": {"wait": {"image": "w"}}}

    pod = job_pod(values, {"podSpec": {"restartPolicy": "OnFailure"}})["spec"]

    assert pod["restartPolicy"] == "OnFailure"
    assert [container["name"] for container in pod["containers"]] == ["app"]
    assert pod["initContainers"] == [
        {"name": "wait", "image": "w"},
        {"name": "proxy", "image": "p", "restartPolicy": "Always"},
    ]


def test_a_job_can_undo_what_a_shared_layer_sets_for_servers():
    shared = {"replicas": 3, "disruptionBudget": {"maxUnavailable": 1}, "autoscaling": {"maxReplicas": 5}}

    objects = templater.render("builtin:app", IMAGE, shared, {"kind": "Job"} | dict.fromkeys(shared), check=True)

    assert [item["kind"] for item in objects] == ["Job"]


def test_a_strict_build_passes_across_an_image_bump(project):
    server = {"replicas": 2, "disruptionBudget": {"maxUnavailable": 1}, "jobs": {"a": {}, "b": {"schedule": "@daily"}}}
    chart = {"chart": "builtin:app"}
    releases = {"web": chart | {"set": server}, "once": chart | {"set": {"kind": "Job"}}}
    project.write({"fleet.yaml": {"layers": ["image.yaml"], "environments": {"prod": {}}, "releases": releases}})

    for tag in ("v1", "v2"):
        project.write({"image.yaml": {"image": {"repository": "web", "tag": tag}}})
        project.run("build --strict")

    tree = "".join(path.read_text() for path in project.folder.glob("rendered/**/*.yaml"))
    assert re.findall(r"image: (.*)", tree) == ["web:v2"] * 4
