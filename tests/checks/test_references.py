import pytest

import templater
from tests.support import IMAGE, pod, workload


def make(kind, name, namespace=None, api="v1", **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **fields}


def container(**fields):
    return {"containers": [{"name": "a", "image": "a", **fields}]}


def reading(name, key="user", **options):
    source = {"secretKeyRef": {"name": name, "key": key, **options}}
    return pod("a", metadata={"namespace": "shop"}, **container(env=[{"name": "A", "valueFrom": source}]))


def secret(name, namespace="shop", **fields):
    return make("Secret", name, namespace, **(fields or {"stringData": {"user": "hunter2"}}))


def service(name="web", **port):
    return make("Service", name, spec={"selector": {"app": "web"}, "type": "NodePort", "ports": [{"port": 80, **port}]})


def autoscaler(kind="Deployment", **spec):
    target = {"apiVersion": "apps/v1", "kind": kind, "name": "web"}
    spec = {"scaleTargetRef": target, "maxReplicas": 3, **spec}
    return make("HorizontalPodAutoscaler", "web", api="autoscaling/v2", spec=spec)


def said(*objects):
    findings = [item for item in templater.check(list(objects)) if item.rule != "api/no-schema"]
    return [(item.rule.removeprefix("reference/"), item.hint) for item in findings]


def rules(*objects):
    return [rule for rule, _ in said(*objects)]


@pytest.mark.parametrize("typed", ["app-secrets", "ap-secret", "app-secert", "app-sekret", "appsecret"])
def test_a_name_that_is_a_slip_away(typed):
    assert said(reading(typed), secret("app-secret")) == [("wrong-name", "did you mean app-secret?")]


@pytest.mark.parametrize(
    ("typed", "present"),
    [("db-ro", "db-rw"), ("keys-eu", "keys-au"), ("redis-1-auth", "redis-2-auth"), ("redis2", "redis"), ("a", "tls")],
)
def test_another_name_may_come_from_elsewhere(typed, present):
    assert said(reading(typed), secret(present)) == []


def test_another_namespace_counts_only_if_it_is_written():
    assert said(reading("db"), secret("db", "other")) == [("wrong-name", "it is in the namespace other")]
    assert said(reading("db"), secret("db", None)) == []


def test_a_secret_that_a_controller_makes_is_there():
    certificate = make("Certificate", "c", "shop", "cert-manager.io/v1", spec={"secretName": "db"})

    assert said(reading("db"), secret("db", "other"), certificate) == []


def test_a_missing_key_is_named_and_no_value_is_shown():
    [finding] = templater.check([reading("db", "usr"), secret("db")])

    assert (finding.rule, finding.hint) == ("reference/missing-key", "did you mean user?")
    assert "hunter2" not in str(finding)


def test_optional_keys_and_secrets_that_are_filled_later_pass():
    assert said(reading("db", "other", optional=True), secret("db")) == []
    assert said(reading("db"), secret("db", type="Opaque")) == []


def test_a_projected_volumes_items_and_an_account():
    sources = [{"configMap": {"name": "files", "items": [{"key": "b", "path": "b"}]}}]
    user = pod("a", serviceAccountName="runnner", volumes=[{"name": "v", "projected": {"sources": sources}}])

    assert rules(user, make("ConfigMap", "files", data={"a": ""}), make("ServiceAccount", "runner")) == [
        "wrong-name",
        "missing-key",
    ]


def test_a_target_port_may_be_a_sidecars_but_not_an_init_containers():
    proxy = {"name": "proxy", "image": "a", "ports": [{"name": "http", "containerPort": 80}]}

    assert rules(service(targetPort="http"), workload(initContainers=[proxy | {"restartPolicy": "Always"}])) == []
    assert rules(service(targetPort="http"), workload(initContainers=[proxy])) == ["missing-port"]


@pytest.mark.parametrize(
    ("backend", "expected"),
    [
        ({"name": "web", "port": 80}, []),
        ({"name": "web", "port": 8080}, ["missing-port"]),
        ({"name": "web", "port": 8080, "kind": "Backend", "group": "example.com"}, []),
        ({"name": ["web"], "port": {}}, []),
    ],
)
def test_a_routes_backend(backend, expected):
    route = make("HTTPRoute", "r", api="gateway.networking.k8s.io/v1", spec={"rules": [{"backendRefs": [backend]}, 3]})

    assert rules(route, service(), workload()) == expected


