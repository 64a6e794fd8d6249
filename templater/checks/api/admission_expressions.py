"""What the server requires of the CEL in a webhook or an admission policy, as far as that can be told for certain."""

from collections.abc import Collection, Mapping, Sequence

from templater.cel.errors import BadSyntax, CannotRun
from templater.cel.language import language_of
from templater.cel.names import BUILT_IN, field_read, free_names, looked_up_in
from templater.cel.tokens import tokens_of
from templater.checks.api.rules import invalid
from templater.checks.problem import Problems
from templater.kube.manifest import Data
from templater.origins import Path
from templater.wording import suggest

Scope = Mapping[str, Collection[str] | None]
"""Each variable that an expression can read, with its fields if they are fixed."""
Results = Mapping[str, str | None]
"""The type of each of a policy's `variables`, where it is certain."""

_REQUEST = """dryRun kind name namespace operation options requestKind requestResource requestSubResource resource
    subResource userInfo""".split()
_ALWAYS: Scope = {
    "object": None,
    "oldObject": None,
    "request": _REQUEST,
    "namespaceObject": ("metadata", "spec", "status"),
    "authorizer": None,
}
_WHY_ABSENT = {
    "params": "only a policy with a paramKind has it",
    "variables": "matchConditions cannot read it, so write the expression out",
    "authorizer": "a messageExpression cannot read it, except through one of the policy's variables",
}
_LANGUAGE = language_of(*_ALWAYS, "params", "variables")
_UNTYPED = ("object", "oldObject", "params")
_DYN = "dyn"
_HOW_TO_GIVE = {"bool": "compare it, as in `… == true`", "string": "convert it with string(…)"}


def malformed_expressions(owner: Data, path: Path) -> Problems:
    """`owner` is a webhook, or the spec of a policy."""
    given: Scope = {**_ALWAYS, "params": None} if "paramKind" in owner else _ALWAYS
    for index, condition in enumerate(owner.get("matchConditions", ())):
        yield from _problems(condition, (*path, "matchConditions", index, "expression"), given, {}, ("bool",))

    results: dict[str, str | None] = {}
    scope = {**given, "variables": results}
    for index, variable in enumerate(owner.get("variables", ())):
        problems = list(_problems(variable, (*path, "variables", index, "expression"), scope, results, ()))
        results[variable["name"]] = None if problems else _result(variable["expression"], results)
        yield from problems

    of_messages = {name: fields for name, fields in scope.items() if name != "authorizer"}
    for index, validation in enumerate(owner.get("validations", ())):
        here = (*path, "validations", index)
        yield from _problems(validation, (*here, "expression"), scope, results, ("bool",))
        yield from _problems(validation, (*here, "messageExpression"), of_messages, results, ("string",))
    for index, annotation in enumerate(owner.get("auditAnnotations", ())):
        here = (*path, "auditAnnotations", index)
        yield from _problems(annotation, (*here, "valueExpression"), scope, results, ("string", "null"))


def _problems(item: Data, path: Path, scope: Scope, results: Results, due: Sequence[str]) -> Problems:
    """Those of the item's field that `path` ends in. If no type is `due`, any will do."""
    if not (source := item.get(str(path[-1]))):
        return
    try:
        _LANGUAGE.parse(source)
    except BadSyntax as error:
        yield invalid(path, str(error))
        return
    except CannotRun:
        return  # the server takes deeper nesting
    if unknown := next(_unknown_names(tokens_of(source), scope, path), None):
        yield unknown
    elif due and (result := _result(source, results)) and result not in due:
        wanted = " or ".join(due)
        if result == _DYN:
            yield invalid(path, f"must give a {wanted}, but the server knows no field's type", _HOW_TO_GIVE[due[0]])
        else:
            yield invalid(path, f"must give a {wanted}, not {result}")


def _unknown_names(tokens: Sequence[str], scope: Scope, path: Path) -> Problems:
    for index in free_names(tokens):
        name = tokens[index]
        if name not in scope and name not in BUILT_IN:
            yield invalid(path, f"reads {name}, which is not defined", _WHY_ABSENT.get(name) or suggest(name, scope))
        elif (fields := scope.get(name)) is not None and (field := field_read(tokens, index)) and field not in fields:
            when = " before it" if name == "variables" else ""
            yield invalid(path, f"reads {name}.{field}, which is not defined{when}", suggest(field, fields))


def _result(source: str, results: Results) -> str | None:
    """The type that the server finds. It wants the very type that is due, and takes no `dyn` in its place."""
    tokens = tokens_of(source)
    variable = looked_up_in(tokens)
    if variable == "variables" and len(tokens) == 3:
        return results.get(tokens[2])
    return _LANGUAGE.result_type(source) or (_DYN if variable in _UNTYPED else None)
