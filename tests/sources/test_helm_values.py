"""What a Helm chart is given, and what is said of its layers. None of this runs Helm."""

import json

import pytest
import yaml

from templater.checks.values import KnownKeys
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.sources.helm.output import objects_in
from templater.sources.helm.values import for_helm
from templater.sources.opener import ChartOpener
from templater.sources.reference import chart_reference
from templater.values.layers import assignment, parse_layer
from tests.support import CHART

DEFAULTS = parse_layer("{text: v1, number: 1, blank: null}", "values.yaml")


@pytest.mark.parametrize(
    ("typed", "document", "integers"),
    [
        ("text: 1.10", {"text": "1.10"}, []),
        ("text: 4510e27", {"text": "4510e27"}, []),
        ("text: 0123", {"text": "0123"}, []),
        ("text: 1.5", {"text": 1.5}, []),
        ("number: 0644", {"number": 420}, []),
        ("other: 1.0", {"other": 1}, []),
        ("blank: 999999", {"blank": 999999}, []),
        ("a.b: [{c: 1000000}]", {"a.b": [{"c": 1000000}]}, [r"a\.b[0].c=1000000"]),
    ],
)
def test_numbers_from_a_file(typed, document, integers):
    given = for_helm([parse_layer(typed, "v.yaml")], DEFAULTS)

    assert (yaml.safe_load(given.document), given.integers) == (document, integers)


def test_numbers_from_set():
    typed = parse_layer("{number: 1.10, port: 80, flag: true}", "fleet.yaml").tree

    given = for_helm([assignment((key,), value, Origin("fleet.yaml")) for key, value in typed.items()], DEFAULTS)

    assert yaml.safe_load(given.document) == {"number": "1.10", "port": 80, "flag": True}
    assert given.integers == ["port=80"]


def test_a_respelt_number_over_a_null_is_ambiguous():
    with pytest.raises(TemplaterError, match="quote it") as caught:
        for_helm([parse_layer("\nblank: 1.10", "v.yaml")], DEFAULTS)

    assert (caught.value.file, caught.value.line) == ("v.yaml", 2)


@pytest.fixture
def charts(project):
    project.chart("a: {{ values.replicas }}", "replicas: 1")
    project.write(
        {
            "go/Chart.yaml": CHART + "dependencies: [{name: sub, alias: cache}]",
            "go/values.yaml": "{image: {repository: a}, labels: {}, rbd1Pool: a, volume: a, cache: {size: 2}}",
            "go/templates/a.yaml": "{{ .Values.volumes }} {{ .Values.priority }}",
            "go/charts/sub/Chart.yaml": "name: sub",
            "go/charts/sub/values.yaml": "{memory: 1, size: 1}",
        }
    )
    return [ChartOpener().open(chart_reference(name)) for name in ("go", "chart")]


def verdicts(layer, sources):
    return {item.field: item.rule for item in KnownKeys(sources).unknown_in(parse_layer(json.dumps(layer), "v.yaml"))}


def test_only_a_slip_that_the_chart_never_mentions_is_a_typo(charts):
    fine = {"volumes": 1, "rbd2Pool": 1, "wholly": 1, "labels": {"team": 1, "teams": 1}}
    slips = {"image": {"repositry": 1}, "cache": {"memroy": 1}}

    assert verdicts(fine | slips, charts[:1]) == {"image.repositry": "values/typo", "cache.memroy": "values/typo"}


def test_in_a_shared_layer_a_helm_chart_vouches_only_for_what_it_mentions(charts):
    layer = {"priority": 1, "labels": {"team": 1}, "image": {"repositry": 1}, "replica": 1, "wholly": 1}

    assert verdicts(layer, charts) == {
        "image.repositry": "values/typo",
        "replica": "values/typo",
        "wholly": "values/unused",
    }


def test_values_shows_the_defaults_of_a_subchart_under_its_alias(project, charts):
    assert project.json("values go")["cache"] == {"memory": 1, "size": 2}


def crd(source, description):
    head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}"
    return f"---\n# Source: c/{source}\n{head}\ndescription: |\n  {description}\n"


def test_equal_crds_of_subcharts_come_once_and_unequal_ones_stay():
    output = crd("charts/a/crds/a.yaml", "x") + crd("charts/b/crds/a.yaml", "y") + crd("charts/c/crds/a.yaml", "x")

    assert [(item.at.file, item.data["description"]) for item in objects_in(output, "go")] == [
        ("go/charts/a/crds/a.yaml", "x\n"),
        ("go/charts/b/crds/a.yaml", "y\n"),
    ]


def test_a_long_document_is_parsed_once():
    output = crd("crds/a.yaml", "x" * 5000)

    assert objects_in(output, "go")[0] is objects_in(output, "go")[0]
    assert objects_in(output, "other")[0].at.file == "other/crds/a.yaml"
