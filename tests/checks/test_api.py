import json

import pytest

import templater
from tests.support import CHART, HOST, IMAGE, PREFERRED, apart, pod, spread, term, workload


def errors(*objects, **options):
    return [(item.rule, item.field) for item in templater.check(objects, **options) if item.severity == "error"]


def named(kind, api_version="v1", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, **fields}


def container(**fields):
    return pod("a", containers=[{"name": "a", "image": "a", **fields}])


def cron(schedule):
    template = {"spec": pod("a", restartPolicy="Never")["spec"]}
    return named("CronJob", "batch/v1", spec={"schedule": schedule, "jobTemplate": {"spec": {"template": template}}})


@pytest.mark.parametrize(
    ("manifest", "rule", "field"),
    [
        (pod("A"), "invalid", "metadata.name"),
        (pod("a", {"v": 1}), "type", "metadata.labels.v"),
        (pod("a", {"a b": "c"}), "invalid", "metadata.labels.a b"),
        (pod("a", containers=[]), "invalid", "spec.containers"),
        (pod("a", tolerations=[None]), "invalid", "spec.tolerations[0].operator"),
        (
            pod("a", affinity={"podAffinity": {PREFERRED: [{"weight": 0, "podAffinityTerm": term("a")}]}}),
            "invalid",
            "weight",
        ),
        (pod("a", {"app": "a"}, affinity=apart(term("a", matchLabelKeys=["app"]))), "conflict", "matchLabelKeys[0]"),
        (pod("a", topologySpreadConstraints=[spread("a")] * 2), "duplicate", "[1].topologyKey"),
        (container(volumeMounts=[{"name": "v", "mountPath": "/"}]), "not-found", "volumeMounts[0].name"),
        (container(resources={"requests": {"cpu": "1001m"}, "limits": {"cpu": 1}}), "conflict", "requests.cpu"),
        (container(livenessProbe={"periodSeconds": 1}), "required", "livenessProbe"),
        (workload(spec={"selector": {"matchLabels": {"a": "b"}}}), "conflict", "template.metadata.labels"),
        (
            workload(spec={"strategy": {"rollingUpdate": {"maxSurge": "0%", "maxUnavailable": 0}}}),
            "conflict",
            "maxUnavailable",
        ),
        (workload("a" * 53, kind="StatefulSet"), "invalid", "metadata.name"),
        (cron("0 0 * * 7"), "invalid", "spec.schedule"),
        (named("Service", spec={"ports": [{"port": 80, "targetPort": "80"}]}), "invalid", "targetPort"),
        (named("Secret", type="kubernetes.io/tls", data={"tls.crt": ""}), "required", "tls.key"),
        (named("Ingress", "extensions/v1beta1"), "removed-version", "apiVersion"),
        (named("Deploymnet", "apps/v1"), "unknown-kind", "kind"),
        ({"apiVersion": "v1"}, "required", "kind"),
    ],
)
def test_what_the_server_refuses_is_one_error(manifest, rule, field):
    [(found_rule, found_field)] = errors(manifest)

    assert found_rule == f"api/{rule}"
    assert found_field.endswith(field)


@pytest.mark.parametrize(
    "manifest",
    [
        pod("a", {"a": None}, affinity=None, dnsPolicy=""),
        container(args=[None], resources={"limits": {"cpu": 0.5, "memory": "1e9"}}),
        workload() | {"status": {"conditions": [{}]}},
        cron("@every 1h30m"),
        named("Service", spec={"clusterIP": "None"}),
    ],
)
def test_what_the_server_accepts_has_no_error(manifest):
    assert errors(manifest) == []


@pytest.mark.parametrize(
    ("manifest", "hint"),
    [
        (workload(spec={"replica": 1}), "did you mean replicas?"),
        (workload(spec={"affinity": {}}), "it belongs at spec.template.spec.affinity"),
        (container(securityContext={"fsGroup": 1}), "it belongs at spec.securityContext.fsGroup"),
    ],
)
def test_an_unknown_field_gets_the_nearest_name_or_its_place(manifest, hint):
    assert [item.hint for item in templater.check([manifest])] == [hint]


