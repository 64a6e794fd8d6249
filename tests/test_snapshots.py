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


@pytest.mark.parametrize(("environment", "release"), TARGETS)
def test_example(environment, release, yaml_snapshot):
    assert Project(ROOT).json(f"render -e {environment} -r {release}")["items"] == yaml_snapshot


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "StackSet"])
def test_app_with_every_feature(kind, yaml_snapshot):
    assert templater.render("builtin:app", EVERYTHING, {"kind": kind}, name="web", check=True) == yaml_snapshot


def test_example_builds_without_a_warning(example):
    assert "18 releases" in example.run("build --strict").stderr
