"""Gives the arguments of a call to a macro's parameters."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from templater.engine.runtime.blocks import traced
from templater.engine.runtime.context import Context, Expression, Variables
from templater.engine.runtime.undefined import Undefined
from templater.yamlio.nodes import Node

IMPLICIT = ("caller", "kwargs", "varargs")
"""A macro that reads one of these names has it as a parameter."""


class Signature(NamedTuple):
    name: str
    parameters: Sequence[str]
    defaults: Mapping[str, Expression]
    implicit: Collection[str]
    read_early: Collection[str]
    """The parameters that a default reads before they have theirs. They hide any outer name even then."""
    template: object
    line: int

    def bind(self, args: Sequence[Node], kwargs: dict[str, Node], variables: Variables, context: Context) -> None:
        """Adds the parameters to `variables`, and takes from `kwargs` those that it uses."""
        name, parameters, defaults, implicit, read_early, template, line = self
        for parameter in read_early:
            variables[parameter] = _not_provided(parameter)
        unset = []
        for position, parameter in enumerate(parameters):
            if position < len(args):
                variables[parameter] = args[position]
            elif parameter in kwargs:
                variables[parameter] = kwargs.pop(parameter)
            else:
                unset.append(parameter)
        if "caller" in implicit:
            caller = kwargs.pop("caller", None)
            variables["caller"] = Undefined("No caller defined", name="caller") if caller is None else caller
        if "kwargs" in implicit:
            variables["kwargs"] = kwargs
        elif "caller" in kwargs:
            raise TypeError(f"macro {name!r} is given a call block, but has no caller()")
        elif kwargs:
            raise TypeError(f"macro {name!r} takes no keyword argument {next(iter(kwargs))!r}")
        if "varargs" in implicit:
            variables["varargs"] = args[len(parameters) :]
        elif len(args) > len(parameters):
            raise TypeError(f"macro {name!r} takes not more than {len(parameters)} argument(s)")
        try:
            for parameter in unset:
                default = defaults.get(parameter)
                variables[parameter] = default(variables, context) if default else _not_provided(parameter)
        except Exception as error:
            raise traced(error, template, line) from None


def _not_provided(parameter: str) -> Undefined:
    return Undefined(f"parameter {parameter!r} was not provided", name=parameter)
