# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The CSV that a data-centre team sends. Each column and row is read, named in a warning, or refused."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from ipaddress import ip_interface

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import InputError, needs
from .._core.input_values import about
from .._core.text import listing
from .addresses import family, interface
from .sheet_columns import column_of, danger_in, has_mac, has_only_macs, plain

SHEET_READ = Rule("sheet_read", "Every column and row of `hosts_csv` is read, or is named in `hosts_csv_ignore`.")

_BLANK = ("", "-", "n/a", "dhcp")
_WORKERS = re.compile(r"worker|compute|infra|storage|gpu")
_IGNORE = "name it in hosts_csv_ignore (in roles: add_nodes_csv_ignore)"

Row = list[str]


@dataclass(frozen=True)
class Sheet:
    hosts: list[Json]
    # What was not read, in words.
    left_out: list[str]

    def checks(self) -> Iterator[Check]:
        if self.left_out:
            yield SHEET_READ.warned(
                f"Of hosts_csv, this was not read: {listing(self.left_out, 30)}.",
                f"Check that none of it matters. To hear no more of a column, {_IGNORE}.",
            )


def read_sheet(data: bytes, ignored: Collection[str] = ()) -> Sheet:
    """`ignored` has the titles of columns that the user does not want to be read."""
    unwanted = {plain(title) for title in ignored}
    titles, rows = _table(data, unwanted)
    columns = [None if plain(title) in unwanted else column_of(title) for title in titles]
    hosts, left_out, read_rows = [], [], []
    for raw in rows:
        _refuse_misshapen(raw, columns)
        row = [cell.strip() for cell in raw]
        if row[0].startswith("#"):
            left_out += _commented_out(row, columns)
            continue
        cells = _cells(titles, columns, row)
        name = next(iter(cells.get("hostname", [])), "without a name")
        role = " ".join(cells.get("role", ["worker"])).lower()
        if not _WORKERS.search(role) or re.search("master|control", role):
            left_out.append(f"the row of {name} (its role is {role})")
            continue
        with about(f"In hosts_csv, the row of {name}"):
            hosts.append(_host(cells))
        if "mask" in cells and not hosts[-1]["ips"]:
            left_out.append(f"the netmask of {name} (it has no address)")
        read_rows.append(row)
    for index, title in enumerate(titles):
        if columns[index] is None and not (plain(title) and plain(title) in unwanted):
            filled = [cell for row in read_rows for cell in row[index : index + 1] if cell.lower() not in _BLANK]
            left_out += _unread_column(title or f"number {index + 1}", filled)
    if left_out and not hosts:
        raise InputError(f"hosts_csv has no worker. This was not read: {listing(left_out)}", "Check the sheet.")
    return Sheet(hosts, left_out)


