import ast
import subprocess
import sys

import pytest

from templater.cli.main import main
from tests.support import ROOT, TEMPLATER

LAYERS = """
    wording origins findings errors limits files regex programs steps forks workers cache wildcards
    yamlio version_ranges values kube cel edits engine sources policy plan checks
    pipeline api diff snapshots testing chart_tests fleet cli
""".split()


def imported_by(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *TEMPLATER[1:], *command.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


@pytest.mark.parametrize("command", ["--help", "--version", "render --help"])
def test_help_loads_no_heavy_library(command):
    assert imported_by(command).isdisjoint({"jinja2", "jsonschema_rs", "yaml"})


def test_a_render_without_policies_loads_none_of_their_libraries():
    modules = imported_by("render builtin:app --set image.repository=a,image.tag=b")

    assert "jinja2" in modules
    assert modules.isdisjoint({"jmespath", "jsonpatch", "cel_expr_python", "re2"})


@pytest.mark.parametrize("name", main.commands)
def test_every_command_shows_an_example(name):
    assert f"templater {name}" in main.commands[name].help.partition("Example")[2]


def test_the_shell_can_complete_a_command(project):
    words = {"_TEMPLATER_COMPLETE": "bash_complete", "COMP_WORDS": "templater re", "COMP_CWORD": "1"}

    assert project.run("", env=words).stdout == "plain,render\n"


def test_output_is_the_same_whatever_the_hash_seed_locale_or_company(example):
    example.write({"values/env/dev/web.yaml": "config: {GREETING: grüße}"})
    example.run("build", env={"PYTHONHASHSEED": "1", "LC_ALL": "C.UTF-8"})
    ascii_only = {"PYTHONHASHSEED": "2", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    for release in ("web", "worker", "memcached"):
        example.run(f"build --check -r {release}", env=ascii_only)
    assert "grüße" in example.run("render -e dev", env=ascii_only).stdout


def test_output_is_the_same_whatever_order_the_files_were_made_in(project):
    for folder, names in (("one", "abcdef"), ("two", "fdbeca")):
        template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s} }"
        project.write(
            {f"{folder}/templates/{name}.yaml.j2": template % name for name in names}
            | {f"{folder}/Chart.yaml": "name: a"}
        )

        assert "".join(item["metadata"]["name"] for item in project.json(f"render {folder}")["items"]) == "abcdef"


def test_imports_point_one_way():
    wrong = []
    for path in (ROOT / "templater").rglob("*.py"):
        own = path.relative_to(ROOT / "templater").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())) if own in LAYERS else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("templater"):
                used = node.module.split(".")[1:2] or [
                    alias.name for alias in node.names if alias.name != "__version__"
                ]
                wrong += [(path.name, name) for name in used if LAYERS.index(name) > LAYERS.index(own)]

    assert wrong == []
    assert {path.stem for path in (ROOT / "templater").iterdir() if path.name[0] != "_"} == {*LAYERS, "py", "templates"}
