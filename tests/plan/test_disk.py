import pytest

from tests.support import pod


@pytest.mark.parametrize(("resources", "pending"), [({}, 0), ({"ephemeral-storage": "1Gi"}, 1)])
def test_a_sketched_disk_has_only_the_limit_that_it_states(project, resources, pending):
    container = {"name": "a", "image": "a", "resources": {"requests": {"ephemeral-storage": "9Ti"}}}
    project.write({"nodes.yaml": {"pools": [{"count": 1, "cpu": 4, "memory": "16Gi", "resources": resources}]}})
    project.write({"a.yaml": pod("a", containers=[container])})

    assert project.json("plan a.yaml --nodes nodes.yaml", pending)["workloads"][0]["pending"] == pending
