"""A policy does what it would in a cluster, or says that it could not."""

import pytest

import templater
from tests.support import IMAGE, kyverno_policy, merging, pod, workload

MARK = {"metadata": {"annotations": {"marked": "yes"}}}
ASKS = {"annotations": {"templater/placement-policy": "spot"}}


def mutated(project, rule, *objects):
    project.write({"p.yaml": kyverno_policy(rule), "a.yaml": list(objects)})
    return project.run("mutate a.yaml --policy p.yaml")


def selecting(labels):
    return {"any": [{"resources": {"kinds": ["Pod"], "namespaceSelector": {"matchLabels": labels}}}]}


def test_a_placement_policy_that_nobody_gave_is_an_error():
    with pytest.raises(templater.TemplaterError, match="PlacementPolicy spot, which was not given"):
        templater.render("builtin:app", IMAGE, ASKS)


def test_a_stream_may_be_checked_before_it_is_placed():
    assert templater.check([workload() | {"metadata": {"name": "web", **ASKS}}]) == []


@pytest.mark.parametrize(
    ("side", "labels", "marked", "warns"),
    [
        ("match", {"tier": "gold"}, False, True),
        ("exclude", {"tier": "gold"}, True, True),
        ("match", {"kubernetes.io/metadata.name": "shop"}, True, False),
        ("match", {"kubernetes.io/metadata.name": "other", "tier": "gold"}, False, False),
    ],
)
def test_a_missing_namespace_is_reported_where_it_matters(project, side, labels, marked, warns):
    done = mutated(project, merging(MARK, **{side: selecting(labels)}), pod("a", metadata={"namespace": "shop"}))

    assert ("marked" in done.stdout, "without the Namespace shop" in done.stderr) == (marked, warns)


@pytest.mark.parametrize(
    ("key", "value", "is_less"),
    [
        ("1.2.3-alpine", "1.2.3", True),
        ("1.2.3-rc.2", "1.2.3-rc.10", True),
        ("1.2.3-7", "1.2.3-a", True),
        ("1.9.0", "1.10.0", True),
        ("1.2.3+a", "1.2.3+b", False),
        ("1.02.3", "2.0.0", False),
        ("1.2.3-01", "2.0.0", False),
    ],
)
def test_versions_are_ordered_by_semver(project, key, value, is_less):
    rule = merging(MARK, preconditions=[{"key": key, "operator": "LessThan", "value": value}])

    assert ("marked" in mutated(project, rule, pod("a")).stdout) == is_less


def test_true_over_one_is_a_change(project):
    gadget = {"apiVersion": "example.com/v1", "kind": "Gadget", "metadata": {"name": "a"}, "spec": {"safe": [1]}}
    rule = merging({"spec": {"safe": [True]}}, match={"any": [{"resources": {"kinds": ["Gadget"]}}]})

    assert "- true" in mutated(project, rule, gadget).stdout
