"""Kubernetes' functions on lists and regular expressions, and the stand-ins for some of CEL's own."""

from datetime import datetime, timedelta
from itertools import islice, pairwise
from typing import Any

from templater.cel.functions import ANY, Types, method


def _index_of(within: str | list[Any], sought: Any, start: int = 0) -> int:
    if isinstance(within, str):
        return within.find(sought, _offset(within, start))
    return within.index(sought) if sought in within else -1


def _last_index_of(within: str | list[Any], sought: Any, start: int | None = None) -> int:
    if isinstance(within, str):
        return within.rfind(sought, 0, None if start is None else _offset(within, start) + len(sought))
    return len(within) - 1 - within[::-1].index(sought) if sought in within else -1


def _offset(within: str, start: int) -> int:
    if not 0 <= start <= len(within):
        raise IndexError
    return start


def _substring(value: str, start: int, end: int | None = None) -> str:
    """The library refuses a range that ends where the string does."""
    head = value if end is None else value[: _offset(value, end)]
    return head[_offset(head, start) :]


def _find_all(value: str, pattern: str, most: int = -1) -> list[str]:
    from templater.regex import compile_regex

    matches = compile_regex(pattern).finditer(value)
    return [match.group() for match in islice(matches, None if most < 0 else most)]


def _milliseconds(value: datetime | timedelta, _zone: str = "") -> int:
    """Kubernetes gives a duration's total, where the library gives the part below a second."""
    return value.microsecond // 1000 if isinstance(value, datetime) else int(value / timedelta(milliseconds=1))


def _sum(items: list[Any]) -> Any:
    return sum(items[1:], items[0]) if items else 0


def _merged(maps: list[dict[Any, Any]]) -> dict[Any, Any]:
    merged = {key: value for entries in maps for key, value in entries.items()}
    if len(merged) < sum(map(len, maps)):
        raise KeyError
    return merged


_SEARCHES: tuple[Types, ...] = ([list, ANY], [str, str], [str, str, int])

FUNCTIONS = (
    method("isSorted", [list], lambda items: all(one <= other for one, other in pairwise(items))),
    method("sum", [list], _sum),
    method("min", [list], min),
    method("max", [list], max),
    method("find", [str, str], lambda value, pattern: "".join(_find_all(value, pattern, 1))),
    *(method("findAll", types, _find_all) for types in ([str, str], [str, str, int])),
    *(method("_indexOf", types, _index_of) for types in _SEARCHES),
    *(method("_lastIndexOf", types, _last_index_of) for types in _SEARCHES),
    *(method("_substring", types, _substring) for types in ([str, int], [str, int, int])),
    *(method("_getMilliseconds", types, _milliseconds) for types in ([(datetime, timedelta)], [datetime, str])),
    method("_merged", [list], _merged),
)
