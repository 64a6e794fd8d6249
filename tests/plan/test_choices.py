import pytest

from tests.support import ZONE, node, pod, requesting, workload

NODES = [node("n1", "a"), node("n2", "b")]


def test_among_equal_nodes_the_emptier_is_chosen(project):
    pods = [pod("big", containers=requesting(2)), pod("small", containers=requesting(1))]
    project.write({"nodes.yaml": NODES, "pods.yaml": pods})

    big, small = project.json("plan pods.yaml --nodes nodes.yaml")["workloads"]

    assert (list(big["nodes"]), list(small["nodes"])) == (["n1"], ["n2"])


def test_a_loss_explains_only_the_pods_that_could_have_moved(project):
    objects = [workload("agent", kind="DaemonSet"), workload("web", 2, containers=requesting(3))]
    project.write({"nodes.yaml": NODES, "objects.yaml": objects})

    loss = project.run(f"plan objects.yaml --nodes nodes.yaml --lose {ZONE}=a", 1).stdout.partition("Losing")[2]

    assert "Deployment/web: 1 pod cannot be placed again" in loss
    assert ["DaemonSet/agent", "1", "0", "1"] in [line.split() for line in loss.splitlines()]
    assert "DaemonSet/agent:" not in loss


@pytest.mark.parametrize(("domain", "words"), [("zone", f"did you mean {ZONE}?"), (f"{ZONE}=c", "no node has")])
def test_losing_what_no_node_has_is_an_error(project, domain, words):
    project.write({"nodes.yaml": NODES, "web.yaml": workload()})

    assert words in project.run(f"plan web.yaml --nodes nodes.yaml --lose {domain}", 2).stderr
