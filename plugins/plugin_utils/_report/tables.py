# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The facts that are worth a table, in the report and in the terminal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...module_utils._core.dicts import Json, dig
from ...module_utils._core.text import show
from ...module_utils._kube_objects.taints import taint_text


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    # Whether the HTML report has a picture in its place.
    drawn: bool = False


def _size(pool: Json) -> Any:
    scaling = pool.get("autoscaling")
    return f"{scaling['min']} to {scaling['max']}" if scaling else pool.get("replicas")


def _zone(node: Json) -> Any:
    return f"fault domain {node['fault_domain']}" if node.get("fault_domain") else node.get("zone")


def _timeline(host: Json) -> Any:
    return [f"{each['event'].lower()} {each['at'][11:19]}" for each in host["timeline"] if each["at"]]


# For each return key, its table's title and columns. A column is a dotted path or a function.
_TABLES: dict[str, tuple[str, dict[str, str | Callable[[Json], Any]]]] = {
    "clusters": (
        "Cluster",
        {
            "Name": "name",
            "Provider": "provider",
            "Version": "version",
            "Region": "region",
            "State": "state",
            "API": "api_url",
        },
    ),
    "path": ("The private path", {"Hop": "hop", "State": "status", "Name": "name", "Detail": "detail"}),
    "dns_zones": ("Private DNS zones", {"Zone": "name", "State": "status", "Links": "detail"}),
    "arrivals": ("New nodes", {"Host": "hostname", "Stage": "stage", "Detail": "detail", "Timeline": _timeline}),
    "pending_csrs": ("Certificate requests left pending", {"Request": "name", "For": "node", "Why": "reason"}),
    "nodepools": (
        "Node pools",
        {
            "Pool": "name",
            "VM size": "instance_type",
            "Nodes": _size,
            "Ready": "ready_nodes",
            "Version": "version",
            "Auto-repair": "auto_repair",
            "State": "state",
        },
    ),
    "infra_nodes": (
        "Infra nodes",
        {
            "Node": "name",
            "Ready": "ready",
            "Zone": "zone",
            "VM size": "instance_type",
            "Taints": lambda node: list(map(taint_text, node["taints"])),
        },
    ),
    "kata_nodes": (
        "Kata nodes",
        {"Node": "name", "Installed": "installed", "Test pod ran": "proven", "Tainted": "isolated"},
    ),
    "nodes": (
        "Nodes",
        {
            "Node": "name",
            "Ready": "ready",
            "Pool": "pool",
            "Zone": _zone,
            "VM": lambda node: "same name" if dig(node, "vm", "name") == node["name"] else dig(node, "vm", "name"),
            "VM size": "vm.instance_type",
            "VM state": "vm.state",
        },
    ),
}


def tables(facts: Json) -> list[Table]:
    return [
        Table(
            title,
            list(columns),
            [[_cell(item, column) for column in columns.values()] for item in facts[key]],
            key in ("path", "dns_zones", "arrivals"),
        )
        for key, (title, columns) in _TABLES.items()
        if facts.get(key)
    ]


def _cell(item: Json, column: str | Callable[[Json], Any]) -> str:
    value = dig(item, *column.split(".")) if isinstance(column, str) else column(item)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else show(value)
