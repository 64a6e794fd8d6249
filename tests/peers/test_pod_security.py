"""Pod Security on seeded pods, against the real API server."""

import random

import pytest

import templater
from tests.peers.control_plane import ApiError
from tests.support import pod

PREFIX = "pod-security.kubernetes.io/"
VERSIONS = ["latest", "v1.7", "v1.21", "v1.22", "v1.24", "v1.28", "v1.31", "v1.33", "v1.99"]
SHARED = {
    "runAsNonRoot": [True, False, None],
    "runAsUser": [0, 1000],
    "seccompProfile": [None, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "a"}],
    "appArmorProfile": [{"type": "Unconfined"}, {"type": "RuntimeDefault"}],
    "seLinuxOptions": [{"type": "container_engine_t"}, {"type": "spc_t"}, {"user": "u"}, {"level": "s0"}],
}
SYSCTLS = ["net.ipv4.tcp_rmem", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_syncookies", "net.core.somaxconn"]
OF_POD_CONTEXT = SHARED | {"sysctls": [[{"name": name, "value": "1"}] for name in SYSCTLS]}
OF_CONTEXT = SHARED | {
    "privileged": [True, False],
    "allowPrivilegeEscalation": [True, None],
    "capabilities": [None, {"drop": ["all"]}, *({"drop": ["ALL"], "add": [name]} for name in ("KILL", "NET_RAW"))],
}
OF_CONTAINER = {
    "ports": [[{"containerPort": 80, "hostPort": port}] for port in (0, 80)],
    "startupProbe": [{"tcpSocket": {"port": 80, "host": host}} for host in ("", "localhost")],
    "lifecycle": [{"preStop": {"httpGet": {"port": 80, "host": "localhost"}}}],
}
OF_POD = {
    "hostPID": [True, False],
    "hostUsers": [False],
    "volumes": [
        [{"name": "v", **source}] for source in ({}, {"hostPath": {"path": "/"}}, {"nfs": {"server": "a", "path": "/"}})
    ],
}


def drawn(chance, choices):
    return {field: chance.choice(values) for field, values in choices.items() if chance.random() < 0.09}


def seeded_pod(chance, namespace):
    def container(name):
        safe = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        context = safe | drawn(chance, OF_CONTEXT)
        return {"name": name, "image": "a", "securityContext": context, **drawn(chance, OF_CONTAINER)}

    context = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}} | drawn(chance, OF_POD_CONTEXT)
    sidecars = [container("b") | {"restartPolicy": "Always"}] * chance.randrange(2)
    spec = {"containers": [container("a")], "initContainers": sidecars, "securityContext": context}
    return pod("a", metadata={"namespace": namespace}, **spec, **drawn(chance, OF_POD))


def namespace(name, **labels):
    labels = {PREFIX + key.replace("_", "-"): value for key, value in labels.items()}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}


def refusal(plane, manifest):
    try:
        plane.create(manifest, dry_run=True)
    except ApiError as error:
        return str(error)
    return ""


def is_refused_here(*objects):
    return any(item.rule == "admission/pod-security" for item in templater.check(list(objects), kube_version="1.34"))


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_the_same_pods_are_refused(plane, level, version):
    name = f"{level}-{version.replace('.', '-')}"
    locked = namespace(name, enforce=level, enforce_version=version)
    plane.create(locked)
    chance = random.Random(name)
    verdicts = set()

    for _ in range(80):
        manifest = seeded_pod(chance, name)
        answer = refusal(plane, manifest)
        if not answer or "violates PodSecurity" in answer:
            assert is_refused_here(locked, manifest) == bool(answer), (answer, manifest)
            verdicts.add(bool(answer))

    assert verdicts == {True, False}


@pytest.mark.parametrize(
    "labels",
    [
        {"enforce": "Restricted"},
        {"warn": ""},
        {"audit": "baseline"},
        {"enforce_version": "1.30"},
        {"warn_version": "v1.30"},
    ],
)
def test_the_same_labels_are_refused(plane, labels):
    assert is_refused_here(namespace("a", **labels)) == bool(refusal(plane, namespace("a", **labels)))
