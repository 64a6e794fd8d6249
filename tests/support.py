"""What the tests share: a folder to work in, and small objects to start from."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import templater
from tests.in_process import run_in_process

ROOT = Path(__file__).resolve().parent.parent
TEMPLATER = [sys.executable, "-m", "templater"]
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
CHART = "apiVersion: v2\nname: probe\nversion: 1.0.0\n"
IMAGE = {"image": {"repository": "app", "tag": "v1"}}

AWKWARD_STRINGS = [
    *"y N on Off yes null ~ true = << 0o17 0x1F 0b11 0b-1 1_000 _1 1_ -_1 089 0755 1e3 1234e56 1.10 .5 1. +1".split(),
    *".inf .NaN 12:30 1:2:3 2024-01-02 1.2.3 - -- --- ... ? : # @a %a `a` *a &a !a |a >a [a] {a} a: a,b".split(),
    *["", " ", " a", "a ", "a: b", "a #b", "- a", "'", '"', "\\", "\\n", "{{ a }}", "\ufdd00\ufdd0", "\ufeffa", "é🚀"],
    *["\n", "a\n", "a\n\n", "\na", " a\nb", "\ta\nb", "a \nb\t\n", "a\n \n", "a\n---\nb: c", "a\r\nb", "a\n# b\n"],
    *[
        "\x00",
        "\x1b[0m",
        "\x7f",
        "\x85",
        "\u2028",
        "\xa0",
        "x" * 2000,
        "2024-01-02 10:00:00",
        "+argocd:skip-file-rendering",
    ],
]


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)

    def write(self, files):
        """Text and bytes as they are, a map as one document, and a list as several."""
        for name, content in files.items():
            if not isinstance(content, str | bytes):
                documents = content if isinstance(content, list) else [content]
                content = "\n---\n".join(json.dumps(document, indent=1, ensure_ascii=False) for document in documents)
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def chart(self, template, values="{}", **files):
        """A chart whose one object has `template` as its spec, from line 5 of probe.yaml.j2."""
        body = "".join(f"  {line}\n" for line in template.splitlines())
        head = "apiVersion: example.com/v1\nkind: Probe\nmetadata: {name: probe}\nspec:\n"
        self.write(
            {"chart/Chart.yaml": CHART, "chart/values.yaml": values, "chart/templates/probe.yaml.j2": head + body}
        )
        self.write({f"chart/{name}": content for name, content in files.items()})

    def spec(self, template, values="{}", *layers, **files):
        self.chart(template, values, **files)
        return templater.render("chart", *layers, name="demo")[0]["spec"]

    def run(self, command, status=0, stdin="", env=None, **options):
        """Runs a command, which must end with `status`, or with one of a tuple of them.

        It runs inside the test's process, which is many times faster. With `env` (even an empty one) or an option of
        `subprocess.run`, it gets a process of its own.
        """
        arguments = shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
        if env is None and not options:
            done = run_in_process(arguments, self.folder, stdin)
        else:
            done = subprocess.run(
                [*TEMPLATER, *arguments],
                cwd=self.folder,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                env={**os.environ, **(env or {})},
                timeout=120,
                **options,
            )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.stdout + done.stderr
        return done

    def json(self, command, status=0, stdin=""):
        return json.loads(self.run(f"{command} --format json", status, stdin).stdout)

    def tree(self, folder="rendered"):
        top = self.folder / folder
        return {str(path.relative_to(top)): path.read_bytes() for path in sorted(top.rglob("*")) if path.is_file()}


def pod_spec(**fields):
    return {"containers": [{"name": "app", "image": "app:1"}], **fields}


def workload(name="web", replicas=1, kind="Deployment", spec=None, labels=None, **pod):
    labels = labels or {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(**pod)}
    counted = {} if kind == "DaemonSet" else {"replicas": replicas}
    body = {**counted, "selector": {"matchLabels": labels}, "template": template, **(spec or {})}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": body}


def pod(name, labels=None, metadata=None, **fields):
    metadata = {"name": name, "labels": labels or {}, **(metadata or {})}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec(**fields)}


def term(app, key=HOST, **fields):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key, **fields}


def apart(*terms):
    return {"podAntiAffinity": {REQUIRED: list(terms)}}


def near(*terms):
    return {"podAffinity": {REQUIRED: list(terms)}}


def spread(app, key=ZONE, **fields):
    return term(app, key) | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **fields}


def requesting(cpu):
    return [{"name": "app", "image": "app:1", "resources": {"requests": {"cpu": cpu}}}]


def node(name, zone=None, cpu="4", labels=None, **spec):
    labels = {HOST: name, **({ZONE: zone} if zone else {}), **(labels or {})}
    status = {"allocatable": {"cpu": cpu, "memory": "16Gi", "pods": "110"}}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": spec,
        "status": status,
    }


def merging(patch, **rule):
    return {"mutate": {"patchStrategicMerge": patch}, **rule}


def kyverno_policy(*rules, name="test", **spec):
    rules = [
        {"name": f"rule-{i}", "match": {"any": [{"resources": {"kinds": ["Pod"]}}]}} | rule
        for i, rule in enumerate(rules)
    ]
    return {
        "apiVersion": "kyverno.io/v1",
        "kind": "ClusterPolicy",
        "metadata": {"name": name},
        "spec": {"rules": rules, **spec},
    }


def without_empties(node):
    if isinstance(node, dict):
        kept = {key: without_empties(item) for key, item in node.items()}
        return {key: item for key, item in kept.items() if item not in (None, {}, [])}
    return [without_empties(item) for item in node] if isinstance(node, list) else node


def comparable(objects):
    placed = (item | {"metadata": {"namespace": "default"} | item["metadata"]} for item in objects)
    return {(item["kind"], item["metadata"]["name"]): without_empties(item) for item in placed}


def admission_policy(resources=None, *, name="house", kyverno=False, **spec):
    """A CEL policy with any binding that it needs. Kyverno's is for pods, and Kubernetes' own for everything."""
    verb = "Mutating" if "mutations" in spec else "Validating"
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": [resources or "*"]}
    if kyverno:
        rule |= {"apiGroups": [""], "apiVersions": ["v1"], "resources": [resources or "pods"]}
    head = {"metadata": {"name": name}, "spec": {"matchConstraints": {"resourceRules": [rule]}, **spec}}
    if kyverno:
        return [{"apiVersion": "policies.kyverno.io/v1", "kind": f"{verb}Policy", **head}]
    api = f"admissionregistration.k8s.io/{'v1beta1' if 'mutations' in spec else 'v1'}"
    bound = {"policyName": name} | ({} if "mutations" in spec else {"validationActions": ["Deny"]})
    return [
        {"apiVersion": api, "kind": f"{verb}AdmissionPolicy", **head},
        {"apiVersion": api, "kind": f"{verb}AdmissionPolicyBinding", "metadata": {"name": name}, "spec": bound},
    ]


def json_patching(*operations):
    expression = f"[{', '.join(f'JSONPatch{operation}' for operation in operations)}]"
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}


def applying(expression):
    return {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}
