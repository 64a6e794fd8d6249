"""Each of the four CEL kinds against its engine: the API server, or `kyverno apply`."""

import json
import subprocess
import time

import pytest
import yaml

import templater
from tests.peers.control_plane import ApiError, ControlPlane
from tests.peers.test_kyverno import assert_same_result
from tests.support import ROOT, admission_policy, applying, json_patching, pod, workload

CONTAINERS = [
    {"name": "a", "image": "a.io/a:1", "ports": [{"containerPort": 80}], "env": [{"name": "X"}, {"name": "Y"}]},
    {"name": "b", "image": "b", "resources": {"limits": {"memory": "1Gi"}}},
]
SPECS = [{}, {"containers": CONTAINERS}, {"hostNetwork": True, "tolerations": [{"operator": "Exists"}]}]
PODS = [pod(f"p{number}", {"app": f"p{number}"}, **spec) for number, spec in enumerate(SPECS)]
DEPLOYMENTS = [workload(f"d{number}", **spec) for number, spec in enumerate(SPECS)]

RULES = [
    "object.spec.containers.all(c, c.image.contains(':'))",
    "!object.spec.?hostNetwork.orValue(false)",
    "object.spec.containers.exists(c, sign(quantity(c.?resources.?limits.?memory.orValue('0'))) == 1)",
    "object.metadata.labels.app.endsWith('1') || oldObject.?spec.hasValue()",
]
RULES_ON_DEFAULTS = [
    "object.spec.containers.all(c, c.imagePullPolicy == 'IfNotPresent')",
    "object.spec.hostNetwork == true",
    "object.spec.containers[0].ports[0].protocol == 'TCP'",
]


def in_containers(fields):
    return applying(f"Object{{spec: Object.spec{{containers: [Object.spec.containers{{{fields}}}]}}}}")


def env(*names):
    return ", ".join(f"Object.spec.containers.env{{name: '{name}', value: 'v'}}" for name in names)


APPLIED = [
    in_containers(f"name: 'a', image: 'a:2', env: [{env('N', 'Y', 'M', 'X')}]"),
    in_containers("name: 'side', image: 'side:1'"),
]
PATCHED = [
    json_patching("{op: 'add', path: '/spec/securityContext/runAsUser', value: 1}"),
    json_patching("{op: 'replace', path: '/spec/dnsPolicy', value: 'Default'}"),
    json_patching("{op: 'test', path: '/metadata/name', value: 'p1'}", "{op: 'remove', path: '/spec/containers/0'}"),
    json_patching("{op: 'add', path: '/spec/nodeSelector/a', value: 'b'}"),
    applying("Object{spec: Object.spec{nodeSelector: {'a': 'b'}}}"),
]


@pytest.fixture(scope="module")
def server():
    beta = ["admissionregistration.k8s.io/v1beta1"]
    with ControlPlane(scheduler=False, gates={"MutatingAdmissionPolicy": True}, apis=beta) as plane:
        yield plane


def admitted(server, manifest):
    """The spec as the server would store it, or None."""
    try:
        return server.create(manifest, dry_run=True)["spec"]
    except ApiError:
        return None


def under(server, policy, objects):
    """The server's answers once it runs the policy, which takes it a moment to start and to stop doing."""
    before = [admitted(server, item) for item in objects]

    def answers(are_new):
        for _ in range(200):
            time.sleep(0.1)
            if ([admitted(server, item) for item in objects] != before) == are_new:
                return [admitted(server, item) for item in objects]
        raise TimeoutError

    for item in policy:
        server.create(item)
    theirs = answers(are_new=True)
    for item in policy:
        server.delete(f"{item['apiVersion']}/{item['kind']}", item["metadata"]["name"])
    answers(are_new=False)
    return theirs


def denied_here(objects):
    findings = templater.check(objects, policies="policy.yaml", kube_version="1.34")
    return {item.object.partition("/")[2] for item in findings if item.rule == "policy/denied"}


@pytest.mark.parametrize("rule", RULES + RULES_ON_DEFAULTS)
def test_a_validating_admission_policy(project, server, rule):
    policy = admission_policy("pods", validations=[{"expression": rule}])
    project.write({"policy.yaml": policy})

    theirs = under(server, policy, PODS)

    assert denied_here(PODS) == {item["metadata"]["name"] for item, spec in zip(PODS, theirs, strict=True) if not spec}


def assert_same_as_server(project, server, policy, objects):
    project.write({"policy.yaml": policy})
    theirs = under(server, policy, objects)
    for manifest, spec in zip(objects, theirs, strict=True):
        project.write({"in.yaml": manifest})
        done = project.run("mutate in.yaml --policy policy.yaml --kube-version 1.34 --no-check --format json", (0, 1))
        assert (None if done.returncode else admitted(server, json.loads(done.stdout)["items"][0])) == spec


@pytest.mark.parametrize("mutation", APPLIED + PATCHED)
def test_a_mutating_admission_policy(project, server, mutation):
    policy = admission_policy("pods", mutations=[mutation], reinvocationPolicy="Never")

    assert_same_as_server(project, server, policy, PODS)


def test_the_examples_anti_affinity(project, server):
    policy = list(yaml.safe_load_all((ROOT / "policies/anti-affinity.yaml").read_text()))

    assert_same_as_server(project, server, policy, DEPLOYMENTS)


@pytest.mark.parametrize("rule", RULES)
def test_a_validating_policy(project, rule):
    objects = PODS + DEPLOYMENTS
    project.write(
        {"policy.yaml": admission_policy(kyverno=True, validations=[{"expression": rule}]), "in.yaml": objects}
    )

    command = "kyverno apply policy.yaml --resource in.yaml --policy-report --output-format json".split()
    report = json.loads(subprocess.run(command, capture_output=True, text=True).stdout.splitlines()[-1])

    assert denied_here(objects) == {
        item["resources"][0]["name"] for item in report["results"] if item["result"] == "fail"
    }
    assert len(report["results"]) == len(objects)


@pytest.mark.parametrize("mutation", APPLIED)
def test_a_mutating_policy(project, mutation):
    assert_same_result(project, admission_policy(kyverno=True, mutations=[mutation]), PODS + DEPLOYMENTS)
