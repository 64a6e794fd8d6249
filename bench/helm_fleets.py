"""A fleet of generated Go charts, about as heavy as public ones, built by templater and by helmfile."""

import shutil
from pathlib import Path
from typing import Any

from bench.timing import HERE, Figures, seconds, write
from templater.workers import cores

CHARTS = 30
ENVIRONMENTS = ["dev", "staging", "prod"]

# Public charts pass most values through `tpl` and a helper, which is where Helm's time goes.
HELPER = """\
{{- define "render" -}}
{{- tpl (toYaml .value) .context -}}
{{- end -}}
"""
COMPONENT = """\
{{- with .Values.components.c%(number)d }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-c%(number)d
data:
  {{- include "render" (dict "value" .settings "context" $) | nindent 2 }}
{{- end }}
{{- end }}
"""


def crd(group: str) -> dict[str, Any]:
    """About 200 KiB."""
    fields = {f"field{i}": {"type": "string", "description": f"Explains field {i}. " * 8} for i in range(800)}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"things.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Thing", "plural": "things"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }


def chart(name: str, has_crd: bool) -> None:
    folder = f"charts/{name}"
    shutil.copytree(HERE / "helm-chart", folder)
    settings = {f"KEY_{i}": f"{{{{ .Release.Name }}}}-{i}" for i in range(20)}
    components = {f"c{i}": {"enabled": i < 6, "settings": dict(settings)} for i in range(40)}
    write("components.yaml", {"components": components})
    write(f"{folder}/values.yaml", Path(folder, "values.yaml").read_text() + Path("components.yaml").read_text())
    write(f"{folder}/templates/_render.tpl", HELPER)
    for number in range(40):
        write(f"{folder}/templates/c{number}.yaml", COMPONENT % {"number": number})
    if has_crd:
        write(f"{folder}/crds/things.yaml", crd(f"{name}.example.com"))


def layer(environment: str, name: str, tag: str) -> str:
    path = f"values/{environment}/{name}.yaml"
    write(path, {"image": {"repository": name, "tag": tag}})
    return path


def generate() -> None:
    names = [f"chart{i}" for i in range(CHARTS)]
    for number, name in enumerate(names):
        chart(name, has_crd=number % 5 == 0)
    releases = {name: {"helm": f"charts/{name}", "namespace": "shop"} for name in names}
    environments: dict[str, Any] = {environment: {} for environment in ENVIRONMENTS}
    write(
        "fleet.yaml",
        {"layers": ["values/{environment}/{release}.yaml"], "environments": environments, "releases": releases},
    )
    helm_releases = [
        {
            "name": name,
            "namespace": environment,
            "chart": f"./charts/{name}",
            "values": [layer(environment, name, "v1")],
        }
        for environment in ENVIRONMENTS
        for name in names
    ]
    write("helmfile.yaml", {"releases": helm_releases})


def against_helmfile() -> Figures:
    generate()
    helmfile = seconds(f"helmfile template --skip-deps --include-crds --concurrency {cores()} --output-dir helmfile", 1)
    yield f"helmfile on {CHARTS * len(ENVIRONMENTS)} releases of Go charts, s", helmfile
    tags = (f"v{number}" for number in range(2, 99))
    jobs = {
        "the first build": seconds("templater build", 1),
        "a cold build --check": seconds("templater build --check --no-cache", 1),
        "a warm build --check": seconds("templater build --check", 5),
        "a build after one edit": seconds("templater build", 3, lambda: layer("prod", "chart1", next(tags))),
    }
    for job, taken in jobs.items():
        yield f"{job}, s", taken
        yield "times faster than helmfile", helmfile / taken
