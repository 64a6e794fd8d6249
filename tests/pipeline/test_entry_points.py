"""`render`, `mutate`, `build` and the Python API take a release through the same steps."""

import json

import pytest
import yaml

import templater
from tests.support import CHART, kyverno_policy, merging, pod

MARK = {"metadata": {"labels": {"marked": "yes"}}}
UNREADABLE = {"all": [{"key": "{{ request.object.metadata.labels.absent }}", "operator": "Equals", "value": "a"}]}
COMMANDS = ["render web chart --policy policy.yaml", "mutate pod.yaml --policy policy.yaml", "render -e prod", "build"]


def write_release(project, rule):
    project.write(
        {
            "pod.yaml": pod("web"),
            "policy.yaml": kyverno_policy(rule),
            "chart/Chart.yaml": CHART,
            "chart/templates/pod.yaml.j2": json.dumps(pod("web"), indent=1),
            "fleet.yaml": "environments: {prod: {policies: [policy.yaml]}}\nreleases: {web: {chart: chart}}",
        }
    )


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("rule", "warning"),
    [
        pytest.param({"validate": {"pattern": MARK}}, "policy/not-evaluated", id="on loading"),
        pytest.param(merging(MARK, preconditions=UNREADABLE), "policy/skipped", id="on applying"),
    ],
)
def test_a_policys_warning_is_shown_once_and_fails_a_strict_run(project, command, rule, warning):
    write_release(project, rule)

    assert project.run(f"{command} --strict", 1).stdout == ""
    assert project.tree() == {}
    assert project.run(command).stderr.count(f"[{warning}]") == 1


def test_every_entry_point_gives_the_same_object(project):
    write_release(project, merging(MARK))
    expected = [pod("web", {"marked": "yes"})]

    assert templater.render("chart", policies="policy.yaml") == expected
    assert [project.json(command)["items"] for command in COMMANDS[:3]] == [expected] * 3
    project.run("build")
    assert [yaml.safe_load(content) for content in project.tree().values()] == expected


@pytest.mark.parametrize("command", COMMANDS)
def test_what_a_policy_writes_is_checked(project, command):
    write_release(project, merging({"spec": {"restartPolicy": "Sometimes"}}))

    done = project.run(command, 1)

    assert (done.stdout, project.tree()) == ("", {})
    assert done.stderr.startswith("policy.yaml:")
    assert "[api/invalid]" in done.stderr


def test_the_python_api_checks_only_when_asked(project):
    write_release(project, merging({"spec": {"restartPolicy": "Sometimes"}}))

    assert templater.render("chart", policies="policy.yaml")[0]["spec"]["restartPolicy"] == "Sometimes"
    with pytest.raises(templater.TemplaterError) as caught:
        templater.render("chart", policies="policy.yaml", check=True)
    assert [(found.rule, found.file) for found in caught.value.findings] == [("api/invalid", "policy.yaml")]
