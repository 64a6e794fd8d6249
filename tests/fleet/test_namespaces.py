import pytest

import templater
from tests.support import IMAGE

NAMESPACES = "namespaces: {chart: builtin:namespaces, layers: [base.yaml, namespaces.yaml]}"


def write_fleet(project, *releases, own="{}"):
    head = "layers: [base.yaml]\nenvironments: {dev: {}, prod: {}}\nreleases:\n"
    body = "".join(f"  {release}\n" for release in releases)
    project.write({"fleet.yaml": head + body, "base.yaml": IMAGE, "namespaces.yaml": own})


def app(name, namespace, more=""):
    return f"{name}: {{chart: builtin:app, namespace: '{namespace}', {more}}}"


def namespace(name):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}


@pytest.mark.parametrize("selection", ["", "-r namespaces"])
def test_each_environment_gets_the_namespaces_of_all_its_releases(project, selection):
    write_fleet(
        project,
        NAMESPACES,
        app("web", "shop-{environment}"),
        app("cart", "shop-{environment}"),
        app("debug", "tools", "environments: [dev]"),
        app("dns", "kube-system"),
        app("old", "default"),
    )

    project.run(f"build --strict {selection}")

    assert [path for path in project.tree() if "/namespaces/" in path] == [
        "dev/namespaces/namespace-shop-dev.yaml",
        "dev/namespaces/namespace-tools.yaml",
        "prod/namespaces/namespace-shop-prod.yaml",
    ]


def test_outside_a_fleet_it_makes_the_namespace_of_the_release():
    assert templater.render("builtin:namespaces", namespace="shop") == [namespace("shop")]


def test_invalid_name_is_blamed_on_the_line_that_gave_it(project):
    write_fleet(project, NAMESPACES, app("web", "Shop"))

    assert "fleet.yaml:5: error: Namespace/Shop metadata.name" in project.run("build", 1).stderr


def test_namespace_that_another_release_makes_is_dropped_as_the_hint_says(project):
    write_fleet(project, NAMESPACES, app("web", "shop"), "own: {manifests: own.yaml}")
    project.write({"own.yaml": namespace("shop")})
    patch = "templater: {patches: {Namespace/shop: null}}"

    assert f"`{patch}`" in project.run("build", 1).stderr

    project.write({"namespaces.yaml": patch})
    project.run("build --strict")


def test_typo_in_a_shared_layer_is_found_without_selecting_the_namespaces(project):
    write_fleet(project, NAMESPACES, app("web", "shop"))
    project.write({"base.yaml": IMAGE | {"replcas": 2}})

    assert "did you mean replicas?" in project.run("build -r web", 1).stderr


def test_missing_namespace_is_one_warning_at_the_line_that_names_it(project):
    write_fleet(project, "own: {manifests: own.yaml}", app("web", "shpo"), app("cart", "shpo"))
    project.write({"own.yaml": namespace("shop")})

    assert project.run("build --strict", 1).stderr.splitlines()[:-1] == [
        "fleet.yaml:5: warning: in dev, prod, no release makes the namespace shpo, so its objects cannot be applied "
        "to a new cluster [fleet/missing-namespace]",
        "  hint: did you mean shop?",
    ]


def test_namespace_that_only_an_object_names_is_blamed_there_and_can_be_ignored(project):
    write_fleet(project, NAMESPACES, app("web", "shop"), "boards: {manifests: boards.yaml}")
    board = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: boards\n  namespace: grafana\n"
    project.write({"boards.yaml": board})

    assert "boards.yaml:5: warning" in project.run("build").stderr
    project.run("build --strict -r web")

    project.write({"boards.yaml": board + "  annotations: {templater/ignore: fleet/missing-namespace}\n"})
    project.run("build --strict")


def test_environment_that_makes_no_namespace_gets_no_warning(project):
    write_fleet(project, app("web", "shop"))

    assert "warning" not in project.run("build").stderr


def test_namespace_of_a_release_that_failed_is_not_missing(project):
    write_fleet(project, "a: {manifests: a.yaml}", "b: {manifests: gone.yaml}", app("web", "shop"))
    project.write({"a.yaml": namespace("tools")})

    assert "missing-namespace" not in project.run("build", 2).stderr


@pytest.mark.parametrize(("default", "made"), [("{team}", "shop"), ("{release}", "web")])
def test_the_default_namespace_is_for_the_other_releases(project, default, made):
    releases = {"namespaces": {"chart": "builtin:namespaces"}, "web": {"vars": {"team": "shop"}}}
    defaults = {"chart": "builtin:app", "namespace": default, "set": IMAGE}
    project.write({"fleet.yaml": {"defaults": defaults, "environments": {"prod": {}}, "releases": releases}})

    project.run("build --strict")

    assert list(project.tree("rendered/prod/namespaces")) == [f"namespace-{made}.yaml"]
