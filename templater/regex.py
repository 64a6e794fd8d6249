"""Users' regular expressions, in RE2 as Go has them: they match in linear time."""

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
