import pytest

import templater
from tests.support import IMAGE

STATEFUL = {"kind": "StatefulSet", "volumeClaims": {"data": {"size": "1Gi"}}}


@pytest.mark.parametrize("values", [{}, STATEFUL, {"kind": "StackSet"}], ids=["Deployment", "StatefulSet", "StackSet"])
def test_workload_spec_cannot_hold_a_field_that_another_value_sets(values):
    layers = IMAGE, values, {"strategy": {"type": "RollingUpdate"}}
    [workload] = templater.render("builtin:app", *layers)
    spec = workload["spec"]["stackTemplate"]["spec"] if workload["kind"] == "StackSet" else workload["spec"]
    fields = spec.keys() - {"selector", "template", "version"}

    assert "replicas" in fields
    for field in fields:
        with pytest.raises(templater.TemplaterError, match=f"the chart sets {field} itself"):
            templater.render("builtin:app", *layers, {"workloadSpec": {field: 1}})


def test_workload_spec_can_hold_a_field_that_the_chart_leaves_out():
    values = {"autoscaling": {"maxReplicas": 3}, "workloadSpec": {"replicas": 2, "strategy": {"type": "Recreate"}}}

    [spec] = [made["spec"] for made in templater.render("builtin:app", IMAGE, values) if made["kind"] == "Deployment"]

    assert (spec["replicas"], spec["strategy"]) == (2, {"type": "Recreate"})


def test_extra_objects_follow_the_charts_own_of_their_kind_but_precede_its_workload():
    extras = [{"apiVersion": "v1", "kind": kind, "metadata": {"name": "extra"}} for kind in ("Deployment", "Service")]

    made = templater.render("builtin:app", IMAGE, {"ports": {"http": 80}, "extraObjects": extras}, name="web")

    assert [f"{item['kind']}/{item['metadata']['name']}" for item in made] == [
        "Service/web",
        "Service/extra",
        "Deployment/extra",
        "Deployment/web",
    ]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("kind: Deploymnet", 1, "kind must be one of Deployment, StatefulSet, StackSet"),
        ("kind: StackSet\nservice: {type: NodePort}", 2, "a StackSet has no field for this value"),
        ("autoscaling:\n  minReplicas: 2", 2, "autoscaling.minReplicas needs maxReplicas"),
        ("extraObjects:\n  - text", 2, "each of extraObjects must be a whole object"),
        ("volumeClaims: {data: {size: 1Gi}}", 1, "only a StatefulSet can have volumeClaims"),
        ("kind: StatefulSet\nvolumeClaims: {data: {mountPath: /data}}", 2, "the claim data has no size"),
        ("image: {repository: web, tag: ''}", 1, "image.tag is not set"),
    ],
)
def test_a_value_that_cannot_work_is_refused_at_its_line(project, text, line, message):
    project.write({"prod.yaml": text})

    with pytest.raises(templater.TemplaterError) as caught:
        templater.render("builtin:app", IMAGE, "prod.yaml")

    assert str(caught.value).startswith(f"prod.yaml:{line}: {message}")
