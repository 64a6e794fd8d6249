"""Snapshot tests for charts. Needs pytest and syrupy: install `kube-templater[testing]`.

Put `pytest_plugins = ["templater.testing"]` in conftest.py, then `assert templater.render(…) == yaml_snapshot`.
"""

from collections.abc import Iterator
from typing import Any

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from templater.errors import TemplaterError
from templater.snapshots import differences, snapshot_of


class YamlSnapshotExtension(SingleFileSnapshotExtension):
    """Keeps each snapshot as one YAML file, in the format of `templater test`, and compares as that does."""

    file_extension = "yaml"
    _write_mode = WriteMode.TEXT

    def serialize(self, data: Any, **_: Any) -> str:
        return snapshot_of(data)

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        return not _differences(snapshot_data, serialized_data)

    def diff_lines(self, serialized_data: Any, snapshot_data: Any) -> Iterator[str]:
        return iter(_differences(snapshot_data, serialized_data).splitlines())


def _differences(stored: str, made: str) -> str:
    try:
        return differences(stored, made, "the snapshot")
    except TemplaterError as error:
        return str(error)


@pytest.fixture
def yaml_snapshot(snapshot: SnapshotAssertion) -> SnapshotAssertion:
    return snapshot.use_extension(YamlSnapshotExtension)
