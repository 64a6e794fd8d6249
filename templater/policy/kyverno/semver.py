"""The order of Semantic Versioning 2.0.0, by which Kyverno's ordering operators compare versions."""

import re

_NUMBER = "0|[1-9][0-9]{0,19}"
_VERSION = re.compile(
    rf"(?P<release>(?:(?:{_NUMBER})\.){{2}}(?:{_NUMBER}))(?:-(?P<pre>[0-9A-Za-z.-]+))?(?:\+(?P<build>[0-9A-Za-z.-]+))?"
)

Precedence = tuple[tuple[int, ...], bool, tuple[tuple[bool, int, str], ...]]


def precedence(value: object) -> Precedence | None:
    """A key that sorts versions, or None for anything else. Any `-suffix` is a pre-release, and `+build` is ignored."""
    match = _VERSION.fullmatch(value) if isinstance(value, str) else None
    if not match:
        return None
    pre, build = (match[name].split(".") if match[name] else [] for name in ("pre", "build"))
    if "" in (*pre, *build) or any(part.isdigit() and not re.fullmatch(_NUMBER, part) for part in pre):
        return None
    release = tuple(map(int, match["release"].split(".")))
    return release, not pre, tuple((False, int(part), "") if part.isdigit() else (True, 0, part) for part in pre)
