"""Pools of machines that boot and become real Node objects, as HyperShift and its cloud controllers make them."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

from .. import Json
from ..context import Context
from .api import Api, timestamp
from .kubelets import pod_path

NODES = "/api/v1/nodes"
POOL_LABEL = "hypershift.openshift.io/nodePool"
MACHINE_CONFIG = "machineconfiguration.openshift.io"
NO_NETWORK = "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady"
SECONDS_TO_LEAVE = 3
SECONDS_BEFORE_ROLL = 6
# Cluster API takes 20.
SECONDS_BETWEEN_DRAINS = 3


class Stage(IntEnum):
    """Each has as its value the simulated seconds that a machine takes to reach it."""

    CREATING = 0
    BOOTED = 6
    REGISTERED = 8
    LABELLED = 9
    READY = 11


@dataclass
class Machine:
    name: str
    version: str
    born: float
    fault_domain: int
    stage: Stage = Stage.CREATING
    published: Stage = Stage.CREATING
    leaving_since: float | None = None
    # The uids of the pods that its drain found at first.
    pods_to_evict: set[str] | None = None
    drain_at: float = 0


@dataclass(eq=False)
class Group:
    """`describe` gives the labels and the provider id that the cloud controller sets on a machine's node."""

    label: str
    replicas: int
    version: str
    describe: Callable[[Machine], tuple[dict[str, str], str]]
    labels: dict[str, str] = field(default_factory=dict)
    taints: list[Json] = field(default_factory=list)
    vcpus: int = 4
    hosted: bool = True
    # On AWS a node is named after its address, and on Classic an annotation names its Machine.
    node_name: Callable[[], str] | None = None
    machine_set: bool = False
    # Faults: how far new machines get, and whether any is created at all.
    stuck_at: Stage = Stage.READY
    blocked: bool = False
    roll_at: float = 0
    machines: list[Machine] = field(default_factory=list)

    @property
    def ready(self) -> int:
        return sum(machine.stage == Stage.READY and not machine.leaving_since for machine in self.machines)

    @property
    def settled(self) -> bool:
        """Counts only: the service's operations do not look at versions either."""
        return self.ready == len(self.machines) == self.replicas


