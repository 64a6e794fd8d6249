"""Turns the calls that the library lacks, or answers differently, into calls of Python functions."""

from collections.abc import Sequence

from templater.cel.tokens import closers_of, commas_of, is_member, makes_optionals

# For a method: its new name, and what follows the call. A Python function cannot give an optional, so it gives a list.
_METHODS = {
    "indexOf": ("_indexOf", ""),
    "lastIndexOf": ("_lastIndexOf", ""),
    "substring": ("_substring", ""),
    "getMilliseconds": ("_getMilliseconds", ""),
    "validate": ("_validate", "[?0]"),
    "named": ("_named", "[?0]"),
    "transformMap": ("transformList", "._merged()"),
    "transformMapEntry": ("transformList", "._merged()"),
}
# The library goes through a map in an order that differs from run to run, so each result is paired with its key.
_IN_ORDER_OF_KEYS = ".sortBy(_pair, _pair[0]).map(_pair, _pair[1])"
# A list that holds an optional crashes the library on its way to Python. Comparing each item makes it fail first.
OF_COMPARABLE_ITEMS = ("isSorted", "max", "min", "sum")
# `filter` would turn a map into a list, so `flatten(0)` refuses one.
_COMPARED = "flatten(0).filter(_item, _item <= _item)."


def rewritten(tokens: Sequence[str]) -> str:
    """The source to give the library."""
    result, closers = list(tokens), closers_of(tokens)
    has_addresses = any(tokens[opener - 1] in ("ip", "cidr") and tokens[opener] == "(" for opener in closers)
    has_optionals = makes_optionals(tokens)
    for opener, closer in closers.items():
        name = tokens[opener - 1] if opener and tokens[opener] == "(" else ""
        if name in _METHODS and is_member(tokens, opener - 1):
            result[opener - 1], suffix = _METHODS[name]
            result[closer] += suffix
            if name == "transformMap" and (commas := commas_of(tokens, opener, closers)):
                result[commas[-1]] += f"{{{_loop_key(tokens, opener, commas)}:"
                result[closer] = "}" + result[closer]
        elif name == "transformList" and (commas := commas_of(tokens, opener, closers)):
            result[commas[-1]] += f"[{_loop_key(tokens, opener, commas)},"
            result[closer] = f"]{result[closer]}{_IN_ORDER_OF_KEYS}"
        elif name in OF_COMPARABLE_ITEMS and is_member(tokens, opener - 1) and has_optionals:
            result[opener - 1] = _COMPARED + name
        elif name == "string" and not is_member(tokens, opener - 1) and has_addresses:
            result[opener] += "_spelt("
            result[closer] = ")" + result[closer]
    return " ".join(result)


def _loop_key(tokens: Sequence[str], opener: int, commas: Sequence[int]) -> str:
    """A macro's first argument, which may be more than one token: the parser takes `(key)` for a name."""
    return " ".join(tokens[opener + 1 : commas[0]])
