"""integrations/kubectl-apply.sh takes a green build to a real API server."""

import os
import re
import subprocess

import pytest

from tests.peers.control_plane import ControlPlane
from tests.support import ROOT, pod_spec

FORCE = "kustomize.toolkit.fluxcd.io/force"
OUTPUT = "my tree, rendered"


@pytest.fixture(scope="module")
def plane():
    with ControlPlane(scheduler=False) as running:
        yield running


@pytest.fixture
def run(project, plane, tmp_path_factory):
    environment = os.environ | {"KUBECONFIG": str(plane.kubeconfig), "HOME": str(tmp_path_factory.mktemp("home"))}

    def run_program(*command, status=0):
        done = subprocess.run(command, cwd=project.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run_program


@pytest.fixture
def apply(run):
    return lambda *arguments, **options: run(ROOT / "integrations/kubectl-apply.sh", *arguments, **options)


def large_crd(kind):
    fields = {f"field{number}": {"type": "string", "description": "words " * 100} for number in range(500)}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    plural = f"{kind.lower()}s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }


def custom(kind, value):
    return {"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": "one"}, "spec": {"field1": value}}


def job(name, image, metadata=None, of_pods=None):
    spec = pod_spec(restartPolicy="Never", containers=[{"name": "app", "image": image}])
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name, **(metadata or {})},
        "spec": {"template": {"metadata": of_pods or {}, "spec": spec}},
    }


def config(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}


def image_of(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]["image"]


def test_fleet_deploys_to_an_empty_cluster_then_as_an_update_then_unchanged(project, plane, apply):
    def build(version):
        hook = job("migrate", f"app:{version}", {"annotations": {"helm.sh/hook": "pre-install,pre-upgrade"}})
        project.write(
            {
                "app.yaml": [custom("Gadget", version), custom("Widget", version), hook],
                "web.yaml": {"image": {"repository": "app", "tag": version}},
            }
        )
        project.run("build --strict")

    def migration():
        return plane.get("batch/v1/Job", "migrate", "store")

    releases = {
        "app": {"manifests": "app.yaml", "namespace": "store"},
        "homeless": {"manifests": "homeless.yaml"},
        "namespaces": {"chart": "builtin:namespaces"},
        "operator": {"manifests": "crds.yaml"},
        "web": {"chart": "builtin:app", "namespace": "store", "layers": ["web.yaml"]},
    }
    project.write(
        {
            "fleet.yaml": {"output": f"out/{OUTPUT}", "environments": {"prod": {}}, "releases": releases},
            "crds.yaml": [large_crd("Gadget"), large_crd("Widget")],
            "homeless.yaml": config("homeless"),
        }
    )
    build("v1")
    tree = project.tree(f"out/{OUTPUT}")
    assert ".templater-fleet" in tree
    assert len(tree["prod/operator/customresourcedefinition-gadgets.example.com.yaml"]) > 256 * 1024

    assert len(set(apply(f"out/{OUTPUT}").stdout.splitlines())) == len(tree) - 1
    assert plane.get("example.com/v1/Widget", "one", "store")["spec"] == {"field1": "v1"}
    assert plane.get("ConfigMap", "homeless", "default")

    build("v2")
    apply(f"out/{OUTPUT}/prod")
    assert plane.get("example.com/v1/Widget", "one", "store")["spec"] == {"field1": "v2"}
    assert image_of(plane.get("Deployment", "web", "store")) == "app:v2"
    replaced = migration()
    assert image_of(replaced) == "app:v2"

    apply(f"out/{OUTPUT}/prod")
    assert migration()["metadata"]["uid"] == replaced["metadata"]["uid"]


def test_tree_of_init_deploys_to_an_empty_cluster_one_environment_at_a_time(project, plane, apply):
    project.run("init")
    project.run("build --strict")

    assert "holds the environments dev, prod" in apply("rendered", status=2).stderr
    assert "--prune is not supported" in apply("rendered/prod", "--prune", status=2).stderr
    apply("rendered/prod", "--context", "test", "--field-manager", "ci")

    web = plane.get("Deployment", "web", "shop")
    assert web["spec"]["replicas"] == 3
    assert "ci" in [entry["manager"] for entry in web["metadata"]["managedFields"]]


def build_plain(project, objects, flags=""):
    fleet = {"environments": {"prod": {}}, "releases": {"plain": {"manifests": "plain.yaml"}}}
    project.write({"fleet.yaml": fleet, "plain.yaml": objects})
    project.run(f"build {flags}")


def test_only_what_is_marked_is_replaced_and_not_in_a_dry_run(project, plane, apply):
    marked = {
        "flux": {"annotations": {FORCE: "Enabled"}},
        "flux-label": {"labels": {FORCE: "enabled"}},
        "argo": {"annotations": {"argocd.argoproj.io/sync-options": "Force=true, Replace=true"}},
        "argo-hook": {"annotations": {"argocd.argoproj.io/hook": "PreSync"}},
    }
    unmarked = {
        "disabled": {"annotations": {FORCE: "disabled"}},
        "replace-alone": {"annotations": {"argocd.argoproj.io/sync-options": "Replace=true"}},
        "skipped": {"annotations": {"argocd.argoproj.io/hook": "Skip"}},
        "quoting": {"annotations": {"note": f"write\n{FORCE}: enabled\n"}},
    }
    jobs = marked | unmarked

    def build(image):
        of_pods = {"annotations": {FORCE: "enabled"}}
        build_plain(project, [job(name, image, metadata, of_pods) for name, metadata in jobs.items()], "--accept '*'")

    def updated():
        return {name for name in jobs if image_of(plane.get("batch/v1/Job", name)) == "app:2"}

    build("app:1")
    apply("rendered/prod")
    build("app:2")

    assert apply("rendered/prod", "--dry-run=server", status=1).stdout.count("would be replaced") == len(marked)
    assert updated() == set()

    assert "field is immutable" in apply("rendered/prod", status=1).stderr
    assert updated() == set(marked)


def test_marked_object_is_kept_when_its_successor_is_invalid(project, plane, apply):
    build_plain(project, job("kept", "app:1", {"annotations": {FORCE: "enabled"}}))
    apply("rendered/prod")
    path = project.folder / "rendered/prod/plain/job-kept.yaml"
    path.write_text(path.read_text().replace("Never", "Always"))

    assert "restartPolicy" in apply("rendered/prod", status=1).stderr
    assert plane.get("batch/v1/Job", "kept")["spec"]["template"]["spec"]["restartPolicy"] == "Never"


def test_documented_commands_delete_what_a_commit_removed_and_not_what_it_moved(project, plane, run, apply):
    def deploy(release, objects):
        releases = {release: {"manifests": "plain.yaml"}}
        project.write({"fleet.yaml": {"environments": {"prod": {}}, "releases": releases}, "plain.yaml": objects})
        project.run("build")
        run("git", "add", ".")
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", release)
        apply("rendered/prod")

    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "removed"}}
    run("git", "init")
    deploy("first", [config("moved"), config("removed"), role])
    deploy("second", [config("moved")])
    assert plane.get("ConfigMap", "removed")

    run("bash", "-c", re.search(r"(?s)```bash\n(.*?)```", (ROOT / "docs/deploying.md").read_text())[1])
    deleted = run("kubectl", "delete", "-f", "removed.yaml", "-o", "name").stdout

    assert sorted(deleted.split()) == ["clusterrole.rbac.authorization.k8s.io/removed", "configmap/removed"]