class Fleet:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._api: Api | None = None
        self.groups: list[Group] = []
        # By group, the nodes that were removed since the last tick, and whose pods are still there.
        self._vacated: dict[str, list[str]] = {}
        context.ticks.append(self.tick)

    def attach(self, api: Api) -> None:
        with self._context.lock:
            self._api = api
            self.tick()

    def add(self, group: Group) -> None:
        with self._context.lock:
            self.groups.append(group)

    def fill(self, group: Group) -> None:
        """Give a group all its machines at once, as if they had been running for long.

        They take the names of a like group that was just removed, so the platform's pods need not start again.
        """
        with self._context.lock:
            names = self._vacated.get(group.label, [])
            while len(group.machines) < group.replicas:
                machine = self._launch(group)
                if names:
                    machine.name = names.pop(0)
                    self.collect(machine.name, spare_critical=True)
            for machine in group.machines:
                machine.stage = Stage.READY
            self.tick()

    def remove(self, group: Group) -> None:
        with self._context.lock:
            for machine in list(group.machines):
                self._destroy(group, machine)
            self.groups.remove(group)

    def upgrade(self, group: Group, version: str) -> None:
        if version != group.version:
            group.version, group.roll_at = version, self._context.now() + SECONDS_BEFORE_ROLL

    def remark(self, group: Group, labels: dict[str, str], taints: list[Json]) -> None:
        """Change a group's labels and taints, on its nodes too."""
        gone, old = dict.fromkeys(group.labels), {(taint["key"], taint["effect"]) for taint in group.taints}
        group.labels, group.taints = labels, taints
        for machine in group.machines:
            if self._api and machine.published >= Stage.LABELLED:
                _mark(self._api, machine.name, {"labels": gone | labels}, taints, old)

    def tick(self) -> None:
        with self._context.lock:
            now = self._context.now()
            while self._vacated:
                for name in self._vacated.popitem()[1]:
                    self.collect(name)
            for group in self.groups:
                self._scale(group, now)
                for machine in list(group.machines):
                    if machine.stage < Stage.READY:
                        reached = [stage for stage in Stage if stage <= min(now - machine.born, group.stuck_at)]
                        machine.stage = max([machine.stage, *reached])
                    if self._has_left(machine, now):
                        self._destroy(group, machine)
                    elif self._api:
                        _publish(self._api, group, machine)

    def _has_left(self, machine: Machine, now: float) -> bool:
        if not machine.leaving_since or now < machine.drain_at:
            return False
        machine.drain_at = now + SECONDS_BETWEEN_DRAINS
        is_empty = not self._api or drain(self._api, machine)
        return is_empty and now - machine.leaving_since >= SECONDS_TO_LEAVE

    def _scale(self, group: Group, now: float) -> None:
        """Reach the count, and replace outdated machines one at a time, the new one first."""
        staying = [machine for machine in group.machines if not machine.leaving_since]
        outdated = [machine for machine in staying if machine.version != group.version and now >= group.roll_at]
        surge = bool(outdated and group.replicas)
        if len(staying) < group.replicas + surge:
            if not group.blocked and not (surge and len(group.machines) > group.replicas):
                self._launch(group)
        elif len(staying) > group.replicas + surge:
            (outdated or staying)[0 if outdated else -1].leaving_since = now
        elif outdated and group.ready > group.replicas:
            outdated[0].leaving_since = now

    def _launch(self, group: Group) -> Machine:
        name = group.node_name() if group.node_name else f"{group.label}-{_word()}-{_word()}"
        machine = Machine(name, group.version, self._context.now(), len(group.machines) % 3)
        group.machines.append(machine)
        return machine

    def _destroy(self, group: Group, machine: Machine) -> None:
        group.machines.remove(machine)
        if self._api and machine.published >= Stage.REGISTERED:
            self._api.delete(f"{NODES}/{machine.name}")
            self._vacated.setdefault(group.label, []).append(machine.name)

    def collect(self, node: str, *, spare_critical: bool = False) -> None:
        """Kubernetes would delete the pods of a node that is gone only after 40 s."""
        assert self._api
        for pod in self._api.items(f"/api/v1/pods?fieldSelector=spec.nodeName={node}"):
            if not (spare_critical and pod["spec"].get("priorityClassName")):
                self._api.delete(pod_path(pod), gracePeriodSeconds=0)


def _word() -> str:
    return "".join(random.choices("bcdfghjklmnpqrstvwxz2456789", k=5))


def kubelet_version(release: str) -> str:
    _, minor, patch = release.split(".")
    return f"v1.{int(minor) + 13}.{patch}"


def rendered_config(pool: str, release: str) -> str:
    return f"rendered-{pool}-{hashlib.sha256(release.encode()).hexdigest()[:32]}"


def machine_config_notes(pool: str, release: str) -> dict[str, str]:
    """The annotations of a standalone cluster's node that is at rest."""
    config = rendered_config(pool, release)
    notes = {"currentConfig": config, "desiredConfig": config, "state": "Done", "reason": ""}
    notes |= dict.fromkeys(("desiredDrain", "lastAppliedDrain"), f"uncordon-{config}")
    return {f"{MACHINE_CONFIG}/{key}": value for key, value in notes.items()}


def drain(api: Api, machine: Machine) -> bool:
    """As Cluster API does before it deletes a machine: cordon, and evict for as long as it takes. True once empty.

    Cluster API also evicts each pod that comes back to the node, until the scheduler happens to choose another node.
    Here such a pod ends with the machine.
    """
    name = machine.name
    if not (node := api.get(f"{NODES}/{name}")):
        return True
    if not node["spec"].get("unschedulable"):
        api.patch(f"{NODES}/{name}", {"spec": {"unschedulable": True}})
    pods = [
        pod
        for pod in api.items(f"/api/v1/pods?fieldSelector=spec.nodeName={name}")
        if "kubernetes.io/config.mirror" not in pod["metadata"].get("annotations", {})
        and not any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences", []))
    ]
    if machine.pods_to_evict is None:
        machine.pods_to_evict = {pod["metadata"]["uid"] for pod in pods}
    pods = [pod for pod in pods if pod["metadata"]["uid"] in machine.pods_to_evict]
    for pod in (pod for pod in pods if "deletionTimestamp" not in pod["metadata"]):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}}
        api.request("POST", f"{pod_path(pod)}/eviction", eviction, ignore=(403, 404, 409, 429, 500))
    return not pods


