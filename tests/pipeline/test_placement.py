"""Named placement rules in the `templater` key, on any chart's workloads."""

import pytest

import templater
from tests.pipeline.test_templater_key import SERVICE, chart, pod_of
from tests.support import CHART, HOST, PREFERRED, REQUIRED, ZONE, apart, pod, pod_spec, spread, term, workload

APART = {"podAntiAffinity": {"hosts": {"mode": "required"}}}
JOB = {"template": {"spec": pod_spec(restartPolicy="Never")}}
LABELLED_JOB = {"template": JOB["template"] | {"metadata": {"labels": {"app": "web"}}}}
THROUGH_MACROS = """
apiVersion: example.com/v1
kind: Probe
metadata: {name: probe}
spec: {{ placement.pod_spec(values.rules, {"app": "web"}) }}
"""


def placement(by_key):
    return {"templater": {"placement": by_key}}


def batch(kind, spec):
    return {"apiVersion": "batch/v1", "kind": kind, "metadata": {"name": "web"}, "spec": spec}


def test_rules_come_out_as_the_macros_make_them(project):
    rules = {
        "podAntiAffinity": {"hosts": {"weight": 5}, "batch": {"mode": "required", "labels": {"app": "batch"}}},
        "podAffinity": {"cache": {"topology": "zone", "labels": {"app": "cache"}, "namespaces": ["shop"]}},
        "nodeAffinity": {name: {"mode": "required", "key": name, "in": [1]} for name in ("pool", "arch")},
        "spread": {"zones": {"topology": "zone"}, "hosts": {}},
        "tolerations": {"spot": {"key": "spot", "operator": "Exists"}},
    }
    project.write(
        {"app/Chart.yaml": CHART, "app/values.yaml": "rules: {}", "app/templates/pod.yaml.j2": THROUGH_MACROS}
    )
    chart(project, workload())

    [placed] = templater.render("chart", placement({"*": rules}))

    [direct] = templater.render("app", {"rules": rules})
    assert pod_of(placed) == pod_spec(**direct["spec"])


def test_rules_are_added_after_the_pods_own_and_a_like_spread_replaces(project):
    linux, spot = ({"key": key, "operator": "Exists"} for key in ("linux", "spot"))
    named = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a"]}]}
    nodes = {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [linux]}, named]}}
    affinity = {"nodeAffinity": nodes, "podAffinity": None, **apart(term("web", ZONE))}
    spreads = [spread("web", maxSkew=3), spread("web", HOST)]
    chart(project, workload(affinity=affinity, topologySpreadConstraints=spreads, tolerations=[linux]), SERVICE)
    rules = {
        **APART,
        "nodeAffinity": {"spot": {"mode": "required", "key": "spot", "exists": True}},
        "spread": {"zones": {"mode": "required", "topology": "zone", "perRevision": False}},
        "tolerations": {"spot": spot},
    }

    service, web = templater.render("chart", placement({"*": rules}))

    assert service == SERVICE
    assert pod_of(web)["affinity"]["podAntiAffinity"] == {REQUIRED: [term("web", ZONE), term("web")]}
    assert pod_of(web)["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"] == [
        {"matchExpressions": [linux, spot]},
        named | {"matchExpressions": [spot]},
    ]
    assert pod_of(web)["topologySpreadConstraints"] == [spread("web"), spread("web", HOST)]
    assert pod_of(web)["tolerations"] == [linux, spot]


def test_layers_and_narrower_keys_edit_one_field_of_one_rule(project):
    chart(project, workload("a"), workload("b"), workload("c"))
    base = {"Deployment/b": {"podAntiAffinity": {"hosts": None}}, "*": {"podAntiAffinity": {"hosts": {"weight": 5}}}}
    base["Deployment/gone"] = APART
    top = {"*/c": APART, "*": {"podAntiAffinity": {"hosts": {"topology": "zone"}}}, "Deployment/gone": None}

    a, b, c = map(pod_of, templater.render("chart", placement(base), placement(top)))

    assert a["affinity"] == {"podAntiAffinity": {PREFERRED: [{"weight": 5, "podAffinityTerm": term("a", ZONE)}]}}
    assert "affinity" not in b
    assert c["affinity"] == apart(term("c", ZONE))


BY_EXPRESSION = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}
BY_LABEL = {"matchLabels": {"app": "web"}}
CONTROLLER = workload(spec={"selector": {"app": "web"}}) | {"apiVersion": "v1", "kind": "ReplicationController"}


@pytest.mark.parametrize(
    ("manifest", "selector"),
    [
        (workload(labels={"app": "web", "chart": "1"}, spec={"selector": BY_LABEL}), BY_LABEL),
        (workload(spec={"selector": BY_EXPRESSION | BY_LABEL}), BY_EXPRESSION | BY_LABEL),
        (workload(kind="DaemonSet", spec={"selector": BY_EXPRESSION}), BY_EXPRESSION),
        (CONTROLLER, BY_LABEL),
        (pod("web", {"app": "web"}), BY_LABEL),
        (batch("Job", JOB), {"matchLabels": {"batch.kubernetes.io/job-name": "web"}}),
        (batch("CronJob", {"schedule": "@daily", "jobTemplate": {"spec": LABELLED_JOB}}), BY_LABEL),
    ],
)
def test_a_rule_without_labels_selects_the_workloads_own_pods(project, manifest, selector):
    chart(project, manifest)

    [placed] = templater.render("chart", placement({"*": APART}))

    spec = placed["spec"].get("jobTemplate", placed)["spec"]
    affinity = spec.get("template", placed)["spec"]["affinity"]
    assert affinity == apart({"labelSelector": selector, "topologyKey": HOST})


def test_pods_without_labels_are_refused_rather_than_matched_with_every_pod(project):
    chart(project, batch("CronJob", {"schedule": "@daily", "jobTemplate": {"spec": JOB}}))

    with pytest.raises(templater.TemplaterError, match="CronJob/web, which have no labels"):
        templater.render("chart", placement({"*": APART}))


@pytest.mark.parametrize(
    ("rule", "status", "words"),
    [
        ("{mode: requierd}", 2, "did you mean required?"),
        ("{wieght: 1}", 2, "did you mean weight?"),
        ("{labels: {app: nobody}}", 1, "placement/selector-matches-nothing"),
        ("{topology: 'not a key'}", 1, "api/invalid"),
        ("{mode: required}", 1, "placement/unsatisfiable"),
    ],
)
def test_a_fault_in_a_rule_names_its_line(project, rule, status, words):
    chart(project, workload(replicas=2, affinity={"podAffinity": {REQUIRED: [term("web")]}}))
    project.write({"v.yaml": f"templater:\n  placement:\n    '*':\n      podAntiAffinity:\n        a: {rule}\n"})

    said = project.run("render r chart -f v.yaml --strict", status).stderr

    assert "v.yaml:5: " in said
    assert words in said
