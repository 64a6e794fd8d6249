"""Which objects a Kyverno rule reaches."""

import pytest

from tests.support import kyverno_policy, merging, pod

PODS = [
    pod("web", {"tier": "front"}, {"namespace": "shop"}),
    pod("db", {"tier": "back"}, {"namespace": "shop", "annotations": {"backup": "daily"}}),
    pod("dns", {"tier": "back"}, {"namespace": "kube-system"}),
]
SHOP = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"team": "sales"}}}
IN_SHOP = {"resources": {"namespaces": ["shop"]}}
AT_THE_BACK = {"resources": {"selector": {"matchLabels": {"tier": "back"}}}}
MARK = {"metadata": {"labels": {"marked": "yes"}}}


def marked_by(project, policy):
    project.write({"policy.yaml": policy, "objects.yaml": [SHOP, *PODS]})
    items = project.json("mutate objects.yaml --policy policy.yaml")["items"]
    return [item["metadata"]["name"] for item in items if "marked" in item["metadata"]["labels"]]


@pytest.mark.parametrize(
    ("exclude", "marked"),
    [
        (IN_SHOP, ["dns"]),
        ({"any": [IN_SHOP, AT_THE_BACK]}, []),
        ({"all": [IN_SHOP, AT_THE_BACK]}, ["web", "dns"]),
        ({"any": [{"resources": {"names": ["d*"]}}]}, ["web"]),
        ({"any": [{"resources": {"kinds": ["Service"]}}]}, ["web", "db", "dns"]),
    ],
)
def test_exclude_spares_what_it_fits(project, exclude, marked):
    assert marked_by(project, kyverno_policy(merging(MARK, exclude=exclude))) == marked


@pytest.mark.parametrize(
    ("resources", "marked"),
    [
        ({"name": "d?"}, ["db"]),
        ({"namespaces": ["kube-*"]}, ["dns"]),
        ({"annotations": {"backup": "*"}}, ["db"]),
        ({"selector": {"matchLabels": {"tier": "f*"}}}, ["web"]),
        ({"selector": {"matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["back"]}]}}, ["web"]),
        ({"namespaceSelector": {"matchLabels": {"team": "sales"}}}, ["web", "db"]),
        ({"operations": ["UPDATE"]}, []),
        ({"kinds": ["v2/Pod"]}, []),
    ],
)
def test_match_reaches_what_it_fits(project, resources, marked):
    match = {"any": [{"resources": {"kinds": ["Pod"]} | resources}]}

    assert marked_by(project, kyverno_policy(merging(MARK, match=match))) == marked


def test_a_namespaced_policy_stays_in_its_namespace(project):
    policy = kyverno_policy(merging(MARK)) | {"kind": "Policy", "metadata": {"name": "a", "namespace": "shop"}}

    assert marked_by(project, policy) == ["web", "db"]
