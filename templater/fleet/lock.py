"""Builds of one fleet take turns."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from templater.errors import TemplaterError
from templater.origins import Origin


@contextmanager
def locked(fleet_file: str, *, writing: bool, on_wait: Callable[[], None]) -> Iterator[None]:
    """Waits for other builds of a fleet. The lock is on its folder, and the system frees it when its holder dies."""
    try:
        descriptor = os.open(os.path.dirname(fleet_file) or ".", os.O_RDONLY)
    except OSError as error:
        message = f"cannot open its folder: {error.strerror}"
        raise TemplaterError(message, Origin(fleet_file), "check the path") from None
    kind = fcntl.LOCK_EX if writing else fcntl.LOCK_SH
    try:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, kind)
        yield
    finally:
        os.close(descriptor)
