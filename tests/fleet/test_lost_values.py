"""A layer may be missing, so every way in which one goes missing by mistake must be caught."""

import os

import pytest

from tests.fleet.test_build import FLEET

STAGES = """\
layers: ["stage/{stage}.yaml"]
environments:
  eu: {vars: {stage: prod-eu}}
  us: {vars: {stage: %s}}
releases: {web: {chart: chart}}
"""


def by_environment(fleet, pattern="values/env/{environment}.yaml"):
    fleet.write({"fleet.yaml": FLEET.replace("values/{environment}/{release}.yaml", pattern)})


def test_a_pattern_with_no_files_yet_is_fine(fleet):
    by_environment(fleet)
    fleet.write({"values/apps/prod.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application"})

    assert "3 added" in fleet.run("build --strict").stderr


@pytest.mark.parametrize("path", ["values/environments/prod.yaml", "settings/env/prod.yaml"])
def test_a_renamed_folder_is_an_error_until_a_file_settles_it(fleet, path):
    by_environment(fleet)
    fleet.write({path: "config: {a: b}"})

    assert f"{path}: error" in fleet.run("build", 2).stderr

    fleet.write({"values/env/prod.yaml": ""})
    fleet.run("build")


def test_a_renamed_folder_is_found_from_another_working_directory(fleet):
    by_environment(fleet)
    fleet.write({"values/environments/prod.yaml": "config: {a: b}"})

    assert "environments/prod.yaml: error" in fleet.run(f"build --fleet {fleet.folder}/fleet.yaml", 2).stderr


@pytest.mark.parametrize("name", ["prod", "prod.txt", "prod.ymal", "prod.yaml.txt", "prod.yml.gotmpl", "prod.yaml "])
def test_a_stray_extension_is_an_error(fleet, name):
    by_environment(fleet)
    fleet.write({f"values/env/{name}": "config: {a: b}"})

    assert "did you mean prod.yaml?" in fleet.run("build", 2).stderr


@pytest.mark.parametrize("name", ["prod.md", "prod.conf", "prod.yaml.example", "dev.yaml.orig", "prod/notes.txt"])
def test_other_files_may_lie_beside_the_layers(fleet, name):
    by_environment(fleet)
    fleet.write({f"values/env/{name}": "text", "values/env/dev.yaml": ""})

    assert "3 added" in fleet.run("build").stderr


@pytest.mark.parametrize(("target", "words"), [("gone", "a link to nothing"), ("prod", "cannot look for the layer")])
def test_a_folder_that_cannot_be_entered_is_an_error(fleet, target, words):
    os.symlink(target, "values/prod")

    said = fleet.run("build", 2).stderr

    assert said.startswith("fleet.yaml:1: ")
    assert words in said


def test_a_folder_of_orphans_is_one_finding(fleet):
    fleet.write({"values/production/web.yaml": "{}", "values/production/api.yaml": "{}"})

    said = fleet.run("build", 2).stderr

    assert said.count("fleet/orphan-values") == 1
    assert "values/production: error: api.yaml, web.yaml" in said


@pytest.mark.parametrize("stage", ["prd-eu", "prood-eu", "prdo-eu", "Prod-eu"])
def test_a_var_that_is_a_slip_from_a_file_is_an_error_until_an_empty_file_settles_it(fleet, stage):
    fleet.write({"fleet.yaml": STAGES % stage, "stage/prod-eu.yaml": "config: {a: b}"})

    said = fleet.run("build", 2).stderr
    assert f"fleet.yaml:4: error: stage is {stage}" in said
    assert f"an empty stage/{stage}.yaml settles it" in said

    fleet.write({f"stage/{stage}.yaml": ""})
    fleet.run("build")


@pytest.mark.parametrize("stage", ["prod-au", "prod-eu2", "prod"])
def test_another_name_is_no_slip(fleet, stage):
    fleet.write({"fleet.yaml": STAGES % stage, "stage/prod-eu.yaml": "config: {a: b}"})

    assert "2 added" in fleet.run("build").stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (FLEET + "  new:\n    chart: chart\n    environments:\n", "fleet.yaml:8: releases.new.environments is blank"),
        (FLEET + "  new:\n    chart: chart\n    layers:\n", "fleet.yaml:8: releases.new.layers is blank"),
        ("environments: {a: {}}\nreleases: {}", "fleet.yaml:2: releases needs at least one"),
        ("environments: {}\nreleases: {a: {chart: chart}}", "fleet.yaml:1: environments needs at least one"),
        ("environments: {a: {}}\nreleases: {a: {chart: chart, environments: []}}", "none that runs"),
        (FLEET + "output: out/{stage}", "fleet.yaml:6: output cannot hold a placeholder"),
    ],
)
def test_a_blank_does_not_mean_everywhere_or_nothing(fleet, text, words):
    fleet.run("build")
    before = fleet.tree()
    fleet.write({"fleet.yaml": text})

    assert words in fleet.run("build", 2).stderr
    assert fleet.tree() == before


@pytest.mark.parametrize("command", ["build -e prod", "render -e prod"])
def test_an_environments_own_layer_is_judged_when_it_is_selected(fleet, command):
    by_environment(fleet)
    fleet.write({"values/env/prod.yaml": "confg: {a: b}"})

    assert "did you mean config?" in fleet.run(command, 1).stderr
