"""Where templates and the files that they name come from: a chart, its library charts, and the macro libraries."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from functools import cache

from jinja2.nodes import Const

from templater import files
from templater.engine.compiler.outline import Role
from templater.engine.compiler.template import Template, template
from templater.errors import TemplaterError
from templater.origins import BUILTIN_PREFIX
from templater.wording import suggest

BUILTIN = os.path.realpath(os.path.join(os.path.dirname(__file__), os.pardir, "templates"))
LIBRARIES = ("toolkit", "salt", "placement")
LIBRARY_PREFIX = f"{BUILTIN_PREFIX}macros"

_BUILTIN_TEXTS: dict[str, dict[str, str]] = {}


class ChartFiles:
    """The files of one folder. None outside it can be reached, through `..` or a link."""

    def __init__(
        self, folder: str, shown: str, dependencies: "Mapping[str, ChartFiles]", imports: str = "templates"
    ) -> None:
        self.folder, self.dependencies = folder, dependencies
        self._shown, self._imports = shown, imports
        self._real = os.path.join(os.path.realpath(folder), "")
        self._is_inside = cache(lambda path: files.inside(path, self._real))
        # What ships with the package does not change while it runs, so each such file is read once in a process.
        is_built_in = self._real.startswith(os.path.join(BUILTIN, "")) and shown.startswith(BUILTIN_PREFIX)
        self._texts: dict[str, str] = _BUILTIN_TEXTS.setdefault(self._real, {}) if is_built_in else {}

    def shown(self, path: str) -> str:
        """A file's path as messages give it."""
        return posixpath.normpath(posixpath.join(self._shown, path))

    def has(self, path: str) -> bool:
        """Whether there is a file at this path."""
        return os.path.isfile(os.path.join(self.folder, path))

    def has_folder(self, path: str) -> bool:
        """Whether there is a folder at this path."""
        return os.path.isdir(os.path.join(self.folder, path))

    def listing(self, subfolder: str) -> list[str]:
        """The files below a subfolder, as paths from the chart."""
        top = os.path.join(self._real, subfolder)
        return [path.removeprefix(self._real) for path in files.walk(top)] if os.path.isdir(top) else []

    def content(self, path: str) -> bytes:
        """A file's bytes. A path that is missing or leads outside is an error."""
        full = os.path.join(self._real, path)
        if "\0" in path or not self._holds(full):
            raise TemplaterError(f"{self.shown(path)} is outside the chart", hint="copy the file into the chart")
        if not os.path.isfile(full):
            found = self.listing(posixpath.dirname(path)) or self.listing("files")
            hint = suggest(path.removeprefix("templates/"), [name.removeprefix("templates/") for name in found])
            message = f"{self.shown(path)} is not a file of the chart"
            raise TemplaterError(message, hint=hint or "a path starts at the chart")
        return files.read_bytes(full)

    def text(self, path: str) -> str:
        """A file's text, with Unix line ends."""
        if path not in self._texts:
            self._texts[path] = files.decode(self.content(path), self.shown(path)).replace("\r\n", "\n")
        return self._texts[path]

    def _holds(self, full: str) -> bool:
        """Whether a path stays inside once links are followed. That takes long, so a folder is followed once."""
        folder, name = os.path.split(full)
        leads_elsewhere = name == os.pardir or os.path.islink(full)
        return self._is_inside(full if leads_elsewhere else folder)

    def template(self, path: str, role: Role) -> Template:
        """A file, parsed for the given role."""
        return template(self.text(path), self.shown(path), role)

    def imported(self, name: str) -> "tuple[ChartFiles, Template]":
        """The file that `{% import name %}` means here, and the folder whose file it is."""
        head, _, rest = name.partition("/")
        path = posixpath.join(self._imports, name)
        if head in self.dependencies and not self.has(path):
            return self.dependencies[head].imported(rest)
        return self, self.template(path, Role.MACROS)

    def importable(self) -> list[str]:
        """Every name that an import can give here, those of library charts included."""
        own = [path.removeprefix(f"{self._imports}/") for path in self.listing(self._imports) if is_macro_file(path)]
        return own + [f"{name}/{path}" for name, other in self.dependencies.items() for path in other.importable()]

    def written_strings(self) -> Iterator[str]:
        """The strings in the expressions of the chart's templates and library charts, whether or not they are run."""
        for path in self.listing(self._imports):
            if path.endswith(".j2"):
                parsed = self.template(path, Role.MACROS if is_macro_file(path) else Role.DOCUMENTS)
                yield from (str(parsed.wording.word(node.value)) for node in parsed.outline.nodes_of(Const))
        for library in self.dependencies.values():
            yield from library.written_strings()


def is_macro_file(path: str) -> bool:
    """Whether a file is named `_NAME.j2`, and so is imported rather than rendered."""
    return posixpath.basename(path).startswith("_") and path.endswith(".j2")


@cache
def library_files() -> ChartFiles:
    """The files of the macro libraries."""
    return ChartFiles(os.path.join(BUILTIN, "macros"), LIBRARY_PREFIX, {}, imports="")


@cache
def library_macros(library: str) -> dict[str, str]:
    """The file of each macro. There is one to a macro, so that a chart compiles only those that it calls."""
    return dict(_macro_files(library))


def _macro_files(folder: str) -> Iterator[tuple[str, str]]:
    """Goes by names alone: every chart that calls a macro waits for this, and a library holds nothing else."""
    for name in sorted(os.listdir(os.path.join(library_files().folder, folder))):
        if "." not in name:
            yield from _macro_files(f"{folder}/{name}")
        elif name.endswith(".j2") and not name.startswith(("_", ".")):
            yield name[: -len(".j2")], f"{folder}/{name}"