def _table(data: bytes, unwanted: set[str]) -> tuple[Row, list[Row]]:
    """The titles, and the rows below them that are not empty."""
    with needs("charset-normalizer"):
        from charset_normalizer import from_bytes

    text = str(from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
    for separator in ",;\t|":
        try:
            read = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue
        rows = [row for row in read if "".join(row).strip()]
        for index, row in enumerate(rows):
            if {"hostname", "mac"} <= {column_of(title) for title in row if plain(title) not in unwanted}:
                if any(has_mac(" ".join(above)) and not above[0].startswith("#") for above in rows[:index]):
                    raise InputError("hosts_csv has a MAC address above its row of titles", "Move that row below.")
                return [title.strip() for title in row], rows[index + 1 :]
    raise InputError("hosts_csv has no row of titles with a host name and a MAC", "Save it as CSV, with such a row.")


def _refuse_misshapen(row: Row, columns: list[str | None]) -> None:
    name = row[0].partition("\n")[0].strip()[:40]
    for column, cell in zip([*columns, *[None] * len(row)], row, strict=False):
        later_lines = " ".join(cell.splitlines()[1:])
        only_macs = column == "mac" and has_only_macs(cell)
        if has_mac(later_lines) and not only_macs:
            raise InputError(
                f"In hosts_csv, a cell in the row of {name} has swallowed the rows after it",
                'Look there for a quote (") that is not closed, such as a ditto mark.',
            )
    if "".join(row[len(columns) :]).strip() and not row[0].startswith("#"):
        raise InputError(
            f"In hosts_csv, the row of {name} has more cells than there are titles",
            "Put quotes round a cell that has a separator in it.",
        )


def _commented_out(row: Row, columns: list[str | None]) -> list[str]:
    if not has_mac(" ".join(row)):
        return []
    if columns[0] is None and re.fullmatch(r"#\s*\d+", row[0]):
        raise InputError(
            f"In hosts_csv, the row that begins with {row[0]} could be a host or a comment",
            "Take out the # to add that host, or the whole row to leave it out.",
        )
    return [f"the row {row[0][:40]} (it is a comment)"]


def _unread_column(title: str, cells: list[str]) -> list[str]:
    if danger := danger_in(title, cells):
        raise InputError(
            f"hosts_csv has a column {title} that seems to hold {danger}, but that title is not known",
            "Rename it to Host name, Role, MAC, IP, Netmask, Gateway, DNS, VLAN, Bond, BMC or Root disk. "
            f"If it does not matter, {_IGNORE}.",
        )
    return [f"the column {title}"] if cells else []


def _cells(titles: Row, columns: list[str | None], row: Row) -> dict[str, list[str]]:
    """MAC 1 is the boot card's, wherever its column stands."""

    def number(index: int) -> list[str]:
        return ["2"] if "secondary" in plain(titles[index]) else re.findall(r"\d", titles[index])

    cells: dict[str, list[str]] = {}
    for index in sorted(range(min(len(titles), len(row))), key=number):
        if (column := columns[index]) and row[index].lower() not in _BLANK:
            cells.setdefault(column, []).append(row[index])
    return cells


def _host(cells: dict[str, list[str]]) -> Json:
    for column in ("hostname", "vlan", "bond", "bmc", "disk"):
        if len({cell.lower() for cell in cells.get(column, [])}) > 1:
            what = {"hostname": "host name"}.get(column, column)
            raise InputError(f"several columns could be the {what}", f"Rename all but one, or {_IGNORE}.")
    lists = {key: re.findall(r"[^\s,;|]+", " ".join(cells.get(key, []))) for key in ("ips", "mask", "gateway", "dns")}
    host: Json = {"mac": cells.get("mac"), "gateway": lists["gateway"] or None, "dns": lists["dns"] or None}
    host["ips"] = _with_masks(lists["ips"], lists["mask"]) or None
    host |= {key: cells[key][0] for key in ("hostname", "vlan", "bond") if key in cells}
    if "bmc" in cells:
        host["redfish"] = {"address": cells["bmc"][0]}
    if "disk" in cells:
        if not cells["disk"][0].startswith("/dev/"):
            remedy = f"Give one as in /dev/sda. If that column means something else, {_IGNORE}."
            raise InputError(f"the disk '{cells['disk'][0][:40]}' is no device", remedy)
        host["root_device_hints"] = {"deviceName": cells["disk"][0]}
    return host


def _with_masks(ips: list[str], masks: list[str]) -> list[str]:
    """A mask is a length, a netmask or a whole network. Each goes to an address of the IP version that it is for."""
    if not ips:
        return [each for each in masks if "/" in each[1:] and interface(each).ip != interface(each).network[0]]
    bare = [ip for ip in ips if "/" not in ip]
    if not masks:
        return ips
    # One mask serves several addresses of one IP version.
    if len(masks) == 1 and len({family(ip) for ip in bare}) == 1:
        pairs = dict.fromkeys(bare, masks[0])
    elif len(masks) in (len(ips), len(bare)):
        takers = ips if len(masks) == len(ips) else bare
        pairs = dict(zip(sorted(takers, key=family), sorted(masks, key=_mask_family), strict=True))
    else:
        raise InputError(
            f"it is not clear which of {listing(ips)} has the netmask {listing(masks)}",
            "Write each address with its prefix length, as in 192.0.2.10/24.",
        )
    return [_masked(ip, pairs[ip]) if ip in pairs else ip for ip in ips]


def _mask_family(mask: str) -> int:
    length = mask.lstrip("/")
    return 6 if ":" in mask or (length.isdecimal() and len(length) <= 3 and int(length) > 32) else 4


def _masked(ip: str, mask: str) -> str:
    network, _, length = mask.rpartition("/")
    try:
        address = ip_interface(f"{ip.partition('/')[0]}/{length}")
        fits = not network or ip_interface(mask).network == address.network
        fits = fits and ("/" not in ip or ip_interface(ip) == address)
    except ValueError:
        fits = False
    if not fits:
        raise InputError(f"the address {ip} does not fit the netmask or subnet {mask}", "Correct one of them.")
    return str(address)
