"""`plan` beside the real kube-scheduler, on one generated cluster, and `plan --drain` beside `plan`."""

import json
import random
import sys
import time
from functools import partial

from bench.timing import Figures, in_turns, run, seconds, write
from tests.peers.control_plane import TIMEOUT, ControlPlane, Json

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
PLAN = "templater plan manifests.yaml --nodes nodes.yaml --format json"


def node(index: int) -> Json:
    metadata = {"name": f"node-{index}", "labels": {HOST: f"node-{index}", ZONE: f"zone-{index % 3}"}}
    status = {"allocatable": {"cpu": "16", "memory": "64Gi", "pods": "110"}}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}


def deployment(name: str, replicas: int, millicores: int) -> Json:
    def own() -> Json:
        return {"matchLabels": {"app": name}}

    requests = {"cpu": f"{millicores}m", "memory": f"{2 * millicores}Mi"}
    apart = {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": HOST, "labelSelector": own()}]}
    pod = {
        "containers": [{"name": "main", "image": "example.com/app:1", "resources": {"requests": requests}}],
        "affinity": {"podAntiAffinity": apart},
        "topologySpreadConstraints": [
            {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": own()}
        ],
    }
    spec = {"replicas": replicas, "selector": own(), "template": {"metadata": {"labels": {"app": name}}, "spec": pod}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def generate(node_count: int, pod_count: int) -> tuple[list[Json], list[Json]]:
    rng = random.Random(1)
    nodes = [node(index) for index in range(node_count)]
    manifests: list[Json] = []
    while pod_count:
        replicas = min(rng.choice([2, 3, 3, 5, 5, 10, 10, 20, 50, 100]), pod_count)
        manifests.append(deployment(f"svc{len(manifests)}", replicas, rng.choice([100, 250, 500, 1000])))
        pod_count -= replicas
    write("nodes.yaml", *nodes)
    write("manifests.yaml", *manifests)
    return nodes, manifests


def scheduler_seconds(nodes: list[Json], manifests: list[Json]) -> float:
    """From the scheduler's first binding to its last, with every pod already created."""
    total = sum(manifest["spec"]["replicas"] for manifest in manifests)
    with ControlPlane(scheduler=False) as plane:
        for item in (*nodes, *manifests):
            plane.create(item)
        deadline = time.monotonic() + TIMEOUT
        while sum(item["status"].get("replicas", 0) for item in plane.list("Deployment")) < total:
            if time.monotonic() > deadline:
                sys.exit("the controllers did not create every pod")
            time.sleep(0.5)
        events = plane.send("GET", "/api/v1/pods?watch=true&resourceVersion=0&fieldSelector=spec.nodeName!%3D")
        plane.start_scheduler()
        bindings = []
        for line in events:
            if json.loads(line)["type"] == "ADDED":
                bindings.append(time.perf_counter())
            if len(bindings) == total:
                return bindings[-1] - bindings[0]
    sys.exit(f"only {len(bindings)} of {total} pods were bound")


def against_scheduler() -> Figures:
    theirs, ours = scheduler_seconds(*generate(1000, 1000)), seconds(PLAN, 5)
    yield "plan of 1,000 pods on 1,000 nodes, rollouts included, s", ours
    yield "times faster than the scheduler binds them", theirs / ours
    generate(5000, 5000)
    yield "5,000 pods on 5,000 nodes, s", seconds(PLAN)
    yield "the same, losing each zone in turn, s", seconds(f"{PLAN} --lose {ZONE}")
    generate(5000, 50_000)
    yield "50,000 pods on 5,000 nodes, s", seconds(PLAN, 1)
    generate(200, 20_000)
    yield "20,000 pods on 200 nodes, most of them pending, s", seconds(partial(run, PLAN, 1), 1)


def budget(name: str) -> Json:
    spec = {"maxUnavailable": 1, "selector": {"matchLabels": {"app": name}}}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": spec}


def drain() -> Figures:
    """Every workload has a budget, and the command fails unless every node is emptied."""
    _, manifests = generate(1000, 10_000)
    write("manifests.yaml", *manifests, *(budget(manifest["metadata"]["name"]) for manifest in manifests))
    planned, drained = in_turns(PLAN, f"{PLAN} --drain", 5)
    yield "plan of 10,000 pods on 1,000 nodes, s", planned
    yield "the same with --drain, s", drained
    yield "times as long", drained / planned
