import subprocess
import sys

import pytest


def git(project, *words):
    subprocess.run(["git", *words], cwd=project.folder, check=True, capture_output=True)


def hook(project, *arguments):
    command = [sys.executable, "-P", "-m", "templater.cli.pre_commit", *arguments]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    return done.returncode, done.stderr.splitlines()


@pytest.fixture
def repository(project):
    project.run("init shop")
    git(project, "init")
    return project


def test_hook_fails_until_the_tree_is_built_and_added(repository):
    status, said = hook(repository, "--fleet=shop/fleet.yaml")
    assert status == 1 and "out of date" in said[-1]

    repository.run("build --fleet shop/fleet.yaml")
    status, said = hook(repository, "--fleet=shop/fleet.yaml")
    assert status == 1 and said[1].endswith("run `git add shop/rendered`")

    git(repository, "add", ".")
    repository.write({"shop/rendered/notes.yaml": "mine: true\n"})
    assert hook(repository, "--fleet=shop/fleet.yaml")[0] == 0


def test_hook_fails_on_a_generated_file_that_git_ignores(repository):
    repository.write({".gitignore": "poddisruptionbudget-*\n"})
    repository.run("build --fleet shop/fleet.yaml")
    git(repository, "add", ".")

    status, said = hook(repository, "--fleet=shop/fleet.yaml")

    assert status == 1
    assert said[1].startswith("git does not track shop/rendered/prod/web/poddisruptionbudget-web.yaml;")
