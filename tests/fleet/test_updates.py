"""`build` judges each change against the tree that it replaces."""

import pytest

from tests.checks.test_crds import probe, ranged
from tests.checks.test_updates import ONLY_ONCE
from tests.fleet.test_build import FLEET, SECRET, extra
from tests.support import pod, workload

CLAIM = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "data"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}
FORCE = {"kustomize.toolkit.fluxcd.io/force": "enabled"}


def annotated(item, annotations):
    return item | {"metadata": item["metadata"] | {"annotations": annotations}}


def settings(**data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": data}


def reader(name="reader", volumes=(), **container):
    return workload(name, containers=[{"name": "a", "image": "a", **container}], volumes=list(volumes))


def test_a_refused_update_names_its_values_line_and_the_flag_that_lets_it_through(fleet):
    extra(fleet, "web", workload())
    fleet.run("build")
    before = fleet.tree()
    extra(fleet, "web", workload(labels={"app": "other"}))

    said = fleet.run("build --accept 'dev/*' --accept prod/web/Deployment/we", 1).stderr
    assert "values/prod/web.yaml:13: error: Deployment/web spec.selector.matchLabels.app: is immutable" in said
    assert "build with --accept prod/web/Deployment/web\n" in said
    assert fleet.tree() == before

    fleet.run("build --accept prod/web/Deployment/web")
    fleet.run("build --check --strict")


def test_an_object_that_another_release_takes_over_is_still_an_update(fleet):
    extra(fleet, "web", workload())
    fleet.run("build")
    extra(fleet, "web")
    extra(fleet, "api", workload(labels={"app": "other"}))

    assert "--accept prod/api/Deployment/web" in fleet.run("build", 1).stderr


def namesake(namespace, **fields):
    return workload(**fields) | {"metadata": {"name": "web", "namespace": namespace}}


def test_a_moved_object_is_judged_although_a_namesake_made_its_file_name_differ(fleet):
    extra(fleet, "web", namesake("a"), namesake("b"))
    fleet.run("build")
    extra(fleet, "web", namesake("a"))
    extra(fleet, "api", namesake("b", labels={"app": "other"}))

    assert "--accept prod/api/Deployment/web" in fleet.run("build", 1).stderr


@pytest.mark.parametrize("changed", ["a", "b"])
def test_namesakes_that_move_at_once_are_each_judged(fleet, changed):
    releases = "environments: {prod: }\nreleases: {%s: {manifests: a.yaml}, %s: {manifests: b.yaml}}"
    fleet.write({"fleet.yaml": releases % ("a", "b"), "a.yaml": namesake("a"), "b.yaml": namesake("b")})
    fleet.run("build")
    fleet.write({"fleet.yaml": releases % ("new-a", "new-b")})
    fleet.write({f"{changed}.yaml": namesake(changed, labels={"app": "other"})})

    assert f"--accept prod/new-{changed}/Deployment/web" in fleet.run("build", 1).stderr


@pytest.mark.parametrize(
    "change",
    [
        {"values/prod/api.yaml": "{}"},
        {"values/prod/api.yaml": "{}", "values/prod/web.yaml": {"extra": [CLAIM]}},
        {"fleet.yaml": FLEET.replace("shop, environments", "other, environments")},
        {
            "values/prod/api.yaml": {
                "extra": [annotated(CLAIM, FORCE) | {"spec": CLAIM["spec"] | {"volumeMode": "Block"}}]
            }
        },
    ],
    ids=["removed", "moved", "other namespace", "replaced"],
)
def test_a_claim_does_not_go_unasked(fleet, change):
    extra(fleet, "api", CLAIM)
    fleet.run("build")
    fleet.write(change)

    said = fleet.run("build", 1).stderr

    assert said.count("[update/") == said.count("[update/data-loss]") == 1
    fleet.run("build --accept prod/api/PersistentVolumeClaim/data")


def test_a_claim_whose_release_is_renamed_is_said_to_have_moved(fleet):
    releases = "environments: {prod: }\nreleases: {%s: {manifests: claim.yaml}}"
    fleet.write({"fleet.yaml": releases % "old", "claim.yaml": CLAIM})
    fleet.run("build")
    fleet.write({"fleet.yaml": releases % "new"})

    assert "it is now in prod/new, so make sure that nothing prunes it from prod/old" in fleet.run("build", 1).stderr


def test_a_removed_environment_takes_one_flag_and_one_name(fleet):
    text = "environments: {%s}\nreleases: {a: {manifests: claim.yaml}, b: {manifests: pod.yaml}}"
    fleet.write({"fleet.yaml": text % "dev: , prod: ", "claim.yaml": CLAIM, "pod.yaml": pod("b")})
    fleet.run("build")
    fleet.write({"fleet.yaml": text % "prod: "})

    assert "build with --accept 'dev/*'\n" in fleet.run("build", 1).stderr
    assert "removed: dev/a, dev/b\n" in fleet.run("build --accept 'dev/*'").stderr


def test_the_many_losses_of_a_removed_environment_are_one_error_that_diff_spells_out(fleet):
    releases = {f"r{index}": {"manifests": "claim.yaml", "namespace": f"n{index}"} for index in range(5)}
    fleet.write({"fleet.yaml": {"environments": {"dev": {}, "prod": {}}, "releases": releases}, "claim.yaml": CLAIM})
    fleet.run("build")
    fleet.write({"fleet.yaml": {"environments": {"prod": {}}, "releases": releases}})

    said = fleet.run("build", 1).stderr

    assert "rendered/dev: error: the environment dev is no longer in fleet.yaml" in said
    assert "the data of 5 PersistentVolumeClaims [update/data-loss]" in said
    assert "build with --accept 'dev/*'\n1 error" in said
    assert fleet.run("diff", 1).stdout.count("[update/data-loss]") == 5


def test_a_release_that_fails_is_not_blamed_again_for_the_crds_that_it_may_hold(fleet):
    custom = {"apiVersion": "example.com/v1", "kind": "Probe", "metadata": {"name": "a"}}
    releases = {"crds": {"manifests": "crds.yaml"}, "use": {"manifests": "use.yaml"}}
    fleet.write({"fleet.yaml": {"environments": {"dev": {}}, "releases": releases}, "use.yaml": custom})
    fleet.write({"crds.yaml": "a: b: c"})
    assert "api/no-schema" not in fleet.run("build", 2).stderr

    fleet.write({"crds.yaml": CLAIM})
    assert "api/no-schema" in fleet.run("build").stderr


def test_the_summary_names_a_removed_release(fleet):
    fleet.run("build")
    fleet.write({"fleet.yaml": FLEET.rpartition("  api")[0]})

    assert "removed: prod/api\n" in fleet.run("build --strict").stderr


def test_a_release_that_renders_nothing_is_asked_about(fleet):
    fleet.run("build")
    fleet.write({"values/prod/api.yaml": "templater: {patches: {ConfigMap/api: null}}"})

    assert "fleet.yaml:5: error: prod/api had objects" in fleet.run("build", 1).stderr
    fleet.run("build --accept 'prod/api/*'")


def test_a_release_that_fails_is_no_removal_and_a_broken_file_is_repaired(fleet):
    extra(fleet, "api", CLAIM)
    fleet.run("build")
    built = fleet.tree()
    path = "prod/api/persistentvolumeclaim-data.yaml"

    fleet.write({"values/prod/api.yaml": "a: b: c"})
    assert "update/" not in fleet.run("build", 2).stderr

    extra(fleet, "api", CLAIM)
    fleet.write({f"rendered/{path}": built[path] + b"<<<<<<< HEAD\n"})
    fleet.run("build --strict")
    assert fleet.tree() == built


VOLUME = {"name": "v", "configMap": {"name": "settings"}}
NESTED = {"name": "v", "configMap": {"name": "settings", "items": [{"key": "level", "path": "conf/level"}]}}
PROJECTED = {"name": "v", "projected": {"sources": [{"configMap": {"name": "settings"}}]}}


def mounting(volume, **mount):
    return reader(volumes=[volume], volumeMounts=[{"name": "v", "mountPath": "/a", **mount}])


def variable(key):
    return {"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": key}}}


