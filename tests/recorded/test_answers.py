"""One input, one expected answer. README.md says where the answers come from."""

import base64
import json
import re
from collections import Counter

import templater
from tests.recorded.loading import each_case, strict
from tests.support import CHART, comparable


@each_case("validation.jsonl")
def test_check_gives_the_api_servers_verdict(case):
    findings = templater.check([case["manifest"]], kube_version="1.34")

    refused = [found.field or "" for found in findings if found.severity == "error" and found.rule.startswith("api/")]
    assert bool(refused) != case["valid"], findings
    # The server spells some paths in its own way, so it is enough to name one of the last two fields.
    if last_fields := set(re.findall("[A-Za-z]+", case["field"] or "")[-2:]) - {"spec"}:
        assert last_fields & set(re.findall("[A-Za-z]+", " ".join(refused)))


@each_case("scheduling.jsonl")
def test_plan_places_what_the_scheduler_placed(project, case):
    project.write({"nodes.yaml": case["nodes"], "objects.yaml": case["manifests"]})

    done = project.run("plan objects.yaml --nodes nodes.yaml --format json", (0, 1))

    planned = {workload["object"]: workload for workload in json.loads(done.stdout)["workloads"]}
    for name, expected in case["workloads"].items():
        assert {key: planned[name][key] for key in expected} == expected
    assert done.returncode == any(item["pending"] or item["rollout"] == "stuck" for item in planned.values())


@each_case("values.jsonl")
def test_values_merge_as_in_helm(project, case):
    project.write({"chart/Chart.yaml": CHART, "chart/values.yaml": case["defaults"], "chart/templates/_none.j2": ""})
    project.write(case.get("files", {}))
    project.write({name: base64.b64decode(content) for name, content in case.get("files_b64", {}).items()})

    done = project.run(["values", "chart", *case["args"], "--format", "json"], (0, 2))

    answer = {"values": json.loads(done.stdout)} if done.returncode == 0 else {"error": True}
    assert strict(answer) in strict(case["accept"]), done.stderr


def result_of(project, call, values, release="demo"):
    # A macro that gives nothing drops its key, and `pad` keeps the spec a map then.
    project.chart(f"pad: 0\nresult: {{{{ {call} }}}}", values)
    return templater.render("chart", name=release)[0]["spec"].get("result")


@each_case("toolkit.jsonl")
def test_toolkit_macros_give_what_helm_toolkit_gives(project, case):
    values = case["values"] | {"arguments": case["args"]}

    result = result_of(project, f"toolkit.{case['macro']}(*values.arguments)", values, case["release"])

    assert strict(result) == strict(case["expected"])


@each_case("salt.jsonl")
def test_salt_macro_gives_what_the_formula_gives(project, case):
    assert strict(result_of(project, "salt.affinity(values.affinity)", case["service"])) == strict(case["expected"])


@each_case("language.yaml")
def test_template_language(project, case):
    project.chart(case["template"], case.get("values", "{}"), **case.get("files", {}))
    project.write({"layer.yaml": case.get("layer", "")})
    command = "render demo chart -f layer.yaml --no-check"

    if "error" in case:
        done = project.run(command, 2)
        assert done.stdout == ""
        assert [words for words in case["error"] if words not in done.stderr] == [], done.stderr
    else:
        assert strict(project.json(command)["items"][0]["spec"]) == strict(case["expected"])


def replicas_by_rules(groups):
    counts = Counter()
    for group in groups:
        rules = {key: value for key, value in group.items() if value and key != "replicas"}
        counts[json.dumps(rules, sort_keys=True)] += group["replicas"]
    return +counts


def group_of(workload):
    pod = workload["spec"]["template"]["spec"]
    return {
        "replicas": workload["spec"]["replicas"],
        "topologySpreadConstraints": pod.get("topologySpreadConstraints"),
        **pod.get("affinity", {}),
    }


@each_case("placement-policy.jsonl")
def test_a_placement_policy_deals_replicas_as_petset_does(project, case):
    project.write({"workload.yaml": case["workload"], "policy.yaml": case["policy"]})
    command = "mutate workload.yaml --policy policy.yaml --no-check"

    if case["expected"] == "error":
        assert project.run(command, 2).stdout == ""
    else:
        groups = map(group_of, project.json(command)["items"])
        assert replicas_by_rules(groups) == replicas_by_rules(case["expected"])


@each_case("updates.jsonl")
def test_check_refuses_the_updates_that_the_api_server_refuses(project, case):
    project.write({"previous.yaml": case["previous"], "objects.yaml": case["objects"]})

    report = project.json("check objects.yaml --previous previous.yaml --kube-version 1.34", int(bool(case["refused"])))

    errors = [found for found in report["findings"] if found["severity"] == "error"]
    assert {(found["object"], found["rule"].partition("/")[0]) for found in errors} == {
        (name, "update") for name in case["refused"]
    }


@each_case("pod-security.jsonl")
def test_check_refuses_the_pods_that_pod_security_refuses(case):
    findings = templater.check(case["objects"], kube_version="1.34")

    assert {found.object for found in findings if found.rule == "admission/pod-security"} == set(case["refused"])


@each_case("cel.jsonl")
def test_check_refuses_what_a_crds_rules_refuse(project, case):
    project.write({"objects.yaml": [case["crd"], *case["objects"]], "previous.yaml": case.get("previous", "")})

    if "previous" in case:
        findings = project.json("check objects.yaml --previous previous.yaml", (0, 1))["findings"]
    else:
        findings = [found._asdict() for found in templater.check([case["crd"], *case["objects"]])]

    assert {(found["object"], found["severity"]) for found in findings} == {(name, "error") for name in case["refused"]}


@each_case("validating.jsonl")
def test_policies_deny_what_their_engines_deny(project, case):
    project.write({"policy.yaml": case["policy"]})

    findings = templater.check(case["objects"], policies="policy.yaml", kube_version="1.34")

    assert {found.object for found in findings if found.rule == "policy/denied"} == set(case["refused"])


@each_case("mutating.jsonl")
def test_policies_mutate_as_their_engines_do(project, case):
    project.write({"policy.yaml": case["policy"], "objects.yaml": case["resources"]})

    ours = project.json("mutate objects.yaml --policy policy.yaml --no-check")["items"]

    assert comparable(ours) == comparable(case["expected"])
