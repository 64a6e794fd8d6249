"""builtin:toolkit on values in the shapes that OpenStack-Helm's charts have."""

import warnings

import pytest

import templater
from tests.support import REQUIRED

LOCKED, USER = {"readOnlyRootFilesystem": True}, {"runAsUser": 42}
NODES = {"node_selector_key": "role", "node_selector_value": "control"}
TOLERATIONS = [{"key": "spot", "operator": "Exists"}]


def rendered(*layers, components=("api", "worker")):
    """The objects, and the fields of the warnings."""
    base = {"images": {"tags": dict.fromkeys(components, "shop:1")}, "pod": {"replicas": dict.fromkeys(components, 1)}}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        objects = templater.render("builtin:toolkit", base, *layers, name="shop")
    return objects, [warning.message.finding.field for warning in caught]


def pod_of(deployment):
    return deployment["spec"]["template"]["spec"]


@pytest.mark.parametrize(
    ("components", "scope", "container"),
    [
        (["api", "worker"], "shop", "api"),
        (["api", "worker"], "shop", "shop_api"),
        (["api", "worker"], "shop_api", "shop-api"),
        (["api", "worker"], "api", "shop_api"),
        (["api", "worker"], "dashboard", "shop_api"),
        (["shop_api", "worker"], "shop_api", "api"),
        (["server", "worker"], "server", "shop"),
        (["api"], "dashboard", "shop"),
    ],
)
def test_security_contexts_are_found_under_any_name_of_the_component(components, scope, container):
    contexts = {scope: {"pod": USER, "container": {container: LOCKED}}}

    objects, warned = rendered({"pod": {"security_context": contexts}}, components=components)

    assert pod_of(objects[0])["securityContext"] == USER
    assert pod_of(objects[0])["containers"][0]["securityContext"] == LOCKED
    assert warned == []


def test_the_applications_user_holds_under_a_components_own_security_context():
    pod = {"user": {"shop": {"uid": 7}}, "security_context": {"api": {"pod": {"fsGroup": 8}}}}

    [api, worker], _ = rendered({"pod": pod})

    assert pod_of(api)["securityContext"] == {"runAsUser": 7, "fsGroup": 8}
    assert pod_of(worker)["securityContext"] == {"runAsUser": 7}


def test_another_applications_security_context_is_not_taken():
    [api, _], warned = rendered({"pod": {"security_context": {"bank": {"pod": USER, "container": {"api": LOCKED}}}}})

    assert "securityContext" not in pod_of(api) | pod_of(api)["containers"][0]
    assert warned == ["pod.security_context.bank"]


def test_a_component_never_takes_the_entry_of_another():
    [server, shop], warned = rendered({"pod": {"command": {"shop": ["run"]}}}, components=["server", "shop"])

    assert [pod_of(one)["containers"][0].get("command") for one in (server, shop)] == [None, ["run"]]
    assert warned == []


