"""Kyverno's preconditions, patterns, variables, loops and JSON patches, each on one pod."""

import json

import pytest

from tests.support import kyverno_policy, merging, pod

CONTAINERS = [
    {"name": "a", "image": "registry.example/a:1", "args": ["x", "y"]},
    {"name": "b", "image": "b:latest"},
]
POD = pod(
    "web",
    {"app": "web"},
    {"annotations": {"memory": "1Gi", "wait": "90s"}},
    containers=CONTAINERS,
    priority=5,
    hostPID=False,
)
MARK = {"metadata": {"labels": {"marked": "yes"}}}


def mutated(project, rule):
    project.write({"policy.yaml": kyverno_policy(rule), "pod.yaml": POD})
    return project.json("mutate pod.yaml --policy policy.yaml --no-check")["items"][0]


def is_marked(project, rule):
    return "marked" in mutated(project, rule)["metadata"]["labels"]


def condition(key, operator, value):
    return {"key": key, "operator": operator, "value": value}


@pytest.mark.parametrize(
    ("key", "operator", "value", "holds"),
    [
        ("web", "Equals", "w*", True),
        ("web", "NotEquals", "w*", False),
        ("1Gi", "Equals", "1024Mi", True),
        ("1h", "Equals", "60m", True),
        (5, "Equals", "5", True),
        (5, "Equals", "five", False),
        (1000, "Equals", "1e3", True),
        ("60s", "Equals", 60, True),
        ("60s", "NotEquals", 60, False),
        ("17", "Equals", "1*", False),
        ("17", "NotEquals", "latest", False),
        ("17", "NotEquals", "", True),
        ("17", "NotEquals", "18", True),
        (True, "Equals", True, True),
        (["a", "b"], "AnyIn", ["b", "c"], True),
        (["a", "b"], "AllIn", ["b", "c"], False),
        (["a", "b"], "AnyNotIn", ["b", "c"], True),
        (["a", "b"], "AllNotIn", ["b", "c"], False),
        ("a", "AnyIn", '["a", "b"]', True),
        (10, "AnyIn", "1-10", True),
        (11, "AnyIn", "1-10", False),
        (5, "GreaterThan", 5, False),
        (5, "GreaterThanOrEquals", 5, True),
        ("900Mi", "LessThan", "1Gi", True),
        ("2m", "LessThanOrEquals", 119, False),
        ("1.10.0", "GreaterThan", "1.9.0", True),
        ("b", "GreaterThan", "a", False),
    ],
)
def test_operators(project, key, operator, value, holds):
    assert is_marked(project, merging(MARK, preconditions={"all": [condition(key, operator, value)]})) == holds


@pytest.mark.parametrize(("quantifier", "holds"), [("any", True), ("all", False), (None, False)])
def test_one_condition_of_two(project, quantifier, holds):
    conditions = [condition("a", "Equals", "a"), condition("a", "Equals", "b")]

    rule = merging(MARK, preconditions={quantifier: conditions} if quantifier else conditions)

    assert is_marked(project, rule) == holds


@pytest.mark.parametrize(
    ("anchor", "fits"),
    [
        ({"<(priority)": 5}, True),
        ({"<(priority)": 6}, False),
        ({"<(priority)": ">5"}, False),
        ({"<(priority)": ">=5 & <6"}, True),
        ({"<(priority)": "1 | 5"}, True),
        ({"<(priority)": "5-9"}, True),
        ({"<(priority)": "1!-5"}, False),
        ({"<(hostPID)": False}, True),
        ({"<(hostPID)": True}, False),
        ({"<(containers)": [{"name": "?"}]}, True),
        ({"<(containers)": [{"name": "c"}]}, False),
    ],
)
def test_patterns_of_a_global_anchor(project, anchor, fits):
    assert is_marked(project, merging(MARK | {"spec": anchor})) == fits


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("regex_replace_all('^(w)(.*)$', request.object.metadata.name, '${2}-$1')", "eb-w"),
        ("regex_replace_all_literal('e', 'web', '$1')", "w$1b"),
        ("truncate('abcdef', `3`)", "abc"),
        ("replace('aaa', 'a', 'b', `2`)", "bba"),
        ("base64_decode(base64_encode('web'))", "web"),
        ("split('a/b', '/')[1]", "b"),
        ("to_upper('straße ᾀ ﬁ')", "STRAßE ᾈ ﬁ"),
        ("to_lower('İ ΔΣ')", "i δσ"),
        ("to_string([equal_fold('ß', 'ss'), equal_fold('ß', 'ẞ'), equal_fold('ς', 'Σ')])", "[false,true,true]"),
        ("avg([`1`, `3`])", "2"),
        ("to_string({b: 'é', a: avg([`1`, `3`])})", '{"a":2,"b":"é"}'),
        ("request.object.metadata.labels.absent || 'none'", "none"),
        ("images.containers.a.registry", "registry.example"),
        ("images.containers.b.tag", "latest"),
    ],
)
def test_expressions(project, expression, text):
    rule = merging({"metadata": {"annotations": {"result": f"is {{{{ {expression} }}}}"}}})

    assert mutated(project, rule)["metadata"]["annotations"]["result"] == f"is {text}"


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ({"value": "given"}, "given"),
        ({"jmesPath": "request.object.metadata.labels.app", "default": "none"}, "web"),
        ({"jmesPath": "request.object.metadata.labels.absent", "default": "none"}, "none"),
        ({"value": {"a": "inner"}, "jmesPath": "a"}, "inner"),
    ],
)
def test_context_variables(project, variable, text):
    rule = merging({"metadata": {"labels": {"result": "{{ mine }}"}}}, context=[{"name": "mine", "variable": variable}])

    assert mutated(project, rule)["metadata"]["labels"]["result"] == text


