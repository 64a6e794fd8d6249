"""Turns what `set`, `for` and `with` assign to into functions."""

from collections.abc import Callable, Iterable

from jinja2 import nodes
from jinja2.utils import Namespace

from templater.engine.compiler.expressions import variable
from templater.engine.compiler.wording import Wording
from templater.engine.runtime.context import Context, Variables
from templater.engine.runtime.undefined import defined
from templater.errors import TemplaterError
from templater.yamlio.nodes import Node

Target = Callable[[Variables, Context, Node], None]


def named(name: str, at_top: bool) -> Target:
    """The top level of a file binds its names in the context, where the file's macros find them."""

    def assign(variables: Variables, context: Context, value: Node) -> None:
        (context if at_top else variables)[name] = value

    return assign


def target_of(node: nodes.Node, wording: Wording, at_top: bool = False) -> Target:
    """A name, a namespace's attribute, or several of them."""
    if type(node) is nodes.Name:
        return named(node.name, at_top)
    if type(node) is nodes.NSRef:
        return _attribute(node.name, wording.word(node.attr))
    assert type(node) is nodes.Tuple
    return _several([target_of(item, wording, at_top) for item in node.items])


def _attribute(name: str, attribute: str) -> Target:
    owner = variable(name)

    def assign(variables: Variables, context: Context, value: Node) -> None:
        if type(namespace := owner(variables, context)) is not Namespace:
            message = f"{name} is not a namespace, so {name}.{attribute} cannot be set"
            hint = "values cannot be changed: make a new map with `merge`, or keep the value in a `namespace()`"
            raise TemplaterError(message, hint=hint)
        namespace[attribute] = value

    return assign


def _several(targets: list[Target]) -> Target:
    numbered = list(enumerate(targets))

    def assign(variables: Variables, context: Context, value: Node) -> None:
        if type(value) is not tuple:
            value = tuple(value) if isinstance(defined(value), Iterable) else ()
        if len(value) != len(targets):
            message = "the loop or `set` has more or fewer names than values"
            raise TemplaterError(message, hint="to loop over a map's pairs, write `.items()`")
        for position, target in numbered:
            target(variables, context, value[position])

    return assign
