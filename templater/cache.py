"""A private store of bytes by digest, which may lose anything at any time. Nothing in it is ever executed."""

import hashlib
import os
import stat
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress

_DAY = 24 * 60 * 60
_UNUSED_FOR = 30 * _DAY
_SWEPT = "swept"


def digest(parts: Iterable[bytes | str]) -> str:
    """Differs if any part does, or the boundaries between them."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()


class Cache:
    """Any number of processes may use one folder at once. With no folder, nothing is kept."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder

    def __bool__(self) -> bool:
        return self._folder is not None

    def get(self, key: str) -> bytes | None:
        """None if there is no such entry, or it is damaged."""
        if self._folder is None:
            return None
        path = os.path.join(self._folder, key)
        try:
            with open(path, "rb", buffering=0) as stream:
                checksum, content = stream.read(4), stream.readall()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)  # its age counts from its last use
        return content if checksum == _checksum(key, content) else None

    def put(self, key: str, content: bytes) -> None:
        """Keeps an entry whole or not at all."""
        if self._folder is None:
            return
        import tempfile

        with suppress(OSError):
            descriptor, staged = tempfile.mkstemp(dir=self._folder)
            with open(descriptor, "wb") as stream:
                stream.write(_checksum(key, content) + content)
            os.replace(staged, os.path.join(self._folder, key))


NO_CACHE = Cache(None)


def users_cache() -> Cache:
    """`$XDG_CACHE_HOME/templater`, if it is the user's own. What has long been unused is dropped."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    folder = os.path.join(home if os.path.isabs(home) else os.path.expanduser("~/.cache"), "templater")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.stat(folder)
        if status.st_uid != os.geteuid():
            return NO_CACHE
        if stat.S_IMODE(status.st_mode) & 0o077:
            os.chmod(folder, 0o700)
    except OSError:
        return NO_CACHE
    with suppress(OSError):
        _sweep(folder)
    return Cache(folder)


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(4)


def _sweep(folder: str) -> None:
    """Looks at every entry, so it runs once a day."""
    marker = os.path.join(folder, _SWEPT)
    now = time.time()
    if os.path.exists(marker) and now - os.stat(marker).st_mtime < _DAY:
        return
    for entry in os.scandir(folder):
        with suppress(OSError):
            if entry.name == _SWEPT or now - entry.stat().st_mtime > _UNUSED_FOR:
                os.unlink(entry.path)
    with open(marker, "wb"):
        pass
