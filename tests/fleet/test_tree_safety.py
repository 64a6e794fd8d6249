"""Whatever happens to a build, no file is half written or lost, and the next build repairs the tree."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from templater import limits
from templater.fleet.lock import locked
from templater.workers import cores
from tests.fleet.test_build import FILES, FLEET
from tests.support import TEMPLATER

# Kills the build just before its Nth change to the disk. The writes themselves are covered by the file size limit.
DIE_AT = """
import os, signal, sys
left = int(sys.argv.pop())
def hook(event, args):
    global left
    creates = event == "open" and isinstance(args[2], int) and args[2] & os.O_CREAT
    if creates or event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir"):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
from templater.cli import run
sys.dont_write_bytecode = True
sys.addaudithook(hook)
run()
"""


def many(count):
    return FLEET + "".join(f"  r{index}: {{chart: chart}}\n" for index in range(count))


@pytest.fixture
def change(project):
    """A built tree, and sources that would add, change and remove files. Gives the trees before and after."""
    project.write(FILES | {"rendered/notes.txt": "mine"})
    project.run("build")
    before = project.tree()
    shutil.copytree("rendered", "before")
    project.write({"fleet.yaml": FLEET.replace("api:", "new:"), "values/base.yaml": "config: {level: warn}"})
    project.run("build")
    after = project.tree()
    restore()
    return before, after


def restore():
    shutil.rmtree("rendered")
    shutil.copytree("before", "rendered")


def folders(project):
    return sorted(
        str(path.relative_to(project.folder)) for path in (project.folder / "rendered").rglob("*") if path.is_dir()
    )


def test_a_build_killed_at_any_point(project, change):
    before, after = change
    for step in range(100):
        done = subprocess.run([sys.executable, "-c", DIE_AT, "build", str(step)], capture_output=True)
        if done.returncode != -signal.SIGKILL:
            break
        left = {path: content for path, content in project.tree().items() if "." in path.rpartition("/")[2]}
        assert all(content in (before.get(path), after.get(path)) for path, content in left.items())
        assert before.keys() & after.keys() <= left.keys()

        project.run("build")

        assert project.tree() == after
        assert folders(project) == [f"rendered/{path}" for path in ("dev", "dev/web", "prod", "prod/new", "prod/web")]
        restore()
    assert done.returncode == 0
    assert step > 10


def test_a_first_build_killed_at_any_point_leaves_no_tree_or_all_of_it(project):
    project.write(FILES)
    project.run("build")
    whole, names = project.tree(), sorted(os.listdir())
    for step in range(100):
        shutil.rmtree("rendered")
        done = subprocess.run([sys.executable, "-c", DIE_AT, "build", str(step)], capture_output=True)
        if done.returncode != -signal.SIGKILL:
            break
        assert not os.path.exists("rendered") or project.tree() == whole

        project.run("build")

        assert (project.tree(), sorted(os.listdir())) == (whole, names)
    assert done.returncode == 0
    assert step > 10


@pytest.mark.parametrize("releases", [0, 150])
def test_a_full_disk_leaves_the_tree_as_it_was(project, change, releases):
    before, shape = change[0], folders(project)
    project.write({"fleet.yaml": many(releases), "values/prod/web.yaml": {"config": {"big": "x" * 9000}}})

    # The write fails part of the way through a file, as it does when a disk fills.
    done = project.run("build", 2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))

    assert "cannot write the rendered tree" in done.stderr
    assert (project.tree(), folders(project)) == (before, shape)
    project.run("build")
    project.run("build --check")


@pytest.mark.skipif(cores() < 2 or sys.platform != "linux", reason="needs workers, and /proc to see them")
def test_the_workers_of_a_killed_build_do_not_keep_its_lock(project):
    project.write(FILES | {"fleet.yaml": many(2000)})
    with subprocess.Popen([*TEMPLATER, "build"]) as build:
        children = Path(f"/proc/{build.pid}/task/{build.pid}/children")
        while build.poll() is None and not children.read_text():
            time.sleep(0.002)
        build.kill()

    assert build.returncode == -signal.SIGKILL
    assert "4,003 files" in project.run("build").stderr


def test_builds_at_once_take_turns(project):
    project.write(FILES | {"fleet.yaml": many(150)})

    builds = [subprocess.Popen([*TEMPLATER, "build"], stderr=subprocess.PIPE, text=True) for _ in range(3)]
    said = [build.communicate()[1] for build in builds]

    assert [build.returncode for build in builds] == [0, 0, 0]
    assert sum("303 added" in text for text in said) == 1
    assert len(project.tree()) == 303


@pytest.mark.parametrize("link", ["dev", "dev/web", "dev/web/configmap-web.yaml"])
def test_no_write_goes_through_a_link(project, change, link):
    shutil.move(f"rendered/{link}", project.folder / "outside")
    (project.folder / "rendered" / link).symlink_to(project.folder / "outside")
    everything = project.tree(".")

    assert f"rendered/{link}" in project.run("build", 2).stderr
    assert project.tree(".") == everything


@pytest.mark.parametrize("link", ["prod/api", ".templater-staging"])
def test_no_removal_goes_through_a_link(project, change, link):
    shutil.move("rendered/prod/api", project.folder / "outside")
    (project.folder / "rendered" / link).symlink_to(project.folder / "outside")

    project.run("build")

    assert list(project.tree("outside")) == ["configmap-api.yaml"]


def test_unchanged_files_are_not_touched(project, change):
    project.run("build")
    path = project.folder / "rendered/dev/web/configmap-web.yaml"
    stamp = path.stat().st_ino, path.stat().st_mtime_ns
    project.write({"values/prod/web.yaml": "config: {a: b}"})

    assert "1 changed" in project.run("build").stderr
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == stamp


# Refuses the Nth replacement or removal in the tree, as a read-only folder or an immutable file does.
REFUSE_AT = """
import sys
left = int(sys.argv.pop())
def hook(event, args):
    global left
    if event in ("os.rename", "os.remove") and str(args[event == "os.rename"]).endswith(".yaml"):
        left -= 1
        if left == -1:
            raise PermissionError(13, "Permission denied")
