"""When a selector counts as matching no pod, and what the hint then says."""

import templater
from tests.support import near, term, workload


def findings(*objects):
    return [(finding.rule, finding.hint) for finding in templater.check(objects)]


def in_namespace(name, manifest):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": name}}


CACHE = in_namespace("data", workload("cache"))


def test_the_hint_names_the_namespace_where_the_pods_are():
    [(rule, hint)] = findings(workload(affinity=near(term("cache"))), CACHE)

    assert rule == "placement/selector-matches-nothing"
    assert hint == "the pods of Deployment/cache match, but they are in the namespace data"


def test_a_namespace_outside_the_input_may_have_any_labels():
    web = workload(affinity=near(term("cache", namespaceSelector={"matchLabels": {"team": "a"}})))
    unlabelled = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "data"}}

    assert findings(web, CACHE) == []
    assert [rule for rule, _ in findings(web, CACHE, unlabelled)] == ["placement/selector-matches-nothing"]


def test_mismatch_label_keys_do_not_hide_the_pods_that_the_selector_matches():
    other_tenants = term("web", mismatchLabelKeys=["tenant"])

    assert findings(workload(labels={"app": "web", "tenant": "a"}, affinity=near(other_tenants))) == []
