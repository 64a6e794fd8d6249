import templater


def test_a_custom_resource_loses_only_the_nulls_that_server_side_apply_refuses(project):
    item = {"type": "object", "properties": {"name": {"type": "string"}}}
    fields = {
        "plain": {"type": "object"},
        "nullable": {"type": "string", "nullable": True},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
        "items": {"type": "array", "items": item},
    }
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "probes.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Probe", "plural": "probes"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }
    project.chart("plain: null\nnullable: null\nfree: {a: null}\nitems: [{name: null}]", **{"crds/probe.yaml": crd})

    [probe] = [item for item in templater.render("chart") if item["kind"] == "Probe"]

    assert probe["spec"] == {"nullable": None, "free": {"a": None}, "items": [{}]}
