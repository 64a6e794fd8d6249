"""The package works when it is installed outside the checkout."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_renders_its_built_in_charts(project, source):
    run(sys.executable, "-m", "venv", "venv")
    package = f"git+file://{ROOT}"
    if source == "wheel":
        run("venv/bin/pip", "wheel", "--no-deps", "--wheel-dir", "dist", ROOT)
        [package] = (project.folder / "dist").iterdir()
    run("venv/bin/pip", "install", "--constraint", ROOT / "constraints.txt", package)

    assert "podAntiAffinity" in run(
        "venv/bin/templater", "render", "web", "builtin:app", "--set=image.repository=a,image.tag=b"
    )
    run("venv/bin/templater", "init")
    run("venv/bin/templater", "build")
    assert "<html" in run("venv/bin/templater", "plan", "rendered/prod", "--nodes=clusters/prod.yaml", "--format=html")


def test_pre_commit_hook_fails_until_the_tree_is_built_and_added(project, tmp_path_factory):
    revision = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    project.run("init")
    project.write(
        {
            ".pre-commit-config.yaml": {
                "repos": [{"repo": str(ROOT), "rev": revision, "hooks": [{"id": "templater-check"}]}]
            }
        }
    )
    run("git", "init")
    run("git", "add", ".")
    hook = (sys.executable, "-m", "pre_commit", "run", "--all-files")
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("pre-commit"))}

    assert "out of date" in run(*hook, status=1, env=environment)
    project.run("build")
    assert "git add rendered" in run(*hook, status=1, env=environment)
    run("git", "add", "rendered")
    assert "Passed" in run(*hook, env=environment)
