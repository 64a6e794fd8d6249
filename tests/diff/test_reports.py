from tests.support import pod, workload


def config_map(name, text):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"file": text}}


def diff_lines(project, old, new):
    project.write({"old.yaml": old, "new.yaml": new})
    return [line.strip() for line in project.run("diff old.yaml new.yaml", 1).stdout.splitlines()]


def test_long_text_shows_only_the_lines_around_a_change(project):
    lines = diff_lines(project, config_map("a", "1\n2\n3\n4\n5"), config_map("a", "1\n2\nthree\n4\n5"))

    assert lines == ["~ ConfigMap/a changed", "data.file", "…", "2", "-   3", "+   three", "4"]


def test_a_new_order_of_named_items_is_a_change(project):
    steps = [{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]

    lines = diff_lines(project, workload(initContainers=steps), workload(initContainers=steps[::-1]))

    assert lines[1] == "spec.template.spec.initContainers.(order)"


def test_a_list_without_names_shows_only_the_item_that_came(project):
    old, new = (workload(containers=[{"name": "a", "args": args}]) for args in (["x", "z"], ["x", "w", "z"]))

    assert diff_lines(project, old, new)[1:] == ["spec.template.spec.containers[a].args[1]", "+   w"]


def test_a_folder_is_compared_with_a_file_object_by_object(project):
    project.write({"old/dev/a.yaml": pod("p"), "old/prod/a.yaml": pod("p"), "new.yaml": pod("p")})

    assert project.run("diff old new.yaml", 1).stdout == "- Pod/p removed\n"


def test_one_is_not_true(project):
    assert diff_lines(project, config_map("a", 1), config_map("a", True))[-2:] == ["-   1", "+   true"]
