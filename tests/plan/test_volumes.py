import pytest

from tests.plan.objects import (
    THREE,
    claim,
    local_class,
    mounting,
    owned_by,
    planned,
    pools,
    stateful,
    storage_class,
    volume,
)
from tests.support import HOST, ZONE, apart, near, node, pod, term, workload

FOUR = [*THREE, node("n4", "a")]
USER = pod("user", volumes=mounting("data"))
IN_B = {"metadata": {"name": "disk", "labels": {ZONE: "b"}}}
OWNER = {"namespace": "default", "name": "data"}


@pytest.mark.parametrize(
    ("storage", "lands"),
    [
        ([volume("disk", "b"), claim(volumeName="disk")], "n2"),
        ([volume("disk") | IN_B, claim(volumeName="disk")], "n2"),
        ([volume("disk", "c", claimRef=OWNER), claim()], "n3"),
        ([storage_class("ssd", zones=["c"]), claim(storageClassName="ssd")], "n3"),
        (
            [
                local_class(),
                volume("small", "a", storageClassName="local"),
                volume("big", "b", size="9Gi", storageClassName="local"),
                claim(size="5Gi", storageClassName="local"),
            ],
            "n2",
        ),
        (
            [
                local_class(binding="Immediate"),
                volume("big", "a", size="9Gi", storageClassName="local"),
                volume("small", "c", storageClassName="local"),
                claim(storageClassName="local"),
            ],
            "n3",
        ),
    ],
)
@pytest.mark.parametrize("in_dump", [True, False])
def test_a_volume_decides_where_its_pod_lands(project, storage, lands, in_dump):
    result = planned(project, THREE + storage, USER) if in_dump else planned(project, THREE, USER, *storage)

    assert result["workloads"][0]["nodes"] == {lands: 1}


def test_a_claim_that_is_applied_again_stays_bound(project):
    dump = [*THREE, volume("disk", "b"), claim(volumeName="disk")]

    assert planned(project, dump, USER, claim())["workloads"][0]["nodes"] == {"n2": 1}


def test_a_drivers_zone_label_fits_a_sketched_node(project):
    storage = [storage_class("ssd", zones=["b"], key="topology.gke.io/zone"), claim(storageClassName="ssd")]

    result = planned(project, pools({"count": 2, "zones": ["a", "b"]}), USER, *storage)

    assert result["workloads"][0]["nodes"] == {"pool1-2": 1}


def test_an_ephemeral_volume_limits_each_pod_and_ties_none(project):
    template = {"volumeClaimTemplate": {"spec": claim(storageClassName="ssd")["spec"]}}
    web = workload(replicas=2, volumes=[{"name": "scratch", "ephemeral": template}])

    result = planned(project, THREE, web, storage_class("ssd", zones=["b", "c"]), status=0)

    assert result["workloads"][0]["nodes"] == {"n2": 1, "n3": 1}


def test_each_claim_needs_a_local_volume_of_its_own(project):
    disks = [volume(f"d{i}", name, HOST, storageClassName="local") for i, name in enumerate(["n1", "n2", "n2"])]
    db = stateful("db", 2, claim("data", storageClassName="local"), claim("log", storageClassName="local"))

    [outcome] = planned(project, [*THREE, local_class(), *disks], db, status=1)["workloads"]

    assert (outcome["nodes"], outcome["pending"]) == ({"n2": 1}, 1)
    assert "too few free volumes" in outcome["reason"]


@pytest.mark.parametrize(
    ("mode", "provisioner", "domain", "placed_again"),
    [
        ("ReadWriteOnce", "disks.example.com", f"{ZONE}=a", 0),
        ("ReadWriteOnce", "disks.example.com", f"{HOST}=n1", 1),
        ("ReadWriteOnce", "rancher.io/local-path", f"{HOST}=n1", 0),
        ("ReadWriteMany", "files.example.com", f"{ZONE}=a", 1),
    ],
)
def test_a_new_claim_ties_its_pod_through_a_loss(project, mode, provisioner, domain, placed_again):
    objects = [stateful("db", 1, claim(mode=mode, storageClassName="std")), storage_class("std", provisioner)]

    [loss] = planned(project, FOUR, *objects, flags=f"--lose {domain}", status=0)["losses"]

    assert loss["workloads"][0]["placedAgain"] == placed_again


def test_a_running_pod_shows_the_zone_of_a_volume_that_the_dump_lacks(project):
    running = pod("db-0", {"app": "db"}, owned_by("StatefulSet", "db"), nodeName="n2", volumes=mounting("data-db-0"))
    dump = [*THREE, running, claim("data-db-0", volumeName="gone")]

    result = planned(project, dump, stateful("db", 1, claim(), nodeSelector={ZONE: "c"}), status=1)

    assert "claim data-db-0, which is in the zone b" in result["workloads"][0]["reason"]
    assert result["notes"][0].endswith(": data-db-0")


@pytest.mark.parametrize(
    ("storage", "fields", "rollout"),
    [
        ([claim()], {}, "stuck"),
        ([claim()], {"affinity": near(term("web"))}, "completes"),
        ([claim()], {"nodeSelector": {ZONE: "b"}}, "completes"),
        ([claim()], {"spec": {"strategy": {"type": "Recreate"}}}, "completes"),
        ([claim(mode="ReadWriteMany")], {}, "completes"),
        ([claim(mode="ReadWriteOncePod")], {"nodeSelector": {ZONE: "b"}}, "stuck"),
        ([claim(volumeName="share"), volume("share", nfs={"server": "files", "path": "/"})], {}, "completes"),
    ],
)
def test_a_claim_with_one_writer_can_stall_a_rollout(project, storage, fields, rollout):
    result = planned(project, FOUR, workload(volumes=mounting("data"), **fields), *storage)

    assert result["workloads"][0]["rollout"] == rollout
    findings = project.json("check objects.yaml --nodes nodes.yaml", (0, 1))["findings"]
    assert bool(findings) == (rollout == "stuck")


def test_pods_on_two_nodes_cannot_share_a_disk(project):
    web = workload(replicas=2, volumes=mounting("data"), affinity=apart(term("web")))

    [warning] = planned(project, FOUR, web, claim())["warnings"]

    assert "pods on 2 nodes mount the ReadWriteOnce claim data" in warning


@pytest.mark.parametrize(
    ("mode", "fields", "warns"),
    [
        ("ReadWriteOnce", {}, True),
        ("ReadWriteOncePod", {"nodeName": "n1"}, True),
        ("ReadWriteOnce", {"nodeName": "n1"}, False),
        ("ReadWriteOnce", {"affinity": near(term("web"))}, False),
        ("ReadWriteOnce", {"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}}, False),
        ("ReadWriteOnce", {"kind": "StatefulSet"}, False),
        ("ReadWriteMany", {}, False),
    ],
)
def test_a_rolling_update_over_one_writer_is_a_warning_without_nodes(project, mode, fields, warns):
    project.write({"all.yaml": [workload(volumes=mounting("data"), **fields), claim(mode=mode)]})

    findings = project.json("check all.yaml")["findings"]

    assert [finding["rule"] for finding in findings] == ["placement/single-writer"] * warns
