from tests.support import pod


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

    lines = diff_lines(project, pod("p", initContainers=steps), pod("p", initContainers=steps[::-1]))

    assert lines[1] == "spec.initContainers.(order)"


def test_a_list_without_names_shows_only_the_item_that_came(project):
    old, new = (pod("p", containers=[{"name": "a", "args": args}]) for args in (["x", "z"], ["x", "w", "z"]))

    assert diff_lines(project, old, new)[1:] == ["spec.containers[a].args[1]", "+   w"]


def test_a_comment_stays_within_githubs_limit_and_counts_what_it_leaves_out(project):
    project.write({"old.yaml": [config_map(name, "") for name in "abc"]})
    project.write({"new.yaml": [config_map(name, name * 25_000) for name in "abc"]})

    comment = project.run("diff old.yaml new.yaml --format markdown", 1).stdout

    assert len(comment) < 65_536
    assert "1 more change did not fit here" in comment


def test_a_folder_is_compared_with_a_file_object_by_object(project):
    project.write({"old/dev/a.yaml": pod("p"), "old/prod/a.yaml": pod("p"), "new.yaml": pod("p")})

    assert project.run("diff old new.yaml", 1).stdout == "- Pod/p removed\n"