def test_what_an_autoscaler_needs_of_its_target():
    free = workload(replicas=None)
    limited = workload(replicas=None, **container(resources={"limits": {"cpu": 1}}))
    by_value = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "AverageValue", "averageValue": 1}}}
    defaults = make("LimitRange", "a", spec={"limits": [{"type": "Container", "defaultRequest": {"cpu": 1}}]})

    assert rules(autoscaler(), free) == ["missing-request"]
    assert rules(autoscaler(), limited) == rules(autoscaler(metrics=[by_value]), free) == []
    assert rules(autoscaler(), free, defaults) == []
    assert said(autoscaler("StatefulSet"), free) == [("wrong-name", "web is a Deployment")]


@pytest.mark.parametrize(("value", "expected"), [("$(B)", ["variable-order"]), ("$$(B)", []), ("$(C) $(A)", [])])
def test_a_variable_that_is_set_later(value, expected):
    assert rules(pod("a", **container(env=[{"name": "A", "value": value}, {"name": "B"}]))) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"configMapRef": {"name": "other-keys"}}, ["variable-order"]),
        ({"configMapRef": {"name": "has-it"}}, []),
        ({"configMapRef": {"name": "has-it"}, "prefix": "X_"}, ["variable-order"]),
        ({"secretRef": {"name": "from-elsewhere"}}, []),
    ],
)
def test_a_variable_that_is_set_later_may_come_from_a_source_first(source, expected):
    maps = make("ConfigMap", "other-keys", data={"C": "c"}), make("ConfigMap", "has-it", data={"B": "b"})
    reader = pod("a", **container(envFrom=[source], env=[{"name": "A", "value": "$(B)"}, {"name": "B"}]))

    assert rules(reader, *maps) == expected


def test_a_missing_request_names_the_container_that_lacks_it():
    main = {"name": "app", "image": "a", "resources": {"requests": {"cpu": 1}}}
    web = workload("web", containers=[main, {"name": "proxy", "image": "a"}])
    web["spec"].pop("replicas", None)

    hint = "set that request on the container proxy, or aim at an averageValue"
    assert said(autoscaler(), web) == [("missing-request", hint)]


SEALED = {"kind": "SealedSecret", "api": "bitnami.com/v1alpha1"}
EXTERNAL = {"kind": "ExternalSecret", "api": "external-secrets.io/v1"}
LISTED = {"data": [{"secretKey": "user", "remoteRef": {"key": "db"}}]}
PATCHING = {"metadata": {"annotations": {"sealedsecrets.bitnami.com/patch": "true"}}}


@pytest.mark.parametrize(
    ("maker", "spec", "expected"),
    [
        (SEALED, {"encryptedData": {"user": "AgB"}}, ["missing-key"]),
        (SEALED, {"encryptedData": {"user": "AgB"}, "template": {"data": {"usr": "a"}}}, []),
        (SEALED, {"encryptedData": {"user": "AgB"}, "template": PATCHING}, []),
        (EXTERNAL, LISTED, ["missing-key"]),
        (EXTERNAL, LISTED | {"dataFrom": [{"extract": {"key": "db"}}]}, []),
        (EXTERNAL, LISTED | {"target": {"creationPolicy": "Merge"}}, []),
        (EXTERNAL, LISTED | {"target": {"template": {"data": {"usr": "a"}}}}, []),
        (EXTERNAL, "no map", []),
    ],
)
def test_the_keys_of_a_controllers_secret_are_checked_if_all_are_listed(maker, spec, expected):
    assert rules(reading("db", "usr"), make(name="db", namespace="shop", spec=spec, **maker)) == expected


def claim(size="1Gi"):
    spec = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": size}}}
    return make("PersistentVolumeClaim", "uploads", spec=spec)


def test_a_misspelt_claim():
    reader = pod("a", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "upload"}}])

    assert said(reader, claim()) == [("wrong-name", "did you mean uploads?")]


