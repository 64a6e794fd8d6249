"""An object that recurs across environments is judged and written once. That must not show."""

from tests.support import CHART

FILES = {
    "chart/Chart.yaml": CHART,
    "chart/values.yaml": "spec: {}",
    "chart/templates/budget.yaml.j2": (
        "apiVersion: policy/v1\nkind: PodDisruptionBudget\n"
        "metadata: {name: a, annotations: {templater/ignore: placement/selector-matches-nothing}}\n"
        "spec: {{ values.spec }}\n"
    ),
    "fleet.yaml": "layers: ['{environment}.yaml']\nenvironments: {dev: {}, prod: {}}\nreleases: {web: {chart: chart}}",
}


def test_true_does_not_pass_because_1_did(project):
    project.write(FILES | {"dev.yaml": "spec: {minAvailable: 1}", "prod.yaml": "spec: {minAvailable: true}"})

    said = project.run("build", 1).stderr

    assert "prod.yaml:1: error: PodDisruptionBudget/a spec.minAvailable" in said
    assert "dev.yaml" not in said


def test_the_same_mistake_is_named_in_each_environments_file(project):
    project.write(FILES | {"dev.yaml": "spec: {minAvailable: -1}", "prod.yaml": "\nspec: {minAvailable: -1}"})

    said = project.run("build", 1).stderr

    assert "dev.yaml:1: error" in said
    assert "prod.yaml:2: error" in said


def test_each_environment_keeps_its_own_order_of_keys(project):
    layers = {"dev.yaml": "spec: {minAvailable: 1, selector: {}}", "prod.yaml": "spec: {selector: {}, minAvailable: 1}"}
    project.write(FILES | layers)

    project.run("build")

    dev, prod = (content.partition(b"spec:\n")[2] for content in project.tree().values())
    assert (dev, prod) == (b"  minAvailable: 1\n  selector: {}\n", b"  selector: {}\n  minAvailable: 1\n")
