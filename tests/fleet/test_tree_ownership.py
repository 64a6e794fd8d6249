"""Which files of a tree are ours, and whose tree it is."""

import os
import shutil
import stat
import subprocess

import pytest

from tests.fleet.test_build import FLEET, extra
from tests.support import kyverno_policy

LAB = "environments: {lab: {}}\nreleases: {toy: {chart: chart}}\n"
WEB = "prod/web/configmap-web.yaml"
COMMIT = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a"


@pytest.mark.parametrize(("first", "second"), [("fleet.yaml", "lab.yaml"), ("lab.yaml", "fleet.yaml")])
def test_a_second_fleet_file_cannot_take_the_output(fleet, first, second):
    fleet.write({"lab.yaml": LAB})
    fleet.run(f"build --fleet {first}")
    before = fleet.tree()

    assert f"belongs to {first}" in fleet.run(f"build --fleet {second}", 2).stderr
    assert fleet.tree() == before
    fleet.run(f"build --check --fleet {first}")


def test_a_renamed_fleet_file_keeps_its_output(fleet):
    fleet.run("build")
    plain = fleet.tree()

    os.rename("fleet.yaml", "shop.yaml")
    assert "up to date" in fleet.run("build --fleet shop.yaml").stderr
    assert fleet.tree() == plain | {".templater-fleet": b"../shop.yaml\n"}

    os.rename("shop.yaml", "fleet.yaml")
    fleet.run("build")
    assert fleet.tree() == plain


def test_a_licence_above_the_header_makes_a_file_out_of_date(fleet):
    fleet.run("build")
    built = fleet.tree()
    fleet.write({f"rendered/{WEB}": b"# Copyright Example\n\n" + built[WEB]})

    assert "~ ConfigMap/web changed in prod/web" in fleet.run("diff", 1).stdout
    fleet.run("build")
    assert fleet.tree() == built


@pytest.mark.parametrize("new_name", ["gateway", "Api"])
@pytest.mark.parametrize("moved", [True, False])
def test_a_release_can_be_renamed_with_or_without_its_folder(fleet, new_name, moved):
    fleet.run("build")
    fleet.write({"fleet.yaml": FLEET.replace("api: {", f"{new_name}: {{name: gate, ")})
    if moved:
        os.rename("rendered/prod/api", f"rendered/prod/{new_name}")

    fleet.run("build --strict")

    assert {path for path in fleet.tree() if "web" not in path} == {f"prod/{new_name}/configmap-gate.yaml"}
    fleet.run("build --check")


def test_a_change_of_case_renames_the_folder_itself(fleet):
    """Making the new one and emptying the old would lose every file on a disk where they are the same."""
    fleet.run("build")
    folder = os.stat("rendered/dev/web").st_ino
    fleet.write({"fleet.yaml": FLEET.replace("dev:", "Dev:").replace("web: {", "Web: {name: web, ")})

    fleet.run("build")

    assert os.stat("rendered/Dev/Web").st_ino == folder
    assert sorted(os.listdir("rendered")) == ["Dev", "prod"]
    fleet.run("build --check")


def test_a_copy_is_kept_and_reported(fleet):
    fleet.run("build")
    shutil.copy(f"rendered/{WEB}", "rendered/prod/web/mine.yaml")

    assert "rendered/prod/web/mine.yaml: warning: this is a copy" in fleet.run("build --strict", 1).stderr
    fleet.run("build")
    assert "prod/web/mine.yaml" in fleet.tree()


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_rebuilt_file_keeps_its_mode(fleet, mode):
    fleet.run("build")
    os.chmod(f"rendered/{WEB}", mode)
    fleet.write({"values/base.yaml": "config: {level: warn}"})

    assert "3 changed" in fleet.run("build").stderr
    assert stat.S_IMODE(os.stat(f"rendered/{WEB}").st_mode) == mode


def test_one_release_of_an_unbuilt_tree_is_what_a_full_build_gives(fleet):
    match = {"resources": {"kinds": ["ConfigMap"], "namespaceSelector": {"matchLabels": {"a": "b"}}}}
    policy = kyverno_policy({"match": match, "mutate": {"patchStrategicMerge": {"immutable": True}}})
    fleet.write({"policy.yaml": policy, "fleet.yaml": FLEET.replace("prod: {}", "prod: {policies: [policy.yaml]}")})
    extra(fleet, "web", {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"a": "b"}}})

    assert fleet.json("render -e prod -r api")["items"][0]["immutable"] is True
    fleet.run("build -r api")

    assert list(fleet.tree()) == ["prod/api/configmap-api.yaml"]
    assert "0 changed" in fleet.run("build").stderr


def test_a_broken_unbuilt_release_stops_a_build_of_another_but_not_its_render(fleet):
    fleet.write({"values/prod/web.yaml": "a: b: c"})

    assert "in: prod/web" in fleet.run("build -r api", 2).stderr
    assert len(fleet.json("render -e prod -r api")["items"]) == 1


@pytest.mark.parametrize(
    "layout",
    [
        f"mv rendered out && ln -s out rendered && {COMMIT}",
        f"(cd rendered && {COMMIT}) && git init -q",
        # The submodule then moves on, while the outer commit still pins the first tree.
        f"(cd rendered && {COMMIT}) && {COMMIT} && git -C rendered tag first && cd rendered && mv dev old && {COMMIT}",
    ],
    ids=["link", "nested", "submodule"],
)
def test_diff_finds_a_tree_behind_a_link_or_in_a_repository_of_its_own(fleet, layout):
    fleet.run("build")
    subprocess.run(layout, shell=True, check=True, capture_output=True)
    fleet.write({"values/prod/web.yaml": "config: {a: b}"})

    assert fleet.run("diff --base HEAD", 1).stderr == "1 object: 1 changed\n"
