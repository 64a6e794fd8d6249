"""What Pod Security and policies say, beside the server's own findings and on builtin:app."""

import pytest

import templater
from tests.support import admission_policy, pod

RESTRICTED = {
    "apiVersion": "v1",
    "kind": "Namespace",
    "metadata": {"name": "default", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}},
}
SMALL = "object.spec.containers.all(c, quantity(c.resources.limits.memory).isLessThan(quantity('4Gi')))"


def rules_for(project, resources, name="web", **metadata):
    project.write({"policy.yaml": admission_policy("pods", validations=[{"expression": SMALL}])})
    item = pod(name, metadata=metadata, containers=[{"name": "app", "image": "app:1", "resources": resources}])
    return sorted(finding.rule for finding in templater.check([item], policies="policy.yaml"))


@pytest.mark.parametrize(
    ("resources", "rule"),
    [({"limits": {"memory": "1GB"}}, "api/invalid"), ({"limts": {"memory": "1Gi"}}, "api/unknown-field")],
)
def test_a_mistake_that_also_trips_a_policy_is_reported_once(project, resources, rule):
    assert rules_for(project, resources) == [rule]


def test_a_denial_stands_beside_an_invalid_field_elsewhere(project):
    assert rules_for(project, {"limits": {"memory": "8Gi"}}, name="Web") == ["api/invalid", "policy/denied"]


def test_an_ignored_mistake_holds_back_no_denial(project):
    ignoring = {"templater/ignore": "api/unknown-field"}

    assert rules_for(project, {"limts": {}}, annotations=ignoring) == ["policy/denied"]


def test_a_misspelt_field_holds_back_pod_security_for_its_own_object_only():
    objects = [RESTRICTED, pod("slip", securityContext={"runAsNonroot": True}), pod("other")]

    found = {(finding.object, finding.rule) for finding in templater.check(objects)}

    assert found == {("Pod/slip", "api/unknown-field"), ("Pod/other", "admission/pod-security")}


def test_pod_security_names_the_values_that_builtin_app_lacks(project):
    project.write({"web.yaml": "jobs: {migrate: {args: [migrate]}}\nimage: {repository: web, tag: v1}\n"})

    with pytest.raises(templater.TemplaterError) as refusal:
        templater.render("builtin:app", "web.yaml", {"extraObjects": {"namespace": RESTRICTED}}, check=True)

    assert {(finding.file, finding.line) for finding in refusal.value.findings} == {("web.yaml", 2)}
    assert {finding.hint for finding in refusal.value.findings} == {
        "set it to true, with the value podSecurityContext.runAsNonRoot",
        "set it to {type: RuntimeDefault}, with the value podSecurityContext.seccompProfile",
        "set it to false, with the value securityContext.allowPrivilegeEscalation",
        "set it to [ALL], with the value securityContext.capabilities.drop",
    }
