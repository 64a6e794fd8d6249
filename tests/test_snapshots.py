import pytest

import templater
from templater.fleet.config import read_fleet
from tests.support import IMAGE, ROOT, Project

TARGETS = [(instance.environment.name, instance.release) for instance in read_fleet(str(ROOT / "fleet.yaml")).instances]
EVERYTHING = IMAGE | {
    "labels": {"team": "shop"},
    "podAnnotations": {"prometheus.io/scrape": True},
    "ports": {"http": 8080, "dns": {"containerPort": 53, "protocol": "UDP"}},
    "env": {"THREADS": 4},
    "config": {"DEBUG": False},
    "volumes": {"cache": {"mountPath": "/cache", "emptyDir": {}}},
    "sidecars": {"proxy": {"image": "proxy:2"}},
    "initContainers": [{"name": "migrate", "image": "app:v1"}],
    "serviceAccount": {"create": True},
    "service": {"port": 80},
    "ingress": {"host": "shop.example.com"},
    "autoscaling": {"minReplicas": 2, "maxReplicas": 4},
    "disruptionBudget": {"maxUnavailable": 1},
    "placement": {"spread": {"zones": {"topology": "zone"}}},
    "extraObjects": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}}],
}
BESIDE_THE_WORKLOAD = IMAGE | {
    "ports": {"http": 8080, "metrics": 9090},
    "env": {"THREADS": 4},
    "volumes": {"cache": {"mountPath": "/cache", "emptyDir": {}}},
    "sidecars": {
        "otel": {"image": "otel:1", "env": {"N": 1}, "ports": {"otlp": 4317}, "volumeMounts": {"cache": "/c"}}
    },
    "jobs": {"migrate": {"args": ["up"], "backoffLimit": 0}, "sweep": {"schedule": "0 3 * * *", "timeZone": "Etc/UTC"}},
    "services": {"outer-traffic": {"type": "LoadBalancer", "ports": ["http", "otlp"], "annotations": {"public": True}}},
    "networkPolicy": {"ingress": [{"from": [{"podSelector": {}}], "ports": [{"port": "http"}]}], "egress": []},
    "route": {"parentRefs": [{"name": "public"}], "hostnames": ["shop.example.com"], "path": "/shop"},
    "serviceMonitor": {"port": "metrics", "path": "/stats", "interval": "30s", "labels": {"release": "prometheus"}},
}
WITH_SIDECAR = IMAGE | {"sidecars": {"proxy": {"image": "proxy:2"}}}
OTHER_KINDS = {
    "DaemonSet": WITH_SIDECAR | {"kind": "DaemonSet", "strategy": {"type": "OnDelete"}},
    "Job": WITH_SIDECAR | {"kind": "Job", "workloadSpec": {"parallelism": 2}},
    "CronJob": WITH_SIDECAR | {"kind": "CronJob", "schedule": "@daily", "workloadSpec": {"backoffLimit": 1}},
}


@pytest.mark.parametrize(("environment", "release"), TARGETS)
def test_example(environment, release, yaml_snapshot):
    assert Project(ROOT).json(f"render -e {environment} -r {release}")["items"] == yaml_snapshot


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "StackSet"])
def test_app_with_every_feature(kind, yaml_snapshot):
    assert templater.render("builtin:app", EVERYTHING, {"kind": kind}, name="web", check=True) == yaml_snapshot


@pytest.mark.filterwarnings("ignore::templater.TemplaterWarning")
def test_app_with_all_that_stands_beside_the_workload(yaml_snapshot):
    assert templater.render("builtin:app", BESIDE_THE_WORKLOAD, name="web", check=True) == yaml_snapshot


@pytest.mark.parametrize("kind", OTHER_KINDS)
def test_app_of_another_kind(kind, yaml_snapshot):
    assert templater.render("builtin:app", OTHER_KINDS[kind], name="web", check=True) == yaml_snapshot


def test_example_builds_without_a_warning(example):
    assert "18 releases" in example.run("build --strict").stderr
