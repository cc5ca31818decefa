# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The nodes, their Machines and MachineConfigPools, and the certificates that their kubelets ask for."""

from __future__ import annotations

import base64
from collections import Counter
from collections.abc import Iterator

from .._clients.kube import CSRS, Resource
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.errors import needs
from .._core.text import count
from .._kube_objects.machine_config_pools import is_paused, our_pause
from .._kube_objects.nodes import annotations_of, is_ready, name_of, roles_of
from . import node_states
from .cluster import Inspected, holds
from .faults import Fault, duration, findings, minutes, quoted

NODES_READY = Rule("nodes_ready", "Every node is Ready, unless it is joining, leaving or restarting for an update.")
NODE_PRESSURE = Rule("node_pressure", "No node lacks memory, disk space, process IDs or its network.")
NODES_SCHEDULABLE = Rule("nodes_schedulable", "No node is cordoned, unless it is being updated or removed.")
POOLS_UPDATED = Rule("machine_config_pools", "No MachineConfigPool or node is Degraded, and no pool is paused.")
MACHINES_RUNNING = Rule("machines_running", "Every Machine has become a node within an hour, and none has failed.")
CSRS_ANSWERED = Rule("pending_csrs", "No kubelet has waited ten minutes for the approval of a certificate.")

MACHINES = Resource("machines", "machine.openshift.io", "v1beta1", "openshift-machine-api")
# A physical server can take this long to restart.
TIME_TO_RESTART = minutes(30)
_PRESSURES = ("MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable")
_KUBELET_SIGNERS = ("kubernetes.io/kubelet-serving", "kubernetes.io/kube-apiserver-client-kubelet")
_CORDONED_BY_US = "runbook.openshift/cordoned"


def readiness(cluster: Inspected) -> list[Check]:
    if not cluster.nodes:
        if cluster.hosted:
            return [NODES_READY.warned("The cluster has no node.", "Add a node pool, or see why its pools have none.")]
        return [NODES_READY.unknown("The cluster lists no node.", "Check the kubeconfig and its context.")]
    faults = unready_faults(cluster)
    in_order = f"{len(cluster.nodes) - len(faults)} of {count(len(cluster.nodes), 'node')} are Ready."
    return findings(NODES_READY, faults, in_order)


def unready_faults(cluster: Inspected) -> list[Fault]:
    return [_not_ready(cluster, node) for node in cluster.nodes if not is_ready(node)]


def _not_ready(cluster: Inspected, node: Json) -> Fault:
    name, ready, age = name_of(node), condition(node, "Ready"), cluster.age_of(node, "Ready")
    if cluster.is_joining(node):
        return Fault("pass", name, f"Node {name} is joining.")
    if age < TIME_TO_RESTART and node_states.is_leaving(node):
        return Fault("pass", name, f"Node {name} is being removed.")
    if age < TIME_TO_RESTART and node_states.is_being_updated(node):
        return Fault("pass", name, f"Node {name} is restarting for an update.")
    kind = "Control-plane node" if {"master", "control-plane"} & set(roles_of(node)) else "Node"
    state = "has not reported" if ready.get("status") == "Unknown" else "has not been Ready"
    return Fault(
        "fail",
        name,
        f"{kind} {name} {state} for {duration(age)}{quoted(ready.get('message'))}",
        "Check that the machine runs, and read 'oc describe node'. Other findings may follow from this one.",
    )


def pressure(cluster: Inspected) -> list[Check]:
    faults = [
        Fault(
            "warn",
            name_of(node),
            f"Node {name_of(node)} has {kind}{quoted(condition(node, kind).get('message'))}",
            "Read 'oc describe node'. A node under pressure evicts pods.",
        )
        for node in cluster.nodes
        for kind in _PRESSURES
        if is_ready(node) and holds(node, kind) and not _is_new_on_the_network(cluster, node, kind)
    ]
    return findings(NODE_PRESSURE, faults, "No node is under pressure.") if cluster.nodes else []


def _is_new_on_the_network(cluster: Inspected, node: Json, kind: str) -> bool:
    return kind == "NetworkUnavailable" and cluster.age(node["metadata"].get("creationTimestamp")) < minutes(5)


def cordons(cluster: Inspected) -> list[Check]:
    faults = []
    for node in filter(node_states.is_cordoned, cluster.nodes):
        name = name_of(node)
        if node_states.is_being_updated(node) or node_states.is_degraded(node):
            faults.append(Fault("pass", name, f"The Machine Config Operator has cordoned node {name}."))
        elif node_states.is_leaving(node):
            faults.append(Fault("pass", name, f"Node {name} is being removed."))
        elif _CORDONED_BY_US in annotations_of(node):
            remedy = "Run the playbook that began the drain again, to finish it."
            faults.append(Fault("warn", name, f"A drain by this collection has cordoned node {name}.", remedy))
        else:
            remedy = "Run 'oc adm uncordon' when its maintenance is over. Until then it can hold up an upgrade."
            faults.append(Fault("warn", name, f"Node {name} is cordoned.", remedy))
    return findings(NODES_SCHEDULABLE, faults, "Nobody has cordoned a node by hand.") if cluster.nodes else []


