"""Our policies, against what `kyverno apply` makes of the same objects."""

import subprocess
from functools import reduce

import pytest
import yaml

from tests.support import ROOT, comparable, kyverno_policy, merging, pod, spread, workload

CONTAINERS = [
    {
        "name": "a",
        "image": "registry.example.com/team/a:1",
        "env": [{"name": "X", "value": "1"}],
        "ports": [{"containerPort": 80, "protocol": "TCP"}],
    },
    {"name": "b", "image": "b", "resources": {"limits": {"memory": "1Gi"}}, "args": ["x"]},
    {"name": "c", "image": "localhost:5000/c:latest", "volumeMounts": [{"name": "v", "mountPath": "/v"}]},
]
SPEC = {"containers": CONTAINERS, "volumes": [{"name": "v", "emptyDir": {}}], "tolerations": [{"operator": "Exists"}]}
JOB = {"template": {"metadata": {"labels": {"app": "job"}}, "spec": SPEC | {"restartPolicy": "Never"}}}
OBJECTS = [
    pod("pod", {"app": "web", "size": "5"}, **SPEC),
    pod("small", {"app": "db", "size": "50"}, {"namespace": "identity"}),
    workload("web", 3, **SPEC, topologySpreadConstraints=[spread("web")]),
    workload("api", 3) | {"metadata": {"name": "api", "namespace": "identity"}},
    {
        "apiVersion": "batch/v1",
        "kind": "CronJob",
        "metadata": {"name": "job"},
        "spec": {"schedule": "@daily", "jobTemplate": {"spec": JOB}},
    },
    {
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": {"name": "account"},
        "imagePullSecrets": [{"name": "old"}],
    },
]
MARK = {"metadata": {"annotations": {"marked": "yes"}}}


def containers(*items):
    return merging({"spec": {"containers": list(items)}})


def when(key, operator, value):
    return merging(MARK, preconditions={"all": [{"key": key, "operator": operator, "value": value}]})


def each(**entry):
    return {"mutate": {"foreach": [{"list": "request.object.spec.containers", **entry}]}}


def of_kind(kind, patch):
    return merging(patch, match={"any": [{"resources": {"kinds": [kind]}}]})


