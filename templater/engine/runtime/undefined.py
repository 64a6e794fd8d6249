"""A name that nothing declares. Unlike an absent value (None), any use of it is an error."""

from typing import Any, NoReturn

from jinja2 import runtime
from jinja2.utils import missing

from templater.errors import TemplaterError
from templater.origins import USER, Origin
from templater.wording import nearest, suggest
from templater.yamlio.nodes import kind_of, origin, place

GLOBAL_NAMES = (
    "values",
    "release",
    "chart",
    "toolkit",
    "salt",
    "placement",
    "fail",
    "nearest",
    "warn_unused",
    "file",
    "files",
    "text",
)


class Misfit(TemplaterError):
    """A template cannot use a value. Which of the two is at fault depends on whose template it is."""

    def __init__(self, message: str, at: Origin | None, hint: str | None, *values: Any) -> None:
        super().__init__(message, at, hint)
        self.typed_at = next((typed for typed in map(origin, values) if typed and typed.rank == USER), None)


class Undefined(runtime.Undefined):
    """Reports the place where the name was read, even if it is used somewhere else."""

    __slots__ = ("_at", "_owner")

    def __init__(self, *args: Any, owner: str | None = None, at: Origin | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._owner, self._at = owner, at

    def _fail_with_undefined_error(self, *_: Any, **__: Any) -> NoReturn:
        raise self._error()

    def _error(self) -> TemplaterError:
        name, parent = str(self._undefined_name), self._undefined_obj
        if self._undefined_hint:
            return TemplaterError(self._undefined_hint, self._at, "check the call against the macro's definition")
        if parent is missing:
            return TemplaterError(f"{name} is not defined", self._at, _hint_for_name(name))
        typed = place(parent)
        is_index = name.lstrip("-").isdecimal()
        if typed and typed.rank == USER and not isinstance(parent, dict) and not is_index:
            message = f"{self._owner or 'this value'} is {kind_of(parent)}, but the chart expects a map"
            return TemplaterError(message, typed, f"write its keys below it; the template reads {name}")
        path = f"{self._owner}.{name}" if self._owner else name
        return Misfit(f"{path} is not defined", self._at, _hint_for_key(name, parent, self._owner), parent)


def _hint_for_name(name: str) -> str:
    if match := nearest(name, GLOBAL_NAMES):
        return f"did you mean {match}?"
    return f"a value is values.{name}; an imported macro is ALIAS.{name}"


def _hint_for_key(name: str, parent: Any, owner: str | None) -> str:
    """What to try when `parent`, which the template calls `owner`, has no such key."""
    is_map = isinstance(parent, dict)
    known = [*parent, *sorted(getattr(parent, "nulled", ()))] if is_map else []
    prefix = f"{owner}." if owner else ""
    if is_map and name in ("items", "keys", "values"):
        return f"without brackets this is a key; the method is {prefix}{name}()"
    if dashed := next((key for key in known if key.startswith(f"{name}-")), None):
        return f'write {owner or "map"}["{dashed}"]'
    if match := nearest(name, known):
        return f"did you mean {prefix}{match}?"
    if is_map and prefix.startswith("values."):
        return "declare it in the chart's values.yaml, or ask with `| default(…)`"
    optional = "ask for an optional key with `.get()`"
    choices = suggest(name, known)
    return f"{choices}; {optional}" if choices else optional


for _method in (
    "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod pow rpow pos neg call getitem "
    "lt le gt ge eq ne int float str len iter bool hash contains"
).split():
    setattr(Undefined, f"__{_method}__", Undefined._fail_with_undefined_error)


def defined(value: Any, used_at: Origin | None = None) -> Any:
    """The value itself, unless it is undefined, which is an error."""
    if type(value) is Undefined:
        value._at = value._at or used_at
        value._fail_with_undefined_error()
    return value
