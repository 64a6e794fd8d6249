"""Helm's `semverCompare` and its check of `kubeVersion` share one implementation."""

import json
import subprocess

import yaml

from templater.version_ranges import VersionRange, parse_version
from tests.support import CHART

OPERATORS = ["", "=", "!=", ">", "<", ">=", "=>", "<=", "=<", "~", "~>", "^", ">= "]
BOUNDS = "* 0 0.0 0.0.0 0.0.3 0.2 0.2.3 0.x 1 1.x 1.x.3 1.2 1.2.x v1.2.3 1.2.3-0 1.2-0 1-0 1.2.3-rc.2 1.2.3+b".split()
RANGES = [operator + bound for operator in OPERATORS for bound in BOUNDS] + [
    "1.2 - 1.3",
    "0.2.3 - 1.2.3-rc.2 || 2",
    ">=1.2-0 <2",
    ">=1.2, <2.0.0-0",
    "<1 || >=1.2.3-0",
]
VERSIONS = """0.0.0 0.0.3 0.0.4 0.1.0 0.2.3 0.2.9 0.3.0 1.0.0 1.2.0 1.2.0-0 1.2.3 v1.2.9 1.3.0 1.3.5 2.0.0 1.2.3-rc.1
1.2.3-rc.10 1.2.3-5 1.3.0-gke.1 2.0.0-rc.1 1.2.3+c""".split()
TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
allowed:
{{- range $range := .Values.ranges }}
  - [{{ range $.Values.versions }}{{ if semverCompare $range . }}{{ quote . }}, {{ end }}{{ end }}]
{{- end }}
"""


def test_ranges_allow_what_they_do_in_helm(project):
    values = json.dumps({"ranges": RANGES, "versions": VERSIONS})
    project.write({"c/Chart.yaml": CHART, "c/values.yaml": values, "c/templates/a.yaml": TEMPLATE})
    done = subprocess.run(["helm", "template", project.folder / "c"], capture_output=True, text=True, check=True)

    differences = {}
    for text, theirs in zip(RANGES, yaml.safe_load(done.stdout)["allowed"], strict=True):
        ours = {version for version in VERSIONS if VersionRange(text).allows(parse_version(version))}
        if ours != set(theirs):
            differences[text] = ours ^ set(theirs)

    assert differences == {}
