"""The manual is true: its commands print what it shows, and it names every rule and links only to what exists."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from templater.findings import RULES
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"  # it needs Helm, so it runs with the comparisons in tests/peers
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```', re.MULTILINE)


def transcript(block, folder):
    """What a console block would be, had its commands just been run."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C"}
    shown = ""
    for command in re.findall(r"^\$ (.*)", block, re.MULTILINE):
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        shown += f"$ {command}\n" + re.sub(r"\(\d+\.\d s\)", "(0.1 s)", done.stdout.decode())
    return shown


def assert_page_is_true(page, project):
    for language, title, block in BLOCK.findall(page.read_text()):
        if title:
            project.write({title: block})
        elif language == "console":
            assert transcript(block, project.folder) == block
        elif language == "python":
            subprocess.run([sys.executable, "-c", block], check=True)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```console" in page.read_text() and page != TUTORIAL],
    ids=lambda page: page.name,
)
def test_commands_print_what_the_page_shows(page, example):
    assert_page_is_true(page, example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_rule_has_an_entry():
    listed = re.findall(r"^\| `(\S+/\S+)` \| (\w+) \|", (ROOT / "docs/checks.md").read_text(), re.MULTILINE)

    assert dict(listed) == {name: rule.severity for name, rule in RULES.items()}
