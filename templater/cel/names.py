"""What the tokens alone tell of the variables that an expression reads."""

import re
from collections.abc import Iterator, Sequence

from templater.cel.tokens import closers_of, commas_of, is_member

_WORDS = "true false null in"
_TYPES = "bool bytes double duration int list map null_type optional_type string timestamp type uint"
_NAMESPACES = "base64 cel format google ip jsonpatch kubernetes lists math net optional regex sets strings"
BUILT_IN = frozenset(f"{_WORDS} {_TYPES} {_NAMESPACES}".split())
"""Names that are no variables. Those of CEL's libraries count even if Kubernetes has yet to take them up."""

_STEP = r"""\. (\? )?(\w+|`[^`]*`)|\[ (\? )?(\d+|'[^']*'|"[^"]*") \]"""
_LOOKUP = re.compile(rf"(\w+)( ({_STEP}))*( \. orValue \( \S+ \))?")


def free_names(tokens: Sequence[str]) -> Iterator[int]:
    """The index of each name that is not a field, a function or a loop's variable."""
    closers = closers_of(tokens)
    scopes = [(range(opener, closer), _bound(tokens, opener, closers)) for opener, closer in closers.items()]
    for index, token in enumerate(tokens):
        is_called = index + 1 in closers and tokens[index + 1] == "("
        if not token.isidentifier() or is_called or is_member(tokens, index):
            continue
        if not any(index in scope and token in names for scope, names in scopes):
            yield index


def field_read(tokens: Sequence[str], index: int) -> str | None:
    """The field that is read of the name at `index`, if any is."""
    match tokens[index + 1 : index + 4]:
        case [".", _, "("]:
            return None
        case [".", "?", name] | [".", name, *_] if name.isidentifier():
            return name
    return None


def looked_up_in(tokens: Sequence[str]) -> str | None:
    """The variable, if the expression does no more than follow fields and keys from it, perhaps with a fallback."""
    match = _LOOKUP.fullmatch(" ".join(tokens))
    return match[1] if match else None


def _bound(tokens: Sequence[str], opener: int, closers: dict[int, int]) -> set[str]:
    """What these brackets may give a meaning to: the leading arguments of a macro, or the fields of a message."""
    before = tokens[opener - 1] if opener else ""
    if tokens[opener] == "{" and is_member(tokens, opener - 1) and before.isidentifier():
        return set(tokens[opener : closers[opener]])
    if tokens[opener] != "(" or not before.isidentifier() or not is_member(tokens, opener - 1):
        return set()
    # Any method counts as a macro, since a later version may add one. The parser takes `(key)` for a name.
    commas = commas_of(tokens, opener, closers)[:2]
    arguments = ["".join(tokens[start + 1 : end]) for start, end in zip([opener, *commas], commas, strict=False)]
    return {argument.strip("()") for argument in arguments}
