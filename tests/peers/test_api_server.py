import json
import os
import random
import re
import subprocess
from contextlib import suppress

import pytest
import yaml

import templater
from templater.kube.kinds import CLUSTER_SCOPED
from templater.kube.schemas import bundle
from templater.yamlio.writer import dump
from tests.peers.control_plane import ApiError
from tests.peers.mutations import mutated
from tests.support import AWKWARD_STRINGS, ROOT

MUTATIONS = int(os.environ.get("MUTATIONS", "10000"))
PLACEMENT = {"affinity", "tolerations", "topologySpreadConstraints", "nodeSelector"}
SNAPSHOTS = [
    item for path in sorted((ROOT / "snapshots").rglob("*.yaml")) for item in yaml.safe_load_all(path.read_text())
]
BUILT_IN = [item for item in SNAPSHOTS if item["kind"] not in ("StackSet", "HTTPRoute", "ServiceMonitor")]
OTHERS = list(yaml.safe_load_all((ROOT / "tests/peers/kinds.yaml").read_text()))


@pytest.fixture(scope="module")
def server(plane):
    for name in ("shop", "identity"):
        plane.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    return plane


def first_pod(workload):
    """The pod that a controller would make from a workload as the server stored it."""
    spec = workload.get("spec", {})
    template = spec.get("jobTemplate", {}).get("spec", spec).get("template")
    if not template:
        return None
    labels, pod = dict(template["metadata"].get("labels", {})), template["spec"]
    if workload["kind"] == "Deployment":
        labels["pod-template-hash"] = "x" * 10
    elif workload["kind"] == "StatefulSet":
        labels["controller-revision-hash"] = f"{workload['metadata']['name']}-{'x' * 10}"
        claims = [claim["metadata"].get("name", "") for claim in spec.get("volumeClaimTemplates", ())]
        pod["volumes"] = [volume for volume in pod.get("volumes", ()) if volume["name"] not in claims]
        pod["volumes"] += [
            {"name": name, "persistentVolumeClaim": {"claimName": "a"}} for name in dict.fromkeys(claims)
        ]
    metadata = {"name": "pod", "labels": labels} | {
        key: template["metadata"].get(key) for key in ("annotations", "finalizers")
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod}


def refusal(server, manifest):
    try:
        kind, namespace = f"{manifest['apiVersion']}/{manifest['kind']}", "default"
        stored = server.call("POST", kind, namespace, "?fieldValidation=Strict&dryRun=All", manifest)
        if stored["kind"] == "CronJob":
            job = {
                "metadata": {"name": f"{stored['metadata']['name']}-30000000"},
                "spec": stored["spec"]["jobTemplate"]["spec"],
            }
            server.create({"apiVersion": "batch/v1", "kind": "Job"} | job, dry_run=True)
        if pod := first_pod(stored):
            server.create(pod, dry_run=True)
    except ApiError as error:
        return str(error)
    return None


def our_errors(manifest):
    return [item for item in templater.check([manifest], kube_version="1.34") if item.rule.startswith("api/")]


def is_known_difference(finding):
    """Go takes a list of numbers as base64 data, only a dry run takes any node port, and claims fail later."""
    if re.search(r"volumeClaimTemplates.*metadata\.(labels|annotations)", finding.field):
        return True
    in_data = finding.field.startswith(("data.", "binaryData.")) and finding.message.endswith("not a list")
    return in_data or (finding.field.endswith("nodePort") and finding.message.startswith("must be at "))


def without_namespace(manifest):
    return manifest | {"metadata": {key: value for key, value in manifest["metadata"].items() if key != "namespace"}}


def test_server_accepts_every_snapshot_and_so_do_we(server):
    assert len(BUILT_IN) > 40
    for manifest in map(without_namespace, BUILT_IN + OTHERS):
        theirs = refusal(server, manifest)
        assert theirs is None or "already exists" in theirs
        assert our_errors(manifest) == []


def test_our_verdict_is_the_servers_on_mutations(server):
    rng = random.Random(int(os.environ.get("SEED", "1")))
    wrongly_refused, missed, refused = [], [], 0
    for number in range(MUTATIONS):
        manifest, path = mutated(
            rng, without_namespace(rng.choice(BUILT_IN if number % 2 else OTHERS + OTHERS[:2] * 4))
        )
        theirs, ours = refusal(server, manifest), our_errors(manifest)
        refused += bool(theirs)
        if ours and not theirs and not is_known_difference(ours[0]):
            wrongly_refused.append(f"{ours[0]} after a change at {path}")
        elif theirs and not ours:
            missed.append((path, theirs[:300]))
    print(
        f"\n{MUTATIONS} mutations, {refused} refused by the server, {len(missed)} of those missed:", *missed, sep="\n"
    )

    assert not wrongly_refused, "\n".join(wrongly_refused)
    assert [miss for miss in missed if PLACEMENT.intersection(miss[0])] == []
    assert refused > MUTATIONS / 4
    assert len(missed) < refused / 20


def test_we_know_which_kinds_have_no_namespace(server):
    checked = 0
    for name in bundle("1.34").kinds:
        version, _, kind = name.rpartition("/")
        with suppress(ApiError):
            for resource in json.load(server.send("GET", "/api/v1" if version == "v1" else f"/apis/{version}"))[
                "resources"
            ]:
                if resource["kind"] == kind and "/" not in resource["name"]:
                    assert resource["namespaced"] == ((version.rpartition("/")[0], kind) not in CLUSTER_SCOPED), name
                    checked += 1
    assert checked > 50


def test_kubectl_reads_awkward_strings_as_we_wrote_them():
    spec = {"values": AWKWARD_STRINGS, "keys": {text: text for text in AWKWARD_STRINGS}}
    manifest = {"apiVersion": "example.com/v1", "kind": "Probe", "metadata": {"name": "a"}, "spec": spec}

    command = ["kubectl", "label", "--local", "-f", "-", "a=b", "-o", "json"]
    read = subprocess.run(command, input=dump(manifest).encode(), capture_output=True, check=True).stdout

    assert json.loads(read)["spec"] == spec


def test_kubectl_applies_the_examples_rendered_tree(server, example):
    example.run("build")

    for environment in ("dev", "staging", "prod"):
        command = [
            "kubectl",
            "--kubeconfig",
            server.kubeconfig,
            "--cache-dir",
            example.folder / "cache",
            "apply",
            "-R",
            "-f",
        ]
        # The environments share names, so one cluster can hold only the last.
        dry_run = "none" if environment == "prod" else "server"
        done = subprocess.run(
            [*command, example.folder / "rendered" / environment, f"--dry-run={dry_run}"],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert len(done.stdout.splitlines()) == len(example.tree(f"rendered/{environment}"))
