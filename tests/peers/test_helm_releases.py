import functools
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import CHART

CONFIG = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  level: {{ .Values.level | quote }}
  gone: {{ hasKey .Values "gone" | quote }}
  cluster: {{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "example.com/v1" }}
"""
HOOK = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {helm.sh/hook: %s} } }\n"
FLEET = """\
layers: [base.yaml]
environments: {dev: {kubeVersion: 1.34, apiVersions: [example.com/v1]}, prod: {}}
releases:
  old: {namespace: shop, set: {gone: null}, %s}
"""


@pytest.fixture
def fleet(project):
    project.write(
        {
            "chart/Chart.yaml": CHART,
            "chart/values.yaml": "{level: info, gone: 1}",
            "chart/templates/config.yaml": CONFIG,
            "base.yaml": "level: warn",
            "fleet.yaml": FLEET % "helm: chart",
        }
    )
    return project


def test_helm_gets_the_layers_and_the_cluster(fleet):
    [item] = fleet.json("render -e dev")["items"]

    assert item["metadata"] == {"name": "old", "namespace": "shop"}
    assert item["data"] == {"level": "warn", "gone": "false", "cluster": "34-true"}


def test_hooks_that_would_run_at_the_wrong_time_are_left_out(fleet):
    fleet.write(
        {"chart/templates/hooks.yaml": "".join(HOOK % (name, name) for name in ("test", "pre-delete", "pre-install"))}
    )

    fleet.run("build -e dev --strict")

    assert list(fleet.tree()) == ["dev/old/configmap-old.yaml", "dev/old/configmap-pre-install.yaml"]


def test_a_finding_names_helms_template(fleet):
    fleet.write({"chart/templates/config.yaml": CONFIG + "  port: 80\n"})

    assert "chart/templates/config.yaml: error: ConfigMap/old data.port" in fleet.run("build", 1).stderr


@pytest.mark.parametrize("value", ["hunter", "hunter's \\ \"é", "-----BEGIN\nhunter\n", "hunter" * 400])
def test_helms_complaint_does_not_show_the_value(fleet, value):
    schema = {"properties": {"level": {"pattern": "^[0-9]+$"}}}
    fleet.write({"chart/values.schema.json": schema, "base.yaml": {"level": value}})

    said = fleet.run("build", 2).stderr

    assert "level" in said
    assert "hunter" not in said


def test_a_remote_chart_is_pulled_once_a_build(fleet):
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=fleet.folder / "repo")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        subprocess.run("helm package chart -d repo && helm repo index repo", shell=True, check=True)
        fleet.write({"fleet.yaml": FLEET % f"helm: probe, repo: '{url}', version: 1.0.0"})
        fleet.run("build")
        server.shutdown()

    assert len(fleet.tree()) == 2
    assert requests.count("/probe-1.0.0.tgz") == 1
