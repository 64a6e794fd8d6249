"""!ref, !fill and !file."""

import json
import os
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from templater.values.layers import parse_layer, stack
from templater.values.resolver import Surroundings, resolved
from templater.yamlio.convert import plain
from tests.support import CHART

APP = "image: {repository: web, tag: v1}\n"
FLEET = """\
layers: [base.yaml, "{release}.yaml"]
environments: {prod: {vars: {domain: example.com}}}
releases:
  web: {chart: "builtin:app"}
"""


def values(project, *layers, defaults="{}", flags="", status=0):
    project.chart("all: {{ values }}", defaults)
    project.write({f"{number}.yaml": layer for number, layer in enumerate(layers, 1)})
    given_files = " ".join(f"-f {number}.yaml" for number in range(1, len(layers) + 1))
    done = project.run(f"values chart {given_files} {flags} --format json", status)
    return done.stderr if status else json.loads(done.stdout)


@pytest.mark.parametrize(
    ("layers", "flags", "expected"),
    [
        (["{a: !ref b, b: 1}", "b: true"], "", True),
        (["a: !ref nowhere", "a: 2"], "", 2),
        (["a: !file nowhere", "a: {x: 1}"], "", {"x": 1}),
        (["a: !ref nowhere", "{a: !ref b, b: 3}"], "", 3),
        (["a:\n- !ref b[1].x\nb: !ref c\nc: [0, {x: 4}]"], "", [4]),
        (["{a: !ref b.x\\.y, b: {x.y: 5}}"], "", 5),
        (["{a: !ref m, m: {x: 1, z: 1}}", "a: {z: null, w: !ref a.x}"], "", {"x": 1, "w": 1}),
        (["{a: !ref m, m: {x: 1}}\n---\na: {z: 2}"], "", {"x": 1, "z": 2}),
        (["a: {z: 2}", "{a: !ref m, m: {x: 1}}"], "", {"x": 1, "z": 2}),
        (["{a: !ref m, m: {x: [1, 2]}, b: !ref a.z}"], "--set a.x[1]=3,a.z=4", {"x": [1, 3], "z": 4}),
        (["{a: [!ref m], m: {x: 1, z: 1}}", "m: {z: null}"], "", [{"x": 1}]),
        (["a: 1", "{a: !ref b, b: null}"], "", None),
        (
            ['{a: !fill "{release}.{namespace}:{values.b}{{x}}{values.c}", b: 1.10, c: "{release}"}'],
            "",
            "release-name.default:1.10{x}{release}",
        ),
    ],
)
def test_a_reference_stands_for_the_merged_value(project, layers, flags, expected):
    assert values(project, *layers, flags=flags).get("a") == expected


def test_what_is_merged_over_a_reference_leaves_its_target_alone(project):
    assert values(project, "{a: !ref m, m: {x: 1}}", "a: {x: 2}", flags="--set a.z=3")["m"] == {"x": 1}


KEYS = st.sampled_from("abc")
TREES = st.recursive(st.integers(0, 9) | st.lists(st.integers(0, 9)), lambda inner: st.dictionaries(KEYS, inner))


@given(st.lists(st.tuples(TREES, st.booleans()), min_size=2, max_size=4))
def test_a_reference_merges_as_its_value_would(entries):
    def stacked(with_references):
        defaults, *layers = (
            parse_layer(
                f"t{n}: {json.dumps(tree)}\nk: {f'!ref t{n}' if refers and with_references else json.dumps(tree)}",
                "v.yaml",
            )
            for n, (tree, refers) in enumerate(entries)
        )
        defaults, *layers = resolved(defaults, layers, Surroundings({}, str))
        return plain(stack(defaults, layers))

    assert stacked(True) == stacked(False)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("a: !ref m.pasword", "did you mean password?"),
        ("a: !ref values.m", "leave out `values.`"),
        ("a: !ref m.password.x", "m.password is a string"),
        ("a: !ref m.list[1]", "a list of 1 item"),
        ("a: !ref m..x", "does not hold a path"),
        ("a: !ref", "takes a string"),
        ("a: !fill {release}", "in quotes"),
        ("a: !ref a", "leads back to itself"),
        ("a: {b: [!ref a]}", "leads back to itself"),
        ('{z: !ref a, a: !fill "{values.z}"}', "leads back to itself"),
        ('a: !fill "hunter{values.m}"', "{values.m} is a map"),
        ('a: !fill "hunter{values.m.none}"', "is null"),
        ('a: !fill "hunter{relase}"', "did you mean release?"),
        ('a: !fill "{hunter!}"', "a brace is not a placeholder"),
        ("!ref m: 1", "cannot be a key"),
        ("a: {<<: !ref m}", "cannot take a reference"),
        ("a: !file 1.yml", "did you mean 1.yaml?"),
        ('a: !file "a\\0"', "NUL"),
    ],
)
def test_a_mistake_is_named_at_its_line_without_a_value(project, line, said):
    error = values(project, f"m: {{password: hunter, list: [hunter], none: null}}\n---\n{line}", status=2)

    assert "1.yaml:3" in error
    assert said in error
    assert "hunter" not in error


