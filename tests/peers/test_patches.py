"""The patches of a layer, against what `kubectl patch --local` makes of the same object."""

import json
import random
import subprocess

import pytest

import templater
from tests.support import CHART, spread, workload

NAMES = "abcdef"
PER_RUN = 12
"""kubectl is slow to start, so each seeded patch is tried on this many seeded objects."""


def some(rng, choices=NAMES, least=0):
    return rng.sample(list(choices), rng.randint(least, 4))


def container(rng, name):
    return {
        "name": name,
        "image": f"{name}:{rng.randint(1, 9)}",
        "args": some(rng, least=1),
        "env": [{"name": key, "value": rng.choice("xyz")} for key in some(rng, least=1)],
        "ports": [
            {"containerPort": port, "protocol": rng.choice(["TCP", "UDP"])} for port in some(rng, range(1, 6), 1)
        ],
    }


def deployment(rng, name):
    manifest = workload(
        name,
        spec={"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}}},
        containers=[container(rng, key) for key in rng.sample(NAMES, len(NAMES))],
        volumes=[{"name": key, "emptyDir": {}} for key in some(rng, least=1)],
        tolerations=[{"key": key} for key in some(rng, least=1)],
        nodeSelector=dict.fromkeys(some(rng, least=1), "old"),
        topologySpreadConstraints=[spread("web", key) for key in some(rng, least=1)],
        schedulingGates=[{"name": key} for key in some(rng, least=1)],
    )
    return manifest | {"metadata": {"name": name, "finalizers": some(rng, least=1)}}


def keyed(rng, key, choices, make):
    """Items to merge or to delete, or to put in the list's place."""
    chosen = some(rng, choices, 1)
    if rng.random() < 0.15:
        return [{"$patch": "replace"}, *({key: value} for value in chosen)]
    return [{key: value, **({"$patch": "delete"} if rng.random() < 0.25 else make(value))} for value in chosen]


def container_patch(rng):
    fields = {
        "image": rng.choice(["new", None]),
        "args": some(rng),
        "env": keyed(rng, "name", NAMES, lambda _: {"value": "new"}),
        "ports": keyed(rng, "containerPort", range(1, 6), lambda _: {"protocol": "UDP"}),
    }
    return {key: fields[key] for key in some(rng, fields)}


def seeded_patch(rng):
    pod = {
        "containers": keyed(rng, "name", NAMES, lambda _: container_patch(rng)),
        "volumes": keyed(rng, "name", NAMES, lambda _: {"secret": {"secretName": "s"}, "emptyDir": None}),
        "tolerations": [{"key": key} for key in some(rng)],
        "nodeSelector": rng.choice([{"a": None, "z": "new"}, {"$patch": "replace", "z": "new"}, {"$patch": "delete"}]),
        "topologySpreadConstraints": keyed(rng, "topologyKey", NAMES, lambda _: {"maxSkew": 5}),
        "$setElementOrder/schedulingGates": [{"name": key} for key in some(rng, least=1)],
    }
    finalizers = rng.choice(["finalizers", "$deleteFromPrimitiveList/finalizers", "$setElementOrder/finalizers"])
    strategy = rng.choice([{"$retainKeys": ["type"], "type": "Recreate"}, {"rollingUpdate": {"maxUnavailable": 0}}])
    return {"metadata": {finalizers: some(rng, least=1)}, "spec": {"strategy": strategy, "template": {"spec": pod}}}


def both(project, objects, patch, kind="strategic"):
    """What we and kubectl make of the objects."""
    project.write({"chart/Chart.yaml": CHART, "chart/templates/all.yaml.j2": objects, "objects.yaml": objects})
    command = ["kubectl", "patch", "--local", "-f", "objects.yaml", "--type", kind, "-p", json.dumps(patch), "-o=json"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    theirs = json.loads("[" + output.replace("}\n{", "},{") + "]")
    return templater.render("chart", {"templater": {"patches": {"*": patch}}}, check=False), theirs


def without_nulls(node):
    """kubectl leaves the nulls of a new item for the server to drop."""
    if isinstance(node, list):
        return [without_nulls(item) for item in node]
    if isinstance(node, dict):
        return {key: without_nulls(value) for key, value in node.items() if value is not None}
    return node


@pytest.mark.parametrize("seed", range(40))
def test_seeded_strategic_patches(project, seed):
    rng = random.Random(seed)

    ours, theirs = both(project, [deployment(rng, f"web-{number}") for number in range(PER_RUN)], seeded_patch(rng))

    assert ours == without_nulls(theirs)


def manifest(api_version, kind, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, **fields}


DNS = manifest(
    "v1", "Service", spec={"ports": [{"port": 53, "protocol": "TCP"}, {"port": 9}, {"port": 53, "name": "u"}]}
)
BUDGET = manifest("policy/v1", "PodDisruptionBudget", spec={"selector": {"matchLabels": {"a": "1"}}})
ACCOUNT = manifest("v1", "ServiceAccount", secrets=[{"name": "a"}], imagePullSecrets=[{"name": "a"}])
WIDGET = manifest("example.com/v1", "Widget", spec={"env": [{"name": "a"}], "map": {"a": 1, "b": 2}})


@pytest.mark.parametrize(
    ("original", "kind", "patch"),
    [
        (DNS, "strategic", {"spec": {"ports": [{"port": 53, "targetPort": 5353}]}}),
        (DNS, "strategic", {"spec": {"ports": [{"port": 53, "$patch": "delete"}]}}),
        (BUDGET, "strategic", {"spec": {"selector": {"matchLabels": {"b": "2"}}}}),
        (ACCOUNT, "strategic", {"secrets": [{"name": "b"}], "imagePullSecrets": [{"name": "b"}]}),
        (WIDGET, "merge", {"spec": {"env": [{"name": "b"}], "map": {"a": None}, "new": {"a": None}}}),
        (WIDGET, "json", [{"op": "move", "from": "/spec/map", "path": "/spec/env/-"}]),
    ],
)
def test_other_kinds(project, original, kind, patch):
    ours, theirs = both(project, [original], patch, kind)

    assert ours == theirs
