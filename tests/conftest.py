import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from templater.testing import yaml_snapshot  # noqa: F401
from tests.support import ROOT, Project

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test has a cache of its own."""
    home = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home / "templater"


@pytest.fixture
def without_coverage(monkeypatch):
    """For child processes in which coverage's own imports and memory would be in the way."""
    for name in [name for name in os.environ if name.startswith("COVERAGE_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture
def example(project):
    """A copy of the example fleet."""
    shutil.copy(ROOT / "fleet.yaml", project.folder)
    for folder in ("values", "policies", "clusters"):
        shutil.copytree(ROOT / folder, project.folder / folder)
    return project
