"""Kubernetes' functions on URLs, IP addresses and CIDRs."""

import ipaddress
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

from templater.cel.functions import ANY, Function, accepts, content_of, method, opaque

_Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_Interface = ipaddress.IPv4Interface | ipaddress.IPv6Interface

_URL_START = re.compile(r"[A-Za-z][-+.A-Za-z0-9]*:|/|\*\Z")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_PATH_MARKS = "/$&+,:;=@"


def parse_url(value: str) -> SplitResult:
    """An absolute URL or an absolute path."""
    if not _URL_START.match(value) or _CONTROL.search(value):
        raise ValueError
    url = urlsplit(value)
    _host_and_port(url)
    if _BAD_ESCAPE.search(url.netloc + url.path):
        raise ValueError
    return url


def _host(url: SplitResult) -> str:
    return url.netloc.rpartition("@")[2]


def _host_and_port(url: SplitResult) -> tuple[str, str]:
    name, colon, port = _host(url).rpartition(":")
    if not colon or port.endswith("]"):
        name, port = _host(url), ""
    if re.search(r"[\\^`{|} ]", name) or not re.fullmatch("[0-9]*", port):
        raise ValueError
    return name.strip("[]"), port


def _escaped_path(url: SplitResult) -> str:
    if url.scheme and not url.path.startswith("/"):
        return ""
    is_escaped = quote(url.path, _PATH_MARKS + "%!'()*[]") == url.path
    return url.path if is_escaped else quote(unquote(url.path), _PATH_MARKS)


def _url(value: Any) -> dict[str, Any]:
    parse_url(value)
    return opaque("url", value)


def _of_url(name: str, part: Callable[[SplitResult], Any]) -> Function:
    return method(name, [dict], lambda url: part(urlsplit(content_of("url", url))))


def _parse_ip(value: Any) -> _Address:
    address = ipaddress.ip_address(value)
    if "%" in value or getattr(address, "ipv4_mapped", None):
        raise ValueError
    return address


def _parse_cidr(value: Any) -> _Interface:
    address, _, bits = value.partition("/")
    if not re.fullmatch("0|[1-9][0-9]{0,2}", bits):
        raise ValueError
    return ipaddress.ip_interface(f"{_parse_ip(address)}/{bits}")


def _address(value: Any) -> _Address:
    return _parse_ip(value if isinstance(value, str) else content_of("ip", value))


def _interface(value: Any) -> _Interface:
    return _parse_cidr(value if isinstance(value, str) else content_of("cidr", value))


def _is_link_local_multicast(address: _Address) -> bool:
    first = address.packed
    return first[:3] == b"\xe0\0\0" if address.version == 4 else first[0] == 0xFF and first[1] & 0xF == 2


def _is_global_unicast(address: _Address) -> bool:
    """As in Go, private addresses count."""
    is_special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not is_special and str(address) != "255.255.255.255"


def _contains_cidr(outer: Any, inner: Any) -> bool:
    wide, narrow = _interface(outer).network, _interface(inner).network
    return wide.prefixlen <= narrow.prefixlen and narrow.network_address in wide


def _spelt(value: Any) -> Any:
    """What `string()` is given in place of an address."""
    if isinstance(value, dict):
        return content_of("ip" if "@ip" in value else "cidr", value)
    return value


FUNCTIONS = (
    Function("url", [str], _url),
    Function("isURL", [str], accepts(parse_url)),
    _of_url("getScheme", lambda url: url.scheme),
    _of_url("getHost", _host),
    _of_url("getHostname", lambda url: _host_and_port(url)[0]),
    _of_url("getPort", lambda url: _host_and_port(url)[1]),
    _of_url("getEscapedPath", _escaped_path),
    _of_url("getQuery", lambda url: parse_qs(url.query, keep_blank_values=True)),
    Function("ip", [str], lambda value: opaque("ip", str(_parse_ip(value)))),
    Function("isIP", [str], accepts(_parse_ip)),
    Function("ip.isCanonical", [str], lambda value: str(_parse_ip(value)) == value),
    method("family", [dict], lambda ip: _address(ip).version),
    method("isUnspecified", [dict], lambda ip: _address(ip).is_unspecified),
    method("isLoopback", [dict], lambda ip: _address(ip).is_loopback),
    method("isLinkLocalUnicast", [dict], lambda ip: _address(ip).is_link_local),
    method("isLinkLocalMulticast", [dict], lambda ip: _is_link_local_multicast(_address(ip))),
    method("isGlobalUnicast", [dict], lambda ip: _is_global_unicast(_address(ip))),
    Function("cidr", [str], lambda value: opaque("cidr", str(_parse_cidr(value)))),
    Function("isCIDR", [str], accepts(_parse_cidr)),
    method("containsIP", [dict, (dict, str)], lambda cidr, ip: _address(ip) in _interface(cidr).network),
    method("containsCIDR", [dict, (dict, str)], _contains_cidr),
    method("ip", [dict], lambda cidr: opaque("ip", str(_interface(cidr).ip))),
    method("masked", [dict], lambda cidr: opaque("cidr", str(_interface(cidr).network))),
    method("prefixLength", [dict], lambda cidr: _interface(cidr).network.prefixlen),
    Function("_spelt", [ANY], _spelt),
)
