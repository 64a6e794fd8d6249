"""The type of an unquoted scalar, by the rules of the Go library behind Helm and kubectl."""

import math
import re
from functools import lru_cache

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.nodes import Flag, Integer, Node, Real, kind_of, spelled, text

CORE_TAG = "tag:yaml.org,2002:"
NULLS = frozenset(("", "~", "null", "Null", "NULL"))
BOOLEANS = {
    spelling: truth
    for truth, words in ((True, "true yes on y"), (False, "false no off n"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
WORDS = NULLS | BOOLEANS.keys()
NUMBER_STARTS = frozenset("0123456789+-.")

_NUMBER = re.compile(
    r"(?P<based>[-+]?0(?:[xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+))|(?P<octal>[-+]?0[0-7]+)|(?P<decimal>[-+]?[0-9]+)"
    r"|(?P<real>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<endless>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_TAGGED = {"bool": "a boolean", "int": "a number", "float": "a number", "null": "null"}


def unquoted(value: str, at: Origin) -> Node:
    """What a scalar without quotes or a tag stands for."""
    if value in WORDS:
        return None if value in NULLS else spelled(Flag(BOOLEANS[value]), value, at)
    number = _number(value) if value[0] in NUMBER_STARTS else None
    if number is None:
        return text(value, at)
    if type(number) is int:
        return spelled(Integer(number), value, at)
    if not math.isfinite(number):
        raise TemplaterError("JSON and Kubernetes have no infinity or NaN", at, "quote the value if it is text")
    return spelled(Real(number), value, at)


@lru_cache(maxsize=1024)
def _number(value: str) -> int | float | None:
    digits = value.replace("_", "")
    match = None if value.startswith("._") else _NUMBER.fullmatch(digits)
    form = match.lastgroup if match else None
    if form == "endless":
        return math.inf
    if form in ("based", "octal"):
        number = int(digits, 0 if form == "based" else 8)
        if -(2**63) <= number < 2**64:
            return number
    if form and form != "based" and len(digits) < 4000 and math.isfinite(real := float(digits)):
        return real if form == "real" else int(digits)
    return None


def tagged(value: str, tag: str, at: Origin) -> Node:
    name = tag.removeprefix(CORE_TAG) if tag.startswith(CORE_TAG) else None
    if name in ("str", "timestamp") or tag == "!":
        return text(value, at)
    if name not in _TAGGED:
        raise unknown_tag(at)
    node = unquoted(value, at)
    if kind_of(node) != _TAGGED[name] or (name == "int" and isinstance(node, Real)):
        raise TemplaterError(f"the value does not fit its tag !!{name}", at, "correct the value, or remove the tag")
    return node


def unknown_tag(at: Origin) -> TemplaterError:
    # The tag is not shown: it may be a password that starts with `!`.
    known = "!!str, !!int, !!float, !!bool, !!null, !!map and !!seq, and in values !ref, !fill and !file"
    hint = f"quote a value that starts with `!`; the tags are {known}"
    return TemplaterError("unknown YAML tag", at, hint)
