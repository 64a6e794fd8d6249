import re

import pytest
import yaml

import templater
from tests.support import HOST, IMAGE, PREFERRED, REQUIRED, ROOT
from tests.templates.mistakes import values_mistake

MACROS = ROOT / "templates/macros"
DOCUMENTED = re.compile(
    r"(?:Reads: (?P<reads>(?:(?!#\}).)*?))?Usage: (?P<usage>.*?)Returns: (?P<returns>.*?) #\}", re.S
)
EXAMPLES = [(path, match) for path in sorted(MACROS.rglob("*.j2")) for match in DOCUMENTED.finditer(path.read_text())]


def test_every_public_macro_has_an_example():
    public = [name for path in MACROS.rglob("*.j2") for name in re.findall(r"macro ([a-z]\w*)", path.read_text())]

    assert sorted(public) == sorted(re.search(r"(\w+)\(", match["usage"])[1] for _, match in EXAMPLES)


@pytest.mark.parametrize(
    ("path", "match"), EXAMPLES, ids=[match["usage"].split("(")[0].strip() for _, match in EXAMPLES]
)
def test_documented_example(project, path, match):
    copies = {f"templates/{file.relative_to(MACROS)}": file.read_text() for file in MACROS.rglob("_*.j2")}
    call, private = match["usage"].strip(), path.name.startswith("_")
    template = (
        f"{{% import '{path.relative_to(MACROS)}' as own %}}\na: {{{{ own.{call} }}}}"
        if private
        else f"a: {{{{ {call} }}}}"
    )

    assert project.spec(template, match["reads"] or "{}", **copies)["a"] == yaml.safe_load(match["returns"])


def anti(**fields):
    return {"pod": {"affinity": {"anti": {"type": {"default": PREFERRED}, "topologyKey": {"default": HOST}} | fields}}}


def pillar(operator="In", **fields):
    selector = {"key": "a", "operator": operator, "values": ["b"]}
    expression = {"e": {"name": "matchExpressions", "selectors": [selector]}}
    return {"x": {"name": "podAffinity", "topology_key": HOST, "expression": expression} | fields}


@pytest.mark.parametrize(
    ("call", "values", "words"),
    [
        ("toolkit.pod_anti_affinity('a', 'b')", anti(type={"default": "hard"}), REQUIRED),
        ("toolkit.pod_anti_affinity('a', 'b')", anti(weight={"default": 500}), "from 1 to 100"),
        ("toolkit.pod_anti_affinity('a', 'b')", anti(weight={"c": 5}), "weight is not set"),
        ("toolkit.metadata_labels('a', 'b')", {"release_group": 2025.1}, "must be a string"),
        ("salt.affinity(values)", pillar(name="podAfinity"), "did you mean podAffinity?"),
        ("salt.affinity(values)", pillar("Gt"), "must be one of In"),
        ("salt.affinity(values)", pillar("Exists"), "takes no values"),
        ("salt.affinity(values)", pillar(topology_key=""), "topology_key"),
        ("placement.pod_spec(values, {})", {"sprad": {}}, "did you mean spread?"),
        ("placement.pod_spec(values, {})", {"spread": [{}]}, "map of named rules"),
        ("placement.pod_spec(values, {})", {"podAffinity": {"a": {"weight": True}}}, "from 1 to 100"),
        ("placement.pod_spec(values, {})", {"nodeAffinity": {"a": {"key": "a"}}}, "tests nothing"),
        ("placement.pod_spec(values, {})", {"nodeAffinity": {"a": {"key": "a", "exists": "no"}}}, "true or false"),
    ],
)
def test_a_bad_value_is_blamed_on_the_values_file(project, call, values, words):
    assert words in values_mistake(project, call, values)


@pytest.mark.parametrize(
    ("chart", "values"),
    [
        ("app", IMAGE | {"tolerations": {"a": 1}}),
        ("app", IMAGE | {"ports": [8080]}),
        ("app", IMAGE | {"podSpec": {"affinity": {}}}),
        ("app", {"image": {"repository": "a", "tag": {"a": 1}}}),
        ("toolkit", {"pod": {"replicas": {"api": 1}, "env": {"apii": {}}}}),
        ("toolkit", {"pod": {"replicas": {"api": 1}}, "placement": {"nodeAffinity": {}}}),
        ("salt", {"kubernetes": {"control": {"service": {"a": {"replica": 2}}}}}),
    ],
)
def test_a_built_in_chart_names_a_misshapen_value_and_drops_none(project, chart, values):
    project.write({"prod.yaml": values})

    with pytest.raises(templater.TemplaterError, match=r"^prod\.yaml:\d+: "):
        templater.render(f"builtin:{chart}", "prod.yaml")


