"""What policies write and the CEL library does not take, rewritten token by token."""

from collections.abc import Mapping, Sequence

from templater.cel.tokens import BEFORE_A_VALUE, closers_of, is_member, tokens_of
from templater.policy.admission.library import INPUTS

Tokens = Sequence[str]

_TYPE_NAMES = ("Object", "JSONPatch")
_MAY_BE_NULL = ("oldObject", "params", "namespaceObject")
_IN_ORDER = "type(_value) == map ? _value.transformList(_key, _item, _key) : _value"
# What each method is called on instead. Kubernetes takes `orValue` on a plain value too. The library goes through a
# map in an order that differs from run to run, which would reach the rendered tree.
_ADAPTERS = {
    "orValue": "type(_value) == optional_type ? _value : optional.of(_value)",
    "map": _IN_ORDER,
    "filter": _IN_ORDER,
}


def runnable(tokens: Tokens) -> list[str]:
    """The same expression for the library. It must be valid CEL."""
    result = _with_maps_for_literals(tokens)
    result = _with_null_as_empty(result)
    result = _with_plain_variables(result)
    return _with_adapted_receivers(result)


def with_variables(tokens: Tokens, variables: Mapping[str, Tokens], *, flat: bool = False) -> list[str]:
    """The expression inside a binding of each variable that it needs.

    A binding keeps its value's type and is evaluated only if it is read, so one that fails matters only then.
    Each is also a level of nesting, so with `flat` a variable that is read once is written where it is read.
    """
    body, needed = _with_bound_names(tokens)
    for name in reversed(list(variables)):
        if name in needed:
            value, its_own = _with_bound_names(variables[name])
            if flat and body.count(_bound(name)) == 1 and _hidden_inputs(body).isdisjoint(value):
                index = body.index(_bound(name))
                body = [*body[:index], "(", *value, ")", *body[index + 1 :]]
            else:
                body = ["cel", ".", "bind", "(", _bound(name), ",", *value, ",", *body, ")"]
            needed |= its_own
    return body


def _hidden_inputs(tokens: Tokens) -> set[str]:
    """Those that a macro may take for the name of its own variable, as in `all(request, …)`."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return {name for before, name, after in triples if name in INPUTS and before in ("(", ",") and after == ","}


def variable_names(tokens: Tokens) -> dict[int, str]:
    """The NAME of each `variables.NAME`, by the index where that starts."""
    return {
        index: tokens[index + 2]
        for index, token in enumerate(tokens[:-2])
        if token == "variables" and tokens[index + 1] == "." and not is_member(tokens, index)
    }


def _with_bound_names(tokens: Tokens) -> tuple[list[str], set[str]]:
    result = list(tokens)
    read = variable_names(tokens)
    for index, name in read.items():
        result[index : index + 3] = [_bound(name), "", ""]
    return [token for token in result if token], set(read.values())


def _bound(name: str) -> str:
    return f"_variable_{name}"


def _with_maps_for_literals(tokens: Tokens) -> list[str]:
    """`Object.spec{a: 1}` becomes `{"a": 1}`."""
    result, closers = list(tokens), closers_of(tokens)
    for opener, closer in closers.items():
        if tokens[opener] != "{" or not opener:
            continue
        start = opener - 1
        while is_member(tokens, start) and start >= 2:
            start -= 2
        if tokens[start] not in _TYPE_NAMES:
            continue
        result[start:opener] = [""] * (opener - start)
        index = opener + 1
        while index < closer:
            if tokens[index - 1] in ("{", ",") or (tokens[index - 1] == "?" and tokens[index - 2] in ("{", ",")):
                result[index] = tokens[index] if tokens[index] == "?" else _field_name(tokens[index])
            index = closers.get(index, index) + 1
    return [token for token in result if token]


def _field_name(token: str) -> str:
    """A field whose name is one of CEL's words is written as `__namespace__`."""
    name = token[2:-2] if token.startswith("__") and token.endswith("__") else token.strip("`")
    return f'"{name}"'


def _with_null_as_empty(tokens: Tokens) -> list[str]:
    """To Kubernetes, null has no fields, while the library fails if it is asked."""
    result = list(tokens)
    for index, token in enumerate(tokens):
        is_asked = _stands_at(tokens, index + 1, ".", "?") or _stands_at(tokens, index - 2, "has", "(")
        if token in _MAY_BE_NULL and is_asked and not is_member(tokens, index):
            result[index] = f"({token} == null ? dyn({{}}) : {token})"
    return tokens_of(" ".join(result))


def _with_plain_variables(tokens: Tokens) -> list[str]:
    """Every variable is there, so `variables.?a` and `has(variables.a)` only read it."""
    result = list(tokens)
    for index, name in variable_names(tokens).items():
        if name == "?":
            result[index : index + 4] = [f"optional.of(variables.{tokens[index + 3]})", "", "", ""]
        elif _stands_at(tokens, index - 2, "has", "(", "variables", ".", name, ")"):
            result[index - 2], result[index + 3] = "optional.of", ").hasValue()"
    return tokens_of(" ".join(result))


def _stands_at(tokens: Tokens, start: int, *expected: str) -> bool:
    return start >= 0 and tuple(tokens[start : start + len(expected)]) == expected


def _with_adapted_receivers(tokens: Tokens) -> list[str]:
    openers = {closer: opener for opener, closer in closers_of(tokens).items()}
    result = list(tokens)
    for index, token in enumerate(tokens[:-1]):
        if token in _ADAPTERS and index and (tokens[index - 1], tokens[index + 1]) == (".", "("):
            start, is_optional = _receiver(tokens, index - 2, openers)
            if not is_optional:
                result[start] = f"cel.bind(_value, dyn({result[start]}"
                result[index - 1] = f"), {_ADAPTERS[token]})."
    return tokens_of(" ".join(result))


def _receiver(tokens: Tokens, last: int, openers: Mapping[int, int]) -> tuple[int, bool]:
    """Where the chain of fields, indexes and calls that ends at `last` starts, and whether it surely is an optional.

    It is if a `.?` or `[?` has no call after it.
    """
    is_optional, has_call = False, False
    while True:
        first = openers.get(last, last)
        if first == last:
            if not is_member(tokens, first):
                return first, is_optional
            is_asked = tokens[first - 1] == "?"
            last = first - (3 if is_asked else 2)
        else:
            follows_a_value = first > 0 and tokens[first - 1] not in BEFORE_A_VALUE
            if tokens[first] == "{" or not follows_a_value:
                return first, is_optional
            has_call |= tokens[first] == "("
            is_asked = tokens[first + 1] == "?"
            last = first - 1
        is_optional |= is_asked and not has_call
