import json

import jsonschema_rs
import pytest

import templater
from tests.support import IMAGE

STATEFUL = {"kind": "StatefulSet", "volumeClaims": {"data": {"size": "1Gi"}}}


@pytest.mark.parametrize("values", [{}, STATEFUL, {"kind": "StackSet"}], ids=["Deployment", "StatefulSet", "StackSet"])
def test_workload_spec_cannot_hold_a_field_that_another_value_sets(values):
    layers = IMAGE, values, {"strategy": {"type": "RollingUpdate"}}
    [workload] = templater.render("builtin:app", *layers)
    spec = workload["spec"]["stackTemplate"]["spec"] if workload["kind"] == "StackSet" else workload["spec"]
    fields = spec.keys()

    assert "replicas" in fields
    for field in fields:
        with pytest.raises(templater.TemplaterError, match=f"the chart sets {field} itself"):
            templater.render("builtin:app", *layers, {"workloadSpec": {field: 1}})


def test_workload_spec_can_hold_a_field_that_the_chart_leaves_out():
    values = {"autoscaling": {"maxReplicas": 3}, "workloadSpec": {"replicas": 2, "strategy": {"type": "Recreate"}}}

    [spec] = [made["spec"] for made in templater.render("builtin:app", IMAGE, values) if made["kind"] == "Deployment"]

    assert (spec["replicas"], spec["strategy"]) == (2, {"type": "Recreate"})


def test_extra_objects_follow_the_charts_own_of_their_kind_but_precede_its_workload():
    extras = [{"apiVersion": "v1", "kind": kind, "metadata": {"name": "extra"}} for kind in ("Deployment", "Service")]

    made = templater.render("builtin:app", IMAGE, {"ports": {"http": 80}, "extraObjects": extras}, name="web")

    assert [f"{item['kind']}/{item['metadata']['name']}" for item in made] == [
        "Service/web",
        "Service/extra",
        "Deployment/extra",
        "Deployment/web",
    ]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("kind: Deploymnet", 1, "kind must be one of Deployment, StatefulSet, StackSet"),
        ("kind: StackSet\nservice: {type: NodePort}", 2, "a StackSet has no field for this value"),
        ("autoscaling:\n  minReplicas: 2", 2, "autoscaling.minReplicas needs maxReplicas"),
        ("extraObjects:\n  - text", 2, "each of extraObjects must be a whole object"),
        ("volumeClaims: {data: {size: 1Gi}}", 1, "only a StatefulSet can have volumeClaims"),
        ("kind: StatefulSet\nvolumeClaims: {data: {mountPath: /data}}", 2, "the claim data has no size"),
        ("image: {repository: web, tag: ''}", 1, "image.tag is not set"),
        ("ports: {a: 1, b: 2}\ningress: {host: a.example}", 2, "there are several ports, and none is named http"),
        ("ports: {a: 1, b: 2}\nservice: {port: 80}", 2, "there are several ports, and none is named http"),
        ("ingress: {host: a.example, port: web}", 1, "ingress.port is none of the container's ports"),
        ("service: {targetPort: web}", 1, "service.targetPort needs service.port"),
        ("disruptionBudget: {selector: {}}", 1, "the chart sets selector itself"),
        ("kind: StatefulSet\nvolumeClaims: {a: {size: 1Gi, resources: {}}}", 2, "the chart sets resources itself"),
        ("sidecars: {proxy: {name: envoy, image: envoy}}", 1, "proxy is named by its key"),
        ("tolerations: {key: spot}", 1, "tolerations must be a list"),
        ("kind: DaemonSet\nreplicas: 0", 2, "a DaemonSet has no replicas"),
        ("kind: Job\nautoscaling: {maxReplicas: 3}", 2, "a Job has no autoscaling"),
        ("kind: Job\nautoscaling: {cpu: 50}", 2, "a Job has no autoscaling"),
        ("kind: Job\ndisruptionBudget: {maxUnavailable: 1}", 2, "a Job has no disruptionBudget"),
        ("kind: Job\nstrategy: {type: Recreate}", 2, "a Job has no strategy"),
        ("kind: Job\nworkloadSpec: {timeZone: UTC}", 2, "workloadSpec has no field timeZone"),
        ("kind: CronJob", 1, "a CronJob needs a schedule"),
        ("schedule: '@daily'", 1, "only a CronJob has a schedule"),
        ("jobs: [migrate]", 1, "jobs must be a map by name"),
        ("jobs:\n  a: migrate", 2, "jobs.a must be a map"),
        ("jobs:\n  a: {shedule: '@daily'}", 2, "jobs.a has no field shedule"),
        ("jobs:\n  a: {timeZone: UTC}", 2, "only a job with a schedule has timeZone"),
        ("jobs:\n  a: {podLabels: {app.kubernetes.io/name: a}}", 2, "the chart sets app.kubernetes.io/name itself"),
        ("jobs: {a: {}}\nselectorLabels: {templater/job-of: a}", 2, "the chart sets templater/job-of itself"),
        ("jobs: {a: {}}\nselectorLabels: {templater/job: a}", 2, "the chart sets templater/job itself"),
        ("jobs:\n  a: {podLabels: x}", 2, "podLabels must be a map"),
        ("route:\n  parentRefs: {name: a}", 2, "route.parentRefs and route.hostnames are lists"),
        ("route:\n  hostnames: [a.example]", 2, "the route has no parentRefs"),
        ("route:\n  parentRefs: [{name: a}]", 2, "route needs the Service"),
        ("ports: {a: 1, b: 2}\nroute: {parentRefs: [{name: a}]}", 2, "there are several ports"),
        ("kind: StackSet\nserviceMonitor: {port: a}", 2, "serviceMonitor needs one Service"),
        ("ports: {a: 1}\nserviceMonitor: {port: b}", 2, "serviceMonitor.port is none of the container's ports"),
        ("services: [outer]", 1, "services must be a map by name"),
        ("ports: {a: 1}\nservices: {b: {type: NodePort}}", 2, "services.b needs a list of port names"),
        ("ports: {a: 1}\nservices: {b: {ports: [c]}}", 2, "no container has a port of this name"),
        ("services: {b: {port: 80}}", 1, "services.b has no field port"),
        ("networkPolicy:\n  ingress: {}", 2, "networkPolicy.ingress must be a list of rules"),
        ("networkPolicy:\n  policyTypes: [Egress]", 2, "networkPolicy has no field policyTypes"),
        ("networkPolicy:\n  ingress: [{from: []}]", 2, "an empty `from` allows everything"),
        ("networkPolicy:\n  egress:\n    - to:", 3, "an empty `to` allows everything"),
        ("networkPolicy:\n  egress: [{from: [{podSelector: {}}]}]", 2, "an egress rule has no field from"),
    ],
)
def test_a_value_that_cannot_work_is_refused_at_its_line(project, text, line, message):
    project.write({"prod.yaml": text})

    with pytest.raises(templater.TemplaterError) as caught:
        templater.render("builtin:app", IMAGE, "prod.yaml")

    assert str(caught.value).startswith(f"prod.yaml:{line}: {message}")


