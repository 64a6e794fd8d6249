"""What depends on a pod's system. tests/recorded has the server's verdicts on the other controls."""

import pytest

import templater
from tests.support import pod


def refused_fields(system, version, **capabilities):
    labels = {"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/enforce-version": version}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": labels}}
    container = {"name": "a", "image": "a", "securityContext": {"capabilities": capabilities}}
    findings = templater.check([namespace, pod("a", os={"name": system}, containers=[container])])
    fields = [finding.field for finding in findings if finding.rule == "admission/pod-security"]
    return [field.partition(".capabilities.")[2] for field in fields if ".capabilities." in field]


@pytest.mark.parametrize(
    ("system", "version", "fields"),
    [("linux", "latest", ["drop", "add[0]"]), ("windows", "v1.24", ["drop", "add[0]"]), ("windows", "v1.25", [])],
)
def test_restricted_leaves_the_capabilities_of_a_windows_pod_alone(system, version, fields):
    assert refused_fields(system, version, add=["CHOWN"]) == fields


def test_the_baseline_capabilities_still_hold_for_a_windows_pod():
    assert refused_fields("windows", "latest", add=["SYS_ADMIN"]) == ["add[0]"]
