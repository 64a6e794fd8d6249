"""The forms that the API server requires of strings."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from templater.checks.api.cron import is_schedule
from templater.kube.quantity import parse_quantity, percentage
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
    like,
)


class Format(NamedTuple):
    test: Callable[[str], object]
    message: str
    hint: str | None = None


def _is_ip(value: str, version: int | None = None) -> bool:
    import ipaddress

    # The server still takes leading zeros in the fields that predate its stricter parser.
    if ":" not in value:
        value = re.sub(r"\b0+(?=[0-9])", "", value)
    try:
        return "%" not in value and version in (None, ipaddress.ip_address(value).version)
    except ValueError:
        return False


def _is_cidr(value: str) -> bool:
    address, _, bits = value.partition("/")
    return _is_ip(address) and like("[0-9]{1,3}")(bits) and int(bits) <= (128 if ":" in address else 32)


def _is_strict_ip(value: str) -> bool:
    import ipaddress

    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    return "%" not in value and (address.version == 4 or address.ipv4_mapped is None)


def _is_strict_cidr(value: str) -> bool:
    import ipaddress

    address, _, bits = value.partition("/")
    if not (_is_cidr(value) and _is_strict_ip(address) and bits == str(int(bits))):
        return False
    return ipaddress.ip_network(value, strict=False).network_address == ipaddress.ip_address(address)


def _is_reachable(value: str) -> bool:
    """True of a malformed address, which its format reports."""
    import ipaddress

    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return True
    on_link = address in ipaddress.ip_network("224.0.0.0/24" if address.version == 4 else "ff02::/16")
    return not (address.is_unspecified or address.is_loopback or address.is_link_local or on_link)


def lies_within(part: str, network: str) -> bool:
    """Whether `part` is a smaller network inside `network`. True if either is malformed, which its format reports."""
    import ipaddress

    try:
        inner, outer = (ipaddress.ip_network(text, strict=False) for text in (part, network))
    except ValueError:
        return True
    return inner.network_address in outer and inner.prefixlen > outer.prefixlen


def _is_time_zone(value: str) -> bool:
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(value).key != "localtime"
    except (ValueError, LookupError, OSError):
        return False


def _is_relative(value: str) -> bool:
    return not value.startswith("/") and ".." not in value.split("/")


def _is_host(value: str) -> bool:
    return is_subdomain(value.removeprefix("*.")) and len(value) <= 253


def _is_domain(value: str, parts: int) -> bool:
    name = value.removesuffix(".")
    return is_subdomain(name) and name.count(".") + 1 >= parts


def _is_group_version(value: str) -> bool:
    group, _, version = value.rpartition("/")
    return is_service_name(version) and (not group or is_subdomain(group))


def _is_service_path(value: str) -> bool:
    first, *steps = value.removesuffix("/").split("/")
    return not first and all(map(is_subdomain, steps))


def _is_resource(value: str) -> bool:
    standard = value in ("cpu", "memory", "ephemeral-storage") or value.startswith("hugepages-")
    return is_label_key(value) and (standard or ("/" in value and not value.startswith("requests.")))


def _is_quota_resource(value: str) -> bool:
    return is_label_key(value) and ("/" in value or re.fullmatch(_QUOTA_RESOURCES, value) is not None)


_QUOTA_RESOURCES = (
    r"(requests\.|limits\.)?(cpu|memory|ephemeral-storage)|requests\.storage|(requests\.)?hugepages-.*"
    r"|pods|resourcequotas|replicationcontrollers|secrets|persistentvolumeclaims|configmaps"
    r"|services(\.nodeports|\.loadbalancers)?"
)
_LOWER = "use lower-case letters, digits and `-`"
_LABEL = "use at most 63 letters, digits, `-`, `_` and `.`, starting and ending with a letter or digit"
_STRICT_IP = "write IPv4 without leading zeros, and not as ::ffff:…"

FORMATS = {
    "dns-label": Format(is_dns_label, "must be a DNS label", f"{_LOWER}, at most 63, with no `-` at an end"),
    "dns-subdomain": Format(
        is_subdomain, "must be a DNS name", f"{_LOWER} and `.`, at most 253, with no `-` at an end"
    ),
    "name-prefix": Format(lambda value: is_subdomain(as_prefix(value)), "must be a DNS name", f"{_LOWER} and `.`"),
    "service-name": Format(is_service_name, "must be a DNS label that starts with a letter", f"{_LOWER}, at most 63"),
    "path-segment": Format(like(r"(?!\.\.?$)[^/%]+"), "must not be `.` or `..`, or hold `/` or `%`"),
    "label-key": Format(is_label_key, "must be a label key", f"{_LABEL}, after an optional `dns.prefix/`"),
    "label-value": Format(is_label_value, "must be a label value", _LABEL),
    "annotation-key": Format(
        lambda value: is_label_key(value.lower()),
        "must be an annotation key",
        f"{_LABEL}, after an optional `prefix/`",
    ),
    "provisioner": Format(lambda value: is_label_key(value.lower()), "must be a name such as ebs.csi.aws.com"),
    "port-name": Format(
        like(r"(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*", 15),
        "must be a port name",
        f"{_LOWER}, at most 15, with a letter among them; write a port number without quotes",
    ),
    "config-key": Format(
        like(r"(?!\.$|\.\.)[-._a-zA-Z0-9]+", 253), "must be a file name", "use letters, digits, `-`, `_` and `.`"
    ),
    "env-name": Format(like(r"[ -<>-~]+"), "must be printable ASCII without `=`"),
    "sysctl": Format(
        like(r"([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?", 253), "must be a sysctl"
    ),
    "header-name": Format(like(r"[-A-Za-z0-9]+"), "must be an HTTP header name"),
    "resource-name": Format(
        _is_resource, "must be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, as a.com/gpu"
    ),
    "quota-resource": Format(
        _is_quota_resource,
        "must be a resource that a quota can limit",
        "write it like requests.cpu, pods or count/deployments.apps",
    ),
    "quantity": Format(
        lambda value: parse_quantity(value) is not None, "must be a quantity", "write it like 500m, 2, 128Mi or 1G"
    ),
    "amount": Format(
        lambda value: (amount := parse_quantity(value)) is not None and amount >= 0,
        "must be a quantity of 0 or more",
        "write it like 500m, 2, 128Mi or 1G",
    ),
    "percent": Format(
        lambda value: percentage(value) is not None,
        "must be a number or a percentage",
        "write 1 without quotes, or 25%",
    ),
    "share": Format(
        lambda value: (percent := percentage(value)) is not None and percent <= 100,
        "must be a number, or a percentage up to 100%",
        "write 1 without quotes, or 25%",
    ),
    "byte": Format(is_base64, "must be base64", "use `| b64encode`; a Secret also takes plain text in stringData"),
    "date-time": Format(is_date_time, "must be a time such as 2025-01-31T12:00:00Z"),
    "uuid": Format(is_uuid, "must be a UUID"),
    "ip": Format(_is_ip, "must be an IP address"),
    "ipv4": Format(lambda value: _is_ip(value, 4), "must be an IPv4 address"),
    "ipv6": Format(lambda value: _is_ip(value, 6), "must be an IPv6 address"),
    "cidr": Format(_is_cidr, "must be a network such as 10.0.0.0/8"),
    "cluster-ip": Format(lambda value: value == "None" or _is_ip(value), "must be an IP address or None"),
    "reachable-ip": Format(_is_reachable, "must not be a loopback, link-local or unspecified address"),
    "strict-ip": Format(_is_strict_ip, "must be an IP address", _STRICT_IP),
    "strict-cidr": Format(
        _is_strict_cidr,
        "must be a network such as 10.0.0.0/8, with no bits set after its prefix",
        f"write 10.1.0.0/16 for a network or 10.1.2.3/32 for one address; {_STRICT_IP}",
    ),
    "strict-cluster-ip": Format(
        lambda value: value == "None" or _is_strict_ip(value), "must be an IP address or None", _STRICT_IP
    ),
    "host": Format(_is_host, "must be a host name", f"{_LOWER} and `.`, with no scheme or port; `*.` may lead"),
    "ingress-host": Format(
        lambda value: _is_host(value) and not (value[-1].isdigit() and _is_ip(value)),
        "must be a host name",
        f"{_LOWER} and `.`; no scheme, port or IP address; `*.` may lead",
    ),
    "webhook-name": Format(
        lambda value: _is_domain(value, 3),
        "must be a DNS name of at least three parts",
        "write it like check.example.com",
    ),
    "domain": Format(lambda value: _is_domain(value, 2), "must be a DNS name of at least two parts"),
    "webhook-url": Format(
        like(r"(?i)https://[^/?#@\s]+(/[^?#]*)?\??#?"), "must be an https:// URL with no user, query or fragment"
    ),
    "service-path": Format(_is_service_path, "must be a path such as /validate/pods", f"{_LOWER} and `.` in each part"),
    "url-pattern": Format(like(r"\*|(?!.*//)/([^ *]*|([^ *]*/)?\*)"), "must be a path, which may end in `/*`, or `*`"),
    "group-version": Format(_is_group_version, "must be an API version such as v1 or apps/v1"),
    "kind": Format(lambda value: is_service_name(value.lower()), "must be a kind: letters, digits and `-`, at most 63"),
    "identifier": Format(like(r"[_a-zA-Z][_a-zA-Z0-9]*"), "must be letters, digits and `_`, with no digit first"),
    "one-line": Format(lambda value: len(value.strip().split("\n")) == 1 and value.strip(), "must be one line of text"),
    "not-empty": Format(bool, "must not be empty"),
    "json-path": Format(lambda value: value.startswith("."), "must start with `.`"),
    "csi-driver": Format(
        lambda value: len(value) <= 63 and is_subdomain(value.lower()), "must be a name such as ebs.csi.aws.com"
    ),
    "iscsi-name": Format(
        like(r"iqn\.\d{4}-\d\d\.[-.a-zA-Z0-9]+:[^,;*&$|\s]+|eui.[a-zA-Z0-9]{16}|naa.[a-zA-Z0-9]{32}"),
        "must be an iSCSI name such as iqn.2001-04.com.example:disk",
    ),
    "domain-path": Format(
        lambda value: is_subdomain(value.partition("/")[0]) and bool(value.partition("/")[2]),
        "must be a domain and a path, such as example.com/controller",
    ),
    "external-name": Format(lambda value: is_subdomain(value.removesuffix(".")), "must be a DNS name"),
    "search-domain": Format(
        lambda value: value == "." or is_subdomain(value.removesuffix(".").replace("_", "a")), "must be a DNS name"
    ),
    "relative-path": Format(_is_relative, "must be a relative path without `..`"),
    "volume-file": Format(
        lambda value: _is_relative(value) and not value.startswith(".."), "must be a relative path without `..`"
    ),
    "host-path": Format(lambda value: ".." not in value.split("/"), "must not hold `..`"),
    "absolute-path": Format(lambda value: value.startswith("/"), "must start with `/`"),
    "trimmed": Format(lambda value: value == value.strip(), "must not start or end with a space"),
    "time-zone": Format(_is_time_zone, "must be a time zone", "write its IANA name, such as Europe/Berlin or Etc/UTC"),
    "schedule": Format(
        is_schedule,
        "must be a cron schedule",
        "write five fields, as `*/5 * * * *`, or @daily; a zone goes in timeZone",
    ),
}
OR_EMPTY = "?"
"""After a format's name: Go cannot tell an empty string from an unset one, so the server takes it."""
PATTERN = "re2:"
"""Before a CRD's regular expression, which then serves as a format's name."""


@lru_cache(maxsize=1024)
def format_test(name: str) -> Callable[[str], bool]:
    if name.startswith(PATTERN):
        return lambda value: _search(name.removeprefix(PATTERN), value)
    test, or_empty = FORMATS[name.removesuffix(OR_EMPTY)].test, name.endswith(OR_EMPTY)
    # Names and labels repeat endlessly; a Secret's data must not be kept.
    return lru_cache(maxsize=0 if name == "byte" else 8192)(lambda value: (or_empty and not value) or bool(test(value)))


def _search(pattern: str, value: str) -> bool:
    from templater.regex import compile_regex

    return compile_regex(pattern).search(value) is not None


def describe_format(name: str) -> tuple[str, str | None]:
    if name.startswith(PATTERN):
        return f"must match {name.removeprefix(PATTERN)}", None
    return FORMATS[name.removesuffix(OR_EMPTY)][1:]
