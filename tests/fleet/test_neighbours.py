"""`-r` parses only some files of the other releases, and must still give the verdict of a full build."""

import pytest

from tests.support import workload

FLEET = """
environments: {prod: {}}
defaults: {namespace: shop}
releases: {own: {manifests: own.yaml}, near: {manifests: near.yaml}, far: {manifests: far.yaml}}
"""


def item(kind, name, api="v1", **fields):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **fields}


def budget(name, labels, **limit):
    spec = {"selector": {"matchLabels": labels}, **(limit or {"maxUnavailable": 1})}
    return item("PodDisruptionBudget", name, "policy/v1", spec=spec)


def service(name, app, **port):
    return item("Service", name, spec={"type": "NodePort", "selector": {"app": app}, "ports": [{"port": 80, **port}]})


def scaler(target, least):
    metric = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "AverageValue", "averageValue": "1"}}}
    aim = {"apiVersion": "apps/v1", "kind": "Deployment", "name": target}
    spec = {"scaleTargetRef": aim, "minReplicas": least, "maxReplicas": 9, "metrics": [metric]}
    return item("HorizontalPodAutoscaler", "scaler", "autoscaling/v2", spec=spec)


def reader(kind, field):
    source = {"name": "A", "valueFrom": {f"{kind}KeyRef": {"name": field, "key": "absent"}}}
    return workload("web", containers=[{"name": "app", "image": "app:1", "env": [source]}])


WEB, DB = workload("web", 2), workload("db", 2)
FILLER = item("ConfigMap", "filler")
CERTIFICATE = item("Certificate", "tls", "cert-manager.io/v1", spec={"secretName": "shop-tls"})
CASES = {
    "a duplicate": ([item("ConfigMap", "a")], [item("ConfigMap", "a")], [], "api/duplicate-object"),
    "a duplicate with a quoted name": ([item("ConfigMap", "1")], [item("ConfigMap", "1")], [], "api/duplicate-object"),
    "a selector that nearly matches": ([service("s", "bd")], [workload("db", labels={"app": "b-d"})], [], "app=b-d"),
    "a missing key": ([reader("configMap", "a")], [item("ConfigMap", "a", data={"b": "c"})], [], "missing-key"),
    "a slip in a made Secret": ([reader("secret", "shop-tsl")], [CERTIFICATE], [], "did you mean shop-tls?"),
    "a slip in a target": ([scaler("backedn", 2)], [workload("backend")], [], "did you mean backend?"),
    "a node port": ([WEB, service("a", "web", nodePort=30001)], [DB, service("b", "db", nodePort=30001)], [], "taken"),
    "a second budget": ([WEB, budget("a", {"app": "web"})], [budget("b", {"app": "web"})], [], "another budget"),
    "a second budget over a neighbour": (
        [workload("web", 2, labels={"app": "web", "tier": "one"}), budget("a", {"tier": "one"})],
        [workload("db", 2, labels={"app": "db", "tier": "one"})],
        [budget("b", {"app": "db"})],
        "another budget also covers Deployment/db",
    ),
    "a neighbour's autoscaler": (
        [workload("web", 5), budget("a", {"app": "web"}, minAvailable=2)],
        [scaler("web", 2)],
        [],
        "none of its 2 pods",
    ),
    "a namespace that is not made": ([WEB], [item("Namespace", "shops")], [], "did you mean shops?"),
}


def built_beside(project, own, near, far):
    """The neighbours are in the tree, and `own` is yet to be built."""
    project.write(
        {"fleet.yaml": FLEET, "own.yaml": FILLER, "near.yaml": near, "far.yaml": far or item("ConfigMap", "far")}
    )
    project.run("build")
    project.write({"own.yaml": [FILLER, *own]})


@pytest.mark.parametrize(("own", "near", "far", "expected"), CASES.values(), ids=CASES)
def test_one_release_is_judged_against_its_neighbours(project, own, near, far, expected):
    built_beside(project, own, near, far)

    assert expected in project.run("build --strict -r own", 1).stderr


def test_a_neighbours_file_is_parsed_only_if_it_may_matter(project):
    built_beside(project, [WEB, budget("a", {"app": "web"})], [DB, budget("b", {"app": "db"})], [])
    for path in (project.folder / "rendered/prod/near").iterdir():
        path.write_text(path.read_text() + "broken: [\n")

    project.run("build --strict -r own")

    project.write({"own.yaml": [FILLER, WEB, budget("a", {"app": "db"})]})
    assert "in: prod/near" in project.run("build -r own", 2).stderr


def test_a_neighbours_autoscaler_counts_though_it_has_a_workload_of_that_name_elsewhere(project):
    elsewhere = {**WEB, "metadata": {"name": "web", "namespace": "other"}}
    built_beside(project, [workload("web", 5)], [scaler("web", 2), elsewhere], [])

    assert project.run("build --check --strict -r own", 1).stderr == project.run("build --check --strict", 1).stderr
    assert "autoscal" in project.run("build --check --strict -r own", 1).stderr
