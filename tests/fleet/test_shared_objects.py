"""What the releases and environments of a fleet have in common is written, and said, once."""

import pytest

from tests.checks.test_api import CRD
from tests.fleet.test_build import FLEET, SECRET, extra
from tests.support import node, pod, requesting

CRD_FILE = "customresourcedefinition-widgets.example.com.yaml"


def service(selector, namespace="shop"):
    metadata = {"name": "a", "namespace": namespace}
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": metadata,
        "spec": {"selector": selector, "ports": [{"port": 1}]},
    }


def test_equal_crds_are_written_by_the_first_release(fleet):
    extra(fleet, "web", CRD)
    extra(fleet, "api", CRD)

    fleet.run("build -r api")
    fleet.run("build --strict")

    assert [path for path in fleet.tree() if CRD_FILE in path] == [f"prod/web/{CRD_FILE}"]
    fleet.run("build --check -r api")


def test_unequal_crds_are_an_error(fleet):
    extra(fleet, "web", CRD)
    extra(fleet, "api", CRD | {"spec": CRD["spec"] | {"scope": "Namespaced"}})

    assert "the releases web and api both make" in fleet.run("build", 1).stderr


def test_a_finding_in_several_environments_is_printed_once(fleet):
    fleet.write({"values/base.yaml": {"extra": [service({"app": "gone"})]}, "fleet.yaml": FLEET.rpartition("  api")[0]})

    said = fleet.run("build").stderr

    assert said.count("placement/selector-matches-nothing]") == 1
    assert "in dev, prod, no pod" in said


@pytest.mark.parametrize(
    ("rules", "written", "refused"),
    [
        ("{allow: [config-*], omit: [login]}", ["config-a", "config-b"], ["token"]),
        ("{allow: ['*'], omit: [login, config-b]}", ["config-a", "token"], []),
        ("{allow: [config-*, login], omit: ['*', login]}", ["config-a", "config-b"], []),
    ],
)
def test_secrets_by_name(fleet, rules, written, refused):
    names = ["config-a", "config-b", "login", "token"]
    fleet.write({"fleet.yaml": FLEET.replace("[prod]", f"[prod], secrets: {rules}")})
    extra(fleet, "api", *(SECRET | {"metadata": {"name": name}} for name in names))

    said = fleet.run("build", int(bool(refused))).stderr
    assert [name for name in names if f"error: Secret/{name}" in said] == refused

    extra(fleet, "api", *(SECRET | {"metadata": {"name": name}} for name in names if name not in refused))
    fleet.run("build")
    assert [name for name in names if f"prod/api/secret-{name}.yaml" in fleet.tree()] == written


@pytest.mark.parametrize(
    ("selecting", "reported"),
    [
        (service({"k8s-app": "kube-dns"}, "kube-system"), False),
        (service({"k8s-app": "agnet"}, "kube-system"), True),
        (service({"alertmanager": "main"}), False),
        (service({"operator.alertmanager.io/name": "main"}), False),
        (service({"alertmanager": "mian"}), True),
        (service({"alertmanager": "main"}, "other"), True),
        (service({"app": "main"}), True),
    ],
)
def test_pods_of_an_operator_or_of_the_cluster_are_not_missing(fleet, selecting, reported):
    resource = {"apiVersion": "monitoring.coreos.com/v1", "kind": "Alertmanager", "metadata": {"name": "main"}}
    extra(fleet, "web", resource, pod("agent", {"k8s-app": "agent"}, {"namespace": "kube-system"}))
    extra(fleet, "api", selecting)

    assert ("placement/selector-matches-nothing" in fleet.run("build").stderr) == reported


def test_what_a_release_ignores_stays_ignored_when_the_tree_stands_in_for_it(fleet):
    fleet.write({"nodes.yaml": [node("n1")], "fleet.yaml": FLEET.replace("prod: {}", "prod: {nodes: nodes.yaml}")})
    ignore = {"Pod/big": ["placement/pending"]}
    fleet.write(
        {"values/prod/web.yaml": {"extra": [pod("big", containers=requesting(9))], "templater": {"ignore": ignore}}}
    )
    fleet.run("build --strict")

    assert "up to date" in fleet.run("build --strict -r api").stderr


@pytest.mark.parametrize(
    "rule",
    [
        "templater: {placement: {'*': {nodeAffinity: {pool: {mode: required, key: pool, in: [genral]}}}}}",
        "nodeSelector: {pool: genral}",
    ],
)
def test_a_node_rule_that_no_node_meets_is_reported_once_at_its_line(project, rule):
    releases = {"a": {"chart": "builtin:app"}, "b": {"chart": "builtin:app"}}
    project.write(
        {
            "fleet.yaml": {"layers": ["v.yaml"], "environments": {"prod": {"nodes": "n.yaml"}}, "releases": releases},
            "v.yaml": f"image: {{repository: web, tag: v1}}\n{rule}\n",
            "n.yaml": [node("n1", labels={"pool": "general"})],
        }
    )

    said = project.run("build", 1).stderr

    assert said.startswith("v.yaml:2: error: Deployment/a, Deployment/b spec.template.spec.")
