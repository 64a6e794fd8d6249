"""A chart of ours that is read straight from its archive."""

import posixpath
from collections.abc import Mapping

from templater.engine.chart_files import ChartFiles
from templater.errors import TemplaterError
from templater.sources.contents import Contents
from templater.wording import suggest


class PackedFiles(ChartFiles):
    """Nothing on the disk can be reached through these."""

    def __init__(self, contents: Contents, dependencies: Mapping[str, ChartFiles]) -> None:
        super().__init__(contents.shown, contents.shown, dependencies)
        self.contents = contents

    def has(self, path: str) -> bool:
        return posixpath.normpath(path) in self.contents.files

    def has_folder(self, path: str) -> bool:
        return any(name.startswith(f"{path}/") for name in self.contents.files)

    def listing(self, subfolder: str) -> list[str]:
        top = posixpath.normpath(subfolder)
        prefix = "" if top == "." else f"{top}/"
        below = (path for path in self.contents.files if path.startswith(prefix))
        return sorted(
            (path for path in below if "/." not in f"/{path[len(prefix) :]}"), key=lambda path: path.split("/")
        )

    def content(self, path: str) -> bytes:
        if not self.has(path):
            hint = suggest(path, self.listing(posixpath.dirname(path))) or "a path starts at the chart"
            raise TemplaterError(f"{self.shown(path)} is not a file of the chart", hint=hint)
        return self.contents.files[posixpath.normpath(path)]
