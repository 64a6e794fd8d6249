"""Turns whatever a running template raises into a mistake at the template's own line."""

import re
from typing import NamedTuple

from templater.engine.chart_files import LIBRARY_PREFIX
from templater.engine.compiler.template import Template
from templater.engine.runtime.blocks import Traced
from templater.engine.runtime.undefined import Misfit
from templater.errors import TemplaterError
from templater.origins import BUILTIN_PREFIX, TEMPLATE, Origin

_TYPE_NAMES = {
    "an absent value": "NoneType",
    "a string": "Text|str",
    "a number": "Integer|Real|int|float",
    "a boolean": "Flag|bool",
    "a map": "Map|dict",
    "a list": "Seq|list|tuple",
    "a macro": "function",
}
# Python's name for a lambda or a nested function, such as `define.<locals>.macro()`, means nothing in a template.
_INNER_FUNCTION = r"^[\w.]*<[\w.<>]+\(\)"


class _Call(NamedTuple):
    template: Template
    line: int | None


def explain(error: Exception, running: Template) -> TemplaterError:
    """The error as the user should see it. A fault inside a macro library is the caller's, so it is named there."""
    trace = error if isinstance(error, Traced) else Traced(error)
    calls = [_Call(running, None), *(_Call(*line) for line in reversed(trace.lines))]
    return _with_callers(_explained(trace.cause, calls), calls)


def _with_callers(error: TemplaterError, calls: list[_Call]) -> TemplaterError:
    """Adds the lines that led into a macro's file, as one macro serves many callers."""
    lines = {call.template.file: call.line for call in calls}
    entered = list(lines)[:-1]
    places = [str(Origin(file, lines[file])) for file in reversed(entered) if not file.startswith(BUILTIN_PREFIX)]
    callers = [place for place in places if place != str(error.at) and place not in (error.hint or "")]
    if not callers:
        return error
    hint = "; ".join(filter(None, (error.hint, f"called from {', from '.join(callers)}")))
    return TemplaterError(error.message, error.at, hint.replace("?; called", "? Called"))


def _explained(error: Exception, calls: list[_Call]) -> TemplaterError:
    caller = next(call for call in reversed(calls) if not call.template.file.startswith(LIBRARY_PREFIX))
    if not isinstance(error, TemplaterError):
        message, hint = _describe(error)
        return caller.template.error(message, caller.line, hint)
    raised_in_built_in = calls[-1].template.file.startswith(BUILTIN_PREFIX)
    if isinstance(error, Misfit) and error.typed_at and raised_in_built_in:
        hint = "compare this with the form in the chart's or macro's comments"
        return TemplaterError(error.message, error.typed_at, hint)
    return _placed(error, caller)


def _placed(error: TemplaterError, caller: _Call) -> TemplaterError:
    """The error at a place that the user can edit: its own if it has one, else the caller's line."""
    template, at = caller.template, error.at
    if at is None or at.file.startswith(LIBRARY_PREFIX):
        return template.error(error.message, caller.line, error.hint)
    if at.file == template.file and at.rank == TEMPLATE:
        return template.error(error.message, at.line, error.hint)
    if error.hint or at.rank == TEMPLATE:
        return error
    return TemplaterError(error.message, at, f"the template that refuses it is {Origin(template.file, caller.line)}")


def _describe(error: Exception) -> tuple[str, str]:
    """A message and a hint for one of Python's own errors, in the language's words and without any value."""
    if isinstance(error, RecursionError):
        return "macros call each other too deeply", "give the recursion a case that ends it"
    if isinstance(error, MemoryError | OverflowError):
        return "a result is too large", "check the numbers in this expression"
    message = str(error)
    if isinstance(error, TypeError | AttributeError):
        message = re.sub(_INNER_FUNCTION, "the function", message).replace("function missing", "function lacks")
        for words, names in _TYPE_NAMES.items():
            message = re.sub(rf"""['"](?:{names})['"](?: object)?""", words, message)
    elif type(error).__module__ == "builtins":
        # Python quotes the offending value, which may be a password.
        message = f"{type(error).__name__}: " + re.sub(r"""(?s)(['"]).*\1""", "the value", message)
    return message, "check the types of the values in this expression"