@pytest.mark.parametrize(("kind", "expected"), [("Role", ["wrong-name"]), ("ClusterRole", [])])
def test_a_misspelt_role(kind, expected):
    rbac = "rbac.authorization.k8s.io"
    binding = make("RoleBinding", "a", api=f"{rbac}/v1", roleRef={"apiGroup": rbac, "kind": kind, "name": "raeder"})

    assert rules(binding, make("Role", "reader", api=f"{rbac}/v1")) == expected


@pytest.mark.parametrize(
    ("parent", "hints"),
    [
        ({"name": "public"}, ["it is in the namespace gateways"]),
        ({"name": "pubic", "namespace": "gateways"}, ["did you mean public?"]),
        ({"name": "public", "namespace": "gateways"}, []),
        ({"name": "public", "group": "", "kind": "Service"}, []),
    ],
)
def test_a_routes_gateway(parent, hints):
    api = "gateway.networking.k8s.io/v1"
    route = make("HTTPRoute", "web", "shop", api, spec={"parentRefs": [parent]})

    assert [hint for _, hint in said(route, make("Gateway", "public", "gateways", api))] == hints


def test_the_size_of_a_volume_in_thousandths():
    scratch = pod("a", volumes=[{"name": "v", "emptyDir": {"sizeLimit": "100m"}}])
    stateful = workload("db") | {"kind": "StatefulSet"}
    stateful["spec"]["volumeClaimTemplates"] = [claim("100m")]

    assert said(scratch) == said(claim("100m")) == said(stateful) == [("millibytes", "did you mean 100Mi?")]


def test_a_large_amount_in_thousandths_is_meant():
    assert rules(pod("a", **container(resources={"limits": {"memory": "1288490188800m"}}))) == []


def test_one_service_may_take_a_node_port_for_two_protocols():
    ports = [{"name": name.lower(), "port": 53, "nodePort": 30053, "protocol": name} for name in ("TCP", "UDP")]
    both = make("Service", "dns", spec={"type": "NodePort", "ports": ports})

    assert rules(both) == []
    assert rules(both, service(nodePort=30053), workload()) == ["node-port-taken"]


@pytest.mark.parametrize(("limit", "expected"), [({"minAvailable": 1}, 0), ({"minAvailable": "50%"}, 1)])
def test_a_budget_over_a_jobs_pods_needs_a_whole_minimum(limit, expected):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": container() | {"restartPolicy": "Never"}}
    job = make("Job", "once", api="batch/v1", spec={"template": template})
    budget = make(
        "PodDisruptionBudget", "b", api="policy/v1", spec={"selector": {"matchLabels": {"app": "web"}}, **limit}
    )

    assert rules(workload(replicas=4), job, budget) == ["placement/budget-blocks-drain"] * expected


@pytest.mark.parametrize("selection", ["", "-r web"])
def test_releases_of_an_environment_answer_for_each_other(project, selection):
    releases = {"web": {"chart": "builtin:app", "layers": ["web.yaml"]}, "base": {"manifests": "base.yaml"}}
    locked = make("Namespace", "shop")
    locked["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "baseline"}
    releases["web"]["namespace"] = "shop"
    project.write(
        {
            "fleet.yaml": {"environments": {"prod": {}}, "releases": releases},
            "web.yaml": IMAGE
            | {"envFrom": [{"configMapRef": {"name": "setings"}}], "securityContext": {"privileged": True}},
            "base.yaml": [locked, make("ConfigMap", "settings", "shop", data={"a": "b"})],
        }
    )

    done = project.run(f"build {selection}", 1)

    assert "did you mean settings?" in done.stdout + done.stderr
    assert "[admission/pod-security]" in done.stdout + done.stderr


def test_every_missing_key_is_reported_and_the_first_ones_get_a_suggestion():
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"level": "a"}}
    env = [{"name": f"E{n}", "valueFrom": {"configMapKeyRef": {"name": "c", "key": f"level{n}"}}} for n in range(30)]

    findings = templater.check([config, pod("a", containers=[{"name": "a", "image": "a", "env": env}])])

    assert [item.rule for item in findings] == ["reference/missing-key"] * 30
    assert [item.hint for item in findings].count("did you mean level?") == 20
