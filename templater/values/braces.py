"""The `{name}` syntax of `!fill` and of the strings of fleet.yaml."""

import re
from collections.abc import Iterable
from functools import lru_cache

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.wording import suggest


@lru_cache(maxsize=4096)
def parts(pattern: str) -> list[str]:
    """Text and placeholder names in turn. `{{` and `}}` are braces; a lone brace is a name that nothing has."""
    texts: list[list[str]] = [[]]
    for piece in re.split(r"(\{\{|\}\}|\{[^{}]*\}|[{}])", pattern):
        if piece in ("{{", "}}") or piece[:1] not in ("{", "}"):
            texts[-1].append(piece[0] if piece in ("{{", "}}") else piece)
        else:
            texts += [[piece[1:-1] or piece], []]
    return ["".join(pieces) for pieces in texts]


def unknown_placeholder(
    name: str, known: Iterable[str], environment: str | None, at: Origin | None, release: str | None = None
) -> TemplaterError:
    # Text that is no name is not shown: the string may be a password.
    is_name = re.fullmatch(r"[\w-]+", name)
    what = f"{{{name}}}" if is_name else "a brace"
    where = f" in the environment {environment}" if environment else ""
    where += f", for the release {release}" if release else ""
    define = "define it under `vars`, " if environment and is_name else ""
    hint = f"{define}write `{{{{` for a brace, or {suggest(name, known)}"
    return TemplaterError(f"{what} is not a placeholder{where}", at, hint)