@pytest.mark.parametrize("release", ["web", "api"])
@pytest.mark.parametrize(
    ("pods", "stale"),
    [
        (reader(envFrom=[{"configMapRef": {"name": "settings"}}]), True),
        (reader(envFrom=[{"secretRef": {"name": "settings"}}]), False),
        (reader(env=[variable("level")]), True),
        (reader(env=[variable("mode")]), False),
        (reader(envFrom=[{"configMapRef": {"name": "settings", "optional": True}}]), True),
        (mounting(VOLUME, subPath="level"), True),
        (mounting(VOLUME, subPath="./level"), True),
        (mounting(VOLUME, subPath="mode"), False),
        (mounting(VOLUME, subPathExpr="$(FILE)"), True),
        (mounting(VOLUME), False),
        (mounting(NESTED, subPath="conf"), True),
        (mounting(NESTED, subPath="con"), False),
        (mounting(PROJECTED, subPath="level"), True),
        (annotated(reader(env=[variable("level")]), {"reloader.stakater.com/auto": "true"}), False),
    ],
)
def test_pods_that_keep_old_configuration(fleet, release, pods, stale):
    def write(level):
        objects = {"web": [settings(level=level, mode="a")], "api": []}
        objects[release].append(pods)
        for name, items in objects.items():
            extra(fleet, name, *items)

    write("info")
    fleet.run("build")
    write("debug")

    said = fleet.run("build").stderr

    assert ("ConfigMap/settings data.level: changes, but the pods of Deployment/reader" in said) == stale


