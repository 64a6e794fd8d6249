"""Spares the command work that libraries do when they are imported, and that most runs never need.

This changes the whole process, so only the command does it, and never the Python API.
"""

import importlib.util
import re
import sys
import threading
from types import FrameType, ModuleType
from typing import Any

_compile_now = re.compile
# On import, the first module of each pair takes a function or class from the second, which it then seldom calls.
_TAKEN_EARLY = {
    ("click.types", "uuid"),
    ("email.utils", "email.charset"),  # jsonschema-rs reads a date with it
    ("jinja2.utils", "random"),
    ("jinja2.utils", "urllib.parse"),
}
_SELDOM_USED = {"calendar", "hashlib", "ipaddress", "linecache", "socket", "tokenize", "zlib"}
_LOADING = threading.Lock()


def spare_start_up() -> None:
    """Call it before any library is imported."""
    re.compile = _compile_when_needed
    _skip_jinja_front()
    for name in (_SELDOM_USED | {taken for _, taken in _TAKEN_EARLY}) - sys.modules.keys():
        sys.modules[name] = _LazyModule(name)
        if "." in name:
            package, _, module = name.rpartition(".")
            setattr(importlib.import_module(package), module, sys.modules[name])


class _LazyModule(ModuleType):
    """Stands for a module until something in it is used. In 3.11, importlib's `LazyLoader` loads on `import`."""

    def __getattr__(self, name: str) -> Any:
        if name == "__path__":  # `from … import` asks whether it is a package
            raise AttributeError(name)
        asker = sys._getframe(1)
        if asker.f_code.co_name == "<module>" and (asker.f_globals.get("__name__"), self.__name__) in _TAKEN_EARLY:
            return lambda *args, **kwargs: self._loaded(name)(*args, **kwargs)
        return self._loaded(name)

    def _loaded(self, name: str) -> Any:
        with _LOADING:
            if sys.modules.get(self.__name__) is self:
                del sys.modules[self.__name__]
        value = getattr(importlib.import_module(self.__name__), name)
        setattr(self, name, value)
        return value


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
