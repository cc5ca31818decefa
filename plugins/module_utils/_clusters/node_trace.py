# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Each node's pool and cloud VM."""

from __future__ import annotations

import re
from dataclasses import asdict

from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.run import Run
from .._core.text import count, listing
from .._kube_objects.nodes import SIZE_LABEL, ZONE_LABEL, is_ready, kubelet_of, labels_of, name_of, roles_of
from .._providers.model import Machine, Pool
from .._providers.registry import provider_of
from .access import open_access

NODE_POOL = Rule("node_pool", "Every node belongs to one of the cluster's pools.")
NODE_VM = Rule("node_vm", "Every node has a VM, of the size that its label states.")
VMS_ARE_WORKERS = Rule("vms_are_workers", "Every VM of the cluster is a worker, or on its way to being one.")


def trace_nodes(run: Run) -> tuple[Json, list[Check]]:
    provider = provider_of(run)
    pools = provider.pools()
    access = open_access(run, provider)
    checks = list(access.checks)
    try:
        machines = provider.machines(pools)
    except ApiError as error:
        machines = None
        checks.append(NODE_VM.unreadable(error))
    rows = node_rows(access.nodes or [], pools, machines or _named_by(access.nodes or []))
    if access.kube:
        managed = {name_of(node) for node in access.nodes or [] if provider.manages(node)}
        checks.append(_in_pools([row for row in rows if row["pool"] or row["name"] not in managed]))
        if machines is not None:
            checks += [_on_machines(rows), machines_are_workers(machines, access.nodes or [])]
    node_of = {row["vm"]["id"]: row for row in rows if row["vm"]}
    vms = [
        {**_vm(each), "pool": dig(node_of, each.id, "pool") or each.pool, "node": dig(node_of, each.id, "name")}
        for each in sorted(machines or [], key=lambda machine: machine.name)
    ]
    return {"nodes": rows, "vms": vms}, checks


def node_rows(nodes: list[Json], pools: list[Pool], machines: list[Machine]) -> list[Json]:
    pool_of = {name_of(node): pool.name for pool in pools for node in pool.own(nodes)}
    machine_of = {machine.provider_id: machine for machine in machines}
    rows = [_row(node, pool_of.get(name_of(node)), machine_of.get(_provider_id(node))) for node in nodes]
    return sorted(rows, key=lambda row: (row["pool"] or "", row["name"]))


def _named_by(nodes: list[Json]) -> list[Machine]:
    """The EC2 instances that nodes name. OCM does not show instances, so their state is not known."""
    return [
        Machine(match[2], match[2], match[0], None, labels_of(node).get(SIZE_LABEL, ""), None, match[1])
        for node in nodes
        if (match := re.fullmatch(r"aws:///(.+)/(i-\w+)", _provider_id(node)))
    ]


def machines_are_workers(machines: list[Machine], nodes: list[Json]) -> Check:
    joined = set(map(_provider_id, nodes))
    outside = [machine for machine in machines if machine.provider_id not in joined]
    if strangers := [machine.name for machine in outside if not machine.pool]:
        return VMS_ARE_WORKERS.warned(
            f"Neither a node nor part of a pool: VM {listing(strangers)}.",
            "Find out what created it: the service puts only workers there.",
            vms=strangers,
        )
    return VMS_ARE_WORKERS.passed(
        f"The cluster has {count(len(machines), 'VM')} in the customer's account, and none that is not a worker.",
        **({"not_joined": [machine.name for machine in outside]} if outside else {}),
    )


def _provider_id(node: Json) -> str:
    return (dig(node, "spec", "providerID") or "").lower()


def _vm(machine: Machine) -> Json:
    return {key: value for key, value in asdict(machine).items() if key not in ("provider_id", "pool")}


def _row(node: Json, pool: str | None, machine: Machine | None) -> Json:
    labels = labels_of(node)
    zone = labels.get(ZONE_LABEL)
    # Azure writes a bare number there for a VM that is in no zone: its fault domain.
    fault_domain = zone if zone and zone.isdigit() else None
    return {
        "name": name_of(node),
        "ready": is_ready(node),
        "roles": roles_of(node),
        "pool": pool,
        "instance_type": labels.get(SIZE_LABEL),
        "region": labels.get("topology.kubernetes.io/region"),
        "zone": None if fault_domain else zone,
        "fault_domain": fault_domain,
        "kubelet_version": kubelet_of(node),
        "created_at": node["metadata"]["creationTimestamp"],
        "provider_id": dig(node, "spec", "providerID"),
        "labels": labels,
        "vm": _vm(machine) if machine else None,
    }


def _in_pools(rows: list[Json]) -> Check:
    if strays := [row["name"] for row in rows if not row["pool"]]:
        return NODE_POOL.warned(
            f"In no pool: node {listing(strays)}.",
            "A node gets its pool's label just after it joins. If that does not come, find out what added the node.",
            nodes=strays,
        )
    pools = sorted({row["pool"] for row in rows})
    return NODE_POOL.passed(f"Traced {count(len(rows), 'node')} to {count(len(pools), 'pool')}.", pools=pools)


def _on_machines(rows: list[Json]) -> Check:
    if odd := [
        row["name"]
        for row in rows
        if not row["vm"] or row["vm"]["instance_type"].lower() != (row["instance_type"] or "").lower()
    ]:
        return NODE_VM.warned(
            f"Without a VM of the size on its label: node {listing(odd)}.",
            "A node that is joining or leaving looks like this for a moment. Otherwise its VM was changed by hand.",
            nodes=odd,
        )
    return NODE_VM.passed(f"Traced {count(len(rows), 'node')} to a VM of the size on its label.")
