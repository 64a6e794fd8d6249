"""Users' regular expressions, in RE2 as Go has them: they match in linear time."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import re2

from templater.errors import TemplaterError


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(str(pattern), options)
    except re2.error:
        hint = "the syntax is RE2's, as in Go: there are no lookarounds or backreferences"
        raise TemplaterError(f"invalid regular expression {pattern}", hint=hint) from None


def replace_all(pattern: str, text: str, replacement: Callable[[Any], str]) -> str:
    """As in Go, an empty match right after another match is passed over."""
    parts, end, previous = [], 0, -1
    for match in compile_regex(pattern).finditer(text):
        if match.end() > previous:
            parts += [text[end : match.start()], replacement(match)]
            end = previous = match.end()
    return "".join(parts) + text[end:]


def group(match: Any, name: str) -> str | None:
    """A group by number or name: empty if it took no part, and None if the pattern has no such group."""
    number = int(name) if name.isdecimal() else match.re.groupindex.get(name)
    return (match.group(number) or "") if number is not None and number <= match.re.groups else None
