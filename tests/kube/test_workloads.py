import templater
from tests.support import workload


def test_a_rollout_that_borrows_a_template_is_not_judged_by_its_empty_one():
    rollout = workload(kind="Rollout", containers=[]) | {"apiVersion": "argoproj.io/v1alpha1"}
    reference = {"workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
    borrowing = rollout | {"spec": rollout["spec"] | reference}

    assert "error" in [finding.severity for finding in templater.check([rollout])]
    assert "error" not in [finding.severity for finding in templater.check([borrowing])]
