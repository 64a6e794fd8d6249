"""How many replicas a domain of a PlacementPolicy takes."""

import re
from functools import cache
from typing import Any

from templater.errors import TemplaterError
from templater.kube.manifest import Data
from templater.yamlio.convert import plain
from templater.yamlio.shape import ConfigField


class Quota:
    """A domain's `replicas`: a number, nothing or -1 for the rest, or CEL over the workload."""

    def __init__(self, field: ConfigField) -> None:
        self._field, self._source = field, field.text().strip()
        self._program = None
        if not re.fullmatch(r"(-1|[0-9]{1,10})?", self._source):
            self._program = self._compile()

    def _compile(self) -> Any:
        from celpy.celparser import CELParseError

        try:
            return _environment().program(_environment().compile(self._source))
        except (CELParseError, RecursionError):
            raise self._error("is not valid CEL") from None

    def _error(self, problem: str) -> TemplaterError:
        return self._field.error(
            problem, 'write a number, "" for all remaining pods, or CEL such as obj.spec.replicas/2+1'
        )

    def of(self, workload: Data) -> int | None:
        """None stands for all the remaining pods."""
        count = int(self._source or -1) if self._program is None else self._evaluate(self._program, plain(workload))
        if count < -1:
            raise self._error("gives a negative number")
        return None if count == -1 else count

    def _evaluate(self, program: Any, workload: Data) -> int:
        from celpy import adapter, celtypes

        try:
            result = program.evaluate({"obj": adapter.json_to_cel(workload)})
        except Exception:  # the library lets many kinds out, and their messages show the object
            raise self._error("fails on this workload") from None
        if not isinstance(result, celtypes.IntType | celtypes.UintType):
            raise self._error("does not give a whole number")
        return int(result)


@cache
def _environment() -> Any:
    from celpy import Environment

    return Environment()
