"""What a pod takes from a node, as a plan shows it."""

import pytest

from tests.support import node, requesting, workload


def placed_on_one_node(project, **pod):
    """How many of 12 pods fit on 4 processors."""
    project.write({"nodes.yaml": node("n1", cpu="4"), "web.yaml": workload(replicas=12, **pod)})
    return project.json("plan web.yaml --nodes nodes.yaml", 1)["workloads"][0]["scheduled"]


def container(name, cpu, **fields):
    return requesting(cpu)[0] | {"name": name, **fields}


def sidecar(cpu):
    return container("sidecar", cpu, restartPolicy="Always")


@pytest.mark.parametrize(
    ("pod", "count"),
    [
        pytest.param({}, 4, id="request"),
        pytest.param({"runtimeClassName": "kata", "overhead": {"cpu": "1"}}, 2, id="overhead"),
        pytest.param({"initContainers": [container("init", 2)]}, 2, id="larger init container"),
        pytest.param({"initContainers": [container("init", "500m")]}, 4, id="smaller init container"),
        pytest.param({"initContainers": [sidecar(1)]}, 2, id="sidecar"),
        pytest.param({"initContainers": [sidecar(1), container("init", 2)]}, 1, id="init after a sidecar"),
        pytest.param({"initContainers": [container("init", 2), sidecar(1)]}, 2, id="init before a sidecar"),
        pytest.param({"resources": {"requests": {"cpu": 2}}}, 2, id="pod-level request"),
    ],
)
def test_processors_that_a_pod_takes(project, pod, count):
    assert placed_on_one_node(project, containers=requesting(1), **pod) == count


@pytest.mark.parametrize(
    ("resources", "count"),
    [
        ({"limits": {"cpu": 2}}, 2),
        ({"limits": {"cpu": 2}, "requests": {"cpu": "500m"}}, 8),
        ({"requests": {"memory": "4Gi"}}, 4),
        ({"requests": {"memory": "4097Mi"}}, 3),
        ({"requests": {"memory": "4294M"}}, 4),
        ({"requests": {"memory": "43e8"}}, 3),
    ],
)
def test_limits_and_units(project, resources, count):
    assert placed_on_one_node(project, containers=[{"name": "a", "image": "a", "resources": resources}]) == count
