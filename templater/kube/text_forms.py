"""The forms of names, labels and other strings that both the API's rules and CEL's `format` library test."""

import base64
import re
from collections.abc import Callable


def like(pattern: str, longest: int | None = None) -> Callable[[str], bool]:
    """The test of whether a whole string fits a pattern and a length."""
    return lambda value: len(value) <= (longest or len(value)) and re.fullmatch(pattern, value) is not None


_DNS_PART = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_is_label_name = like(r"[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?", 63)

is_dns_label = like(_DNS_PART, 63)
is_service_name = like(rf"(?=[a-z]){_DNS_PART}", 63)
is_subdomain = like(rf"{_DNS_PART}(?:\.{_DNS_PART})*", 253)
is_uuid = like(r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
is_date_time = like(
    r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])[Tt]([01]\d|2[0-3]):[0-5]\d:[0-6]\d(\.\d+)?([Zz]|[-+]\d\d:\d\d)"
)


def as_prefix(value: str) -> str:
    """A name that may end in a dash, as the server completes it before checking it."""
    return value[:-2] + "a" if len(value) > 1 and value.endswith("-") else value


def is_label_key(value: str) -> bool:
    """Whether it is a name, after an optional `dns.prefix/`."""
    prefix, slash, name = value.rpartition("/")
    return _is_label_name(name) and (not slash or is_subdomain(prefix))


def is_label_value(value: str) -> bool:
    """Whether it is a name, or empty."""
    return not value or _is_label_name(value)


def is_base64(value: str) -> bool:
    """Whether Go can decode it, which skips line breaks."""
    text = value.replace("\n", "").replace("\r", "")
    try:
        return len(text) == len(base64.b64encode(base64.b64decode(text, validate=True)))
    except ValueError:
        return False
