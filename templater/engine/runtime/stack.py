"""Python's usual limit on frames would stop a macro that calls itself after some eighty calls."""

import sys
from threading import Lock

from templater import limits


class _DeepStack:
    """The limit is the whole process's, so it is raised while any thread renders, and then put back."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._renders = 0
        self._usual = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._renders:
                self._usual = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._usual, limits.RENDER_FRAMES))
            self._renders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._renders -= 1
            if not self._renders:
                sys.setrecursionlimit(self._usual)


DEEP_STACK = _DeepStack()
