"""How many replicas a domain of a PlacementPolicy takes."""

import re
from typing import TYPE_CHECKING

from templater.cel.errors import CelError
from templater.errors import TemplaterError
from templater.kube.manifest import Data
from templater.yamlio.convert import plain
from templater.yamlio.shape import ConfigField

if TYPE_CHECKING:
    from templater.cel.language import Expression, Language


class Quota:
    """A domain's `replicas`: a number, nothing or -1 for the rest, or CEL over the workload."""

    def __init__(self, field: ConfigField) -> None:
        self._field, self._source = field, field.text().strip()
        is_number = re.fullmatch(r"(-1|[0-9]{1,10})?", self._source)
        self._expression = None if is_number else self._compile()

    def _compile(self) -> "Expression":
        try:
            return _language().compile(self._source)
        except CelError as error:
            raise self._error(str(error)) from None

    def _error(self, problem: str) -> TemplaterError:
        return self._field.error(
            problem, 'write a number, "" for all remaining pods, or CEL such as obj.spec.replicas/2+1'
        )

    def of(self, workload: Data) -> int | None:
        """None stands for all the remaining pods."""
        count = self._evaluate(self._expression, workload) if self._expression else int(self._source or -1)
        if count < -1:
            raise self._error("gives a negative number")
        return None if count == -1 else count

    def _evaluate(self, expression: "Expression", workload: Data) -> int:
        try:
            result = expression.evaluate(_language().inputs({"obj": plain(workload)}))
        except CelError as error:
            raise self._error(f"fails on this workload: it {error}") from None
        if type(result) is not int:
            raise self._error("does not give a whole number")
        return result


def _language() -> "Language":
    from templater.cel.language import language_of

    return language_of("obj")