SIZE = "{{ request.object.metadata.labels.size || '0' }}"
VERSIONS = "1.2.3-alpine 1.2.3-rc.10 1.2.3-rc.2 1.2.3-rc 1.2.3-7 1.2.3-rc.02 1.2.3+b 1.02.3 v1.2.3 1.2.3-a..b 1.10.0"
RULES = {
    **{f"above-{version}": when(version, "GreaterThan", "1.2.3-rc.2") for version in VERSIONS.split()},
    **{f"below-{version}": when(version, "LessThan", "1.2.3") for version in VERSIONS.split()},
    "sidecar": containers({"name": "side", "image": "side"}),
    "merge-by-name": containers({"name": "c", "image": "new"}, {"name": "d", "image": "d"}),
    "anchor-picks-some": containers({"(image)": "*:latest | b", "imagePullPolicy": "Always"}),
    "anchor-beside-plain": containers({"(name)": "b", "tty": True}, {"name": "side", "image": "side"}),
    "negated-anchor": containers({"(image)": "!*example.com*", "env": [{"name": "Y", "value": "2"}]}),
    "nested-anchor": containers({"resources": {"limits": {"(memory)": ">=512Mi", "cpu": "1"}}}),
    "delete-item": containers({"name": "b", "$patch": "delete"}),
    "ports": containers(
        {
            "(name)": "a",
            "ports": [
                {"containerPort": 81, "protocol": "TCP"},
                {"containerPort": 80, "protocol": "TCP", "name": "http"},
            ],
        }
    ),
    "global": merging({"spec": {"containers": [{"<(image)": "localhost*"}], "imagePullSecrets": [{"name": "s"}]}}),
    "condition": merging({"metadata": {"labels": {"(app)": "web"}}, "spec": {"hostname": "h"}}),
    "add-inside-condition": merging({"spec": {"volumes": [{"(emptyDir)": {"+(sizeLimit)": "1Gi"}}]}}),
    "remove-missing": {"mutate": {"patchesJson6902": "- {op: remove, path: /spec/containers/-5}"}},
    "null-removes": merging({"spec": {"tolerations": None}}),
    "replaced-list": merging({"spec": {"tolerations": [{"key": "a", "operator": "Exists"}]}}),
    "spread": merging({"spec": {"topologySpreadConstraints": [spread("x", "rack"), spread("web", maxSkew=2)]}}),
    "account-secrets": of_kind("ServiceAccount", {"imagePullSecrets": [{"name": "new"}]}),
    "quantities": when("1Gi", "Equals", "1024Mi"),
    "durations": when("90m", "GreaterThan", "1h"),
    "versions": when("1.10.0", "GreaterThan", "1.9.0"),
    "numeric-string": when(SIZE, "GreaterThan", 10),
    "range": when(SIZE, "AnyIn", "1-10"),
    "globs": when("{{ request.object.spec.containers[].image }}", "AnyIn", ["*:latest"]),
    "all-not-in": when("{{ request.object.spec.containers[].name }}", "AllNotIn", ["a", "z"]),
    "all-in": when("{{ request.object.spec.containers[].name }}", "AllIn", ["app"]),
    "number-and-text": when(1, "Equals", "1"),
    "text-and-number": when("1", "Equals", 1),
    "number-and-exponent": when(1000, "Equals", "1e3"),
    "duration-and-seconds": when("60s", "Equals", 60),
    "duration-not-seconds": when("60s", "NotEquals", 60),
    **{
        f"quantity-{operator}-{value}": when("17", operator, value)
        for operator in ("Equals", "NotEquals")
        for value in ("1*", "latest", "", "1h")
    },
    "as-text": merging(
        {"metadata": {"annotations": {"a": "is {{ avg([`1`, `3`]) }}", "b": "is {{ to_string(split('é,b', ',')) }}"}}}
    ),
    "boolean-and-text": when(True, "NotEquals", "true"),
    "images": each(
        patchStrategicMerge={
            "spec": {
                "containers": [
                    {
                        "name": "{{ element.name }}",
                        "image": 'm/{{ images.containers."{{element.name}}".path }}:'
                        '{{ images.containers."{{element.name}}".tag }}',
                    }
                ]
            }
        }
    ),
    "nothing-to-add": each(
        patchStrategicMerge={
            "spec": {"containers": [{"(name)": "{{ element.name }}", "resources": {"limits": {"+(memory)": "1Mi"}}}]}
        }
    ),
    "regex": each(
        patchStrategicMerge={
            "spec": {
                "containers": [
                    {
                        "name": "{{ element.name }}",
                        "image": "{{ regex_replace_all('^([^/]+)/(.*)$', element.image, 'm/${2}') }}",
                    }
                ]
            }
        }
    ),
    "json-patch": each(
        patchesJson6902='- {op: add, path: "/spec/containers/{{elementIndex}}/env/-1",'
        ' value: {name: I, value: "{{elementIndex}}"}}'
    ),
    "context": merging(
        {"metadata": {"annotations": {"all": "{{ names }} of {{ to_upper(request.namespace) }} \\{{ kept }}"}}},
        context=[{"name": "names", "variable": {"jmesPath": "request.object.spec.containers[].name"}}],
    ),
}
POLICIES = {name: kyverno_policy(rule) for name, rule in RULES.items()} | {
    "hardening": (ROOT / "policies/hardening.yaml").read_text(),
    "benchmark": (ROOT / "bench/cluster-policy.yaml").read_text(),
}


@pytest.mark.parametrize("name", POLICIES)
def test_result_equals_kyvernos(project, name):
    assert_same_result(project, POLICIES[name], OBJECTS)


@pytest.mark.parametrize(
    ("api_version", "kind", "path"),
    [
        ("v1", "Pod", "spec.schedulingGates"),
        ("v1", "Pod", "spec.resourceClaims"),
        ("v1", "Pod", "spec.imagePullSecrets"),
        ("v1", "ServiceAccount", "secrets"),
        ("v1", "ServiceAccount", "imagePullSecrets"),
        ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "webhooks"),
        ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "spec.variables"),
    ],
)
def test_the_same_lists_merge_by_name(project, api_version, kind, path):
    def holding(name):
        return reduce(lambda value, key: {key: value}, reversed(path.split(".")), [{"name": name}])

    rule = merging(holding("new"), match={"any": [{"resources": {"kinds": [kind]}}]})
    original = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, **holding("old")}

    assert_same_result(project, kyverno_policy(rule), [original])


def assert_same_result(project, policy, objects):
    project.write({"policy.yaml": policy, "objects.yaml": objects})

    command = ["kyverno", "apply", "policy.yaml", "--resource", "objects.yaml", "--output", "theirs"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    patched = [item for text in project.tree("theirs").values() for item in yaml.safe_load_all(text) if item]
    theirs = comparable(objects) | comparable(patched)

    assert comparable(project.json("mutate objects.yaml --policy policy.yaml --no-check")["items"]) == theirs