def release_files(project, **releases):
    """Makes a fleet of these releases, each of which is a list of objects."""
    entries = {name: {"manifests": f"{name}.yaml"} for name in releases}
    project.write({"fleet.yaml": {"environments": {"prod": {}}, "releases": entries}})
    project.write({f"{name}.yaml": objects for name, objects in releases.items()})


@pytest.mark.parametrize("home", ["b", "new"])
@pytest.mark.parametrize("moved", [["ConfigMap"], ["Deployment"], ["ConfigMap", "Deployment"]], ids="+".join)
@pytest.mark.parametrize("restarts", [False, True])
def test_pods_keep_old_configuration_wherever_either_moves(project, home, moved, restarts):
    release_files(project, a=[pod("a"), settings(level="info"), reader(env=[variable("level")])], b=[pod("b")])
    project.run("build")
    releases = {"a": [pod("a")], "b": [pod("b")]}
    for item in (settings(level="debug"), reader(env=[variable("level")], **({"tty": True} if restarts else {}))):
        releases.setdefault(home if item["kind"] in moved else "a", []).append(item)
    release_files(project, **releases)

    assert project.run("build").stderr.count("[update/stale-config]") == (0 if restarts else 1)


GROWING = ranged(rule="self.low >= oldSelf.low", message="cannot shrink")


@pytest.mark.parametrize("selection", ["", "-r a -r b"])
@pytest.mark.parametrize(("low", "status"), [(4, 1), (6, 0)])
def test_a_moved_custom_resource_is_held_to_its_transition_rules(project, selection, low, status):
    release_files(project, crds=[GROWING], a=[pod("a"), probe({"low": 5})], b=[pod("b")])
    project.run("build")
    release_files(project, crds=[GROWING], a=[pod("a")], b=[pod("b"), probe({"low": low})])

    said = project.run(f"build {selection}", status).stderr

    assert ("Probe/probe spec: cannot shrink [update/immutable]" in said) == bool(status)


def test_the_fleets_own_crds_judge_a_renamed_release(project):
    text = "crds: [crd.yaml]\nenvironments: {prod: }\nreleases: {%s: {manifests: probe.yaml}}"
    project.write({"fleet.yaml": text % "old", "crd.yaml": GROWING, "probe.yaml": probe({"low": 5})})
    project.run("build")
    project.write({"fleet.yaml": text % "new", "probe.yaml": probe({"low": 4})})

    assert "--accept prod/new/Probe/probe" in project.run("build", 1).stderr


