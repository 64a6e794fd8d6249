"""An expression as tokens, so that a rewrite touches no string or comment."""

import re
from collections.abc import Sequence
from itertools import pairwise

_TOKEN = re.compile(
    r"""
      //[^\n]*
    | (?:[bB]?[rR]|[rR][bB]) (?: \"{3}.*?(?:\"{3}|\Z) | '{3}.*?(?:'{3}|\Z) | "[^"\n]*"? | '[^'\n]*'? )
    | [bB]? (?: \"{3}(?:\\.?|[^\\])*?(?:\"{3}|\Z) | '{3}(?:\\.?|[^\\])*?(?:'{3}|\Z)
              | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'? )
    | `[^`\n]*`?
    | 0[xX][0-9a-fA-F]+[uU]? | (?:[0-9]*\.)?[0-9]+(?:[eE][-+]?[0-9]+)?[uU]?
    | \w+ | [=!<>]= | && | \|\| | \S
    """,
    re.VERBOSE | re.DOTALL,
)
OPENERS = ("(", "[", "{")
CLOSERS = (")", "]", "}")
BEFORE_A_VALUE = frozenset((*OPENERS, *", ? : ! - + * / % < <= > >= == != && || in".split()))


def tokens_of(source: str) -> list[str]:
    """Names, literals with their quotes, and operators, without comments. Joined by spaces they mean the same."""
    tokens = [token for token in _TOKEN.findall(source) if not token.startswith("//")]
    # To Kubernetes `.name` is `name`. Without such dots, each one that is left stands before a field or a method.
    return [token for before, token in pairwise(["(", *tokens]) if token != "." or before not in BEFORE_A_VALUE]


def closers_of(tokens: Sequence[str]) -> dict[int, int]:
    """For the index of each bracket that is closed, the index of what closes it."""
    closers, unclosed = {}, []
    for index, token in enumerate(tokens):
        if token in OPENERS:
            unclosed.append(index)
        elif token in CLOSERS and unclosed:
            closers[unclosed.pop()] = index
    return closers


def commas_of(tokens: Sequence[str], opener: int, closers: dict[int, int]) -> list[int]:
    """Those between a call's own arguments."""
    commas, index = [], opener + 1
    while index < closers[opener]:
        if tokens[index] == ",":
            commas.append(index)
        index = closers.get(index, index) + 1
    return commas


def reads(tokens: Sequence[str], variable: str) -> bool:
    """Whether the name is there other than as a field."""
    return any(token == variable and not is_member(tokens, index) for index, token in enumerate(tokens))


def makes_optionals(tokens: Sequence[str]) -> bool:
    """Whether any part of the expression may give an optional."""
    calls = [(name, "(") for name in ("first", "last", "named", "validate")]
    starts = ((".", "?"), ("[", "?"), ("optional", "."), *calls)
    return any(pair in starts for pair in pairwise(tokens))


def is_member(tokens: Sequence[str], index: int) -> bool:
    """Whether the name at `index` is a field or a method of what stands before it."""
    before = list(tokens[max(index - 2, 0) : index])
    return before[-1:] == ["."] or before == [".", "?"]