SPEC = {
    "type": "object",
    "required": ["size", "mode"],
    "properties": {
        "size": {"type": "integer", "minimum": 0, "exclusiveMinimum": True},
        "mode": {"type": "string", "default": "a", "pattern": "(?i)^[[:alpha:]]$"},
        "port": {"x-kubernetes-int-or-string": True},
        "closed": {"type": "object"},
        "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
        "hosts": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
    },
}
VERSION = {
    "name": "v1",
    "served": True,
    "storage": True,
    "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": SPEC}}},
}
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Cluster",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [VERSION],
    },
}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"port": "http", "open": {"a": 1}, "mode": None}, []),
        ({"size": 0}, [("api/invalid", "spec.size")]),
        ({"size": None}, [("api/required", "spec.size")]),
        ({"mode": "ab"}, [("api/invalid", "spec.mode")]),
        ({"port": 1.5}, [("api/type", "spec.port")]),
        ({"closed": {"a": 1}}, [("api/unknown-field", "spec.closed.a")]),
        ({"hosts": ["a", "a"]}, [("api/duplicate", "spec.hosts[1]")]),
    ],
)
def test_custom_resources_meet_the_crd_in_the_input(spec, expected):
    assert errors(CRD, named("Widget", "example.com/v1", spec={"size": 1} | spec)) == expected


def test_a_charts_crds_come_first_and_set_the_scope(project):
    widget = json.dumps(named("Widget", "example.com/v1", spec={"size": 1}))
    project.write(
        {"chart/Chart.yaml": CHART, "chart/crds/a.yaml": CRD, "chart/templates/a.yaml.j2": widget.replace("}}", "} }")}
    )

    assert templater.render("chart", namespace="shop", check=True) == [CRD, json.loads(widget)]


def test_a_group_without_a_schema_is_one_warning_and_its_metadata_is_checked():
    objects = [named("A", "example.com/v1"), named("B", "example.com/v1") | {"metadata": {"name": "B"}}]

    assert [item.rule for item in templater.check(objects)] == ["api/no-schema", "api/invalid"]


def test_a_stacksets_pods_get_the_pod_rules_without_its_crd():
    template = {"spec": pod("a", topologySpreadConstraints=[spread("a", HOST, maxSkew=0)])["spec"]}

    [(_, field)] = errors(
        named("StackSet", "zalando.org/v1", spec={"stackTemplate": {"spec": {"podTemplate": template}}})
    )

    assert field == "spec.stackTemplate.spec.podTemplate.spec.topologySpreadConstraints[0].maxSkew"


def test_an_object_twice_is_an_error_unless_the_namespaces_differ():
    assert errors(pod("a"), pod("a", metadata={"namespace": "other"})) == []
    assert errors(pod("a"), pod("a", metadata={"namespace": "default"})) == [("api/duplicate-object", "metadata.name")]


def test_a_finding_names_the_values_line_or_else_the_templates(project):
    template = (
        "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports: [{port: {{ values.port }}}]\n  type: x"
    )
    project.write({"chart/Chart.yaml": CHART, "chart/templates/a.yaml.j2": template, "prod.yaml": "\nport: yes"})

    with pytest.raises(templater.TemplaterError) as caught:
        templater.render("chart", "prod.yaml", check=True)

    assert {(item.file, item.line) for item in caught.value.findings} == {
        ("prod.yaml", 2),
        ("chart/templates/a.yaml.j2", 6),
    }


def test_a_failed_render_prints_no_manifests(project):
    project.write({"a.yaml": IMAGE | {"replicas": -1}})

    assert project.run("render builtin:app -f a.yaml", 1).stdout == ""
    assert "replicas: -1" in project.run("render builtin:app -f a.yaml --no-check").stdout


@pytest.mark.parametrize("form", ["text", "json", "github"])
def test_no_report_shows_a_secrets_data(project, form):
    project.write({"a.yaml": [named("Secret", data={"a": "hunter!"}), named("Secret", stringData={"pin": 987654})]})

    said = project.run(f"check a.yaml --format {form}", 1).stdout

    assert "stringData.pin" in said
    assert "hunter" not in said
    assert "987654" not in said


def test_a_name_cannot_write_its_own_github_command(project):
    project.write({"a,b.yaml": pod("x\n::error::100%")})

    lines = project.run("check a,b.yaml --format github", 1).stdout.splitlines()

    assert [line for line in lines if line.lstrip().startswith("::")] == lines[:1]
    assert lines[0].startswith("::error file=a%2Cb.yaml,line=5,title=api/invalid::Pod/x%0A::error::100%25")


def test_versions_outside_the_bundled_ones(project):
    project.write({"a.yaml": pod("a")})

    assert "newer than the bundled" in project.run("check a.yaml --kube-version v1.99.1").stderr
    assert "too old" in project.run("check a.yaml --kube-version 1.20", 2).stderr


def test_an_empty_pipe_is_not_a_success(project):
    assert "no objects" in project.run("check -", 2, stdin="# nothing\n---\n").stderr