def test_a_long_chain_needs_no_deep_stack(project):
    chain = "".join(f"k{number}: !ref k{number + 1}\n" for number in range(3000))

    assert values(project, chain + "k3000: end")["k0"] == "end"


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ("[!ref k{0}, !ref k{0}]", "expand past"),
        ('!fill "{{values.k{0}}}{{values.k{0}}}"', "expand past"),
        ("[!ref k{0}]", "deeper"),
    ],
)
def test_expansion_is_limited(project, monkeypatch, link, said):
    monkeypatch.setattr("templater.limits.ALIAS_NODES", 50_000)
    monkeypatch.setattr("templater.limits.FILE_BYTES", 1 << 20)
    links = 300 if said == "deeper" else 40
    chain = "".join(f"k{number + 1}: {link.format(number)}\n" for number in range(links))

    assert said in values(project, "k0: x\n" + chain, status=2)


def test_a_file_is_text_beside_its_values_file(project):
    project.write({"sub/v.yaml": "a: !file ../conf/a", "conf/a": b"\xef\xbb\xbf{release}\r\n1\r\n"})

    assert values(project, flags="-f sub/v.yaml")["a"] == "{release}\n1\n"


@pytest.mark.parametrize(
    ("path", "said"),
    [("../private", "outside"), ("out", "outside"), (".env", "dot"), ("hidden", "dot"), (".d/open", "dot")],
)
@pytest.mark.parametrize("layer", ["fleet/base.yaml", "fleet/chart/values.yaml"])
def test_a_file_stays_in_its_folder_and_out_of_dotfiles(project, path, said, layer):
    folder = os.path.dirname(layer)
    project.write({"fleet/fleet.yaml": FLEET.replace("builtin:app", "chart"), "fleet/base.yaml": "{}"})
    project.write({"fleet/chart/Chart.yaml": CHART, "fleet/chart/templates/a.yaml.j2": "", f"{folder}/open": ""})
    project.write(
        {layer: f"a: !file {path}", **{f"{folder}/{name}": "hunter" for name in ("../private", ".env", ".d/a")}}
    )
    for link, target in {"out": "../private", "hidden": ".env", ".d/open": "../open"}.items():
        os.symlink(target, f"{folder}/{link}")

    error = project.run("values --fleet fleet/fleet.yaml -e prod -r web", 2).stderr

    assert f"{layer}:1" in error
    assert said in error


@pytest.mark.parametrize("chart", ["chart", "chart.tgz"])
def test_a_charts_own_values_take_the_tags(project, chart):
    project.chart("all: {{ values }}", "{a: !file files/a, b: !ref c, c: 1, d: [!ref c]}", **{"files/a": "text"})
    with tarfile.open("chart.tgz", "w:gz") as archive:
        archive.add("chart")

    assert project.json(f"values {chart} --set c=2") == {"a": "text", "b": 2, "c": 2, "d": [2]}
    assert project.json(f"values {chart} --schema")["properties"]["b"] == {}


