"""Kubernetes' named formats, as in `format.dns1123Label().validate(name)`."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from templater.cel.functions import Function, accepts, content_of, method, opaque
from templater.cel.network import parse_url
from templater.kube.text_forms import (
    as_prefix,
    is_base64,
    is_date_time,
    is_dns_label,
    is_label_key,
    is_label_value,
    is_service_name,
    is_subdomain,
    is_uuid,
)

_TESTS: dict[str, Callable[[str], object]] = {
    "dns1123Label": is_dns_label,
    "dns1123Subdomain": is_subdomain,
    "dns1035Label": is_service_name,
    "dns1123LabelPrefix": lambda value: is_dns_label(as_prefix(value)),
    "dns1123SubdomainPrefix": lambda value: is_subdomain(as_prefix(value)),
    "dns1035LabelPrefix": lambda value: is_service_name(as_prefix(value)),
    "qualifiedName": is_label_key,
    "labelValue": is_label_value,
    "uri": accepts(parse_url),
    "uuid": is_uuid,
    "byte": is_base64,
    "date": lambda value: re.fullmatch(r"\d{4}-\d\d-\d\d", value) and accepts(date.fromisoformat)(value),
    "datetime": is_date_time,
}


def _complaints(named: Any, value: Any) -> list[list[str]]:
    name = content_of("format", named)
    return [] if _TESTS[name](value) else [[f"is not a valid {name}"]]


FUNCTIONS = (
    *(Function(f"format.{name}", [], partial(opaque, "format", name)) for name in _TESTS),
    Function("format._named", [str], lambda name: [opaque("format", name)] if name in _TESTS else []),
    method("_validate", [dict, str], _complaints),
)
