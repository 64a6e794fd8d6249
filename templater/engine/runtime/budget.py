"""Stops a render that runs away."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from templater import limits
from templater.errors import TemplaterError
from templater.yamlio.convert import too_large

SMALL = 256
"""Values up to this size are not counted: the limit on steps bounds their sum."""


class _Spent:
    steps = 0
    size = 0


_SPENT: ContextVar[_Spent] = ContextVar("spent")


@contextmanager
def fresh_budget() -> Iterator[None]:
    """Counts steps and sizes from zero, for one release. Inside another, as for a subchart, the count goes on."""
    token = _SPENT.set(_SPENT.get(_Spent()))
    try:
        yield
    finally:
        _SPENT.reset(token)


def spend_steps(count: int) -> None:
    """Accounts for loop turns or macro calls, and fails once the release is over its limit."""
    spent = _SPENT.get()
    spent.steps += count
    if spent.steps > limits.RENDER_STEPS:
        raise TemplaterError(
            f"the release is over the limit of {limits.RENDER_STEPS:,} loop turns and macro calls",
            hint=f"look for a loop or a macro that repeats too much; output is limited to "
            f"{limits.OUTPUT_BYTES // limits.MIB} MiB",
        )


def spend_size(size: int) -> None:
    """Accounts for a string of `size` characters, or a list of that many bytes, before it is made."""
    if size > SMALL:
        spent = _SPENT.get()
        spent.size += size
        if size > limits.OUTPUT_BYTES or spent.size > limits.RENDER_TEXT_BYTES:
            raise too_large()
