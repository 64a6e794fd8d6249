"""Spares the command work that libraries do when they are imported, and that most runs never need.

This changes the whole process, so only the command does it, and never the Python API.
"""

import importlib.util
import re
import sys
from types import FrameType, ModuleType
from typing import Any

_compile_now = re.compile
# email.utils, inspect and urllib.parse import these for functions that our libraries never call.
_SELDOM_USED = ("calendar", "ipaddress", "socket", "tokenize")


def spare_start_up() -> None:
    """Call it before any library is imported."""
    re.compile = _compile_when_needed
    _skip_jinja_front()
    for name in _SELDOM_USED:
        sys.modules.setdefault(name, _LazyModule(name))


class _LazyModule(ModuleType):
    """Stands for a module until something in it is used. In 3.11, importlib's `LazyLoader` loads on `import`."""

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


class _LazyPattern:
    """Stands for a regular expression, and compiles it when it is first used."""

    # `re.sub(pattern, …)` and its like take whatever `isinstance` calls a pattern.
    __class__ = re.Pattern  # type: ignore[assignment]

    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(_compile_now(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def _compile_when_needed(pattern: Any, flags: int = 0) -> Any:
    """The patterns that modules compile on import, and no render uses, would take an eighth of its time."""
    # Later on, a caller may be compiling a pattern to learn whether it is valid.
    return _LazyPattern(pattern, flags) if _is_importing() else _compile_now(pattern, flags)


def _is_importing() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") != "importlib._bootstrap":
        frame = frame.f_back
    return frame is not None


def _skip_jinja_front() -> None:
    """Leaves `jinja2/__init__.py` unrun, so our imports must name Jinja's modules.

    It only gathers names, among them those of loaders and caches, which bring in pickle and tempfile.
    """
    spec = importlib.util.find_spec("jinja2")
    assert spec
    sys.modules.setdefault("jinja2", importlib.util.module_from_spec(spec))
