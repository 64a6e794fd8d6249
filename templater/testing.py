"""Snapshot tests for charts. Needs pytest and syrupy: install `kube-templater[testing]`.

Put `pytest_plugins = ["templater.testing"]` in conftest.py, then `assert templater.render(…) == yaml_snapshot`.
"""

from typing import Any

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from templater.yamlio.convert import plain
from templater.yamlio.writer import dump, dump_all


class YamlSnapshotExtension(SingleFileSnapshotExtension):
    """Keeps each snapshot as one YAML file, with the bytes that `templater render` prints."""

    file_extension = "yaml"
    _write_mode = WriteMode.TEXT

    def serialize(self, data: Any, **_: Any) -> str:
        return dump_all(plain(data)) if isinstance(data, list) else dump(plain(data))


@pytest.fixture
def yaml_snapshot(snapshot: SnapshotAssertion) -> SnapshotAssertion:
    return snapshot.use_extension(YamlSnapshotExtension)
