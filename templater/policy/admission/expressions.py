"""Compiles a policy's expressions, and refuses by name what needs a cluster, a registry or a clock."""

from collections.abc import Mapping
from typing import NamedTuple

from templater.cel.errors import CannotRun, CelError
from templater.cel.language import Expression
from templater.cel.tokens import is_member, tokens_of
from templater.origins import Origin
from templater.policy.admission.dialect import Tokens, runnable, variable_names, with_variables
from templater.policy.admission.library import language
from templater.policy.refusals import refused
from templater.wording import suggest
from templater.yamlio.shape import ConfigField

Variables = Mapping[str, Tokens]
"""The definitions that an expression may read, in their order."""

_LIBRARIES = ("globalContext", "http", "image", "resource")
_FIELDS = (("request", "userInfo"), ("time", "now"))


class Code(NamedTuple):
    """An expression of a policy."""

    expression: Expression
    source: str
    at: Origin
    names: Mapping[str, int]
    """The position of each word and quoted key in it and in its variables."""


def variables_of(field: ConfigField) -> Variables:
    """A policy's `variables`, each of which may read those before it."""
    variables: dict[str, Tokens] = {}
    for item in field.items():
        name = item.only("name", "expression")["name"].text()
        if name in variables or not name.isidentifier():
            raise item["name"].error("must be a new name of letters, digits and `_`", "rename the variable")
        code_of(item["expression"], variables)  # so that a mistake is reported at the variable's own line
        variables[name] = _tokens(item["expression"], variables)
    return variables


def code_of(field: ConfigField, variables: Variables) -> Code:
    try:
        tokens, expression = _compiled(_tokens(field, variables), variables)
    except CelError as error:
        raise field.error(str(error), "correct it, or keep this policy out of those given to templater") from None
    names = {token.strip("\"'"): position for position, token in enumerate(tokens)}
    return Code(expression=expression, source=" ".join(field.text().split()), at=field.at, names=names)


def _compiled(own: Tokens, variables: Variables) -> tuple[Tokens, Expression]:
    """With its variables. The flat form may work one out at each turn of a loop, so it is the second choice."""
    try:
        tokens = with_variables(own, variables)
        return tokens, language().compile(" ".join(tokens))
    except CannotRun:
        tokens = with_variables(own, variables, flat=True)
        return tokens, language().compile(" ".join(tokens))


def _tokens(field: ConfigField, variables: Variables) -> list[str]:
    source = str(field.required().text())
    try:
        language().parse(source)
    except CelError as error:
        raise field.error(str(error), "correct the expression") from None
    written = tokens_of(source)
    _refuse_what_is_not_offline(written, field.at)
    tokens = runnable(written)
    for name in variable_names(tokens).values():
        if name not in variables:
            hint = suggest(name, variables) or "define it under `variables`, before any that reads it"
            raise field.error(f"reads variables.{name}, which it cannot see", hint)
    return tokens


def _refuse_what_is_not_offline(tokens: Tokens, at: Origin) -> None:
    """A macro's own variable may be called `resource` or `http`; the libraries' functions start with a capital."""
    for index, token in enumerate(tokens):
        member = tokens[index + 2] if list(tokens[index + 1 : index + 2]) == ["."] else ""
        is_library = token in _LIBRARIES and member[:1].isupper()
        if not is_member(tokens, index) and (is_library or token == "authorizer" or (token, member) in _FIELDS):
            raise refused(f"{token}.{member}".rstrip("."), at)
