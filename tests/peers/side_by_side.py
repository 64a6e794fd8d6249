"""Many small clusters in one control plane, so that they wait for its controllers together."""

import copy
import time

from tests.peers.control_plane import TIMEOUT, WORKLOADS
from tests.support import HOST, node

SITE = "example.com/site"
_CLUSTER_SCOPED = ("Node", "Namespace", "PersistentVolume", "StorageClass")


def site_node(site, index, zone, **fields):
    """Its name and zone are in no other site."""
    return node(f"{site}-n{index}", zone and f"{site}-{zone}", labels={SITE: site}, **fields)


def at_site(site, objects):
    """The site's Namespace, and the objects in it, with their pods kept to its nodes."""
    moved = copy.deepcopy(objects)
    for item in moved:
        if item["kind"] not in _CLUSTER_SCOPED:
            item["metadata"]["namespace"] = site
        if template := item.get("spec", {}).get("template"):
            template["spec"].setdefault("nodeSelector", {})[SITE] = site
    return [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": site}}, *moved]


def on_node(site, index):
    return {HOST: f"{site}-n{index}"}


def create_all(plane, objects):
    """Volumes come before claims, and workloads wait until each claim that names its volume is bound."""
    claims = [item for item in objects if item["kind"] == "PersistentVolumeClaim"]
    workloads = [item for item in objects if item["kind"] in WORKLOADS]
    for item in [item for item in objects if item["kind"] not in ("PersistentVolumeClaim", *WORKLOADS)] + claims:
        plane.create(item)
    deadline = time.monotonic() + TIMEOUT
    while any(
        "volumeName" in item["spec"] and item["status"]["phase"] != "Bound"
        for item in plane.list("PersistentVolumeClaim")
    ):
        assert time.monotonic() < deadline, "a claim was not bound"
        time.sleep(0.2)
    for item in workloads:
        plane.create(item)


def run_together(scripts, between):
    """Steps each generator in turn, calling `between` before each round. Returns what each returned, by its key."""
    results = {}
    deadline = time.monotonic() + 3 * TIMEOUT
    while len(results) < len(scripts):
        assert time.monotonic() < deadline, f"{scripts.keys() - results.keys()} did not finish"
        between()
        for key in [key for key in scripts if key not in results]:
            try:
                next(scripts[key])
            except StopIteration as done:
                results[key] = done.value
    return results
