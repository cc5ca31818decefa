# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the cluster knows of a host: its Node, its certificate requests, and our record of having booted it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from functools import cached_property

from .._clients.kube import NODES, Kube
from .._clients.kube_record import RECORDS, record_content, record_data
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.shapes import Maybe
from .._core.text import listing
from .._kube_objects.nodes import name_of
from . import addresses
from .csr import CSRS, Csr
from .hosts import Host

HOST_DISTINCT = Rule("host_distinct", "No host has the name, an address or a MAC of another machine of the cluster.")

# The stage in the record of a host that became a node in some other way than by our boot.
SEEN_AS_NODE = "node"

_LABEL = "runbook.openshift/boot"
_SHAPE = {"macs": Maybe([str]), **dict.fromkeys(["hostname", "stage", "media"], Maybe(str))}


def record_name(host: str) -> str:
    return f"runbook-openshift-boot-{host}" if len(host) < 200 else f"runbook-openshift-boot-{digest(host)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def record_object(record: Json) -> Json:
    metadata = {"name": record_name(record["hostname"]), "labels": {_LABEL: ""}}
    return {"metadata": metadata, "data": record_data(record)}


def addresses_of(node: Json) -> set[str]:
    return {addresses.plain_ip(each["address"]) for each in dig(node, "status", "addresses") or []}


class HostStates:
    def __init__(self, kube: Kube) -> None:
        self.kube, self.view = kube, View(kube)
        self.nodes = {name_of(node): node for node in self.view.items(NODES)}

    @cached_property
    def stored(self) -> dict[str, Json]:
        return {name_of(each): each for each in self.kube.items(RECORDS, labelSelector=_LABEL)}

    @cached_property
    def records(self) -> dict[str, Json]:
        """By host. One that is damaged still shows that the host was booted."""
        records = {}
        for found in self.stored.values():
            known: Json = {"hostname": name_of(found).removeprefix(record_name("")), "macs": [], "stage": "booted"}
            known |= record_content(found, _SHAPE) or {}
            if known["stage"] != SEEN_AS_NODE:
                known["booted_at"] = found["metadata"]["creationTimestamp"]
            records[known["hostname"]] = known
        return records

    @cached_property
    def _asking(self) -> set[str | None]:
        return {Csr(each).node for each in self.view.items(CSRS)}

    def of(self, host: Host, *, again: bool = False) -> str:
        """`joined`, `joining` once it asks for a certificate, `installing` once booted, or else `new`."""
        if host.name in self.nodes:
            return "joined"
        if again:
            return "new"
        if host.name in self._asking:
            return "joining"
        return "installing" if dig(self.records, host.name, "stage") == "booted" else "new"

    def distinct(self, hosts: list[Host]) -> Check:
        if faults := [f"{host.name} {fault}" for host in hosts for fault in self._clashes(host)]:
            return HOST_DISTINCT.failed(f"{listing(faults, 10)}.", "Correct the hosts.")
        return HOST_DISTINCT.passed("No host has the name or an address of another node.")

    def _clashes(self, host: Host) -> Iterator[str]:
        if (own := self.nodes.get(host.name)) and host.ips:
            theirs = [each for each in addresses.node_ips(own) if addresses.family(each) not in host.undeclared]
            if theirs and not addresses_of(own) & set(host.ips):
                yield f"is the name of a node at {listing(sorted(theirs))}, not at {listing(host.ips)}"
        if own:
            return
        for name, node in self.nodes.items():
            for shared in sorted((addresses_of(node) | _macs_of(node)) & {host.name, *host.ips, *host.macs}):
                yield f"has {shared}, as node {name} does"
        for name, record in self.records.items():
            if name != host.name and (macs := set(record["macs"]) & set(host.macs)):
                yield f"has {min(macs)}, which ConfigMap kube-system/{record_name(name)} shows to be {name}'s"


def _macs_of(node: Json) -> set[str]:
    """OVN-Kubernetes notes the MAC of the card that carries the node's traffic."""
    try:
        return {
            json.loads(node["metadata"]["annotations"]["k8s.ovn.org/l3-gateway-config"])["default"][
                "mac-address"
            ].lower()
        }
    except (KeyError, ValueError, TypeError):
        return set()
