"""A fleet of Helm charts: the cache, randomness, Secrets and shared CRDs."""

import os
import re
import shutil
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.checks.test_api import CRD
from tests.support import CHART, kyverno_policy

CONFIG = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  level: {{ .Values.level | quote }}
  motd: {{ .Values.motd | quote }}
  note: {{ .Files.Get "files/note" | quote }}
  cluster: {{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "example.com/v2" }}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: {{ .Release.Name }} }, spec: {size: {{ .Values.size }} } }
---
{apiVersion: v1, kind: Service, metadata: {name: {{ .Release.Name }} }, spec: {selector: {a: b}, ports: [{port: 1}]} }
"""
SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {a: %s} }\n---\n"
FLEET = """\
layers: [base.yaml, "{release}.yaml"]
environments:
  dev: {kubeVersion: "1.34", apiVersions: [], policies: [policy.yaml]}
  prod: {}
releases:
  web: {helm: chart, namespace: shop, set: {size: 1}, secrets: omit}
  ours: {chart: ours}
"""
GOLD = {"resources": {"kinds": ["ConfigMap"], "namespaceSelector": {"matchLabels": {"tier": "gold"}}}}
FILES = {
    "fleet.yaml": FLEET,
    "base.yaml": "level: warn\nmotd: !file motd.txt\nsiez: 2\nkept: !ref siez\n",
    "motd.txt": "hello",
    "web.yaml": "{}\n",
    "policy.yaml": kyverno_policy({"match": GOLD, "mutate": {"patchStrategicMerge": {"data": {"backup": "daily"}}}}),
    "chart/Chart.yaml": CHART,
    "chart/values.yaml": "level: info\nsize: 0\n",
    "chart/files/note": "one",
    "chart/templates/config.yaml": CONFIG,
    "chart/charts/inner/Chart.yaml": CHART.replace("probe", "inner"),
    "chart/charts/inner/templates/secret.yaml": SECRET % ("login", "hunter"),
    "ours/Chart.yaml": CHART,
    "ours/crds/widget.yaml": CRD,
    "ours/templates/a.yaml.j2": "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}}}",
}
# One for each kind of input. Each changes the tree or the findings, and applying it again undoes it.
EDITS = [
    ("base.yaml", "warn", "1.10"),
    ("base.yaml", "level", "levl"),
    ("motd.txt", "hello", "goodbye"),
    ("base.yaml", "!ref siez", "!ref motd"),
    ("web.yaml", "{}", "\nlevel: own"),
    ("web.yaml", "\n", "\ntemplater: {patches: {ConfigMap/web: {data: {patched: x}}}}\n"),
    ("fleet.yaml", "size: 1", "size: big"),
    ("fleet.yaml", "namespace: shop", "namespace: other"),
    ("fleet.yaml", "helm: chart,", "helm: chart, name: renamed,"),
    ("fleet.yaml", "1.34", "1.35"),
    ("fleet.yaml", "apiVersions: []", "apiVersions: [example.com/v2]"),
    ("fleet.yaml", "secrets: omit", "secrets: allow"),
    ("policy.yaml", "daily", "weekly"),
    ("chart/files/note", "one", "two"),
    ("chart/templates/config.yaml", "port: 1", "port: 2"),
    ("chart/charts/inner/templates/secret.yaml", "Secret", "Secrt"),
    ("ours/templates/a.yaml.j2", "gold", "tin"),
    ("ours/crds/widget.yaml", '"Cluster"', '"Namespaced"'),
]


@pytest.fixture
def fleet(project):
    project.write(FILES)
    return project


def toggle(fleet, name, first, second):
    text = (fleet.folder / name).read_text()
    fleet.write({name: text.replace(second, first, 1) if second in text else text.replace(first, second, 1)})


def outcome(fleet, flags=""):
    """All that a user sees of a build into an empty tree."""
    shutil.rmtree("rendered", ignore_errors=True)
    done = fleet.run(f"build {flags}", (0, 1, 2))
    return done.returncode, re.sub(r"\(.* s\)", "", done.stderr), fleet.tree()


def helm_runs(fleet, command, status=0):
    """How often a command runs `helm template`."""
    fleet.write(
        {"bin/helm": f'#!/bin/sh\necho "$1" >> {fleet.folder}/calls\nexec {shutil.which("helm")} "$@"', "calls": ""}
    )
    os.chmod("bin/helm", 0o755)
    fleet.run(command, status, env={"PATH": f"{fleet.folder}/bin{os.pathsep}{os.environ['PATH']}"})
    return (fleet.folder / "calls").read_text().count("template")


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: f"{edit[0]}:{edit[2].strip()[:20]}")
def test_the_cache_sees_each_kind_of_input(fleet, edit):
    before = outcome(fleet)
    toggle(fleet, *edit)

    warm = outcome(fleet)

    assert warm != before
    assert warm == outcome(fleet) == outcome(fleet, "--no-cache")


@settings(max_examples=8)
@given(edits=st.lists(st.sampled_from(EDITS), min_size=2, max_size=4))
def test_a_warm_build_equals_a_cold_one_after_any_edits(fleet, edits):
    fleet.write(FILES)
    for edit in edits:
        toggle(fleet, *edit)

        assert outcome(fleet) == outcome(fleet, "--no-cache")


def test_a_reference_in_one_layer_changes_the_cached_verdict_on_another(fleet):
    toggle(fleet, "base.yaml", "!ref siez", "!ref motd")
    fleet.run("build", 1)
    fleet.write({"web.yaml": "level: !ref siez"})

    assert outcome(fleet) == outcome(fleet, "--no-cache")
    assert outcome(fleet)[0] == 0


@pytest.mark.parametrize(("target", "expected"), [("tag", "1.10"), ("large", "20240115"), ("size", "0")])
def test_a_helm_chart_gets_results_by_its_number_rules(fleet, target, expected):
    fleet.write({"v.yaml": f"tag: 1.10\nlarge: 20240115\nlevel: !ref {target}"})

    assert f'level: "{expected}"' in fleet.run("render web chart -f v.yaml").stdout


def test_helm_runs_only_for_what_changed_and_twice_only_if_the_tree_differs(fleet):
    assert helm_runs(fleet, "build") == 4
    assert helm_runs(fleet, "build --check") == 0
    assert helm_runs(fleet, "diff") == 0
    assert helm_runs(fleet, "build --check --no-cache") == 2

    toggle(fleet, "policy.yaml", "daily", "weekly")
    assert helm_runs(fleet, "build") == 2


def test_the_cache_is_private_and_holds_no_secret(fleet, cache_folder):
    fleet.run("build")
    toggle(fleet, "fleet.yaml", "omit", "refuse")
    fleet.run("build", 1)

    entries = list(cache_folder.iterdir())
    assert stat.S_IMODE(cache_folder.stat().st_mode) == 0o700
    assert any(b"level: warn" in entry.read_bytes() for entry in entries)
    assert not any(b"hunter" in entry.read_bytes() for entry in entries)


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data.replace(b"warn", b"worn"), lambda _: b""])
def test_a_damaged_entry_is_a_miss(fleet, cache_folder, damage):
    before = outcome(fleet)
    for entry in cache_folder.iterdir():
        entry.write_bytes(damage(entry.read_bytes()))

    assert outcome(fleet) == before


def test_no_cache_and_an_unusable_cache_keep_nothing(fleet, cache_folder):
    fleet.run("build --no-cache")
    assert not cache_folder.exists()

    cache_folder.write_text("a file")
    assert "up to date" in fleet.run("build").stderr


@pytest.mark.parametrize(
    "value", ["x{{ randAlphaNum 20 }}", '"{{ now | unixEpoch }}"', '"{{ now | date "2006-01-02" }}"']
)
def test_build_never_writes_what_would_differ_next_time(fleet, value):
    fleet.write({"chart/templates/config.yaml": CONFIG.replace("\ndata:", f"\ndata:\n  token: {value}")})

    said = fleet.run("build", 1).stderr

    assert "fleet.yaml:6: error: ConfigMap/web data.token: the chart of web renders this differently" in said
    assert fleet.tree() == {}

    fleet.write({"web.yaml": "templater: {patches: {ConfigMap/web: {data: {token: null}}}}"})
    fleet.run("build")


def test_a_random_secret_that_is_left_out_does_no_harm(fleet):
    fleet.write({"chart/charts/inner/templates/secret.yaml": SECRET % ("login", "x{{ randAlphaNum 20 }}")})

    assert "left out: Secret/login of web\n" in fleet.run("build").stderr
