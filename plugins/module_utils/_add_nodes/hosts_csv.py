# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The CSV that a data-centre team sends."""

from __future__ import annotations

import csv
import io
import re

from .._core.dicts import Json
from .._core.errors import InputError, needs

# Each column's titles, in lower case and without spaces or signs. Other columns are ignored.
_COLUMNS = {
    "hostname": r"(host|node|server)(name)?|name|fqdn",
    "mac": r"(nic\d?)?mac(address(es)?|s)?\d?",
    "ips": r"(host|node)?ip(v[46])?(address(es)?|s)?(cidr|prefix)?|address",
    "mask": r"(net|subnet)?mask|prefix(length)?",
    "gateway": r"(default)?(gateway|gw)",
    "dns": r"(dns(servers?)?|nameservers?)\d?",
    "vlan": r"vlan(id)?",
    "bond": r"bond(ing)?(mode)?",
    "bmc": r"(bmc|idrac|ilo|redfish)(ip)?(address|url)?",
    "disk": r"(root|install)(disk|device)",
}


def read_sheet(data: bytes) -> list[Json]:
    with needs("charset-normalizer"):
        from charset_normalizer import from_bytes

    text = str(from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue
        for index, row in enumerate(rows):
            if {"hostname", "mac"} <= set(columns := list(map(_column, row))):
                below = [each for each in rows[index + 1 :] if "".join(each).strip() and not each[0].startswith("#")]
                return [_host(row, columns, each) for each in below]
    raise InputError("hosts_csv has no row of titles with a host name and a MAC", "Save it as CSV, with such a row.")


def _column(title: str) -> str | None:
    plain = re.sub(r"[^a-z0-9]", "", title.lower())
    return next((name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, plain)), None)


def _host(titles: list[str], columns: list[str | None], row: list[str]) -> Json:
    if "".join(row[len(columns) :]).strip():
        raise InputError(
            f"In hosts_csv, the row of {row[0]} has more cells than there are titles",
            "Put quotes round a cell that has a separator in it.",
        )
    cells: dict[str, list[str]] = {}
    # MAC 1 is the boot card's, wherever its column stands.
    for _, column, cell in sorted(zip(titles, columns, row, strict=False), key=lambda each: re.findall(r"\d", each[0])):
        if column and cell.strip().lower() not in ("", "-", "n/a", "dhcp"):
            cells.setdefault(column, []).append(cell.strip())
    if len(cells.get("hostname", [])) > 1:
        raise InputError("hosts_csv has several columns that could be the host name", "Rename all but one.")
    host: Json = {key: cells.get(key) for key in ("mac", "ips", "gateway", "dns")}
    host |= {key: cells[key][0] for key in ("hostname", "vlan", "bond") if key in cells}
    if "mask" in cells and "ips" in cells and "/" not in cells["ips"][0]:
        cells["ips"][0] += f"/{cells['mask'][0].lstrip('/')}"
    if "bmc" in cells:
        host["redfish"] = {"address": cells["bmc"][0]}
    if "disk" in cells:
        host["root_device_hints"] = {"deviceName": cells["disk"][0]}
    return host
