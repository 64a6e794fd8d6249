"""The rendered tree on disk. Links inside it are never followed, and files that are not ours are never touched."""

import fcntl
import itertools
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from templater import files, limits
from templater.errors import TemplaterError
from templater.findings import found
from templater.fleet.layout import Files, by_folder, folder_of, ours
from templater.origins import Origin
from templater.workers import parallel_map, worker_count

_STAGING = ".templater-staging"
_FOLDERS_WORTH_A_WORKER = 100


class Changes(NamedTuple):
    """What turns one tree into another."""

    added: Files
    changed: Files
    removed: list[str]

    @property
    def total(self) -> int:
        return len(self.added) + len(self.changed) + len(self.removed)


def changes_between(old: Files, new: Files) -> Changes:
    added = {path: content for path, content in new.items() if path not in old}
    changed = {path: content for path, content in new.items() if old.get(path, content) != content}
    return Changes(added, changed, [path for path in old if path not in new])


@contextmanager
def locked(fleet_file: str, *, writing: bool) -> Iterator[None]:
    """Waits for other builds of a fleet. The lock is on its folder, and the system frees it when its holder dies."""
    try:
        descriptor = os.open(os.path.dirname(fleet_file) or ".", os.O_RDONLY)
    except OSError as error:
        raise TemplaterError(
            f"cannot open its folder: {error.strerror}", Origin(fleet_file), "check the path"
        ) from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if writing else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


class Tree:
    """Our files below one output folder, and what else lies among them."""

    def __init__(self, root: str, environments: Collection[str] | None) -> None:
        """Reads the given environments, or all."""
        self.root = root
        self.files: Files = {}
        self._folders: set[str] = set()
        self._foreign: set[str] = set()
        self._staging = os.path.join(root, _STAGING)
        self._numbers = itertools.count()
        self.interrupted = os.path.lexists(self._staging)
        with self._as_users_error("read"):
            if os.path.lexists(root):
                self._read("", environments)

    def _read(self, prefix: str, only: Collection[str] | None = None) -> None:
        for entry in sorted(os.scandir(os.path.join(self.root, prefix)), key=lambda entry: entry.name):
            path, holds_files = prefix + entry.name, prefix.count("/") == 2
            if entry.name.startswith(".") or (only is not None and entry.name not in only):
                continue
            if not holds_files and entry.is_dir(follow_symlinks=False):
                self._folders.add(path)
                self._read(f"{path}/")
            elif holds_files and (content := self._own_content(entry, path)) is not None:
                self.files[path] = content
            else:
                self._foreign.add(path.lower())

    @staticmethod
    def _own_content(entry: os.DirEntry[str], path: str) -> bytes | None:
        if (
            not (path.endswith(".yaml") and entry.is_file(follow_symlinks=False))
            or entry.stat().st_size > limits.FILE_BYTES
        ):
            return None
        return ours(path, files.read_bytes(entry.path))

    def refuse_obstacles(self, changes: Changes) -> None:
        """Raises if something that is not ours lies where a new file, or its folder, must go."""
        if not self._foreign:
            return
        needed = dict.fromkeys(
            step for path in changes.added for step in (_environment_of(path), folder_of(path), path)
        )
        taken = [os.path.join(self.root, step) for step in needed if step.lower() in self._foreign]
        if obstacles := list(filter(os.path.lexists, taken)):
            message = "this is in the way, and templater did not write it"
            hint = "move it away, or remove it"
            findings = [found("fleet/not-ours", message, at=Origin(path), hint=hint) for path in obstacles]
            raise TemplaterError(
                "the build would overwrite a file or write through a link", Origin(self.root), findings=findings
            )

    def apply(self, changes: Changes) -> None:
        """No file is replaced or removed until all new content is on the disk, so a full disk changes nothing.

        Each file is written under a name without an extension and then renamed, so no tool can read half of one.
        """
        if not (changes.total or self.interrupted):
            return
        with self._as_users_error("write"):
            for staged, path in self._stage(changes):
                os.replace(staged, os.path.join(self.root, path))
            for path in changes.removed:
                os.unlink(os.path.join(self.root, path))
            emptied = set(map(folder_of, changes.removed))
            self._prune(emptied | self._folders if self.interrupted else emptied)
            self._clear_staging()

    def _stage(self, changes: Changes) -> list[tuple[str, str]]:
        """Puts the new files in place, and returns where the content of each changed one waits. All or nothing."""
        folders = by_folder(changes.added | changes.changed)
        existed = os.path.lexists(self.root)
        try:
            self._clear_staging()
            os.makedirs(self._staging)
            for environment in set(map(_environment_of, folders)) - self._folders:
                os.mkdir(os.path.join(self.root, environment))
            workers = worker_count(len(folders), _FOLDERS_WORTH_A_WORKER)
            batches = parallel_map(lambda folder: self._write(folder, folders[folder]), list(folders), workers)
        except BaseException:
            for path in changes.added:
                with suppress(OSError):
                    os.unlink(os.path.join(self.root, path))
            self._clear_staging()
            self._prune(folders.keys() - self._folders)
            if not existed:
                _remove_if_empty(self.root)
            raise
        return [replacement for batch in batches for replacement in batch]

    def _write(self, folder: str, contents: Files) -> list[tuple[str, str]]:
        # Creating a file locks its folder, so each process has its own.
        own = f"{self._staging}/{os.getpid()}"
        if not os.path.isdir(own):
            os.mkdir(own)
        if folder not in self._folders:
            os.mkdir(f"{self.root}/{folder}")
        waiting = []
        for path, content in contents.items():
            staged = f"{own}/{next(self._numbers)}"
            _create(staged, content)
            if path in self.files:
                waiting.append((staged, path))
            else:
                os.rename(staged, f"{self.root}/{path}")
        return waiting

    def _clear_staging(self) -> None:
        if os.path.islink(self._staging) or os.path.isfile(self._staging):
            os.unlink(self._staging)
        elif os.path.isdir(self._staging):
            shutil.rmtree(self._staging)

    def _prune(self, folders: Collection[str]) -> None:
        for folder in (*folders, *set(map(_environment_of, folders))):
            _remove_if_empty(os.path.join(self.root, folder))

    @contextmanager
    def _as_users_error(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            hint = "check the free space and the permissions there, and build again"
            raise TemplaterError(
                f"cannot {verb} the rendered tree: {error.strerror}", Origin(self.root), hint
            ) from None


def _environment_of(path: str) -> str:
    return path.partition("/")[0]


def _create(path: str, content: bytes) -> None:
    # `open` would double the system calls, which are most of the time that writing a tree takes.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    try:
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)
