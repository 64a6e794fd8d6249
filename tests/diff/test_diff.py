import subprocess

from tests.fleet.test_build import FILES
from tests.support import pod, workload


def test_diff_of_two_trees_compares_each_folder_with_its_namesake(project):
    project.write(
        {"old/prod/a.yaml": workload(replicas=9), "new/prod/a.yaml": workload(replicas=9), "new/dev/a.yaml": workload()}
    )

    assert project.run("diff old new", 1).stdout.startswith("+ Deployment/web added in dev\n")


def test_objects_without_a_name_do_not_make_two_folders_count_as_trees(project):
    nameless = [pod("") | {"metadata": {"generateName": prefix}} for prefix in ("a-", "b-")]
    project.write({"old/jobs.yaml": nameless, "old/a/web.yaml": workload()})
    project.write({"new/jobs.yaml": nameless, "new/b/web.yaml": workload()})

    assert project.run("diff old new").stdout == ""


def test_diff_since_a_commit_shows_a_shared_change_once(project):
    project.write(FILES)
    project.run("build")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a"
    subprocess.run(git, shell=True, check=True)
    project.write({"values/base.yaml": "config: {level: '``` warn'}"})
    project.run("build")

    assert project.run("diff").stdout == ""
    comment = project.run("diff --base HEAD --format markdown", 1).stdout
    assert "**3 objects:**" in comment
    assert comment.count('````diff\n  data.level\n-   info\n+   "``` warn"\n````') == 1
    assert "fetch it first" in project.run("diff --base=--help", 2).stderr


def test_diff_matches_list_items_by_name_and_calls_out_a_selector(project):
    a, b = {"name": "a", "image": "a"}, {"name": "b", "image": "b", "tty": False}
    old, new = workload(containers=[b]), workload(containers=[a, b | {"tty": True}])
    new["spec"]["selector"] = {"matchLabels": {"app": "new"}}
    project.write({"old.yaml": old, "new.yaml": new})

    lines = [line.strip() for line in project.run("diff old.yaml new.yaml", 1).stdout.splitlines()]

    assert [line.removeprefix("spec.template.spec.") for line in lines if line.startswith("spec")] == [
        "spec.selector.matchLabels.app",
        "containers[b].tty",
        "containers[a]",
    ]
    assert "update/immutable" in lines[0]
