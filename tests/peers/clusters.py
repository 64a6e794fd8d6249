"""Seeded small clusters and workloads that exercise every filter."""

from tests.support import HOST, REQUIRED, ZONE, node, requesting, spread, term, workload

APPS = ["a", "b", "c", "d"]
ONLY_NODE_AFFINITY_SCORES = {"plugins": {"score": {"disabled": [{"name": "*"}], "enabled": [{"name": "NodeAffinity"}]}}}
TAINT = {"key": "team", "value": "x", "effect": "NoSchedule"}


def some_nodes(rng):
    return [
        node(
            f"n{index}",
            rng.choice(["z1", "z1", "z2", "z2", "z3", None]),
            cpu=rng.choice(["1", "2", "4"]),
            labels=rng.choice([{}, {"pool": "x", "cores": "4"}, {"pool": "y", "cores": "16"}]),
            **rng.choice([{}, {}, {}, {}, {"taints": [TAINT]}, {"unschedulable": True}]),
        )
        for index in range(rng.randint(2, 7))
    ]


def some_term(rng, name):
    extra = [
        {},
        {},
        {},
        {"namespaces": ["other"]},
        {"namespaceSelector": {}},
        {"matchLabelKeys": ["tier"]},
        {"mismatchLabelKeys": ["tier"]},
    ]
    selector = rng.choice(
        [
            {},
            {},
            {},
            {"labelSelector": {}},
            {"labelSelector": {"matchExpressions": [{"key": "app", "operator": "Exists"}]}},
        ]
    )
    return term(rng.choice([name, name, *APPS]), rng.choice([HOST, ZONE]), **rng.choice(extra)) | selector


def some_workload(rng, name):
    pod, affinity = {"containers": requesting(rng.choice(["100m", "100m", "500m", "1"]))}, {}
    if rng.random() < 0.4:
        affinity["podAntiAffinity"] = {REQUIRED: [some_term(rng, name)]}
    if rng.random() < 0.25:
        affinity["podAffinity"] = {REQUIRED: [some_term(rng, name) for _ in range(rng.choice([1, 1, 2]))]}
    if rng.random() < 0.25:
        tests = [("pool", "In", ["x"]), ("pool", "NotIn", ["x"]), ("pool", "DoesNotExist", []), ("cores", "Gt", ["8"])]
        terms = [
            {"matchExpressions": [dict(zip(("key", "operator", "values"), test, strict=True))]}
            for test in rng.sample(tests, 2)
        ]
        affinity["nodeAffinity"] = {REQUIRED: {"nodeSelectorTerms": terms[: rng.randint(1, 2)]}}
    if rng.random() < 0.5:
        options = [
            {},
            {},
            {"minDomains": 3},
            {"maxSkew": 2},
            {"nodeTaintsPolicy": "Honor"},
            {"nodeAffinityPolicy": "Ignore"},
            {"labelSelector": {}},
        ]
        keys = rng.sample([HOST, ZONE], rng.choice([1, 1, 2]))
        pod["topologySpreadConstraints"] = [
            spread(rng.choice([name, name, *APPS]), key, **rng.choice(options)) for key in keys
        ]
    if rng.random() < 0.3:
        pod["tolerations"] = [rng.choice([TAINT, {"operator": "Exists"}])]
    if rng.random() < 0.15:
        pod["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80, "protocol": rng.choice(["TCP", "UDP"])}]
    if rng.random() < 0.15:
        pod["initContainers"] = [
            requesting("700m")[0] | {"name": "init"} | rng.choice([{}, {"restartPolicy": "Always"}])
        ]
    made = workload(name, rng.randint(1, 6), labels={"app": name, "tier": rng.choice("12")}, affinity=affinity, **pod)
    made["metadata"]["namespace"] = rng.choice(["default", "default", "default", "other"])
    return made


def tight_rollout(rng):
    """One workload on identical nodes, so that no count depends on how ties are broken."""
    count = rng.randint(2, 5)
    nodes = [node(f"n{index}", f"z{index % 2}", cpu="2") for index in range(count)]
    own = term("a", rng.choice([HOST, HOST, ZONE]), **rng.choice([{}, {}, {"matchLabelKeys": ["pod-template-hash"]}]))
    pod = rng.choice([{"affinity": {"podAntiAffinity": {REQUIRED: [own]}}}, {"containers": requesting("1500m")}])
    kind = rng.choice(["Deployment"] * 5 + ["StatefulSet", "DaemonSet"])
    bounds = rng.choice(
        [{}, {}, {"maxUnavailable": 0}, {"maxUnavailable": 1}, {"maxSurge": 0, "maxUnavailable": "10%"}]
    )
    spec = {"strategy": {"rollingUpdate": bounds}} if kind == "Deployment" else {}
    return nodes, [workload("a", count + rng.choice([-1, 0, 0, 0, 1]), kind, spec, **pod)]
