import pytest

import templater
from tests.support import CHART, kyverno_policy, merging, pod


def chart_with_hook(project, events, **annotations):
    hook = pod("wipe", metadata={"annotations": {"helm.sh/hook": events, **annotations}})
    project.write({"chart/Chart.yaml": CHART, "chart/templates/hook.yaml.j2": hook, "hook.yaml": hook})


@pytest.mark.parametrize("events", ["test", "pre-delete", "post-rollback, Post-Delete"])
def test_a_hook_that_would_run_on_apply_is_an_error_in_our_charts(project, events):
    chart_with_hook(project, events)

    with pytest.raises(templater.TemplaterError) as caught:
        templater.render("chart")

    assert [(item.rule, item.file) for item in caught.value.findings] == [
        ("apply/hook", "chart/templates/hook.yaml.j2")
    ]
    assert project.json("check hook.yaml") == {"findings": []}


def test_an_upgrade_hook_and_an_ignored_one_are_ordinary_objects(project):
    chart_with_hook(project, "pre-upgrade,pre-rollback")
    assert len(templater.render("chart")) == 1

    chart_with_hook(project, "post-delete", **{"templater/ignore": "apply/hook"})
    assert len(templater.render("chart")) == 1


def test_a_hook_pod_of_ours_is_marked_to_be_replaced_and_a_given_one_is_not(project):
    chart_with_hook(project, "pre-upgrade")
    project.write({"policy.yaml": kyverno_policy(merging({"metadata": {"labels": {"a": "b"}}}))})

    [ours] = templater.render("chart")
    [given] = project.json("mutate hook.yaml --policy policy.yaml")["items"]

    assert ours["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/force"] == "enabled"
    assert given["metadata"]["annotations"] == {"helm.sh/hook": "pre-upgrade"}
