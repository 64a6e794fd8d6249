"""Spares the command work that libraries do when they are imported, and that most runs never need.

This changes the whole process, so only the command does it, and never the Python API.
"""

import importlib.util
import re
import sys
from types import ModuleType
from typing import Any

_IN_A_FUNCTION = 0x1  # inspect.CO_OPTIMIZED, which the code of a module or a class body lacks
_compile_now = re.compile
# urllib.parse and email.utils, which Jinja and jsonschema-rs load, import these for functions that they never call.
_SELDOM_USED = ("calendar", "ipaddress", "socket")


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
    # A function may be compiling a pattern to learn whether it is valid.
    is_needed = sys._getframe(1).f_code.co_flags & _IN_A_FUNCTION
    return _compile_now(pattern, flags) if is_needed else _LazyPattern(pattern, flags)


def _skip_jinja_front() -> None:
    """Leaves `jinja2/__init__.py` unrun, so our imports must name Jinja's modules.

    It only gathers names, among them those of loaders and caches, which bring in pickle and tempfile.
    """
    spec = importlib.util.find_spec("jinja2")
    assert spec
    sys.modules.setdefault("jinja2", importlib.util.module_from_spec(spec))
