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


def canonical_quantity(value: str | float) -> str | float:
    """As the server writes it back: `1024Mi` as `1Gi`, and 0.5 as `500m`. What is no quantity stays as it is."""
    text = str(value).strip()
    if (amount := parse_quantity(text)) is None:
        return value
    if not amount:
        return "0"
    if text.endswith("i") and amount % (1024 * UNIT) == 0:
        power = max(power for power in range(1, 7) if amount % (1024**power * UNIT) == 0)
        return f"{amount // (1024**power * UNIT)}{'KMGTPE'[power - 1]}i"
    if text.endswith("i") and amount % UNIT == 0 and abs(amount) > 1024 * UNIT:
        return str(amount // UNIT)
    suffixes = {power: suffix for suffix, power in _POWERS.items()}
    power = max(power for power in (0, *suffixes) if amount % 10 ** (power + 9) == 0)
    has_exponent = isinstance(value, str) and re.search("[eE].", text.removesuffix("i"))
    suffix = f"e{power}" if has_exponent and power else suffixes.get(power, "")
    return f"{amount // 10 ** (power + 9)}{suffix}"


def percentage(value: object) -> int | None:
    """The number in a string such as `25%`. None for anything else."""
    return int(value[:-1]) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}%", value) else None


def scaled(value: int | str, total: int, *, round_up: bool) -> int:
    """A count, or a percentage of `total`."""
    if not isinstance(value, str):
        return value
    hundredths = (percentage(value) or 0) * total
    return -(-hundredths // 100) if round_up else hundredths // 100