def pod_of(*layers):
    return templater.render("builtin:app", IMAGE, *layers, name="web")[-1]["spec"]["template"]["spec"]


def test_a_layer_changes_one_field_of_a_rule_or_removes_it():
    own = {"labelSelector": {"matchLabels": {"app.kubernetes.io/name": "web"}}, "topologyKey": HOST}

    assert pod_of({"placement": {"podAntiAffinity": {"hosts": {"mode": "required"}}}})["affinity"] == {
        "podAntiAffinity": {REQUIRED: [own]}
    }
    assert "affinity" not in pod_of({"placement": {"podAntiAffinity": {"hosts": None}}})


def test_a_required_node_rule_holds_in_each_helm_style_term():
    ours, first, second = ({"key": key, "operator": "Exists"} for key in "abc")
    terms = [{"matchExpressions": [first]}, {"matchExpressions": [second]}]

    pod = pod_of(
        {"placement": {"nodeAffinity": {"a": {"mode": "required", "key": "a", "exists": True}}}},
        {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}},
    )

    assert pod["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"] == [
        {"matchExpressions": [ours, first]},
        {"matchExpressions": [ours, second]},
    ]


def test_selector_labels_replace_the_default_to_adopt_a_workload():
    [deployment] = templater.render("builtin:app", IMAGE, {"name": "old", "selectorLabels": {"app": "old"}})

    assert deployment["metadata"]["name"] == "old"
    assert (
        deployment["spec"]["selector"]["matchLabels"]
        == deployment["spec"]["template"]["metadata"]["labels"]
        == {"app": "old"}
    )


def test_a_stacks_version_changes_with_its_content_alone():
    def version(**values):
        return templater.render("builtin:app", IMAGE, {"kind": "StackSet", **values})[-1]["spec"]["stackTemplate"][
            "spec"
        ]["version"]

    assert version() == version(annotations={"a": "b"})
    assert len({version(), version(env={"A": 1}), version(config={"A": 1})}) == 3


def test_pod_spec_joins_the_toolkits_placement_with_the_named_rules(project):
    values = anti() | {
        "placement": {
            "podAntiAffinity": {"hosts": {"weight": 50}},
            "spread": {"zones": {"topology": "zone"}},
            "tolerations": {"named": {"key": "named"}},
        }
    }
    values["pod"]["tolerations"] = {"api": {"tolerations": [{"key": "own"}]}}
    template = """<<: {{ placement.pod_spec(
        values.placement, {"app": "a"}, affinity=toolkit.pod_anti_affinity("a", "api"),
        tolerations=toolkit.tolerations("api"), topologySpreadConstraints=[{"maxSkew": 7}]) }}"""

    spec = project.spec(template, yaml.safe_dump(values))

    assert [term["weight"] for term in spec["affinity"]["podAntiAffinity"][PREFERRED]] == [50, 10]
    assert [spread["maxSkew"] for spread in spec["topologySpreadConstraints"]] == [1, 7]
    assert spec["tolerations"] == [{"key": "named"}, {"key": "own"}]


@pytest.mark.parametrize("own_first", ["true", "false"])
def test_pod_spec_requires_both_its_node_rules_and_the_pods_own(project, own_first):
    fields = [{"key": "metadata.name", "operator": "In", "values": ["a"]}]
    values = {
        "rules": {"nodeAffinity": {"pool": {"mode": "required", "key": "pool", "exists": True}}},
        "own": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchFields": fields}]}}},
    }
    template = "<<: {{ placement.pod_spec(values.rules, {}, affinity=values.own, own_first=" + own_first + ") }}"

    assert project.spec(template, yaml.safe_dump(values))["affinity"]["nodeAffinity"][REQUIRED] == {
        "nodeSelectorTerms": [{"matchFields": fields, "matchExpressions": [{"key": "pool", "operator": "Exists"}]}]
    }