def test_pods_that_restart_are_not_stale(fleet):
    for level in ("info", "debug"):
        extra(fleet, "web", settings(level=level), reader(env=[variable("level")], args=[level]))
        fleet.run("build --strict")


def test_an_update_finding_shows_no_secret(fleet):
    fleet.write({"fleet.yaml": FLEET.replace("[prod]", "[prod], secrets: allow")})
    extra(fleet, "api", SECRET | {"immutable": True})
    fleet.run("build")
    extra(fleet, "api", SECRET | {"immutable": True, "stringData": {"password": "hunter2"}})

    said = fleet.run("build", 1).stderr

    assert "Secret/db data.password: is immutable" in said
    assert "hunter" not in said


def test_a_tree_takes_no_object_without_a_name(fleet):
    extra(fleet, "web", pod("a") | {"metadata": {"generateName": "a-"}})

    assert "apply/no-name" in fleet.run("build", 1).stderr
    assert len(fleet.json("render -e prod -r web")["items"]) == 2


@pytest.mark.parametrize(
    ("files", "status", "start"),
    [
        ({"values/base.yaml": "\nconfg: {}"}, 1, "::error file=values/base.yaml,line=2,title=values/typo::confg"),
        ({"values/base.yaml": "a: b: c"}, 2, "::error file=values/base.yaml,line=1,title=templater::invalid YAML"),
        ({"fleet.yaml": FLEET + "outptu: a"}, 2, "::error file=fleet.yaml,line=6,title=templater::unknown key"),
    ],
)
def test_build_annotates_whatever_stops_it(fleet, files, status, start):
    fleet.write(files)

    assert fleet.run("build --check --format github", status).stdout.startswith(start)


def test_the_printed_flag_accepts_an_object_whose_name_is_escaped(project):
    binding = (
        '{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "a\\tb"},'
        " roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}}"
    )
    project.write({"fleet.yaml": "environments: {dev: {}}\nreleases: {web: {manifests: a.yaml}}"})
    project.write({"a.yaml": binding % "view"})
    project.run("build")
    project.write({"a.yaml": binding % "edit"})
    flag = r"--accept 'dev/web/ClusterRoleBinding/a\tb'"

    assert flag in project.run("build", 1).stderr
    project.run(f"build {flag}")


@pytest.mark.parametrize(("item", "field"), ONLY_ONCE)
def test_an_object_that_can_be_applied_only_once_never_enters_the_tree(fleet, item, field):
    fleet.write({"fleet.yaml": "environments: {dev: {}}\nreleases: {a: {manifests: a.yaml}}", "a.yaml": item})

    said = fleet.run("build", 1).stderr

    assert f"{field}: as it is written here" in said
    assert "[apply/only-once]" in said
    assert fleet.tree() == {}


@pytest.mark.parametrize("command", ["build", "diff"])
def test_a_change_that_can_be_applied_only_once_is_one_finding(fleet, command):
    job, _ = ONLY_ONCE[1]
    without_selector = job | {"spec": {"template": job["spec"]["template"]}}
    fleet.write({"fleet.yaml": "environments: {dev: {}}\nreleases: {a: {manifests: a.yaml}}"})
    fleet.write({"a.yaml": without_selector})
    fleet.run("build")
    fleet.write({"a.yaml": job})

    result = fleet.run(command, 1)

    assert "[apply/only-once]" in result.stderr
    assert "update/immutable" not in result.stdout + result.stderr


@pytest.mark.parametrize("annotations", [FORCE, {"templater/ignore": "apply/only-once"}])
def test_an_object_that_is_replaced_or_ignores_the_rule_may_be_applied_only_once(fleet, annotations):
    item = annotated(ONLY_ONCE[0][0], annotations)
    fleet.write({"fleet.yaml": "environments: {dev: {}}\nreleases: {a: {manifests: a.yaml}}", "a.yaml": item})

    assert "1 added" in fleet.run("build --strict").stderr
