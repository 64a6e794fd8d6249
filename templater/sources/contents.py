"""The files of a chart, from a folder or an archive. Each is read once, when first needed, and none is written."""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from templater import __version__, files, limits
from templater.cache import NO_CACHE, Cache, digest
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.yamlio.nodes import Node, dig
from templater.yamlio.reader import read

_SUBCHART = re.compile(r"charts/([^/_.][^/]*)/(.+)")
_PACKED_SUBCHART = re.compile(r"charts/[^/_.][^/]*\.tgz")
_JINJA_TEMPLATE = re.compile(r"templates/.*\.j2")
_BUILTIN_DEPENDENCY = re.compile(rb"""^[^#\n]*repository["']?\s*:\s*["']?builtin:""", re.MULTILINE)
_PACK_AGAIN = "pack the chart again with `helm package`"
# tarfile lets these escape from headers that are malformed, or chained without end.
_OF_BAD_HEADERS = (ValueError, LookupError, OverflowError, RecursionError)


class Traits(NamedTuple):
    """What a chart's files, and those of its subcharts, show at a glance."""

    is_ours: bool
    has_templates: bool
    has_crds: bool


class _Room:
    """What a chart and the archives in it may still come to. One limit for each would let small archives multiply."""

    def __init__(self) -> None:
        self.bytes = limits.CHART_BYTES
        self.files = limits.CHART_FILES


class Contents(ABC):
    """`shown` is the chart's name in messages. The cache spares opening an archive just to learn its traits."""

    def __init__(self, shown: str, cache: Cache = NO_CACHE, parent: "Contents | None" = None) -> None:
        self.shown = shown
        self._cache = cache
        self._depth: int = parent._depth + 1 if parent else 0
        self._room: _Room = parent._room if parent else _Room()
        if self._depth > limits.SUBCHART_DEPTH:
            message = f"subcharts are nested deeper than the limit of {limits.SUBCHART_DEPTH} levels"
            raise TemplaterError(message, Origin(shown), "flatten the chart")

    def _refuse_past_room(self, size: int, count: int) -> None:
        if size > self._room.bytes or count > self._room.files:
            limit = f"{limits.CHART_BYTES // limits.MIB} MiB or {limits.CHART_FILES:,} files"
            hint = "move other files out of it"
            raise TemplaterError(f"the chart is over the limit of {limit}", Origin(self.shown), hint)

    def _take_room(self, found: Mapping[str, bytes]) -> None:
        self._room.bytes -= sum(map(len, found.values()))
        self._room.files -= len(found)

    @abstractmethod
    def _read(self) -> Mapping[str, bytes]: ...

    @cached_property
    def files(self) -> Mapping[str, bytes]:
        """Every file, by its path from the chart."""
        return self._read()

    @cached_property
    def digest(self) -> str:
        """Changes when any file does."""
        return digest(part for entry in self.files.items() for part in entry)

    def shown_file(self, path: str) -> str:
        """A file's path as messages give it."""
        return posixpath.normpath(posixpath.join(self.shown, path))

    def text(self, path: str) -> str:
        """A file's text, which is empty if there is no such file."""
        return files.decode(self.files.get(path, b""), self.shown_file(path))

    @cached_property
    def own_files(self) -> Mapping[str, bytes]:
        """The files that belong to no subchart."""
        return {path: data for path, data in self.files.items() if not path.startswith("charts/")}

    @cached_property
    def subcharts(self) -> "list[Contents]":
        """The folders and archives in charts/."""
        folders: dict[str, dict[str, bytes]] = {}
        found: list[Contents] = []
        for path, data in self.files.items():
            if match := _SUBCHART.fullmatch(path):
                folders.setdefault(match[1], {})[match[2]] = data
            elif _PACKED_SUBCHART.fullmatch(path):
                found.append(Archive(data, self.shown_file(path), self._cache, self))
        return found + [_Subfolder(self, f"charts/{name}", held) for name, held in folders.items()]

    def subfolder(self, path: str) -> "Contents":
        """A chart that lies in a folder of this one."""
        below = {name[len(path) + 1 :]: data for name, data in self.files.items() if name.startswith(f"{path}/")}
        return _Subfolder(self, path, below)

    def metadata(self, key: str) -> Node:
        """A key of Chart.yaml, or None."""
        documents = read(self.text("Chart.yaml"), self.shown_file("Chart.yaml"), TEMPLATE, repeats=True)
        return dig(documents[0].root, [key]) if documents else None

    def family(self) -> "Iterator[Contents]":
        """This chart, and its subcharts at every depth."""
        yield self
        for subchart in self.subcharts:
            yield from subchart.family()

    @cached_property
    def traits(self) -> Traits:
        return self._traits()

    def _traits(self) -> Traits:
        own = Traits(
            is_ours=any(map(_JINJA_TEMPLATE.fullmatch, self.own_files))
            or bool(_BUILTIN_DEPENDENCY.search(self.files.get("Chart.yaml", b""))),
            has_templates=any(path.startswith("templates/") and "/." not in path for path in self.own_files),
            has_crds=any(_may_hold_a_crd(path, data) for path, data in self.own_files.items()),
        )
        return Traits(*map(any, zip(own, *(subchart.traits for subchart in self.subcharts), strict=True)))


