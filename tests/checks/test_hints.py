import pytest

import templater
from tests.support import pod


@pytest.mark.parametrize(
    ("name", "message", "hint"),
    [
        ("api/no-shema", "there is no rule api/no-shema", "did you mean api/no-schema?"),
        ("fleet/secret", "the rule fleet/secret cannot be ignored", "remove it here, and follow that rule's own hint"),
    ],
)
def test_an_ignore_that_silences_nothing_is_a_warning(name, message, hint):
    (finding,) = templater.check([pod("a", metadata={"annotations": {"templater/ignore": f"api/type, {name}"}})])

    assert (finding.rule, finding.message, finding.hint) == ("api/idle-ignore", message, hint)


@pytest.mark.parametrize(
    ("app", "namespace", "is_named"),
    [("alertmanagr", "default", True), ("cert-manager", "certs", False), ("alerts-main", "default", False)],
)
def test_a_selectors_hint_names_only_a_near_miss(app, namespace, is_named):
    spec = {"selector": {"app": "alertmanager"}, "ports": [{"port": 80}]}
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": spec}

    (finding,) = templater.check([pod("a", {"app": app}, {"namespace": namespace}), service])

    assert (f"app={app}?" in finding.hint) == is_named


@pytest.mark.parametrize(
    ("others", "hint"),
    [
        (["postgresql", "metrics"], "add it, or did you mean the container postgresql?"),
        (["app"], "add it, or did you mean the container app?"),
        (["app", "proxy"], "add it"),
        ([], "add it"),
    ],
)
def test_a_container_without_an_image_may_be_a_misnamed_patch(others, hint):
    containers = [{"name": "postgres"}, *({"name": name, "image": "a"} for name in others)]

    (finding,) = templater.check([pod("a", containers=containers)])

    assert finding.hint == hint
