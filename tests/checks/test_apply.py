import pytest

import templater
from tests.support import pod


def container(**fields):
    return {"containers": [{"name": "a", "image": "a", **fields}]}


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        (container(env=[{"name": "A"}, {"name": "B"}, {"name": "A"}]), "spec.containers[0].env[2].name"),
        (
            container(ports=[{"containerPort": 1}, {"containerPort": 1, "protocol": "TCP"}]),
            "spec.containers[0].ports[1].containerPort",
        ),
        ({"imagePullSecrets": [{"name": "a"}, {"name": "a"}]}, "spec.imagePullSecrets[1].name"),
        ({"metadata": {"finalizers": ["a.io/b", "a.io/b"]}}, "metadata.finalizers[1]"),
    ],
)
def test_a_list_key_that_server_side_apply_refuses(spec, field):
    assert [(item.rule, item.field) for item in templater.check(pod("a", **spec))] == [("apply/duplicate-key", field)]


def test_lists_without_keys_and_other_protocols_may_repeat():
    ports = [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}]

    assert (
        templater.check(pod("a", tolerations=[{"key": "a"}, {"key": "a"}], **container(args=["a", "a"], ports=ports)))
        == []
    )


def test_a_repeat_that_the_server_refuses_anyway_is_reported_once():
    assert [item.rule for item in templater.check(pod("a", volumes=[{"name": "a"}, {"name": "a"}]))] == [
        "api/duplicate"
    ]