def test_nodes_tolerations_mounts_and_probes_are_found_as_real_charts_key_them():
    mounts = {"volumes": [{"name": "tmp", "emptyDir": {}}], "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}]}
    pod = {
        "tolerations": {"shop": {"enabled": True, "tolerations": TOLERATIONS}},
        "mounts": {"shop_api": {"init_container": None, "shop_api": mounts}},
        "ports": {"api": {"http": 80}},
        "probes": {"shop-api": {"default": {"readiness": {"enabled": True}}}},
    }

    objects, warned = rendered({"labels": {"shop": NODES}, "pod": pod})

    api, worker = (pod_of(one) for one in objects if one["kind"] == "Deployment")
    assert api["nodeSelector"] == worker["nodeSelector"] == {"role": "control"}
    assert api["tolerations"] == worker["tolerations"] == TOLERATIONS
    assert (api["volumes"], api["containers"][0]["volumeMounts"]) == (mounts["volumes"], mounts["volumeMounts"])
    assert api["containers"][0]["readinessProbe"] == {"tcpSocket": {"port": 80}}
    assert warned == []


@pytest.mark.parametrize(
    ("layer", "field"),
    [
        ("labels: {dashboard: {node_selector_key: a, node_selector_value: b}}", "labels.dashboard"),
        ("labels: {api: {node_selector_key: a, node_selector_value: b, zone: c}}", "labels.api.zone"),
        ("placement: {cron: {spread: {zones: {}}}}", "placement.cron"),
        ("components: {cron: {label: a}}", "components.cron"),
        ("pod: {security_context: {db_sync: {pod: {runAsUser: 1}}}}", "pod.security_context.db_sync"),
        ("pod: {security_context: {shop: {container: {init: {a: 1}}}}}", "pod.security_context.shop.container.init"),
        ("pod: {security_context: {shop: {containers: {api: {a: 1}}}}}", "pod.security_context.shop.containers"),
        ("pod: {user: {bank: {uid: 1}}}", "pod.user.bank"),
        ("pod: {user: {shop: {uid: 1, gid: 1}}}", "pod.user.shop.gid"),
        ("pod: {tolerations: {bank: {enabled: true, tolerations: []}}}", "pod.tolerations.bank"),
        ("pod: {tolerations: {shop: {tolerations: [{operator: Exists}]}}}", "pod.tolerations.shop"),
        ("pod: {affinity: {anti: {weight: {shop_api: 5}}}}", "pod.affinity.anti.weight.shop_api"),
        ("pod: {lifecycle: {disruption_budget: {db: {min_available: 1}}}}", "pod.lifecycle.disruption_budget.db"),
        ("pod: {command: {api: [a], shop_api: [b]}}", "pod.command.shop_api"),
        ("pod: {probes: {api: {api: {liveness: {enabled: true}}}}}", "pod.probes.api.api.liveness"),
        ("pod: {probes: {api: {proxy: {liveness: {enabled: true}}}}}", "pod.probes.api.proxy"),
        ("pod: {envs: {api: {A: b}}}", "pod.envs.api"),
    ],
)
def test_what_no_component_takes_is_reported_once_at_its_line(project, layer, field):
    project.write({"prod.yaml": f"# prod\n{layer}\n"})
    base = {"images": {"tags": {"api": "a", "worker": "a"}}, "pod": {"replicas": {"api": 1, "worker": 1}}}

    with pytest.warns(templater.TemplaterWarning) as caught:
        templater.render("builtin:toolkit", base, "prod.yaml", name="shop")

    findings = [warning.message.finding for warning in caught]
    assert [(one.rule, one.field, one.file, one.line) for one in findings] == [("values/unused", field, "prod.yaml", 2)]


def test_a_warning_of_the_chart_fails_strict_unless_it_is_ignored(project):
    values = "images: {tags: {api: a}}\npod: {replicas: {api: 1}, user: {bank: {uid: 1}}}"
    project.write({"a.yaml": values, "quiet.yaml": 'templater: {ignore: {"*": [values/unused]}}'})

    assert "pod.user.bank" in project.run("render shop builtin:toolkit -f a.yaml --strict", 1).stderr
    assert project.run("render shop builtin:toolkit -f a.yaml -f quiet.yaml --strict").stderr == ""


def test_an_endpoint_named_placement_is_no_typo():
    objects, _ = rendered({"endpoints": {"placement": {"hosts": {"default": "a"}}}})

    assert len(objects) == 2


def test_selectors_are_basic_unless_openstack_helms_are_asked_for():
    pod = {
        "labels": {"default": {"team": "a"}},
        "ports": {"api": {"http": 80}},
        "lifecycle": {"disruption_budget": {"api": {"min_available": 1}}},
    }

    def selectors(layer):
        objects, _ = rendered({"pod": pod}, layer, components=["api"])
        return [one["spec"]["selector"].get("matchLabels", one["spec"]["selector"]) for one in objects]

    basic = {"release_group": "shop", "application": "shop", "component": "api"}
    more = {
        "app.kubernetes.io/name": "shop",
        "app.kubernetes.io/component": "api",
        "app.kubernetes.io/instance": "shop",
    }
    assert selectors({}) == [basic] * 3
    assert selectors({"selectors": "openstack-helm"}) == [basic | more | {"team": "a"}] * 3


def test_a_component_takes_the_name_label_and_aliases_that_a_real_chart_gives_it():
    layer = {
        "components": {"api": {"name": "store", "label": "os-api", "aliases": ["dashboard"]}},
        "labels": {"dashboard": NODES},
        "pod": {"affinity": {"anti": {"type": {"os-api": REQUIRED}}}},
    }

    [api, _], warned = rendered(layer)

    assert (api["metadata"]["name"], api["spec"]["selector"]["matchLabels"]["component"]) == ("store", "os-api")
    assert pod_of(api)["nodeSelector"] == {"role": "control"}
    assert list(pod_of(api)["affinity"]["podAntiAffinity"]) == [REQUIRED]
    assert warned == []


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ("selectors: helm", "basic or openstack-helm"),
        ("components: {api: {alias: [a]}}", "has no field alias"),
        ("components: {api: {aliases: a}}", "aliases must be a list"),
        ("components: {workr: {label: a}}", "did you mean worker?"),
        ("pod: {tolerations: {workr: {enabled: true}}}", "did you mean worker?"),
    ],
)
def test_a_mistake_fails_at_its_line(project, layer, words):
    project.write({"prod.yaml": layer})

    with pytest.raises(templater.TemplaterError, match=r"^prod\.yaml:1: ") as caught:
        rendered("prod.yaml")

    assert words in str(caught.value)
