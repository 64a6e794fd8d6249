import pytest

from templater import TemplaterError
from templater.kube.inputs import read_manifests
from templater.kube.workloads import namespace_labels, scale_targets
from templater.policy.policies import Policies
from templater.policy.surroundings import Surroundings
from tests.support import HOST, REQUIRED, ZONE, kyverno_policy, merging, pod, spread, workload


def apply(project, policy, *objects):
    project.write({"policy.yaml": policy, "objects.yaml": list(objects)})
    policies = Policies(["policy.yaml"])
    given = read_manifests(["objects.yaml"])
    surroundings = Surroundings("1.34", {}, namespace_labels(given), {}, scale_targets(given))
    manifests, warnings = policies.apply(given, surroundings)
    return [manifest.data for manifest in manifests], [finding.rule for finding in policies.warnings + warnings]


MARK = {"metadata": {"labels": {"marked": "yes"}}}
TWO = [{"name": "a", "image": "a:latest", "tty": False}, {"name": "b", "image": "b:1"}]


@pytest.mark.parametrize(
    ("items", "result"),
    [
        ([{"name": "c"}], [{"name": "c"}, *TWO]),
        ([{"(name)": "*", "+(tty)": True}], [TWO[0], TWO[1] | {"tty": True}]),
        ([{"(image)": "!*:latest", "image": "c"}], [{"name": "b", "image": "c"}, TWO[0]]),
        ([{"(name)": "z", "tty": True}], TWO),
        ([{"(name)": "b", "+(image)": "c"}], TWO),
        ([{"name": "a", "$patch": "delete"}], TWO[1:]),
        ([{"<(image)": "z"}, {"name": "c"}], TWO),
    ],
)
def test_strategic_merge_of_containers(project, items, result):
    [patched], _ = apply(project, kyverno_policy(merging({"spec": {"containers": items}})), pod("p", containers=TWO))

    assert patched["spec"]["containers"] == result


def test_autogen_reaches_a_deployments_template(project):
    rule = merging({"metadata": {"labels": {"copy": "{{ request.object.metadata.labels.app }}"}}})

    [patched], warnings = apply(project, kyverno_policy(rule), workload())

    assert patched["spec"]["template"]["metadata"]["labels"] == {"app": "web", "copy": "web"}
    assert warnings == []


def test_a_pod_rule_without_autogen_gets_a_warning(project):
    rule = merging(MARK, match={"resources": {"kinds": ["Pod"], "names": ["*"]}})

    assert apply(project, kyverno_policy(rule), workload()) == ([workload()], ["policy/no-autogen"])


def test_a_missing_variable_skips_a_precondition_and_fails_a_patch(project):
    missing = "{{ request.object.metadata.labels.team }}"
    guarded = merging(MARK, preconditions=[{"key": missing, "operator": "NotEquals", "value": ""}])

    assert apply(project, kyverno_policy(guarded), pod("p")) == ([pod("p")], ["policy/skipped"])
    with pytest.raises(TemplaterError, match=r"policy test, rule rule-0, on Pod/p: request\.object\S+team is missing"):
        apply(project, kyverno_policy(merging({"spec": {"hostname": missing}})), pod("p"))


def test_an_objects_text_stays_text_in_a_json_patch(project):
    note = '"\n- {op: remove, path: /spec} {{ request.namespace }}'
    patch = '- op: add\n  path: /spec/new/-\n  value: "{{ request.object.metadata.annotations.note }}"'

    [patched], _ = apply(
        project, kyverno_policy({"mutate": {"patchesJson6902": patch}}), pod("p", None, {"annotations": {"note": note}})
    )

    assert patched["spec"]["new"] == [note]


def test_apply_one_stops_at_the_first_rule_that_changes_the_object(project):
    rules = [merging({"metadata": {"labels": {key: "a"}}}) for key in ("same", "first", "second")]

    [patched], _ = apply(project, kyverno_policy(*rules, applyRules="One"), pod("p", {"same": "a"}))

    assert list(patched["metadata"]["labels"]) == ["same", "first"]


@pytest.mark.parametrize(
    ("rule", "feature"),
    [
        (merging(MARK, context=[{"name": "a", "configMap": {"name": "a"}}]), "configMap"),
        (merging(MARK, exclude={"any": [{"clusterRoles": ["admin"]}]}), "clusterRoles"),
        (merging({"spec": {"hostname": "{{ request.userInfo.username }}"}}), "request.userInfo"),
        (merging({"spec": {"hostname": "{{ random('[a-z]{3}') }}"}}), "random"),
        (merging({"=(spec)": {}}), r"=\(\)"),
        ({"verifyImages": [{}]}, "verifyImages"),
    ],
)
def test_what_needs_a_cluster_is_refused_even_if_nothing_matches(project, rule, feature):
    with pytest.raises(TemplaterError, match=rf"policy\.yaml:\d+: .*{feature} is not supported"):
        apply(project, kyverno_policy(rule), {"apiVersion": "v1", "kind": "ConfigMap"})


