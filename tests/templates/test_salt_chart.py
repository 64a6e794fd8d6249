"""builtin:salt, against what salt-formula-kubernetes makes of a pillar."""

import pytest

import templater

CONTAINER = {"main": {"image": "app", "tag": "latest"}}
SERVICE = {"service": "shop", "role": "web", "container": CONTAINER, "ports": [{"name": "http", "port": 80}]}
JOB = {"job": "sync", "restart_policy": "Never", "container": CONTAINER}


def rendered(**control):
    objects = templater.render("builtin:salt", {"kubernetes": {"control": control}}, check=True)
    return {f"{one['kind']}/{one['metadata']['name']}": one for one in objects}


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def test_external_ip_is_the_services_one_external_address():
    objects = rendered(service={"a": SERVICE | {"external_ip": "192.0.2.10"}})

    assert objects["Service/shop-web"]["spec"]["externalIPs"] == ["192.0.2.10"]


def test_the_pull_policy_is_if_not_present_unless_given():
    containers = CONTAINER | {"fresh": {"image": "app", "image_pull_policy": "Always"}}

    pod = pod_of(rendered(service={"a": SERVICE | {"container": containers}})["Deployment/shop-web"])

    assert [container["imagePullPolicy"] for container in pod["containers"]] == ["IfNotPresent", "Always"]


def test_a_service_that_is_not_enabled_keeps_its_workload():
    assert list(rendered(service={"a": SERVICE | {"enabled": False}})) == ["Deployment/shop-web"]


def test_control_that_is_not_enabled_renders_nothing():
    control = {"enabled": False, "service": {"a": SERVICE}, "job": {"a": JOB}, "configmap": {"a": {"data": {}}}}

    assert templater.render("builtin:salt", {"kubernetes": {"control": control}}) == []


def test_a_job_takes_the_formulas_own_spellings():
    job = JOB | {
        "namespace": "shop",
        "host_network": True,
        "host_pid": True,
        "node_selector": {"key": "node", "value": "one"},
        "image_pull_secretes": "registry",
        "container": {"main": {"image": "app", "variables": [{"name": "IP", "field_path": "status.podIP"}]}},
        "volume": {
            "tmp": {"type": "empty_dir"},
            "certs": {"type": "host_path", "path": "/certs"},
            "plain": {"type": "config_map"},
            "versioned": {"type": "config_map", "version": 2},
        },
    }

    made = rendered(job={"a": job})["Job/sync-job"]

    assert made["metadata"]["namespace"] == "shop"
    assert pod_of(made) == {
        "hostNetwork": True,
        "hostPID": True,
        "imagePullSecrets": [{"name": "registry"}],
        "containers": [
            {
                "name": "main",
                "image": "app",
                "imagePullPolicy": "IfNotPresent",
                "env": [{"name": "IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
            }
        ],
        "volumes": [
            {"name": "tmp", "emptyDir": {}},
            {"name": "certs", "hostPath": {"path": "/certs"}},
            {"name": "plain", "configMap": {"name": "plain"}},
            {"name": "versioned", "configMap": {"name": "versioned-2"}},
        ],
        "nodeSelector": {"node": "one"},
        "restartPolicy": "Never",
    }


def test_a_config_map_has_the_name_that_a_volume_mounts():
    service = SERVICE | {"volume": {"etc": {"type": "config_map"}}}
    maps = {"etc": {"data": {"port": 80}}, "next": {"version": 2, "data": {"a": "b"}}, "off": {"enabled": False}}

    objects = rendered(service={"a": service}, configmap=maps)

    assert pod_of(objects["Deployment/shop-web"])["volumes"] == [{"name": "etc", "configMap": {"name": "etc-1"}}]
    data = {name: one["data"] for name, one in objects.items() if "data" in one}
    assert data == {"ConfigMap/etc-1": {"port": "80"}, "ConfigMap/next-2": {"a": "b"}}


@pytest.mark.parametrize(
    ("control", "field"),
    [
        ({"configmap": {"nova": {"pillar": {"nova": {"a": 1}}}}}, "kubernetes.control.configmap.nova"),
        ({"service": {"a": SERVICE | {"privileged": True, "ports": None}}}, "kubernetes.control.service.a.privileged"),
        ({"job": {"a": JOB | {"enabled": False}}}, "kubernetes.control.job.a.enabled"),
        ({"job": {"a": JOB | {"container": {"main": {"image": "a", "args": ["b"]}}}}}, "container.main.args"),
    ],
)
def test_what_is_not_rendered_is_reported(control, field):
    with pytest.warns(templater.TemplaterWarning) as caught:
        objects = rendered(**{"job": {"a": JOB}} | control)

    assert [warning.message.finding.field for warning in caught] == [field]
    assert not any(name.startswith("ConfigMap") for name in objects)


@pytest.mark.parametrize(
    ("control", "words"),
    [
        ({}, "the pillar has no workload"),
        ({"configmap": {"a": {"data": {"a": "b"}}}}, "the pillar has no workload"),
        ({"job": {"a": {"container": CONTAINER}}}, "restart_policy is missing"),
        ({"job": {"host_network": True}}, "the job host_network must be a map"),
        ({"job": {"a": JOB | {"hostNetwork": True}}}, "did you mean host_network?"),
        ({"job": {"a": JOB}, "config_type": "kubernetes", "configmap": {"a": {"pillar": {"a": 1}}}}, "a has no data"),
    ],
)
def test_a_pillar_that_cannot_be_rendered_fails(control, words):
    with pytest.raises(templater.TemplaterError) as caught:
        rendered(**control)

    assert words in str(caught.value)