from templater.cli import run
sys.addaudithook(hook)
run()
"""


def test_a_refusal_at_any_point_leaves_the_tree_as_it_was(project, change):
    before, after = change
    for step in range(10):
        done = subprocess.run([sys.executable, "-c", REFUSE_AT, "build", str(step)], capture_output=True, text=True)
        if not done.returncode:
            break
        assert "cannot write the rendered tree: Permission denied" in done.stderr
        assert project.tree() == before
    assert step == 4
    assert project.tree() == after


def test_a_build_that_waits_says_so(project):
    project.write(FILES)
    with locked("fleet.yaml", writing=True, on_wait=pytest.fail):
        build = subprocess.Popen([*TEMPLATER, "build"], stderr=subprocess.PIPE, text=True)
        assert "waiting for another build" in build.stderr.readline()

    assert "3 added" in build.communicate()[1]


def test_workers_that_read_a_large_tree_find_what_one_process_does(project):
    project.write(FILES | {"fleet.yaml": many(250)})
    project.run("build")
    first, *_, last = (Path("rendered", path) for path in project.tree())
    shutil.copy(first, last.with_name("copy.yaml"))
    first.write_text(first.read_text() + "edited: true\n")
    last.with_name("mine.yaml").write_text("mine: true")

    alone, together = (project.run(f"build --check --jobs {jobs}", 1, env={}) for jobs in (1, 2))

    assert (alone.stdout, alone.stderr) == (together.stdout, together.stderr)
    assert "copy.yaml: warning" in together.stderr
    assert first.name in together.stdout + together.stderr


def test_a_file_too_large_to_be_ours_is_left_alone(project):
    project.write(FILES)
    project.run("build")
    vast = Path("rendered", next(iter(project.tree()))).with_name("vast.yaml")
    with vast.open("wb") as stream:
        stream.truncate(limits.FILE_BYTES + 1)

    project.run("build")

    assert vast.stat().st_size == limits.FILE_BYTES + 1