@pytest.mark.parametrize(
    ("values", "number"),
    [
        ({"ports": {"metrics": 9090, "http": 8080}}, 8080),
        ({"ports": {"web": 8080}}, 8080),
        ({"ports": [{"containerPort": 8080}]}, 8080),
        ({}, 80),
        ({"ports": {"http": 9000, "web": 8080}, "ingress": {"port": "web"}}, 8080),
        ({"ports": {"admin": 9000, "web": 8080}, "ingress": {"port": 8080}}, 8080),
        ({"ports": {"metrics": 9090, "http": 8080}, "service": {"port": 80}}, 80),
        ({"ports": {"a": 1, "b": 2}, "service": {"port": 80, "targetPort": "b"}, "ingress": {"port": "b"}}, 80),
    ],
)
def test_the_ingress_leads_to_the_chosen_port_else_http_else_the_only_one(values, number):
    layers = IMAGE, {"ingress": {"host": "web.example.com"}}, values

    [ingress] = [made for made in templater.render("builtin:app", *layers) if made["kind"] == "Ingress"]
    [stackset] = templater.render("builtin:app", *layers, {"kind": "StackSet"})

    assert ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["port"] == {"number": number}
    assert stackset["spec"]["ingress"]["backendPort"] == number


def test_the_editor_schema_accepts_a_list_and_a_map_by_name_alike(project):
    project.run("init")
    schema = json.loads((project.folder / "values/app.schema.json").read_text())

    for key in ("sidecars", "initContainers", "extraObjects", "ports", "env", "volumes"):
        accepted = [jsonschema_rs.is_valid(schema, {key: form}) for form in ([{"name": "a"}], {"a": {}}, "text")]
        assert accepted == [True, True, False]


def test_a_field_that_a_sidecar_lacks_is_reported_at_the_sidecar(project):
    project.write({"base.yaml": IMAGE, "web.yaml": "replicas: 2\nsidecars:\n  proxy:\n    args: [run]\n"})

    done = project.run("render web builtin:app -f base.yaml -f web.yaml", 1)

    assert done.stderr.startswith("web.yaml:3: error: Deployment/web spec.template.spec.containers[1].image")