def test_patches_and_a_fleets_set_take_the_tags(project):
    patch = "templater: {patches: {Deployment/web: {metadata: {labels: {host: !ref config.HOST}}}}}"
    fleet = FLEET.replace('app"}', 'app", set: {config.HOST: !fill "{release}.{environment}.{domain}"}}')
    project.write({"fleet.yaml": fleet, "base.yaml": APP + patch})

    assert "    host: web.prod.example.com\n" in project.run("render -e prod --strict").stdout


def test_ignores_take_the_tags_while_the_tree_stands_in(project):
    ignore = 'rules: [values/unused]\ntemplater: {ignore: {"*": !ref rules}}'
    project.write({"fleet.yaml": FLEET + '  api: {chart: "builtin:app"}', "base.yaml": APP + ignore})
    project.run("build")

    assert "up to date" in project.run("build -r web").stderr


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"m.yaml": "kind: !ref a"}, "check m.yaml"),
        ({"m.yaml": "kind: !ref a"}, "render builtin:app --policy m.yaml"),
        ({"fleet.yaml": FLEET.replace("example.com", "!ref a"), "base.yaml": APP}, "build"),
        ({"fleet.yaml": FLEET.replace('"builtin:app"', "!ref a"), "base.yaml": APP}, "build"),
    ],
)
def test_the_tags_are_refused_outside_values(project, files, command):
    project.write(files)

    assert "!ref, !fill and !file do not work here" in project.run(command, 2).stderr


def test_explain_shows_a_reference_and_what_it_came_to(project):
    values(project, "a: !ref gone\nb: !ref m\nm: {x: 1, z: null}", "a: !ref m.x")

    lines = project.run("values chart -f 1.yaml -f 2.yaml --explain").stdout.splitlines()

    assert [" ".join(line.split()) for line in lines[:3]] == [
        "a: 1 (!ref m.x) 2.yaml:1",
        "overrides !ref gone 1.yaml:1",
        "b.x: 1 (!ref m) 1.yaml:2",
    ]
    assert project.json("values chart -f 1.yaml --set a=1 --explain b")["values"][0]["reference"] == "!ref m"


@pytest.mark.parametrize(("target", "at"), [("mine", "v.yaml:2"), ("theirs", "v.yaml:1")])
def test_a_finding_points_at_a_line_of_the_users(project, target, at):
    schema = json.dumps({"properties": {"a": {"properties": {"x": {"type": "string"}}}}})
    project.chart("all: {{ values }}", "theirs: {x: 1}", **{"values.schema.json": schema})
    project.write({"v.yaml": f"a: !ref {target}\nmine: {{x: 1}}"})

    assert f"{at}: error" in project.run("render chart -f v.yaml", 1).stderr


def test_only_the_keys_that_a_reference_reads_count_as_used(project):
    project.write({"a.yaml": APP + "db: {host: a}\nconfig: {B: b}", "c.yaml": "db: {hots: b}"})
    project.write({"b.yaml": 'config: {A: !fill "{values.db.host}", C: !ref config.B}'})

    project.run("render builtin:app -f a.yaml -f b.yaml --strict")
    assert "did you mean db.host?" in project.run("render builtin:app -f a.yaml -f b.yaml -f c.yaml", 1).stderr


def test_a_shared_key_is_used_if_any_release_refers_to_it(project):
    project.write({"fleet.yaml": FLEET + '  api: {chart: "builtin:app"}', "base.yaml": APP + "db: a"})
    project.run("build --strict", 1)

    project.write({"api.yaml": "config: {A: !ref db}"})
    project.run("build --strict")


def test_an_included_file_is_no_orphan(project):
    project.write({"fleet.yaml": FLEET, "base.yaml": APP, "rules.yaml": "a: 1"})
    assert "fleet/orphan-values" in project.run("build", 2).stderr

    project.write({"web.yaml": "config: {A: !file rules.yaml}"})
    project.run("build --strict")


def test_an_empty_file_name_is_an_error(project):
    assert "shell variable" in project.run("values builtin:app -f ''", 2).stderr


def test_references_that_meet_in_very_many_documents_are_refused(project):
    project.chart("a: 1")
    project.write({"v.yaml": "a: {b: c}\n" + "---\nd: !ref a\n" * 1500})

    assert "v.yaml:201: a file with references is over the limit" in project.run("values chart -f v.yaml", 2).stderr
