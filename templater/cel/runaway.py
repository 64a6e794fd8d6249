"""The library counts loop turns, but not the size of what they make. So what could blow up runs in a child process."""

import faulthandler
import os
import pickle
import resource
import signal
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from templater import limits
from templater.cel.errors import ODD_VALUE, CannotRun, CelError
from templater.cel.functions import Function
from templater.cel.rewrites import OF_COMPARABLE_ITEMS
from templater.cel.tokens import BEFORE_A_VALUE, CLOSERS, OPENERS, makes_optionals

_BINDERS = frozenset(
    "all bind exists existsOne exists_one filter map optFlatMap optMap sortBy "
    "transformList transformMap transformMapEntry".split()
)
_HARMLESS_GROWTH = 1000
_GROWTH_OF_CALL = {"replace": 10, "join": 10, "format": 4, "range": _HARMLESS_GROWTH}


def may_blow_up(tokens: Sequence[str]) -> bool:
    """Whether it could make something a thousand times the size of its input.

    A value can be doubled again only once it has a name, and grows most if the joins are spread evenly over the names.
    """
    calls = [name for name, following in pairwise(tokens) if following == "("]
    names = sum(call in _BINDERS for call in calls)
    growth = (1 + _joins(tokens) / names) ** min(names, limits.CEL_DEPTH) if names else 1.0
    for call in calls:
        growth *= _GROWTH_OF_CALL.get(call, 1)
    return growth >= _HARMLESS_GROWTH


def may_crash(tokens: Sequence[str], offered: Iterable[Function]) -> bool:
    """Whether a rewritten expression could hand Python a value on which the library crashes.

    One is an optional in a map or list. The other is a string that is not UTF-8, which `format` can make of bytes.
    """
    calls = {name for name, following in pairwise(tokens) if following == "("}
    called = [function for function in offered if function.name.rpartition(".")[2] in calls]
    makes_maps = any(token == "{" and following != "}" for token, following in pairwise(tokens))
    if "format" in calls and (called or makes_maps):
        return True
    # The rewrite keeps optionals from those that compare their items.
    exposed = [function for function in called if function.name not in OF_COMPARABLE_ITEMS]
    takes_lists = any(function.takes(list) for function in exposed)
    takes_maps = takes_lists or any(function.takes(dict) for function in exposed)
    return ((takes_maps and makes_maps) or (takes_lists and _makes_lists(tokens))) and makes_optionals(tokens)


def _makes_lists(tokens: Sequence[str]) -> bool:
    """Whether it fills a list itself, with a literal or a macro. Those of its input hold no optionals."""
    has_literal = any(token == "[" and before in BEFORE_A_VALUE for before, token in pairwise(["(", *tokens]))
    return has_literal or "map" in tokens or "transformList" in tokens


def _joins(tokens: Sequence[str]) -> int:
    """Each `+`, and each further item of a list or map that is not a constant."""
    count, brackets = 0, ["("]
    for token, following in pairwise(tokens):
        if token in OPENERS:
            brackets.append(token)
        elif token in CLOSERS and len(brackets) > 1:
            brackets.pop()
        elif token == "+" or (token == "," and brackets[-1] != "("):
            count += token == "+" or brackets[-1] == "{" or following[0] not in "'\"0123456789"
    return count


def confined(evaluate: Callable[[], Any]) -> Any:
    """What `evaluate` gives or raises, worked out within the limits on time and memory."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            _answer(evaluate, writing)
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGSEGV:
        raise CannotRun(ODD_VALUE)
    if status:
        raise CannotRun(f"needs over {limits.CEL_SECONDS} seconds or {limits.CEL_BYTES // limits.MIB} MiB")
    if isinstance(result := pickle.loads(answer), CelError):
        raise result
    return result


def _answer(evaluate: Callable[[], Any], descriptor: int) -> None:
    # The library may print as it dies.
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_CPU, limits.CEL_SECONDS)
    _lower(resource.RLIMIT_DATA, limits.CEL_BYTES)
    try:
        result = evaluate()
    except CelError as error:
        result = error
    with open(descriptor, "wb") as pipe:
        pickle.dump(result, pipe)


def _lower(which: int, limit: int) -> None:
    present = resource.getrlimit(which)[0]
    if present == resource.RLIM_INFINITY or limit < present:
        resource.setrlimit(which, (limit, limit))
