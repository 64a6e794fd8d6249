import templater
from tests.checks.test_crds import crd


def test_a_custom_resource_loses_only_the_nulls_that_server_side_apply_refuses(project):
    item = {"type": "object", "properties": {"name": {"type": "string"}}}
    fields = {
        "plain": {"type": "object"},
        "nullable": {"type": "string", "nullable": True},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
        "items": {"type": "array", "items": item},
    }
    definition = crd({"type": "object", "properties": fields})
    project.chart(
        "plain: null\nnullable: null\nfree: {a: null}\nitems: [{name: null}]", **{"crds/probe.yaml": definition}
    )

    [probe] = [item for item in templater.render("chart") if item["kind"] == "Probe"]

    assert probe["spec"] == {"nullable": None, "free": {"a": None}, "items": [{}]}
