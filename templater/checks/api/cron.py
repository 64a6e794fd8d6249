"""Cron schedules, as the library behind CronJob parses them."""

import re

_DESCRIPTORS = ("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAYS = "sun mon tue wed thu fri sat".split()
_FIELDS: list[tuple[int, int, list[str]]] = [(0, 59, []), (0, 23, []), (1, 31, []), (1, 12, _MONTHS), (0, 6, _DAYS)]


def is_schedule(schedule: str) -> bool:
    if schedule.startswith("@"):
        every = r"@every [-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)"
        return schedule in _DESCRIPTORS or re.fullmatch(every, schedule) is not None
    fields = schedule.split()
    return len(fields) == len(_FIELDS) and all(
        _is_range(part, *bounds)
        for field, bounds in zip(fields, _FIELDS, strict=True)
        for part in field.split(",")
        if part
    )


def _is_range(part: str, low: int, high: int, names: list[str]) -> bool:
    span, slash, step = part.partition("/")
    if slash and not _number(step):
        return False
    ends = span.lower().split("-")
    if ends[0] in ("*", "?"):
        return True
    numbers = [names.index(end) + low if end in names else _number(end) for end in ends]
    first, last = numbers[0], numbers[-1]
    return len(ends) <= 2 and first is not None and last is not None and low <= first <= last <= high


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"\+?[0-9]{1,18}", text) else None
