# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a cluster that is only planned will take for itself. No service can refuse the second claim until it is late."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from ipaddress import ip_network

from .checks import Check, Rule
from .dicts import Json

APART = Rule("clusters_apart", "Two new clusters of one run do not need the same name, subnet or address range.")


def claim(cluster: str, subject: str, block: object = None) -> Json:
    """With a `block` of addresses, two clusters can share the subject as long as their blocks do not overlap."""
    return {"cluster": cluster, "subject": subject, "range": None if block is None else str(block)}


def clash(own: Iterable[Json], by_host: Mapping[str, list[Json]]) -> Check | None:
    for one in own:
        for host, claims in sorted(by_host.items()):
            if other := next((each for each in claims if _meet(one, each)), None):
                where = f" ({one['range']} and {other['range']})" if one["range"] else ""
                summary = f"This run also creates the cluster of host {host}, and both need {one['subject']}{where}."
                return APART.failed(summary, "Give one of the two another value.")
    return None


def _meet(one: Json, other: Json) -> bool:
    if one["cluster"].lower() == other["cluster"].lower() or one["subject"].lower() != other["subject"].lower():
        return False
    return not one["range"] or ip_network(one["range"]).overlaps(ip_network(other["range"]))
