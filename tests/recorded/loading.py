"""Turns a file of cases into a test's parameters, and compares data strictly."""

import json
from pathlib import Path

import pytest
import yaml

CASES = Path(__file__).parent / "cases"


def each_case(*files):
    """Runs the test once for each case in the files, which it gets as `case`."""
    cases = [case for file in files for case in _read(CASES / file)]
    return pytest.mark.parametrize("case", cases, ids=[case["id"] for case in cases])


def _read(path):
    if path.suffix == ".yaml":
        return yaml.safe_load(path.read_bytes())
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def strict(data):
    """The same data, but a boolean in it no longer equals 0 or 1."""
    match data:
        case dict():
            return {key: strict(value) for key, value in data.items()}
        case list():
            return [strict(item) for item in data]
        case bool():
            return (bool, data)
    return data
