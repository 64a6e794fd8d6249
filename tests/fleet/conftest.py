import pytest

from tests.fleet.test_build import FILES


@pytest.fixture
def fleet(project):
    """Two releases of one small chart, in two environments."""
    project.write(FILES)
    return project