def set_ready(api: Api, node: str, ready: bool, message: str = "") -> None:
    now = timestamp()
    reason = "KubeletReady" if ready else "KubeletNotReady"
    condition = {
        "type": "Ready",
        "status": str(ready),
        "reason": reason,
        "message": message,
        "lastHeartbeatTime": now,
        "lastTransitionTime": now,
    }
    api.patch(f"{NODES}/{node}/status", {"status": {"conditions": [condition]}})


def set_unknown(api: Api, node: str) -> None:
    """As the node controller does when the heartbeats have stopped."""
    condition = {"type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown", "lastTransitionTime": timestamp()}
    condition["message"] = "Kubelet stopped posting node status."
    api.patch(f"{NODES}/{node}/status", {"status": {"conditions": [condition]}})


def _publish(api: Api, group: Group, machine: Machine) -> None:
    if machine.published < Stage.REGISTERED <= machine.stage:
        _register(api, group, machine)
    if machine.published < Stage.LABELLED <= machine.stage:
        _label(api, group, machine.name)
    if machine.published < Stage.READY <= machine.stage:
        set_ready(api, machine.name, True)
    machine.published = machine.stage


def _register(api: Api, group: Group, machine: Machine) -> None:
    labels, provider_id = group.describe(machine)
    labels = {"kubernetes.io/hostname": machine.name, "kubernetes.io/os": "linux", **labels}
    room = {"cpu": f"{group.vcpus * 1000 - 500}m", "memory": f"{group.vcpus * 4 - 1}Gi", "pods": "250"}
    status: Json = {
        "capacity": room,
        "allocatable": room,
        "nodeInfo": {"kubeletVersion": kubelet_version(machine.version)},
    }
    status["addresses"] = [{"type": "Hostname", "address": machine.name}]
    node: Json = {
        "metadata": {"name": machine.name, "labels": labels},
        "spec": {"providerID": provider_id},
        "status": status,
    }
    if not group.hosted:
        pool = "master" if "node-role.kubernetes.io/master" in labels | group.labels else "worker"
        node["metadata"]["annotations"] = machine_config_notes(pool, machine.version)
    api.request("POST", NODES, node)
    if machine.stage < Stage.READY:
        set_ready(api, machine.name, False, NO_NETWORK)
    if group.hosted:
        api.create("/api/v1/namespaces/kube-system/pods", static_pod("kube-apiserver-proxy", machine.name, "haproxy"))


def _label(api: Api, group: Group, name: str) -> None:
    """Once only, and a moment after the node appears. Later edits to the pool do not reach it."""
    own = {"labels": {POOL_LABEL: group.label}, "annotations": {"hypershift.openshift.io/labelsSynced": "true"}}
    metadata: Json = own if group.hosted else {"labels": {}}
    metadata["labels"] |= group.labels
    if group.machine_set:
        machine = f"{group.label}-"[:58] + _word()
        metadata["annotations"] = {"machine.openshift.io/machine": f"openshift-machine-api/{machine}"}
    _mark(api, name, metadata, group.taints, set())


def _mark(api: Api, name: str, metadata: Json, added: list[Json], removed: set[tuple[str, str]]) -> None:
    while node := api.get(f"{NODES}/{name}"):
        metadata["resourceVersion"] = node["metadata"]["resourceVersion"]
        taints = [
            each for each in node["spec"].get("taints", []) if (each["key"], each["effect"]) not in removed
        ] + added
        if api.patch(f"{NODES}/{name}", {"metadata": metadata, "spec": {"taints": taints}}):
            return


def static_pod(name: str, node: str, container: str) -> Json:
    return {
        "metadata": {
            "name": f"{name}-{node}",
            "labels": {"k8s-app": name},
            "annotations": {"kubernetes.io/config.mirror": "1"},
        },
        "spec": {
            "nodeName": node,
            "tolerations": [{"operator": "Exists", "effect": "NoExecute"}],
            "containers": [{"name": container, "image": container}],
        },
    }
