"""Changes the rendered tree on disk, wholly or not at all. Files that are not ours are never touched."""

import errno
import itertools
import os
import posixpath
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress

from templater.fleet.layout import Files, by_folder, environment_of, folder_of, steps_to
from templater.fleet.tree import STAGING, Changes, Tree, tree_errors
from templater.workers import parallel_map, worker_count

_FOLDERS_WORTH_A_WORKER = 100


def match_case(tree: Tree, wanted: Iterable[str]) -> bool:
    """Renames what differs from a wanted path only by case, and says whether the tree must be read again.

    On a disk that ignores case, adding `web/a.yaml` and removing `Web/a.yaml` would leave no file.
    """
    present = {*tree.folders, *tree.files}
    by_lower = {path.lower(): path for path in present}
    steps = dict.fromkeys(step for path in wanted for step in steps_to(path))
    respelt = {step: by_lower[step.lower()] for step in steps if step not in present and step.lower() in by_lower}
    with tree_errors("write", tree.root):
        for step, old in respelt.items():
            # A folder comes before what it holds, so the old name already lies under the new parent.
            old_name = posixpath.join(posixpath.dirname(step), posixpath.basename(old))
            os.rename(os.path.join(tree.root, old_name), os.path.join(tree.root, step))
    return bool(respelt)


def write_changes(tree: Tree, changes: Changes, jobs: int | None) -> None:
    """No file is replaced or removed until all new content is on the disk, so a full disk changes nothing.

    Each file is written under a name without an extension and then renamed, so no tool can read half of one.
    """
    with tree_errors("write", tree.root):
        _remove_staging(_staging_beside(tree.root))
        if changes.added and not os.path.lexists(tree.root):
            _write_first_tree(tree.root, by_folder(changes.added), jobs)
        elif changes.total or tree.interrupted:
            _Writer(tree, changes).write(jobs)


def _staging_beside(root: str) -> str:
    parent, name = os.path.split(os.path.abspath(root))
    return os.path.join(parent, f".{name}{STAGING}")


def _write_first_tree(root: str, folders: dict[str, Files], jobs: int | None) -> None:
    """No tool reads a tree that is not there yet, so it is written beside its place, and takes one rename in all."""
    staging = _staging_beside(root)

    def write_folder(folder: str) -> None:
        os.mkdir(f"{staging}/{folder}")
        for path, content in folders[folder].items():
            _create(f"{staging}/{path}", content, mode=None)

    try:
        for environment in set(map(environment_of, folders)):
            os.makedirs(f"{staging}/{environment}")
        parallel_map(write_folder, list(folders), worker_count(len(folders), _FOLDERS_WORTH_A_WORKER, jobs))
        os.rename(staging, root)
    finally:
        _remove_staging(staging)


class _Writer:
    def __init__(self, tree: Tree, changes: Changes) -> None:
        self._tree = tree
        self._changes = changes
        self._folders = by_folder(changes.added | changes.changed)
        self._staging = os.path.join(tree.root, STAGING)
        self._numbers = itertools.count()
        self._modes = {
            path: stat.S_IMODE(os.lstat(self._full(path)).st_mode) for path in (*changes.changed, *changes.removed)
        }

    def _full(self, path: str) -> str:
        return f"{self._tree.root}/{path}"

    def write(self, jobs: int | None) -> None:
        self._refuse_read_only_folders()
        lost: list[str] = []
        try:
            for staged, path in self._stage(jobs):
                os.replace(staged, self._full(path))
                lost.append(path)
            for path in self._changes.removed:
                os.unlink(self._full(path))
                lost.append(path)
        except BaseException:
            self._undo(lost)
            raise
        emptied = set(map(folder_of, self._changes.removed))
        self._prune(emptied | self._tree.folders if self._tree.interrupted else emptied)
        _remove_staging(self._staging)

    def _refuse_read_only_folders(self) -> None:
        for folder in set(map(folder_of, (*self._changes.changed, *self._changes.removed))):
            if not os.access(self._full(folder), os.W_OK | os.X_OK):
                raise PermissionError(errno.EACCES, f"the folder {folder} is read-only")

    def _stage(self, jobs: int | None) -> list[tuple[str, str]]:
        """Puts the new files in place, and returns where the content of each changed one waits."""
        _remove_staging(self._staging)
        os.mkdir(self._staging)
        for environment in set(map(environment_of, self._folders)) - self._tree.folders:
            os.mkdir(self._full(environment))
        workers = worker_count(len(self._folders), _FOLDERS_WORTH_A_WORKER, jobs)
        batches = parallel_map(lambda entry: self._stage_folder(*entry), list(self._folders.items()), workers)
        return [replacement for batch in batches for replacement in batch]

    def _stage_folder(self, folder: str, contents: Files) -> list[tuple[str, str]]:
        # Creating a file locks its folder, so each process has its own.
        own = f"{self._staging}/{os.getpid()}"
        if not os.path.isdir(own):
            os.mkdir(own)
        if folder not in self._tree.folders:
            os.mkdir(self._full(folder))
        waiting = []
        for path, content in contents.items():
            staged = f"{own}/{next(self._numbers)}"
            _create(staged, content, self._modes.get(path))
            if path in self._changes.added:
                os.rename(staged, self._full(path))
            else:
                waiting.append((staged, path))
        return waiting

    def _undo(self, lost: list[str]) -> None:
        """`lost` has the files that were already replaced or removed."""
        for path in self._changes.added:
            with suppress(OSError):
                os.unlink(self._full(path))
        for number, path in enumerate(lost):
            staged = f"{self._staging}/old-{number}"
            _create(staged, self._tree.files[path], self._modes[path])
            os.replace(staged, self._full(path))
        _remove_staging(self._staging)
        self._prune(self._folders.keys() - self._tree.folders)

    def _prune(self, folders: Collection[str]) -> None:
        for folder in (*folders, *set(map(environment_of, folders))):
            _remove_if_empty(self._full(folder))


def _create(path: str, content: bytes, mode: int | None) -> None:
    # `open` would double the system calls, which are most of the time that writing a tree takes.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else mode)
    try:
        if mode is not None:
            os.fchmod(descriptor, mode)  # the umask may have taken bits away
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)


def _remove_staging(path: str) -> None:
    if os.path.islink(path) or os.path.isfile(path):
        os.unlink(path)
    elif os.path.isdir(path):
        import shutil

        shutil.rmtree(path)


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)