def _may_hold_a_crd(path: str, data: bytes) -> bool:
    """Manuals and helpers mention the kind in passing, and manuals are half the bytes of many charts."""
    if path.endswith(".md") or b"CustomResourceDefinition" not in data:
        return False
    return re.search(rb"""kind["']?\s*:\s*["']?CustomResourceDefinition""", data) is not None


class _Subfolder(Contents):
    def __init__(self, parent: Contents, path: str, held: Mapping[str, bytes]) -> None:
        super().__init__(parent.shown_file(path), parent._cache, parent)
        self._held = held

    def _read(self) -> Mapping[str, bytes]:
        return self._held


class Folder(Contents):
    """Links are followed and dotfiles count, as Helm lets a template read both."""

    def __init__(self, path: str, cache: Cache = NO_CACHE, shown: str | None = None) -> None:
        super().__init__(shown or str(path), cache)
        self.path = os.path.abspath(path)

    def _read(self) -> Mapping[str, bytes]:
        found = {}
        size = 0
        for name, path in self._walk(self.path, "", frozenset()):
            found[name] = _file_content(path)
            size += len(found[name])
            self._refuse_past_room(size, len(found))
        self._take_room(found)
        return found

    def _walk(self, folder: str, prefix: str, above: frozenset[tuple[int, int]]) -> Iterator[tuple[str, str]]:
        try:
            status = os.stat(folder)
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            return
        if (identity := (status.st_dev, status.st_ino)) in above:
            return
        for entry in entries:
            if entry.is_symlink() and not os.path.exists(entry):
                continue
            if entry.is_file():
                yield prefix + entry.name, entry.path
            elif entry.is_dir() and entry.name != ".git":
                yield from self._walk(entry.path, f"{prefix}{entry.name}/", above | {identity})

    @contextmanager
    def on_disk(self) -> Iterator[str]:
        """A path that Helm can be given, for as long as the block lasts."""
        yield self.path


def _file_content(path: str) -> bytes:
    """A file that cannot be read may be one that the chart ignores. If it is needed, rendering says so."""
    try:
        with open(path, "rb", buffering=0) as stream:
            return stream.read(min(os.fstat(stream.fileno()).st_size, limits.CHART_BYTES) + 1)
    except OSError:
        return b"\0unreadable"


class Archive(Contents):
    """A .tgz with the chart in its one top folder."""

    def __init__(self, packed: bytes, shown: str, cache: Cache = NO_CACHE, parent: Contents | None = None) -> None:
        super().__init__(shown, cache, parent)
        self._packed = packed

    @cached_property
    def digest(self) -> str:
        return digest([self._packed])

    def _traits(self) -> Traits:
        key = digest(["traits", __version__, *Traits._fields, self.digest])
        if (known := self._cache.get(key)) is not None:
            return Traits(*map(bool, known))
        traits = super()._traits()
        self._cache.put(key, bytes(traits))
        return traits

    def _read(self) -> Mapping[str, bytes]:
        import gzip
        import io
        import tarfile
        import zlib

        found = {}
        try:
            with gzip.open(io.BytesIO(self._packed)) as stream:
                unpacked = stream.read(self._room.bytes + 1)
            self._refuse_past_room(len(unpacked), 0)
            size = end = 0
            # By default a name that is not UTF-8 becomes a string that cannot be written out.
            with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:", encoding="utf-8", errors="replace") as archive:
                for count, member in enumerate(archive, 1):
                    if member.size < 0:
                        raise tarfile.HeaderError  # tarfile would step back, and read the same entries for ever
                    end = archive.offset
                    size += member.size  # a sparse file is larger than its share of the archive
                    self._refuse_past_room(size, count)
                    if member.isdir():
                        continue
                    if not member.isfile() or member.name.startswith("/") or ".." in member.name.split("/"):
                        message = f"the archive's entry {member.name!r} is not a plain file inside the chart"
                        raise TemplaterError(message, Origin(self.shown), _PACK_AGAIN)
                    content = archive.extractfile(member)
                    found[posixpath.normpath(member.name)] = content.read() if content else b""
            if any(unpacked[end : end + tarfile.BLOCKSIZE]):
                raise tarfile.HeaderError  # tarfile takes a malformed header for the end, and would lose the rest
        except (OSError, EOFError, zlib.error, tarfile.TarError, *_OF_BAD_HEADERS):
            raise TemplaterError("this is not a chart's .tgz archive", Origin(self.shown), _PACK_AGAIN) from None
        self._take_room(found)
        if "Chart.yaml" in found:
            return found
        return {path.partition("/")[2]: data for path, data in found.items() if "/" in path}

    @contextmanager
    def on_disk(self) -> Iterator[str]:
        """A path that Helm can be given, for as long as the block lasts."""
        import tempfile

        with tempfile.NamedTemporaryFile(prefix="templater-", suffix=".tgz") as file:
            file.write(self._packed)
            file.flush()
            yield file.name
