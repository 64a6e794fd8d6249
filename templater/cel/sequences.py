"""Kubernetes' functions on lists and regular expressions, and the stand-ins for some of CEL's own."""

from datetime import datetime, timedelta
from itertools import islice, pairwise
from typing import Any

from templater.cel.functions import method, text


def _items(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value


def _index_of(within: Any, sought: Any, start: int = 0) -> int:
    if isinstance(within, str):
        return within.find(sought, _offset(within, start))
    return within.index(sought) if sought in _items(within) else -1


def _last_index_of(within: Any, sought: Any, start: int | None = None) -> int:
    if isinstance(within, str):
        return within.rfind(sought, 0, None if start is None else _offset(within, start) + len(sought))
    return len(within) - 1 - within[::-1].index(sought) if sought in _items(within) else -1


def _offset(within: str, start: int) -> int:
    if not 0 <= start <= len(within):
        raise IndexError
    return start


def _substring(value: str, start: int, end: int | None = None) -> str:
    """The library refuses a range that ends where the string does."""
    head = text(value) if end is None else text(value)[: _offset(value, end)]
    return head[_offset(head, start) :]


def _find_all(value: str, pattern: str, most: int = -1) -> list[str]:
    from templater.regex import compile_regex

    matches = compile_regex(text(pattern)).finditer(text(value))
    return [match.group() for match in islice(matches, None if most < 0 else most)]


def _milliseconds(value: datetime | timedelta, _zone: str = "") -> int:
    """Kubernetes gives a duration's total, where the library gives the part below a second."""
    return value.microsecond // 1000 if isinstance(value, datetime) else int(value / timedelta(milliseconds=1))


def _sum(value: Any) -> Any:
    items = _items(value)
    return sum(items[1:], items[0]) if items else 0


def _merged(maps: list[dict[Any, Any]]) -> dict[Any, Any]:
    merged = {key: value for entries in maps for key, value in entries.items()}
    if len(merged) < sum(map(len, maps)):
        raise KeyError
    return merged


FUNCTIONS = (
    method("isSorted", 1, lambda items: all(one <= other for one, other in pairwise(_items(items)))),
    method("sum", 1, _sum),
    method("min", 1, lambda items: min(_items(items))),
    method("max", 1, lambda items: max(_items(items))),
    method("find", 2, lambda value, pattern: "".join(_find_all(value, pattern, 1))),
    *(method("findAll", count, _find_all) for count in (2, 3)),
    *(method("_indexOf", count, _index_of) for count in (2, 3)),
    *(method("_lastIndexOf", count, _last_index_of) for count in (2, 3)),
    *(method("_substring", count, _substring) for count in (2, 3)),
    *(method("_getMilliseconds", count, _milliseconds) for count in (1, 2)),
    method("_merged", 1, _merged),
)
