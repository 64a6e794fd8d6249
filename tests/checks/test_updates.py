from pathlib import Path

import pytest
import yaml

from tests.checks.test_related_fields import kind_or_field, variant

GROUPS = yaml.safe_load(Path(__file__).with_name("updates.yaml").read_bytes())


def versions(group, changes):
    return [variant(group, change, removal="absent") for change in changes]


ACCEPTED = [versions(group, changes) for group in GROUPS for changes in group.get("accepted", [])]
REFUSED = [(*versions(group, changes), field) for group in GROUPS for field, *changes in group["refused"]]

_POD = {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}
_JOB = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a"}}
_SPREAD = {"maxSkew": 1, "topologyKey": "a/b", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}
_SPREAD_POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "a", "labels": {"a": "b"}},
    "spec": _POD | {"topologySpreadConstraints": [_SPREAD | {"matchLabelKeys": ["a"]}]},
}
ONLY_ONCE = [
    (_JOB | {"spec": {"completions": None, "template": {"spec": _POD}}}, "spec.completions"),
    (_JOB | {"spec": {"selector": {}, "template": {"spec": _POD}}}, "spec.selector"),
    (_SPREAD_POD, "spec.topologySpreadConstraints[0].matchLabelKeys"),
]


def errors(project, old, new, version="1.34"):
    project.write({"old.yaml": old, "new.yaml": new})
    findings = project.json(f"check new.yaml --previous old.yaml --kube-version {version}", (0, 1))["findings"]
    return [(finding["rule"], finding["field"]) for finding in findings if finding["severity"] == "error"]


@pytest.mark.parametrize(("old", "new"), ACCEPTED, ids=kind_or_field)
def test_accepted(project, old, new):
    assert errors(project, old, new) == []


@pytest.mark.parametrize(("old", "new", "field"), REFUSED, ids=kind_or_field)
def test_refused(project, old, new, field):
    [(rule, blamed)] = errors(project, old, new)

    assert rule == "update/immutable"
    assert field in blamed


def test_a_gated_field_of_a_pod_is_fixed_from_the_version_that_keeps_it(project):
    pod = {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a", "image": "a"}]}}
    old, new = versions({"object": pod}, [{}, {"spec": {"hostnameOverride": "a"}}])

    assert errors(project, old, new, "1.34") == []
    assert errors(project, old, new, "1.35") == [("update/immutable", "spec.hostnameOverride")]
