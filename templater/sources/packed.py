"""A chart of ours that is read straight from its archive."""

import posixpath
from collections.abc import Mapping

from templater.engine.chart_files import ChartFiles
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.sources.contents import Contents
from templater.wording import suggest


class PackedFiles(ChartFiles):
    """Nothing on the disk can be reached through these."""

    def __init__(self, contents: Contents, dependencies: Mapping[str, ChartFiles]) -> None:
        super().__init__(contents.shown, contents.shown, dependencies)
        self._contents = contents

    def has(self, path: str) -> bool:
        return posixpath.normpath(path) in self._contents.files

    def has_folder(self, path: str) -> bool:
        return any(name.startswith(f"{path}/") for name in self._contents.files)

    def listing(self, subfolder: str) -> list[str]:
        top = posixpath.normpath(subfolder)
        prefix = "" if top == "." else f"{top}/"
        below = (path for path in self._contents.files if path.startswith(prefix))
        return sorted(
            (path for path in below if "/." not in f"/{path[len(prefix) :]}"), key=lambda path: path.split("/")
        )

    def text(self, path: str) -> str:
        if not self.has(path):
            hint = suggest(path, self.listing(posixpath.dirname(path))) or "a path starts at the chart"
            raise TemplaterError(f"{self.shown(path)} is not a file of the chart", hint=hint)
        return self._contents.text(posixpath.normpath(path)).replace("\r\n", "\n")


def packed_dependency(chart: Contents, name: str, path: str, at: Origin) -> Contents:
    """The dependency that was at `path` when the chart was packed: still there, or in charts/."""
    inner = posixpath.normpath(path)
    if f"{inner}/Chart.yaml" in chart.files:
        return chart.subfolder(inner)
    for subchart in chart.subcharts:
        if subchart.metadata("name") == name:
            return subchart
    raise TemplaterError(f"the archive does not hold the dependency {name}", at, "pack it with `helm package -u`")