def machine_config_pools(cluster: Inspected) -> list[Check]:
    if cluster.hosted:
        return []
    pools = cluster.machine_config_pools
    if not pools:
        return [POOLS_UPDATED.unknown("The cluster lists no MachineConfigPool.", "Check that it is OpenShift 4.")]
    in_order = f"No MachineConfigPool is Degraded or paused ({len(pools)} checked)."
    return findings(POOLS_UPDATED, machine_config_faults(cluster), in_order)


def machine_config_faults(cluster: Inspected) -> list[Fault]:
    faults = [fault for pool in cluster.machine_config_pools for fault in _pool_faults(cluster, pool)]
    for node in filter(node_states.is_degraded, cluster.nodes):
        state, reason = node_states.machine_config(node, "state"), node_states.machine_config(node, "reason")
        remedy = "Read the log of the machine-config-daemon pod on that node."
        faults.append(Fault("fail", name_of(node), f"Node {name_of(node)} is {state}{quoted(reason)}", remedy))
    return faults


def is_pool_degraded(pool: Json) -> bool:
    kinds = ("Degraded", "NodeDegraded", "RenderDegraded")
    return any(holds(pool, kind) for kind in kinds) or bool(dig(pool, "status", "degradedMachineCount"))


def _pool_faults(cluster: Inspected, pool: Json) -> Iterator[Fault]:
    name, status = name_of(pool), pool.get("status") or {}
    size = status.get("machineCount", 0)
    progress = f"{status.get('updatedMachineCount', 0)} of {count(size, 'node')} updated"
    if is_pool_degraded(pool):
        # A Degraded node has a sentence of its own.
        cause = condition(pool, "RenderDegraded").get("message") if holds(pool, "RenderDegraded") else ""
        sentence = f"MachineConfigPool {name} is Degraded, with {progress}{quoted(cause)}"
        yield Fault("fail", name, sentence, "Read 'oc describe machineconfigpool'.")
    elif pause := our_pause(pool):
        sentence = (
            f"An upgrade by this collection paused MachineConfigPool {name} at {pause.since}, so no update reaches its "
            f"{count(size, 'node')} at {pause.release}."
        )
        yield Fault("warn", name, sentence, "Run the playbook upgrade with cluster_upgrade_pools: now.")
    elif is_paused(pool) and size:
        sentence = f"MachineConfigPool {name} is paused, so no update reaches its {count(size, 'node')}."
        yield Fault("warn", name, sentence, "Set spec.paused to false when the nodes may restart.")
    elif holds(pool, "Updating"):
        age = cluster.age_of(pool, "Updating")
        is_at_work = any(map(node_states.is_being_updated, cluster.nodes))
        if status.get("unavailableMachineCount") and not is_at_work and age > minutes(15):
            sentence = f"MachineConfigPool {name} has waited for {duration(age)}, with {progress}."
            remedy = "Its nodes that are cordoned or not Ready use up maxUnavailable. Bring those back."
            yield Fault("warn", name, sentence, remedy)
        else:
            yield Fault("pass", name, f"MachineConfigPool {name} is updating, with {progress}.")


def machines(cluster: Inspected) -> list[Check]:
    """A cluster can be installed without the Machine API."""
    if cluster.hosted or not cluster.kube.serves(MACHINES):
        return []
    every = cluster.kube.items(MACHINES)
    faults = filter(None, (_machine_fault(cluster, machine) for machine in every))
    return findings(MACHINES_RUNNING, faults, f"No Machine has failed or is stuck ({len(every)} checked).")


def _machine_fault(cluster: Inspected, machine: Json) -> Fault | None:
    name, metadata, status = name_of(machine), machine["metadata"], machine.get("status") or {}
    remedy = "Read 'oc describe machine.machine.openshift.io -n openshift-machine-api'."
    if deleted := metadata.get("deletionTimestamp"):
        sentence = f"Machine {name} has been deleting for {duration(cluster.age(deleted))}."
        return Fault("warn", name, sentence, remedy) if cluster.age(deleted) > minutes(360) else None
    if status.get("phase") == "Failed":
        return Fault("warn", name, f"Machine {name} has failed{quoted(status.get('errorMessage'))}", remedy)
    age = cluster.age(metadata.get("creationTimestamp"))
    if (status.get("phase") != "Running" or not status.get("nodeRef")) and age > minutes(60):
        return Fault("warn", name, f"Machine {name} is {duration(age)} old, and has not become a node.", remedy)
    return None


def pending_csrs(cluster: Inspected) -> list[Check]:
    waiting = Counter(
        _requester(request)
        for request in cluster.kube.items(CSRS)
        if request["spec"].get("signerName") in _KUBELET_SIGNERS
        and not dig(request, "status", "conditions")
        and cluster.age(request["metadata"]["creationTimestamp"]) >= minutes(10)
    )
    remedy = "See 'oc get csr'. Approve a request only if you know its machine. The module node_join checks that."
    faults = [
        Fault("warn", node, f"Node {node} has {count(number, 'pending CertificateSigningRequest')}.", remedy)
        for node, number in waiting.items()
    ]
    return findings(CSRS_ANSWERED, faults, "No kubelet waits for a certificate.")


def _requester(request: Json) -> str:
    """A kubelet asks again and again, so its requests are counted together."""
    with needs("cryptography"):
        from cryptography import x509

    subject = x509.load_pem_x509_csr(base64.b64decode(request["spec"]["request"])).subject
    names = subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return str(names[0].value).removeprefix("system:node:") if names else name_of(request)
