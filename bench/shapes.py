"""Inputs of other shapes than the side-by-side benchmarks have, each at two sizes to show how the time grows."""

import re
import shutil
from functools import partial
from pathlib import Path

import templater
from bench.fleets import clean, generate
from bench.timing import HERE, Figures, seconds, write

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n"
EXAMPLE = HERE.parent / "values"


def chart(name: str, templates: dict[str, str], defaults: object = "{}") -> None:
    write(f"{name}/Chart.yaml", {"apiVersion": "v2", "name": "shape", "version": "1.0.0"})
    write(f"{name}/values.yaml", defaults)
    for file, text in templates.items():
        write(f"{name}/templates/{file}", text)


def charts() -> Figures:
    for count in (200, 2000):
        ours = "  {% for k, v in values.data.items() %}\n  {{ k }}: {{ v }}-{{ release.name }}\n  {% endfor %}\n"
        theirs = "  {{- range $k, $v := .Values.data }}\n  {{ $k }}: {{ $v }}-{{ $.Release.Name }}\n  {{- end }}\n"
        defaults = {"data": {f"key{i}": f"value{i}" for i in range(10)}}
        chart("wide", {f"t{i}.yaml.j2": CONFIG_MAP % f"c{i}" + ours for i in range(count)}, defaults)
        chart("wide-helm", {f"t{i}.yaml": CONFIG_MAP % f"c{i}" + theirs for i in range(count)}, defaults)
        yield f"render of {count:,} templates, s", seconds("templater render wide")
        yield "the same by Helm, s", seconds("helm template wide-helm")
        yield "the same by templater.render, repeated, s", seconds(partial(templater.render, "wide"))
        # Those differ only in their wording, and so are parsed once. Each of these has a variable of its own.
        unlike = {f"t{i}.yaml.j2": CONFIG_MAP % f"c{i}" + re.sub(r"\bv\b", f"v{i}", ours) for i in range(count)}
        chart("unlike", unlike, defaults)
        yield "as many templates that share no outline, s", seconds("templater render unlike")
    for depth in (15, 150):
        macros = "".join(
            f"{{% macro m{i}(x) %}}\n<<: {{{{ m{i + 1}(x) }}}}\nk{i}: v{{{{ x }}}}\n{{% endmacro %}}\n"
            for i in range(depth)
        )
        template = f"{macros}{{% macro m{depth}(x) %}}{{% endmacro %}}\n" + CONFIG_MAP % "a" + "  <<: {{ m0(1) }}\n"
        chart("deep", {"a.yaml.j2": template})
        yield f"render of macros {depth} deep, s", seconds("templater render deep")


def values() -> Figures:
    chart("big", {"a.yaml.j2": CONFIG_MAP % "a" + "  all: {{ values.teams | to_json | sha256 }}\n"}, {"teams": {}})
    times = []
    for lines in (5000, 50_000):
        write("big.yaml", {"teams": {f"team{i}": {"id": i, "tags": {"a": "b", "on": True}} for i in range(lines // 5)}})
        times.append(seconds("templater render big -f big.yaml", 5))
        yield f"render with {lines:,} lines of values, s", times[-1]
        yield "values --explain, s", seconds("templater values big -f big.yaml --explain")
        write("stray.yaml", {f"stray{i}": i for i in range(lines)})
        yield "render with as many unused keys, s", seconds("templater render big -f stray.yaml")
    yield "50,000 lines take this many times as long as 5,000", times[1] / times[0]


def fleets() -> Figures:
    for name, release in (("app", "web"), ("toolkit", "keystone"), ("salt", "memcached")):
        shared = [EXAMPLE / "base.yaml", EXAMPLE / "env/prod.yaml"] if name == "app" else []
        # The example's own web.yaml reads a fleet's vars, which a lone render lacks.
        own = HERE / "web.yaml" if name == "app" else EXAMPLE / f"release/{release}.yaml"
        paths = [str(path) for path in (*shared, own, EXAMPLE / f"env/prod/{release}.yaml")]
        releases = {f"r{i}": {"chart": f"builtin:{name}", "name": release, "namespace": f"n{i}"} for i in range(1000)}
        write("fleet.yaml", {"layers": paths, "environments": {"prod": {}}, "releases": releases})
        yield f"build of 1,000 releases of builtin:{name}, s", seconds("templater build", 3, clean)
        command = f"templater render {release} builtin:{name} -f {','.join(paths)}"
        yield "one by render, as a process, s", seconds(command, 9)
        yield (
            "one by templater.render, repeated, ms",
            1000 * seconds(partial(templater.render, f"builtin:{name}", *paths, name=release), 200),
        )
    generate(1000)
    fleet = Path("fleet.yaml").read_text()
    for index in range(200):
        shutil.copytree("chart", f"charts/svc{index}")
        for path in Path(f"charts/svc{index}/templates").iterdir():
            path.write_text(f"{{# {index} #}}\n{path.read_text()}")
    write("fleet.yaml", fleet.replace("chart: chart", "chart: charts/{release}"))
    yield "build of 1,000 releases of 200 different charts, s", seconds("templater build", 3, clean)
    branches = "".join(f"  {{% if n // {2**bit} % 2 %}}\n  bit{bit}: set\n  {{% endif %}}\n" for bit in range(14))
    constants = "".join(f"  key{i}: value\n" for i in range(60))
    chart(
        "varied", {"a.yaml.j2": "{% set n = release.name | int %}\n" + CONFIG_MAP % "c{{ n }}" + constants + branches}
    )
    for count in (1000, 10_000):
        write(
            "fleet.yaml",
            {"environments": {"prod": {}}, "releases": {str(i): {"chart": "varied"} for i in range(count)}},
        )
        yield f"build of {count:,} releases whose skeletons never repeat, s", seconds("templater build", 3, clean)


def objects() -> Figures:
    for fields in (1000, 10_000):
        leaf = {"type": "string", "description": "A field. " * 20, "pattern": "^[a-z]+$"}
        groups = {
            f"g{i}": {"type": "object", "properties": {f"f{j}": dict(leaf) for j in range(20)}}
            for i in range(fields // 20)
        }
        schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": groups}}}
        version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
        spec = {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Big", "plural": "bigs"},
            "versions": [version],
        }
        head = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        write("crd.yaml", {**head, "metadata": {"name": "bigs.example.com"}, "spec": spec})
        items = (
            {"apiVersion": "example.com/v1", "kind": "Big", "metadata": {"name": f"b{i}"}, "spec": {"g1": {"f1": "a"}}}
            for i in range(1000)
        )
        write("all.yaml", *items)
        yield (
            f"check of 1,000 objects against a CRD of {fields:,} fields, s",
            seconds("templater check all.yaml --crd crd.yaml"),
        )
    for count in (1000, 10_000):
        service = (
            "{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {selector: {app: a%d}, ports: [{port: 1}]}}\n"
        )
        pod = "{apiVersion: v1, kind: Pod, metadata: {name: p%d, labels: {app: b%d}}, "
        pod += "spec: {containers: [{name: a, image: a}]}}\n"
        write("all.yaml", *(text % (i, i) for i in range(count) for text in (service, pod)))
        yield f"check of {count:,} Services that match none of as many Pods, s", seconds("templater check all.yaml")
