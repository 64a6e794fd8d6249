"""How a chart is named."""

from typing import NamedTuple


class HelmReference(NamedTuple):
    """A chart for Helm: a path, an oci:// address, or a name in `repo`."""

    chart: str
    repo: str | None = None
    version: str | None = None
    """None for a path."""
