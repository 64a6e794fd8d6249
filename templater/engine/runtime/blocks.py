"""Runs the statements of a file, macro, loop or branch, and notes the lines that a mistake passes through."""

from collections.abc import Callable, Sequence
from typing import Any

from templater.engine.runtime.context import Context, Variables
from templater.engine.runtime.skeleton import Piece
from templater.yamlio.nodes import Node

Step = tuple[int, Piece | None, Callable[..., Node] | None]
"""A line of the template, and either a piece with the `Expression` of any hole, or a `Statement`."""


class Traced(Exception):
    """A mistake on its way out of the templates."""

    def __init__(self, cause: Exception) -> None:
        self.cause = cause
        self.lines: list[tuple[Any, int | None]] = []
        """Each template and line that it has left, innermost first."""


def traced(error: Exception, template: object, line: int | None) -> Traced:
    """The error as it leaves a line of a template, or with no line the template as a whole."""
    trace = error if isinstance(error, Traced) else Traced(error)
    trace.lines.append((template, line))
    return trace


class Break(BaseException):
    """`{% break %}`. Like `Continue` it is no mistake, so it is no `Exception`."""


class Continue(BaseException):
    """`{% continue %}`."""


class Block:
    """Most renders take few of a chart's branches and macros, so each is compiled when it is first run."""

    __slots__ = ("_compile", "_steps", "_template")

    def __init__(self, template: object, compile_steps: Callable[[], Sequence[Step]]) -> None:
        self._template, self._compile = template, compile_steps
        self._steps: Sequence[Step] | None = None

    def run(self, variables: Variables, context: Context, output: list[Node]) -> None:
        """Adds each piece and the value of its hole to `output`."""
        if self._steps is None:
            self._steps = self._compile()
        for line, piece, function in self._steps:
            try:
                if function is None:
                    output += (piece, None)
                elif piece is not None:
                    output += (piece, function(variables, context))
                else:
                    function(variables, context, output)
            except Exception as error:
                raise traced(error, self._template, line) from None
