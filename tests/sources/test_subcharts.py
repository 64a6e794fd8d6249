"""Application charts as dependencies."""

import json

import jsonschema_rs
import pytest

import templater
from tests.sources.test_references import opened, packed
from tests.support import IMAGE

SHOW = """apiVersion: v1
kind: ConfigMap
metadata: {name: {{ release.name }}}
data:
  chart: {{ chart.name }}
  size: "{{ values.size }}"
  global: {{ values.get("global", {}) | to_json }}
"""
CLOSED = {
    "properties": {"size": {"$ref": "#/definitions/size"}, "note": {}},
    "definitions": {"size": {"type": "integer", "maximum": 9}},
    "additionalProperties": False,
}


def chart(name, *dependencies, version="1.2.0"):
    return {"apiVersion": "v2", "name": name, "version": version, "dependencies": list(dependencies)}


def needs(name, **keys):
    return {"name": name, "repository": f"file://../{name}", **keys}


@pytest.fixture
def shop(project):
    project.write(
        {
            "db/Chart.yaml": chart("db"),
            "db/values.yaml": "size: 1\nnote:\n",
            "db/templates/a.yaml.j2": SHOW,
            "shop/Chart.yaml": chart(
                "shop", needs("db", version="^1.1"), needs("db", alias="spare", condition="spare.on_, global.spares")
            ),
            "shop/values.yaml": "spare:\n  size: 2\n",
        }
    )
    return project


def data(*layers, chart="shop"):
    return {item["metadata"]["name"]: item.get("data") for item in templater.render(chart, *layers, name="r")}


def test_each_copy_has_its_own_name_and_values(shop):
    assert data({"db": {"size": 5}}) == {
        "r-db": {"chart": "db", "size": "5", "global": "{}"},
        "r-spare": {"chart": "spare", "size": "2", "global": "{}"},
    }


@pytest.mark.parametrize(
    ("values", "is_on"),
    [
        ({}, True),
        ({"spare": {"on_": False}}, False),
        ({"global": {"spares": False}}, False),
        ({"spare": {"on_": True}, "global": {"spares": False}}, True),
    ],
)
def test_the_first_boolean_of_a_condition_decides(shop, values, is_on):
    assert ("r-spare" in data(values)) is is_on


def test_a_condition_that_is_no_boolean_is_reported(shop):
    done = shop.run("render r shop --set-string spare.on_=false")

    assert "r-spare" in done.stdout
    assert "spare.on_: this is a string, so it does not turn the subchart spare on or off" in done.stderr


def test_globals_flow_down_through_nested_subcharts(shop):
    shop.write(
        {
            "db/values.yaml": "{size: 1, global: {a: db, b: db, c: db, d: db}}",
            "shop/values.yaml": "global: {b: shop, c: shop}",
            "mall/Chart.yaml": chart("mall", needs("shop")),
        }
    )

    found = data({"global": {"c": "user", "d": None}, "shop": {"spare": {"on_": False}}}, chart="mall")

    assert list(found) == ["r-shop-db"]
    assert json.loads(found["r-shop-db"]["global"]) == {"a": "db", "b": "shop", "c": "user"}


@pytest.mark.parametrize(("file", "flags"), [("v.yaml", "-f v.yaml"), ("shop/values.yaml", "")])
def test_a_typo_is_followed_into_a_subchart(shop, file, flags):
    shop.write({file: "spare:\n  on_: true\n  szie: 3\n"})

    errors = shop.run(f"render shop {flags}", 1).stderr

    assert f"{file}:3: error: spare.szie" in errors
    assert "did you mean spare.size?" in errors
    assert "1 error, 0 warnings" in errors


def test_a_typo_in_a_global_of_a_subchart(shop):
    shop.write({"db/templates/a.yaml.j2": "", "db/values.yaml": "{size: 1, global: {domain: a}}"})

    assert "did you mean global.domain?" in shop.run("render shop --set global.domian=b", 1).stderr


def test_a_schema_judges_each_copy_that_is_turned_on(shop):
    shop.write({"db/values.schema.json": CLOSED})

    shop.run("render shop --strict --set spare.on_=true,global.a=b")
    shop.run("render shop --strict --set spare.on_=false,spare.size=10")
    assert "spare.size" in shop.run("render shop --set spare.size=10", 1).stderr


