"""Where a request comes from."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.types import Scope


def client_of(scope: Scope) -> str:
    return str(scope["client"][0]) if scope.get("client") else ""


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address.is_loopback if address else host == "localhost"
