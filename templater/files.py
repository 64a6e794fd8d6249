"""Reading users' files."""

import json
import os
import stat
import sys
from collections.abc import Iterator

from templater import limits
from templater.errors import TemplaterError
from templater.limits import MIB
from templater.origins import Origin
from templater.wording import nearest

STDIN = "-"


def shown(path: str) -> str:
    """The name of an input in messages."""
    return "<stdin>" if path == STDIN else str(path)


def read_bytes(path: str) -> bytes:
    """The content of a file, or of standard input for `-`. A path that knows its origin is blamed there."""
    try:
        # `open` would add a system call and an object to each of a fleet's thousands of small files.
        descriptor = os.dup(sys.stdin.fileno()) if path == STDIN else os.open(path, os.O_RDONLY)
        try:
            status = os.fstat(descriptor)
            size = status.st_size if stat.S_ISREG(status.st_mode) else 0  # macOS gives what a pipe holds so far
            chunks, total = [], 0
            # A pipe or a device does not know its size, so the limit is also held while reading.
            while max(size, total) <= limits.FILE_BYTES and (chunk := os.read(descriptor, size + 1 if size else MIB)):
                chunks.append(chunk)
                total += len(chunk)
                if total == size:  # a byte more was asked for
                    break
        finally:
            os.close(descriptor)
    except (OSError, ValueError) as error:
        if path == STDIN:
            hint = "pipe the input in, or name a file"
            raise TemplaterError("standard input is closed or unreadable", Origin(shown(path)), hint) from None
        reason = error.strerror if isinstance(error, OSError) else "not a file name"
        named_at = getattr(path, "at", None)
        message = f"cannot read {path if named_at else 'this file'}: {reason}"
        raise TemplaterError(message, named_at or Origin(shown(path)), similar_file(path) or "check the path") from None
    if max(size, total) > limits.FILE_BYTES:
        message = f"the file is over the limit of {limits.FILE_BYTES // MIB} MiB"
        raise TemplaterError(message, Origin(shown(path)), "split it into smaller files")
    return b"".join(chunks)


def decode(data: bytes, name: str) -> str:
    """Text from UTF-8, or from UTF-16 as PowerShell writes it. Line ends are left as they are."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        at = Origin(name, data.count(b"\n", 0, error.start) + 1)
        raise TemplaterError("this is not UTF-8 text", at, "save the file as UTF-8") from None


def read_text(path: str) -> str:
    return decode(read_bytes(path), shown(path))


def names_in(folder: str) -> list[str]:
    """What a folder holds, in order, to look for what a user meant. Nothing if it cannot be listed."""
    try:
        return sorted(os.listdir(folder or "."))
    except (OSError, ValueError):
        return []


def similar_file(path: str) -> str | None:
    """A hint for a path that could not be opened."""
    folder, name = os.path.split(path)
    match = nearest(name, names_in(folder))
    return f"did you mean {os.path.join(folder, match)}?" if match and match != name else None


def walk(folder: str) -> Iterator[str]:
    """The files below a folder in name order, without dotfiles. A folder reached twice through links counts once."""
    seen = set()

    def visit(here: str) -> Iterator[str]:
        try:
            status = os.stat(here)
            entries = sorted(os.scandir(here), key=lambda entry: entry.name)
        except OSError as error:
            raise TemplaterError(f"cannot read this folder: {error.strerror}", Origin(here), "check the path") from None
        if (identity := (status.st_dev, status.st_ino)) in seen:
            return
        seen.add(identity)
        for entry in entries:
            if not entry.name.startswith("."):
                is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # only a link needs a stat
                yield from visit(entry.path) if is_folder else (entry.path,)

    return (path.removeprefix("./") for path in visit(folder))


def inside(path: str, folder: str) -> bool:
    """Whether `path` lies in `folder` once links and `..` are followed."""
    return (os.path.realpath(path) + os.sep).startswith(os.path.join(os.path.realpath(folder), ""))
