# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the cluster knows of a host: its Node, its certificate requests, and our record of having booted it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property

from .._clients.kube import CSRS, NODES, Kube
from .._clients.kube_record import RECORDS, record_content, record_data
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.shapes import Each, Maybe
from .._core.text import listing
from .._kube_objects.nodes import name_of
from . import addresses
from .csr import CLIENT, Csr
from .hosts import Host

HOST_DISTINCT = Rule("host_distinct", "No host has the name, an address or a MAC of another machine of the cluster.")

# The stages in a host's record that come after its boot.
SEEN_AS_NODE = "node"
REMOVING, REMOVED = "removing", "removed"

_LABEL = "runbook.openshift/boot"
_SHAPE = {
    "macs": Maybe([str]),
    **dict.fromkeys(["hostname", "stage", "media", "booted_at"], Maybe(str)),
    # Whether we have installed it.
    "installed": Maybe(bool),
    # The node of this name that was removed last, and those of its labels and taints that its successor still lacks.
    "former": Maybe({"machine_id": str, "system_uuid": str}),
    "kept": Maybe({"labels": Each(str), "taints": [{"key": str, "value": str, "effect": str}]}),
}
# A kubelet that waits for its first certificate asks again every 15 minutes. An issued request stays for an hour.
_REQUEST_LIFE = timedelta(hours=1)


def record_name(host: str) -> str:
    return f"runbook-openshift-boot-{host}" if len(host) < 200 else f"runbook-openshift-boot-{digest(host)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def record_object(record: Json) -> Json:
    metadata = {"name": record_name(record["hostname"]), "labels": {_LABEL: ""}}
    return {"metadata": metadata, "data": record_data(record)}


def edit_record(kube: Kube, host: str, **fields: object) -> None:
    def edited(live: Json | None) -> Json:
        wanted = record_object({"hostname": host, "macs": []} | (record_content(live, _SHAPE) or {}) | fields)
        return live | {"data": wanted["data"]} if live else wanted

    kube.converge(RECORDS, record_name(host), edited)


def identity_of(node: Json) -> Json:
    info = dig(node, "status", "nodeInfo") or {}
    return {"machine_id": info.get("machineID") or "", "system_uuid": info.get("systemUUID") or ""}


def addresses_of(node: Json) -> set[str]:
    return {addresses.plain_ip(each["address"]) for each in dig(node, "status", "addresses") or []}


class HostStates:
    """`deletions` are the Nodes that earlier tasks of a plan would have removed."""

    def __init__(self, kube: Kube, deletions: Sequence[Json] = ()) -> None:
        self.kube, self.view = kube, View(kube)
        self.nodes = {name_of(node): node for node in self.view.items(NODES)}
        # The records that those removals would have left.
        self.removed = {
            name: {"hostname": name, "macs": [], "stage": REMOVED, "former": identity_of(self.nodes.pop(name))}
            | {"kept": dig(change, "before", "keeps")}
            for change in deletions
            if (name := change["name"]) in self.nodes
        }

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
            if known["stage"] in (REMOVING, REMOVED) or (known["stage"] == SEEN_AS_NODE and "installed" not in known):
                known.pop("booted_at", None)
            else:
                known.setdefault("booted_at", found["metadata"]["creationTimestamp"])
            records[known["hostname"]] = known
        return records | self.removed

    @cached_property
    def _requests(self) -> list[Csr]:
        return [request for each in self.view.items(CSRS) if (request := Csr(each)).node not in self.removed]

    def record_of(self, host: Host) -> Json:
        """Empty if the record is of another machine that had this name."""
        record = self.records.get(host.name, {})
        is_another = record.get("macs") and host.macs and set(record["macs"]).isdisjoint(host.macs)
        return {} if is_another else record

    def was_a_node(self, host: Host) -> bool:
        """And was not removed by us. Earlier releases show it only by having ejected the image after the join."""
        record = self.record_of(host)
        is_ejected = record.get("stage") == "booted" and not record.get("media")
        return is_ejected or record.get("stage") in (SEEN_AS_NODE, REMOVING)

    def runs_old_system(self, node: Json) -> bool:
        """Whether it is a removed node that has registered again from its old disk."""
        name, identity = name_of(node), identity_of(node)
        machine_id = identity["machine_id"]
        if dig(self.records, name, "stage") == REMOVING:
            return False
        if not machine_id or machine_id != dig(self.records, name, "former", "machine_id"):
            return False
        if machine_id != identity["system_uuid"].lower().replace("-", ""):
            return True
        # On KVM each install takes this ID from the VM's UUID. A new system then shows by asking for a certificate.
        requests = map(Csr, self.kube.items(CSRS))
        has_asked = any(each.node == name and each.kind == CLIENT and not each.from_node for each in requests)
        return not has_asked and _is_recent(node["metadata"]["creationTimestamp"])

    def _is_asking(self, host: Host) -> bool:
        """An earlier node of its name leaves requests behind."""
        requests, record = [each for each in self._requests if each.node == host.name], self.record_of(host)
        if not self.records.get(host.name):
            return bool(requests)
        if record.get("booted_at") and not self.was_a_node(host):
            return any(each.filed_at >= record["booted_at"] for each in requests)
        issued = max((each.filed_at for each in requests if each.issued), default="")
        waiting = [each.filed_at for each in requests if each.kind == CLIENT and each.pending]
        return any(filed_at > issued and _is_recent(filed_at) for filed_at in waiting)

    def of(self, host: Host, *, again: bool = False) -> str:
        """`joined`, `joining` once it asks for a certificate, `installing` once booted, or else `new`."""
        if host.name in self.nodes:
            return "joined"
        if again:
            return "new"
        if self._is_asking(host):
            return "joining"
        return "installing" if self.record_of(host).get("stage") == "booted" and not self.was_a_node(host) else "new"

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
            if name != host.name and record["stage"] != REMOVED and (macs := set(record["macs"]) & set(host.macs)):
                yield f"has {min(macs)}, which ConfigMap kube-system/{record_name(name)} shows to be {name}'s"


def _is_recent(moment: str) -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(moment) < _REQUEST_LIFE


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
