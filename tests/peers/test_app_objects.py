"""The real API server takes what builtin:app makes, under the longest name that a release can have too."""

import time

import pytest

import templater
from tests.peers.test_api_server import refusal
from tests.test_snapshots import BESIDE_THE_WORKLOAD, OTHER_KINDS

pytestmark = pytest.mark.filterwarnings("ignore::templater.TemplaterWarning")
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def fields(**properties):
    return {"type": "object", "properties": properties}


def items(**properties):
    return {"type": "array", "items": fields(**properties)}


def stand_in(group, kind, spec):
    plural = f"{kind.lower()}s"
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": fields(spec=spec)}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved, a test"}},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [version],
        },
    }


ROUTE = fields(
    parentRefs=items(name=TEXT),
    hostnames={"type": "array", "items": TEXT},
    rules=items(matches=items(path=fields(type=TEXT, value=TEXT)), backendRefs=items(name=TEXT, port=NUMBER)),
)
MONITOR = fields(
    selector=fields(
        matchLabels={"type": "object", "additionalProperties": TEXT}, matchExpressions=items(key=TEXT, operator=TEXT)
    ),
    endpoints=items(port=TEXT, path=TEXT, interval=TEXT),
)
CRDS = [
    stand_in("gateway.networking.k8s.io", "HTTPRoute", ROUTE),
    stand_in("monitoring.coreos.com", "ServiceMonitor", MONITOR),
]


@pytest.fixture(scope="module")
def server(plane):
    for crd in CRDS:
        plane.create(crd)
        spec = crd["spec"]
        probe = {"apiVersion": f"{spec['group']}/v1", "kind": spec["names"]["kind"], "metadata": {"name": "probe"}}
        deadline = time.monotonic() + 60
        while refused := refusal(plane, probe):  # a new kind takes a moment to be served
            assert time.monotonic() < deadline, refused
            time.sleep(0.1)
    return plane


@pytest.mark.parametrize("name", ["web", "w" * 53], ids=["short", "long"])
@pytest.mark.parametrize("values", [BESIDE_THE_WORKLOAD, *OTHER_KINDS.values()], ids=["Deployment", *OTHER_KINDS])
def test_every_object_and_its_pod_is_accepted(server, values, name):
    objects = templater.render("builtin:app", values, name=name)

    assert [refusal(server, item) for item in objects] == [None] * len(objects)
