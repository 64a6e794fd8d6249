"""The built-in charts are what users copy, so they stay readable."""

import re

import pytest

from tests.support import ROOT

TEMPLATES = ROOT / "templates"
FILES = sorted(str(path.relative_to(TEMPLATES)) for path in TEMPLATES.rglob("*") if path.is_file())


def lines_of(file):
    return (TEMPLATES / file).read_text().splitlines()


def test_lines_fit_120_columns():
    too_long = [
        f"{file}:{number}" for file in FILES for number, line in enumerate(lines_of(file), 1) if len(line) > 120
    ]

    assert too_long == []


def test_every_macro_has_a_comment_above_it():
    bare = [
        f"{file}: {line}"
        for file in FILES
        for above, line in zip(["", *lines_of(file)], lines_of(file), strict=False)
        if "{% macro " in line and not above.endswith("#}")
    ]

    assert bare == []


@pytest.mark.parametrize("file", [file for file in FILES if re.fullmatch(r"charts/app/.*/[a-z]+\.yaml\.j2", file)])
def test_a_file_of_the_app_chart_spells_out_the_one_kind_that_it_is_named_for(file):
    kinds = {line.removeprefix("kind: ").lower() for line in lines_of(file) if line.startswith("kind: ")}

    assert kinds == {file.rpartition("/")[2].removesuffix(".yaml.j2")}
