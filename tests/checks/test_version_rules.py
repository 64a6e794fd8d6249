from pathlib import Path

import pytest
import yaml

import templater
from templater.kube.schemas import bundled_versions
from tests.checks.test_related_fields import variant

GROUPS = yaml.safe_load(Path(__file__).with_name("version_rules.yaml").read_bytes())


def cases_of(version):
    """Each object, with a part of the field that this version blames, or None if it accepts the object."""
    for group in GROUPS:
        for case in group["cases"]:
            if not group.get("since", version) <= version <= case.get("last", version):
                continue
            refused = ("from" in case and version >= case["from"]) or version < case.get("before", version)
            yield variant(group, case["change"]), case["field"] if refused else None


def api_findings(manifest, version=None):
    findings = templater.check([manifest], kube_version=version)
    return [finding for finding in findings if finding.rule.startswith("api/") and finding.severity == "error"]


def pod(**container):
    spec = {"containers": [{"name": "a", "image": "a", **container}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec}


@pytest.mark.parametrize("version", bundled_versions())
def test_each_version_has_its_own_rules(version):
    for manifest, field in cases_of(version):
        blamed = " ".join(finding.field for finding in api_findings(manifest, version))
        assert field in blamed if field else not blamed, manifest


def test_a_rule_may_restart_all_containers_from_1_36():
    rule = {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [88]}}
    manifest = pod(restartPolicy="Never", restartPolicyRules=[rule])

    assert [found.field for found in api_findings(manifest, "1.35")] == [
        "spec.containers[0].restartPolicyRules[0].action"
    ]
    assert api_findings(manifest, "1.36") == []


def test_a_sidecar_may_have_restart_rules_from_1_36():
    rule = {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [88]}}
    manifest = pod()
    manifest["spec"]["initContainers"] = [
        {"name": "b", "image": "b", "restartPolicy": "Always", "restartPolicyRules": [rule]}
    ]

    assert api_findings(manifest, "1.36") == []


@pytest.mark.parametrize(
    ("api_version", "kind", "version", "ending"),
    [
        ("storage.k8s.io/v1beta1", "VolumeAttributesClass", "1.37", "in Kubernetes 1.37"),
        ("storage.k8s.io/v1alpha1", "VolumeAttributesClass", "1.37", "in Kubernetes 1.35"),
        ("storage.k8s.io/v1beta1", "StorageClass", "1.37", "in Kubernetes 1.22"),
        ("admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy", "1.36", "in Kubernetes 1.34"),
        ("scheduling.k8s.io/v1alpha1", "Workload", "1.34", "has no Workload in scheduling.k8s.io/v1alpha1"),
    ],
)
def test_a_removal_names_its_release(api_version, kind, version, ending):
    [finding] = api_findings({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}}, version)

    assert finding.message.endswith(ending)


STORABLE = pod(args=["a", "a" * 1_560_000])
TOO_LARGE = pod(args=["a", "a" * 1_400_000 + "é" * 90_000])


def test_an_object_that_etcd_cannot_store_is_blamed_on_its_longest_text():
    assert [(found.rule, found.field) for found in api_findings(TOO_LARGE)] == [
        ("api/too-large", "spec.containers[0].args[1]")
    ]
    assert api_findings(STORABLE) == []


def test_field_names_take_room_only_in_a_custom_resource():
    names = [{"name": "A" * 6, "value": "b"}] * 60_000
    custom = {"apiVersion": "example.com/v1", "kind": "Big", "metadata": {"name": "a"}, "spec": {"env": names}}

    assert [found.rule for found in api_findings(custom)] == ["api/too-large"]
    assert api_findings(pod(env=names)) == []


def test_a_full_secret_is_not_too_large_for_being_base64():
    metadata = {"name": "a", "annotations": {"a": "a" * 250_000}}

    assert (
        api_findings({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"a": "YWFh" * 349_000}})
        == []
    )
