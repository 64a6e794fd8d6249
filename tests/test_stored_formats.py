"""What 0.1.0 read and wrote still opens. That version made the tree and the snapshot in stored/: never remake them."""

import shutil

import pytest

import templater
from templater.snapshots import differences, snapshot_of
from tests.support import ROOT


@pytest.fixture
def stored(project):
    shutil.copytree(ROOT / "tests/stored/v0.1.0", project.folder, dirs_exist_ok=True)
    return project


def test_its_fleet_charts_and_values_still_give_its_tree(stored):
    before = stored.tree("tree")

    assert "3 releases, 5 files in tree: up to date" in stored.run("build --strict").stderr
    assert stored.tree("tree") == before


def test_its_tree_is_compared_updated_and_pruned(stored):
    fleet = (stored.folder / "fleet.yaml").read_text()
    stored.write({"fleet.yaml": fleet.replace("environments: [prod-eu]", "environments: []")})
    stored.write({"values/env/prod-eu/shop.yaml": "note: new"})

    changes = stored.json("diff", 1)["changes"]
    assert [(change["change"], change["place"], change["object"]) for change in changes] == [
        ("removed", "prod-eu/web", "Deployment/web"),
        ("changed", "prod-eu/shop", "ConfigMap/store"),
    ]
    assert "0 added, 1 changed, 1 removed" in stored.run("build").stderr
    assert not (stored.folder / "tree/prod-eu/web").exists()


def test_its_snapshot_still_matches_and_still_shows_a_change(stored):
    snapshot = (stored.folder / "snapshot.yaml").read_text()

    def made(port):
        return snapshot_of(templater.render("charts/shop", "values/base.yaml", {"port": port}, name="demo"))

    assert made(81) == snapshot
    assert "+   listen 82;" in differences(snapshot, made(82), "snapshot.yaml")
