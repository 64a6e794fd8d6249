"""Quantities such as `500m` and `1Gi`, and counts that may be percentages."""

import re
from functools import lru_cache

INT32_MAX = 2**31 - 1
"""The most that a count in an object may be."""
UNIT = 10**9
"""Amounts are whole billionths, the finest that Kubernetes keeps."""

_QUANTITY = re.compile(r"([-+]?)([0-9]{0,99})(?:\.([0-9]{0,99}))?(?:([KMGTPE]i|[numkMGTPE])|[eE]([-+]?[0-9]{1,3}))?")
_POWERS = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}


@lru_cache(maxsize=4096)
def parse_quantity(value: str | float) -> int | None:
    """The amount in billionths, rounded up. None if it is not a quantity."""
    text = str(value).strip()
    if not text or not (match := _QUANTITY.fullmatch(text)):
        return None
    sign, whole, fraction, suffix, exponent = match.groups("")
    amount = int(whole + fraction or 0) * (1024 ** ("KMGTPE".index(suffix[0]) + 1) if suffix.endswith("i") else 1)
    power = 9 - len(fraction) + (int(exponent) if exponent else _POWERS.get(suffix, 0))
    amount = amount * 10**power if power >= 0 else -(-amount // 10**-power)
    return int(-amount if sign == "-" else amount)


def percentage(value: object) -> int | None:
    """The number in a string such as `25%`. None for anything else."""
    return int(value[:-1]) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}%", value) else None


def scaled(value: int | str, total: int, *, round_up: bool) -> int:
    """A count, or a percentage of `total`."""
    if not isinstance(value, str):
        return value
    hundredths = (percentage(value) or 0) * total
    return -(-hundredths // 100) if round_up else hundredths // 100
