"""Charts of every kind, as far as they need no Helm."""

import gzip
import io
import tarfile

import pytest

import templater
from templater.sources.opener import ChartOpener
from templater.sources.reference import ChartReference, chart_reference
from tests.support import CHART

CONFIG = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: %s}}"
ON_THE_DISK = "dependencies: [{name: lib, repository: 'file://../lib'}]"
DIGEST = "sha256:" + "0" * 64


def packed(files, kind=tarfile.REGTYPE, headers=()):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size, member.type, member.pax_headers = len(data), kind, dict(headers)
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def opened(chart, **words):
    return ChartOpener().open(chart_reference(chart, **words))


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ({"chart": "a/b"}, ChartReference("a/b")),
        ({"chart": "a/b", "version": "1.0.0"}, ChartReference("a/b", version="1.0.0", remote=True)),
        ({"chart": "here/b", "version": "1.0.0"}, ChartReference("here/b", version="1.0.0")),
        ({"chart": "b", "repo": "oci://h/", "version": DIGEST}, ChartReference(f"oci://h/b@{DIGEST}", remote=True)),
        ({"chart": "oci://h/b:1.0.0"}, ChartReference("oci://h/b:1.0.0", remote=True)),
    ],
)
def test_what_a_name_means(project, words, meant):
    project.write({"here/b/Chart.yaml": CHART})

    assert chart_reference(**words) == meant


@pytest.mark.parametrize("flags", ["oci://h/b", "oci://h/b:latest", "b --repo http://h --version ^1.0"])
def test_a_remote_chart_needs_an_exact_version(project, flags):
    assert "exact version" in project.run(f"render {flags}", 2).stderr


def test_a_local_chart_must_have_the_version_that_is_asked_for(project):
    project.chart("a: 1")

    assert templater.render("chart", version="v1.0.0")
    assert templater.render("./chart", version="1.0.0")
    assert "version is 1.0.0" in project.run("values chart --version 2.0.0", 2).stderr


def test_our_chart_renders_from_an_archive_with_its_library(project):
    library = {"lib/Chart.yaml": "{name: lib, type: library}", "lib/templates/_m.j2": "{% set word = 'macro' %}"}
    files = {
        "web/Chart.yaml": CHART + "dependencies: [{name: lib, repository: 'file://../lib'}]",
        "web/values.yaml": "a: default",
        "web/files/b": "file",
        "web/templates/a.yaml.j2": '{% import "lib/_m.j2" as m %}\n'
        + CONFIG % "\"{{ values.a }}-{{ file('files/b') }}-{{ m.word }}\"",
        "web/charts/lib-1.0.0.tgz": packed(library),
    }
    project.write({"web.tgz": packed(files)})

    assert templater.render("web.tgz")[0]["data"] == {"a": "default-file-macro"}


def test_a_name_in_an_archive_that_is_not_utf_8_is_still_text(project):
    template = CONFIG % "\"{{ files('files/*') | join }}\""
    files = {"web/Chart.yaml": CHART, "web/templates/a.yaml.j2": template, "web/files/caf\udce9": "x"}
    project.write({"web.tgz": packed(files)})

    assert project.json("render web.tgz")["items"][0]["data"] == {"a": "files/caf\ufffd"}


@pytest.mark.parametrize(
    ("archive", "words"),
    [
        (packed({"web/../../out": "x"}), "not a plain file inside the chart"),
        (packed({"web/link": ""}, tarfile.SYMTYPE), "not a plain file inside the chart"),
        (packed({"web/link": ""}, tarfile.LNKTYPE), "not a plain file inside the chart"),
        (packed({"/web/Chart.yaml": CHART}), "not a plain file inside the chart"),
        (packed({"web/Chart.yaml": CHART + ON_THE_DISK, "web/templates/a.yaml.j2": ""}), "lib is not in charts/"),
        (b"text", "not a chart's .tgz"),
        (packed({"web/Chart.yaml": CHART})[:40], "not a chart's .tgz"),
        (packed({"web/Chart.yaml": CHART}, headers={"GNU.sparse.map": "x"}), "not a chart's .tgz"),
        (packed({"web/Chart.yaml": CHART}, headers={"size": "-1536"}), "not a chart's .tgz"),
        (packed({"web/Chart.yaml": CHART}, headers={"GNU.sparse.map": f"0,-{10**30},0,1"}), "not a chart's .tgz"),
        (
            packed({"web/Chart.yaml": CHART, "web/templates/a.yaml.j2": CONFIG % "\"{{ file('../secret') }}\""}),
            "not a file of the chart",
        ),
    ],
    ids=[
        "outside",
        "link",
        "hard-link",
        "absolute",
        "depends-outside",
        "text",
        "cut",
        "header",
        "size",
        "vast-offset",
        "reads-outside",
    ],
)
def test_a_bad_archive_is_refused(project, archive, words):
    project.write({"web.tgz": archive, "secret": "hunter", "lib/Chart.yaml": CHART, "lib/templates/_a.j2": ""})

    assert words in project.run("render web.tgz", 2).stderr