def for_each_container(**entry):
    return {"mutate": {"foreach": [{"list": "request.object.spec.containers", **entry}]}}


def test_foreach_patches_the_elements_that_pass_its_preconditions(project):
    rule = for_each_container(
        preconditions={"all": [condition("{{ element.image }}", "Equals", "*:latest")]},
        patchStrategicMerge={"spec": {"containers": [{"name": "{{ element.name }}", "tty": True}]}},
    )

    containers = mutated(project, rule)["spec"]["containers"]

    assert {item["name"]: item.get("tty") for item in containers} == {"a": None, "b": True}


@pytest.mark.parametrize(("order", "args"), [("Ascending", ["x", "y", "a", "b"]), ("Descending", ["x", "y", "b", "a"])])
def test_foreach_order(project, order, args):
    patch = "- {op: add, path: /spec/containers/0/args/-, value: '{{ element.name }}'}"

    rule = for_each_container(order=order, patchesJson6902=patch)

    assert mutated(project, rule)["spec"]["containers"][0]["args"] == args


def test_a_nested_foreach_sees_both_elements(project):
    patch = """\
- op: replace
  path: /spec/containers/{{ elementIndex0 }}/args/{{ elementIndex1 }}
  value: "{{ element0.name }}-{{ element1 }}"
"""
    rule = for_each_container(foreach=[{"list": "element.args || `[]`", "patchesJson6902": patch}])

    assert mutated(project, rule)["spec"]["containers"] == [CONTAINERS[0] | {"args": ["a-x", "a-y"]}, CONTAINERS[1]]


def patching(*operations):
    return {"mutate": {"patchesJson6902": json.dumps(operations)}}


@pytest.mark.parametrize(
    ("operation", "changed"),
    [
        ({"op": "add", "path": "/args/-1", "value": "z"}, {"args": ["x", "y", "z"]}),
        ({"op": "add", "path": "/args/0", "value": "z"}, {"args": ["z", "x", "y"]}),
        ({"op": "remove", "path": "/args/-1"}, {"args": ["x"]}),
        ({"op": "remove", "path": "/tty"}, {}),
        ({"op": "add", "path": "/command/-", "value": "z"}, {"command": ["z"]}),
        ({"op": "add", "path": "/env/0/name", "value": "A"}, {"env": [{"name": "A"}]}),
    ],
)
def test_json_patches(project, operation, changed):
    rule = patching(operation | {"path": "/spec/containers/0" + operation["path"]})

    assert mutated(project, rule)["spec"]["containers"] == [CONTAINERS[0] | changed, CONTAINERS[1]]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (patching({"op": "test", "path": "/spec/hostPID", "value": 0}), "does not have the expected value"),
        (patching({"op": "replace", "path": "/spec/containers/7/name", "value": "a"}), "is not in the object"),
        (merging(MARK, preconditions=[condition("1h", "DurationLessThan", "2h")]), "DurationLessThan"),
        ({"mutate": {"patchStrategicMerge": MARK, "patchesJson6902": "[]"}}, "exactly one of"),
    ],
)
def test_a_rule_that_cannot_work_is_an_error_at_its_line(project, rule, words):
    project.write({"policy.yaml": kyverno_policy(rule), "pod.yaml": POD})

    said = project.run("mutate pod.yaml --policy policy.yaml", 2).stderr

    assert said.startswith("policy.yaml:")
    assert words in said


def test_an_unknown_patch_operation_is_refused_though_the_rule_matches_nothing(project):
    rule = patching({"op": "ad", "path": "/spec/a", "value": 1}) | {"match": {"resources": {"kinds": ["Service"]}}}
    project.write({"policy.yaml": kyverno_policy(rule), "pod.yaml": POD})

    assert "add" in project.run("mutate pod.yaml --policy policy.yaml", 2).stderr


def test_an_unmet_condition_beside_a_global_anchor_does_not_stop_the_patch(project):
    assert is_marked(project, merging(MARK | {"spec": {"containers": [{"(name)": "z", "<(image)": "*"}]}}))
