"""Closed streams, little memory, a poor install and a CI log that reads commands."""

import os
import resource
from functools import partial

import pytest

from tests.support import pod

COMMAND = "::error::x ##[error]x"


@pytest.mark.parametrize(
    ("descriptor", "command", "said"),
    [
        (0, "check", "standard input is closed"),
        (1, "values builtin:app", "standard output is closed"),
        (1, "--help", "standard output is closed"),
        (2, "check missing.yaml", ""),
    ],
)
def test_a_closed_stream_is_an_error(project, descriptor, command, said):
    done = project.run(command, 2, preexec_fn=partial(os.close, descriptor))

    assert said in done.stderr
    assert done.stdout == ""


def test_running_out_of_memory_is_an_error(project, without_coverage):
    project.write({"a.yaml": "a: [" + "a, " * 4_000_000 + "]"})
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (200 << 20, 200 << 20))

    assert "out of memory" in project.run("values builtin:app -f a.yaml", 2, preexec_fn=cap).stderr


def test_pyyaml_without_libyaml_is_an_error(project, monkeypatch):
    monkeypatch.delattr("yaml.CBaseLoader")

    assert "without libyaml" in project.run("check -", 2, stdin="a: b").stderr


@pytest.mark.parametrize("name", [COMMAND, f" {COMMAND}", f"a\n{COMMAND}", f"a\r{COMMAND}"])
def test_no_name_starts_a_workflow_command(project, name):
    odd = pod("a", **{name: 1}) | {name: f"a\n{name}\nb"}
    project.write({name: odd, "b": pod("a") | {name: f"a\n{name}\nc"}, "v": {name: name}})
    project.write({"nodes": {"pools": [{"name": name, "count": 1, "cpu": 1, "memory": "1Gi"}]}, "p": pod("a")})
    commands = [
        ["check", name],
        ["check", f"{name}-missing"],
        ["diff", name, "b"],
        ["diff", name, "b", "--format", "markdown"],
        ["values", "builtin:app", "-f", name, "-f", "v", "--explain"],
        ["plan", "p", "--nodes", "nodes"],
        ["init", "a", name],
    ]

    for command in commands:
        done = project.run(command, (0, 1, 2))
        said = done.stdout + done.stderr
        assert "error::x" in said, command
        assert "##[" not in said, command
        assert not any(line.lstrip().startswith("::") for line in said.splitlines()), command
