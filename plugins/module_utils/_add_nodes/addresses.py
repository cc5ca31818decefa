# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""MAC and IP addresses as people type them."""

from __future__ import annotations

import re
from contextlib import suppress
from ipaddress import IPv4Interface, IPv6Interface, ip_address, ip_interface
from typing import Any

from .._core.dicts import Json, dig
from .._core.errors import InputError

Interface = IPv4Interface | IPv6Interface


def mac(value: Any) -> str:
    """In lower case with colons, since the booted host looks for that very text."""
    if not isinstance(value, str):
        raise InputError(f"YAML read a MAC address as the number {value}", "Put it in quotes.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", value.strip(), re.IGNORECASE):
        raise InputError(f"a spreadsheet turned a MAC address into the number {value}", "Format that column as text.")
    if not (found := plain_mac(value)):
        raise InputError(f"'{value}' is not a MAC address", "Give 12 hex digits, with any separator.")
    if int(found[:2], 16) & 1 or not found.strip("0:"):
        raise InputError(f"{found} is not the MAC address of one network card", "Check it for a typing error.")
    return found


def plain_mac(text: str | None) -> str | None:
    digits = re.sub(r"[-:.\s]", "", text or "").lower()
    return ":".join(re.findall("..", digits)) if re.fullmatch(r"[0-9a-f]{12}", digits) else None


def macs(value: Any) -> list[str]:
    if isinstance(value, list):
        return [found for each in value for found in macs(each)]
    if not isinstance(value, str):
        return [] if value is None else [mac(value)]
    if plain_mac(value) or "E+" in value.upper():
        return [mac(value)]
    return list(map(mac, re.findall(r"[^\s,;/|]+", value)))


def interface(text: str) -> Interface:
    try:
        return ip_interface(text)
    except ValueError:
        raise InputError(f"'{text}' is not an IP address", "Give one as in 192.0.2.10, or 192.0.2.10/24.") from None


def plain_ip(text: str) -> str:
    """In one spelling, if it is an address at all."""
    try:
        return str(ip_address(text))
    except ValueError:
        return text.lower()


def is_loopback(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def family(address: str) -> int:
    return 6 if ":" in address else 4


def node_ips(node: Json, kind: str = "IP") -> list[str]:
    """A Node's IP addresses in their order, or only those of one type."""
    found = []
    for each in dig(node, "status", "addresses") or []:
        if each["type"].endswith(kind):
            with suppress(ValueError):
                found.append(str(ip_address(each["address"])))
    return list(dict.fromkeys(found))