@pytest.mark.parametrize(("limit", "value"), [("CHART_BYTES", 100_000), ("CHART_FILES", 12)])
def test_archives_in_an_archive_share_its_limits(project, monkeypatch, limit, value):
    monkeypatch.setattr(f"templater.limits.{limit}", value)
    inner = packed({"s/Chart.yaml": "name: s", "s/templates/_a.j2": "", "s/files/a": " " * 30_000})
    files = {"web/Chart.yaml": CHART + "dependencies: [{name: s}]", "web/templates/a.yaml.j2": CONFIG % "b"}
    project.write({"one.tgz": packed(files | {"web/charts/s.tgz": inner})})
    project.write({"many.tgz": packed(files | {f"web/charts/s{number}.tgz": inner for number in range(4)})})

    assert templater.render("one.tgz")
    assert "over the limit" in project.run("render many.tgz", 2).stderr


@pytest.mark.parametrize(
    ("files", "is_helms"),
    [
        ({"templates/a.yaml": ""}, True),
        ({"charts/sub/Chart.yaml": CHART, "charts/sub/templates/a.yaml": ""}, True),
        ({"templates/a.yaml": "", "templates/deep/_b.j2": ""}, False),
        ({"crds/a.yaml": ""}, False),
        ({"charts/sub-1.tgz": packed({"sub/templates/a.yaml.j2": ""})}, False),
        ({"Chart.yaml": CHART + "dependencies: [{name: app, repository: 'builtin:'}]"}, False),
    ],
)
def test_who_renders_a_chart(project, files, is_helms):
    project.write({f"c/{name}": content for name, content in ({"Chart.yaml": CHART} | files).items()})

    assert ChartOpener().is_helms(chart_reference("c")) is is_helms


def test_the_digest_follows_linked_and_hidden_files(project):
    project.chart("a: 1")
    project.write({"shared/a": "1"})
    (project.folder / "chart/files").symlink_to("../shared")
    digests = [opened("chart").digest, opened("chart").digest]
    for change in ({"shared/a": "2"}, {"chart/.env": ""}):
        project.write(change)
        digests.append(opened("chart").digest)

    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


def test_a_crd_in_a_packed_subchart_is_noticed(project):
    project.write({"c/Chart.yaml": CHART, "c/templates/a.yaml": ""})
    assert not opened("c").has_crds

    project.write({"c/charts/sub-1.tgz": packed({"sub/crds/a.yaml": "kind: CustomResourceDefinition"})})
    assert opened("c").has_crds


def test_the_archives_in_a_chart_share_its_limit(project, monkeypatch):
    monkeypatch.setattr("templater.limits.CHART_BYTES", 100_000)
    subchart = packed({"sub/Chart.yaml": CHART, "sub/zeros": bytes(60_000)})
    project.write({"c/Chart.yaml": CHART, "c/charts/a.tgz": subchart})
    project.run("values c")

    project.write({"c/charts/b.tgz": subchart})
    assert "c/charts/b.tgz: the chart is over the limit" in project.run("values c", 2).stderr


def test_without_helm_the_error_says_how_to_get_it(project):
    project.write({"c/Chart.yaml": CHART, "c/templates/a.yaml": ""})

    assert "helm.sh/docs/intro/install" in project.run("render c", 2, env={"PATH": ""}).stderr


def test_our_charts_see_what_the_cluster_serves(project):
    asked = '["policy/v1", "apps/v1/Deployment", "resource.k8s.io/v1beta1", "example.com/v1"]'
    served = f'{{{{ {asked} | select("in", release.get("apiVersions")) | list }}}}'

    spec = project.spec(f'a: {served}\nb: {{{{ "v1" in release.apiVersions }}}}')

    assert spec == {"a": ["policy/v1", "apps/v1/Deployment"], "b": True}


def test_an_archive_with_a_damaged_entry_is_not_taken_for_a_shorter_one(project):
    files = {"web/Chart.yaml": CHART, "web/templates/a.yaml.j2": CONFIG % "a", "web/templates/b.yaml.j2": CONFIG % "b"}
    damaged = gzip.decompress(packed(files)).replace(b"templates/b", b"templates/c")
    project.write({"web.tgz": gzip.compress(damaged)})

    assert "not a chart's .tgz" in project.run("render web.tgz", 2).stderr
