"""What the build refuses in a host's NMState, and which addresses the booted host then has."""

from __future__ import annotations

import re
from collections.abc import Iterator
from ipaddress import ip_address
from itertools import groupby

from .. import Json


def _settings(config: Json, version: int) -> list[Json]:
    """Those of each interface that has this IP version on."""
    found = (each.get(f"ipv{version}", {}) for each in config.get("interfaces", []))
    return [each for each in found if each.get("enabled")]


def static(config: Json, version: int) -> list[str]:
    return [each["ip"] for settings in _settings(config, version) for each in settings.get("address", [])]


def dynamic(config: Json, version: int) -> bool:
    return not config or any(each.get("dhcp") for each in _settings(config, version))


def faults(config: Json, listed: set[str]) -> Iterator[str]:
    """`listed` has the names of the cards whose MAC addresses the host's entry gives."""
    interfaces = {each["name"]: each for each in config.get("interfaces", [])}
    ports = [port for each in interfaces.values() for port in each.get("link-aggregation", {}).get("port", [])]
    for name in [*(name for name, each in interfaces.items() if each.get("type") == "ethernet"), *ports]:
        card = interfaces.get(name, {})
        if name not in listed and not re.match(r"en[Pospx]", name) and card.get("identifier") != "mac-address":
            yield f"mac-interface mapping for interface {name} is missing and not a physical interface"
        if name in ports and any(card.get(family, {}).get("enabled") for family in ("ipv4", "ipv6")):
            yield f"Interface {name} cannot have IP enabled as it is attached to a controller where IP is not allowed"
    if any(each.get("autoconf") and not each.get("dhcp") for each in _settings(config, 6)):
        yield "Autoconf without DHCP is not supported yet"
    servers = config.get("dns-resolver", {}).get("config", {}).get("server", [])
    versions = [version for version, _ in groupby(ip_address(each).version for each in servers)]
    if len(versions) > 2:
        yield "Placing IPv4/IPv6 nameserver in the middle of IPv6/IPv4 nameservers is not supported yet"
    if not all(_settings(config, version) for version in versions):
        yield f"Failed to find suitable(IP enabled) interface for DNS server {servers}"