def test_the_editors_schema_holds_the_subcharts(shop):
    shop.write({"db/values.schema.json": CLOSED})

    schema = jsonschema_rs.validator_for(json.loads(shop.run("values shop --schema").stdout))

    assert schema.is_valid({"spare": {"size": 9, "on_": True}})
    assert not schema.is_valid({"spare": {"size": 10}})


def test_explain_shows_the_default_of_each_chart(shop):
    [value] = shop.json("values shop --set spare.size=3 --explain spare.size")["values"]

    overridden = [(item["value"], item["file"], item["line"]) for item in value["overrides"]]
    assert overridden == [(2, "shop/values.yaml", 2), (1, "db/values.yaml", 1)]


def test_references_in_a_subcharts_values_are_its_own(shop):
    values = """
    size: 1
    global: {zone: db, tier: db}
    copy: !ref size
    host: !fill "{{{release}}}.{values.size}.{values.global.zone}.{values.global.tier}"
    text: !file a.txt
    """
    shop.write({"db/values.yaml": values, "db/a.txt": "db's", "shop/a.txt": "shop's"})

    spare = shop.json("values shop --set size=7,global.zone=top")["spare"]

    assert (spare["copy"], spare["host"], spare["text"]) == (2, "{release-name-spare}.2.top.db", "db's")


def test_equal_crds_of_two_copies_are_written_once(shop):
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "a.b.c"}}
    shop.write({"db/crds/a.yaml": crd})

    assert [item["metadata"]["name"] for item in templater.render("shop", name="r")] == ["a.b.c", "r-db", "r-spare"]


def test_the_digest_covers_subcharts(shop):
    before = opened("shop").digest
    shop.write({"db/values.yaml": "size: 3"})

    assert opened("shop").digest != before


@pytest.mark.parametrize("top", ["shop", "shop.tgz"])
def test_dependencies_come_from_charts_by_name_and_version(project, top):
    def db(version):
        files = {"Chart.yaml": json.dumps(chart("db", version=version)), "values.yaml": f"size: {version}"}
        return packed({f"db/{name}": text for name, text in (files | {"templates/a.yaml.j2": SHOW}).items()})

    old, new = (needs("db", repository="oci://a", alias=f"v{major}", version=f"^{major}") for major in (1, 2))
    files = {
        "shop/Chart.yaml": json.dumps(chart("shop", old, new, {"name": "app", "repository": "builtin:"})),
        "shop/values.yaml": json.dumps({"app": IMAGE}),
        **{f"shop/charts/db-{version}.tgz": db(version) for version in ("1.0.0", "2.0.0")},
    }
    project.write(files | {"shop.tgz": packed(files)})

    sizes = {name: found and found["size"] for name, found in data(chart=top).items()}

    assert sizes == {"r-v1": "1.0.0", "r-v2": "2.0.0", "r-app": None}


@pytest.mark.parametrize(
    ("dependencies", "files", "words"),
    [
        ([needs("db", version=">=2")], {}, "db must be >=2, but its version is 1.2.0"),
        ([needs("db", tags=["a"])], {}, "dependencies[0].tags is not supported"),
        ([needs("db", **{"import-values": ["a"]})], {}, "!ref"),
        ([needs("db", condtion="a")], {}, "did you mean condition?"),
        ([needs("db"), needs("db")], {}, "two dependencies are named db"),
        ([needs("db", alias="global")], {}, "cannot be named global"),
        ([needs("app", repository="builtin:app")], {}, "holds more than"),
        ([needs("db")], {"db/values.yaml": "templater: {}"}, "db/values.yaml:1: the key templater"),
        ([needs("db")], {"shop/values.yaml": "db: false"}, "shop/values.yaml:1: db holds a subchart's values"),
        ([needs("db")], {"db/Chart.yaml": chart("db", needs("shop"))}, "depends on itself"),
    ],
)
def test_refusals(shop, dependencies, files, words):
    shop.write({"shop/Chart.yaml": chart("shop", *dependencies), "shop/values.yaml": ""} | files)

    assert words in shop.run("render shop", 2).stderr


def test_aliases_of_aliases_are_limited(shop):
    for level in range(12):
        below = f"c{level + 1}" if level < 11 else "db"
        shop.write({f"c{level}/Chart.yaml": chart("c", needs(below, alias="a"), needs(below, alias="b"))})

    assert "over the limit" in shop.run("render c0", 2).stderr
