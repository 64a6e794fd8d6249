"""Gives the arguments of a call to a macro's parameters."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from templater.engine.runtime.context import Context, Expression, Variables
from templater.engine.runtime.undefined import Undefined
from templater.yamlio.nodes import Node

IMPLICIT = ("caller", "kwargs", "varargs")
"""A macro that reads one of these names has it as a parameter."""


class Signature(NamedTuple):
    name: str | None
    """None for the body of a call block."""
    parameters: Sequence[str]
    defaults: Mapping[str, Expression]
    implicit: Collection[str]

    def bind(self, args: Sequence[Node], kwargs: dict[str, Node], variables: Variables, context: Context) -> None:
        """Adds the parameters to `variables`, and takes from `kwargs` those that it uses."""
        name, parameters, defaults, implicit = self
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
        for parameter in unset:
            if default := defaults.get(parameter):
                variables[parameter] = default(variables, context)
            else:
                variables[parameter] = Undefined(f"parameter {parameter!r} was not provided", name=parameter)