@pytest.mark.parametrize(
    "mutate",
    [
        {"patchStrategicMerge": {"spec": {"dnsPolicy": "x"}}},
        {"patchesJson6902": "- {op: add, path: /spec/dns, value: x}"},
    ],
)
def test_a_finding_in_a_field_that_a_policy_wrote_names_the_policy(project, mutate):
    project.write({"policy.yaml": kyverno_policy({"mutate": mutate}), "pod.yaml": pod("p")})

    said = project.run("mutate pod.yaml --policy policy.yaml", 1).stderr

    assert [line.split(":")[0] for line in said.splitlines() if ": error: " in line] == ["policy.yaml"]


def placement(*quotas, **spec):
    domains = [
        {"values": [value], "replicas": quota} for value, quota in zip(("spot", "On_Demand"), quotas, strict=False)
    ]
    spec |= {"affinity": {"nodeAffinity": [{"topologyKey": "type", "domains": domains}]}} if quotas else {}
    return {
        "apiVersion": "apps.k8s.appscode.com/v1",
        "kind": "PlacementPolicy",
        "metadata": {"name": "p"},
        "spec": spec,
    }


def placed(name="p", **options):
    return workload(**options) | {"metadata": {"name": "web", "annotations": {"templater/placement-policy": name}}}


@pytest.mark.parametrize(
    ("replicas", "groups"), [(0, {"web-spot": 0}), (1, {"web-spot": 1}), (5, {"web-spot": 3, "web-on-demand": 2})]
)
def test_quotas_split_a_deployment(project, replicas, groups):
    objects, _ = apply(project, placement("obj.spec.replicas/2+1", ""), placed(replicas=replicas))

    assert {item["metadata"]["name"]: item["spec"]["replicas"] for item in objects} == groups
    assert objects[0]["metadata"] == {"name": "web-spot"}
    assert objects[0]["spec"]["selector"]["matchLabels"] == {"app": "web", "templater/placement-group": "spot"}


def zone_rule(*zones, **fields):
    return {"topologyKey": ZONE, "domains": [{"values": zones, "replicas": ""}], **fields}


@pytest.mark.parametrize(
    ("rules", "warns"),
    [
        ([zone_rule("a", "b")], True),
        ([zone_rule("a", "b", "c")], False),
        ([zone_rule("a", "b", whenUnsatisfiable="ScheduleAnyway")], False),
        ([zone_rule("a", "b"), zone_rule("c", whenUnsatisfiable="ScheduleAnyway")], True),
        ([zone_rule("a", "b", "c"), zone_rule("b", "c", "d")], True),
    ],
)
def test_only_required_rules_limit_the_zones(project, rules, warns):
    policy = placement(zoneSpreadConstraint={"maxSkew": 1}, affinity={"nodeAffinity": rules})

    _, warnings = apply(project, policy, placed(replicas=2))

    assert warnings == (["policy/one-pod-per-zone"] if warns else [])


def test_a_pods_own_rules_are_kept(project):
    own = {"key": "a", "operator": "Exists"}
    affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [own]}]}}}
    policy = placement(
        "", zoneSpreadConstraint={"maxSkew": 2}, nodeSpreadConstraint={"whenUnsatisfiable": "ScheduleAnyway"}
    )

    [patched], _ = apply(project, policy, placed(affinity=affinity, topologySpreadConstraints=[spread("web")]))

    spec = patched["spec"]["template"]["spec"]
    assert [(item["topologyKey"], item["maxSkew"]) for item in spec["topologySpreadConstraints"]] == [
        (ZONE, 1),
        (HOST, 1),
    ]
    assert spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"] == [
        {"matchExpressions": [own, {"key": "type", "operator": "In", "values": ["spot"]}]}
    ]


@pytest.mark.parametrize(
    ("policy", "objects", "words"),
    [
        (placement(1, 1), [placed(replicas=3)], "room for 2 of the 3"),
        (placement("'a'"), [placed()], "whole number"),
        (placement(1, ""), [placed(replicas=2, kind="StatefulSet")], "cannot be split"),
        (
            placement(1, ""),
            [placed(), {"kind": "ScaledObject", "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}}],
            "autoscaler",
        ),
        (placement(), [placed("q")], "was not given"),
        (placement(zoneSpreadConstraint={"whenUnsatisfiable": "Never"}), [placed()], "must be one of"),
    ],
)
def test_placement_policy_mistakes(project, policy, objects, words):
    with pytest.raises(TemplaterError, match=words):
        apply(project, policy, *objects)
