import pytest

from tests.support import IMAGE, kyverno_policy, merging, pod, workload

CONFIG = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {text: '{{ values.a }} {release}'}\n"


def write_fleet(project, release, head="", environment="{}"):
    project.write({"fleet.yaml": f"environments: {{prod: {environment}}}\nreleases:\n  extras: {release}\n{head}"})


def rendered(project):
    return project.json("render -e prod -r extras")["items"]


def test_files_are_never_templated_and_get_the_namespace(project):
    write_fleet(project, "{manifests: 'plain/{environment}', namespace: tools}")
    project.write({"plain/prod/deep/a.yml": CONFIG, "plain/prod/README.md": "# Notes"})

    [config] = rendered(project)

    assert config["metadata"] == {"name": "a", "namespace": "tools"}
    assert config["data"] == {"text": "{{ values.a }} {release}"}


def test_hooks_patches_placement_and_policies_apply(project):
    write_fleet(project, "{manifests: all.yaml, layers: [own.yaml]}", environment="{policies: [policy.yaml]}")
    edits = {
        "patches": {"Deployment/web": {"spec": {"replicas": 4}}},
        "placement": {"*": {"spread": {"zones": {"topology": "zone"}}}},
    }
    project.write(
        {
            "all.yaml": [workload(), pod("smoke", metadata={"annotations": {"helm.sh/hook": "test"}})],
            "own.yaml": {"templater": edits},
            "policy.yaml": kyverno_policy(merging({"spec": {"priorityClassName": "high"}})),
        }
    )

    [web] = rendered(project)

    assert web["spec"]["replicas"] == 4
    assert web["spec"]["template"]["spec"].keys() == {"containers", "topologySpreadConstraints", "priorityClassName"}


def test_finding_names_the_line_of_the_file(project):
    write_fleet(project, "{manifests: a.yaml}")
    project.write({"a.yaml": CONFIG + "imutable: true\n"})

    assert "a.yaml:5: error: ConfigMap/a imutable" in project.run("build", 1).stderr


def test_keys_of_a_shared_layer_are_no_fault_of_it_but_those_of_its_own_are(project):
    write_fleet(project, "{manifests: a.yaml}", "  web: {chart: builtin:app}\nlayers: [base.yaml, 'v/{release}.yaml']")
    project.write({"a.yaml": CONFIG, "base.yaml": IMAGE})
    project.run("build --strict")
    project.run("build --strict -r extras")

    project.write({"v/extras.yaml": "replicas: 2\n"})

    assert "v/extras.yaml:1: warning: replicas" in project.run("build").stderr


def test_an_environment_may_swap_a_chart_for_manifests(project):
    write_fleet(
        project, "{helm: a, repo: 'oci://localhost', version: 1.0.0, environments: {prod: {manifests: a.yaml}}}"
    )
    project.write({"a.yaml": CONFIG})

    assert [item["kind"] for item in rendered(project)] == ["ConfigMap"]


@pytest.mark.parametrize(
    ("release", "message"),
    [
        ("{manifests: plian}", "the manifests plian do not exist\n  hint: did you mean plain?"),
        ("{manifests: plain}", "there are no objects in plain"),
        ("{manifests: rendered/prod/old}", "overlap the output folder"),
        ("{manifests: .}", "overlap the output folder"),
        ("{manifests: plain, chart: builtin:app}", "exactly one of chart, helm and manifests"),
        ("{manifests: plain, version: 1.0.0}", "is for a chart"),
        ("{chart: builtin:namespaces, version: 1.0.0}", "has no repo or version"),
    ],
)
def test_mistake_is_named_at_its_line(project, release, message):
    write_fleet(project, release)
    project.write({"plain/a.yaml": "# nothing yet\n"})

    said = project.run("build", 2).stderr

    assert "fleet.yaml:3: " in said
    assert message in said
