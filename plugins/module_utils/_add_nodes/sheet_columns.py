# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The columns of a sheet of hosts: those that are read, and those that it would be unsafe to leave unread."""

from __future__ import annotations

import re

# Each column's titles, in lower case and without spaces or signs.
_OWN = r"(host|node|server|admin|static|primary)?"
_TITLES = {
    "hostname": r"(host|node|server)(name)?|name|fqdn",
    "role": r"(node|host|server|cluster)?role",
    "mac": r"(nic\d?|admin|boot|pxe|host|primary)?mac(address(es)?|s)?\d?",
    "ips": rf"{_OWN}ip(v[46])?(address(es)?|s)?(cidr|prefix)?|address",
    "mask": r"(ip(v[46])?)?((net|subnet)?mask|prefix(length|len))|prefix|subnet|cidr",
    "gateway": r"(ipv[46])?(default)?(gateway|gw)(ip)?(v[46])?(address)?",
    "dns": r"(primary|secondary)?(dns(servers?)?|nameservers?)(ips?)?\d?",
    "vlan": r"vlan(id|tag|number)?",
    "bond": r"bond(ing)?(mode)?",
    "bmc": r"(bmc|idrac|ilo|ipmi|xcc|redfish)(ip)?(address|url)?",
    "disk": r"(root|boot|os|install|installation|target)(disk|device|drive)(hints?|name)?|disk",
}
# Of another device than the host itself.
_ELSEWHERE = re.compile(r"bmc|drac|ilo|ipmi|xcc|redfish|oob|switch|pdu|ntp|firmware|bios|version")
_SETTING = re.compile(r"vlan|bond|lacp|gateway|mask|mtu|wwn|hctl|(root|boot|install|os).*(disk|device|drive)")
# These are for text in lower case.
_MAC = re.compile(r"(?<![\w:-])([0-9a-f]{2}[:-]){5}[0-9a-f]{2}(?![\w:-])|\b([0-9a-f]{4}\.){2}[0-9a-f]{4}\b")
_TELLING_CELLS = {
    "a disk": re.compile(r"/dev/|^(sd[a-z]{1,2}|vd[a-z]|nvme\d+n\d+|(0x|naa\.|eui\.)[0-9a-f]{16,32})$"),
    "a MAC address": _MAC,
    "an IP address": re.compile(r"^(\d{1,3}(\.\d{1,3}){3}|[0-9a-f]{4}:[0-9a-f:]*:[0-9a-f:]*)(/\d+)?([\s,;|]|$)"),
    "a role": re.compile(r"(^|=)(master|control[-_ ]?plane|cp|etcd|bastion|bootstrap)($|[|,;])"),
}


def has_mac(text: str) -> bool:
    return bool(_MAC.search(text.lower()))


def has_only_macs(text: str) -> bool:
    return not _MAC.sub("", text.lower()).strip(" \t\r\n,;|/")


def plain(title: str) -> str:
    return re.sub(r"[^a-z0-9]", "", title.lower())


def column_of(title: str) -> str | None:
    return next((name for name, pattern in _TITLES.items() if re.fullmatch(pattern, plain(title))), None)


def danger_in(title: str, cells: list[str]) -> str | None:
    """What a column that is not read seems to say of the machine, its disk or its network."""
    if not cells or _ELSEWHERE.search(plain(title)):
        return None
    for what, pattern in _TELLING_CELLS.items():
        if any(pattern.search(cell.lower()) for cell in cells):
            return what
    is_size = "size" in plain(title)
    return "a setting of the disk or the network" if _SETTING.search(plain(title)) and not is_size else None
