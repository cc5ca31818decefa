# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The controllers of MachineSets, Machines and BareMetalHosts, as far as they concern the removal of a node."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from .. import Json
from ..background import running
from ..context import Context
from ..kubernetes.api import Api
from ..kubernetes.machines import NODES
from ..openshift import crds
from ..openshift.identity import create_namespaces
from .disks import factory_disks
from .servers import Server

NAMESPACE = "openshift-machine-api"
MACHINES = f"/apis/machine.openshift.io/v1beta1/namespaces/{NAMESPACE}/machines"
MACHINE_SETS = f"/apis/machine.openshift.io/v1beta1/namespaces/{NAMESPACE}/machinesets"
HOSTS = f"/apis/metal3.io/v1alpha1/namespaces/{NAMESPACE}/baremetalhosts"
FOLLOWS_HOSTS = "metal3.io/autoscale-to-hosts"
_KINDS = ("machinesets.machine.openshift.io", "machines.machine.openshift.io", "baremetalhosts.metal3.io")
_RELEASED = {"metadata": {"finalizers": None}}


@contextmanager
def machine_api(context: Context, api: Api) -> Iterator[MachineApi]:
    crds.install(api, _KINDS, None)
    create_namespaces(api, NAMESPACE)
    controllers = MachineApi(api)
    try:
        with running(context, controllers.reconcile):
            yield controllers
    finally:
        crds.uninstall(api, _KINDS)


class MachineApi:
    """A node's Machine and host have the node's name. `short` has each MachineSet that would make a Machine."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._servers: dict[str, Server] = {}
        self.short: set[str] = set()

    def add(self, servers: dict[str, Server], set_name: str, notes: Json | None = None, *, vms: bool = False) -> None:
        api, group = self._api, {"apiVersion": "machine.openshift.io/v1beta1"}
        metadata = {"name": set_name, "annotations": notes or {}}
        made = api.create(MACHINE_SETS, group | {"kind": "MachineSet", "metadata": metadata, "spec": {}})
        owner = group | {"kind": "MachineSet", "name": set_name, "uid": made["metadata"]["uid"], "controller": True}
        for name, server in servers.items():
            machine: Json = {"name": name, "finalizers": ["machine.machine.openshift.io"], "ownerReferences": [owner]}
            if not vms:
                machine["annotations"] = {"metal3.io/BareMetalHost": f"{NAMESPACE}/{name}"}
                self._add_host(name, set_name)
            spec = {"providerID": f"vsphere://{server.uuid}" if vms else f"baremetalhost:///{NAMESPACE}/{name}"}
            status = {"phase": "Running", "nodeRef": {"kind": "Node", "name": name}}
            api.create(MACHINES, group | {"kind": "Machine", "metadata": machine, "spec": spec, "status": status})
            link = {"machine.openshift.io/machine": f"{NAMESPACE}/{name}"}
            api.patch(f"{NODES}/{name}", {"metadata": {"annotations": link}})
        self._servers |= servers
        api.patch(f"{MACHINE_SETS}/{set_name}", {"spec": {"replicas": len(servers)}})

    def _add_host(self, name: str, set_name: str) -> None:
        host = {
            "apiVersion": "metal3.io/v1alpha1",
            "kind": "BareMetalHost",
            "metadata": {"name": name, "labels": {"set": set_name}, "finalizers": ["baremetalhost.metal3.io"]},
            "spec": {"online": True, "consumerRef": {"kind": "Machine", "name": name, "namespace": NAMESPACE}},
            "status": {"poweredOn": True, "operationalStatus": "OK", "provisioning": {"state": "provisioned"}},
        }
        self._api.create(HOSTS, host)

    def reconcile(self) -> None:
        for path, step in ((HOSTS, self._host), (MACHINES, self._machine), (MACHINE_SETS, self._scale)):
            for each in self._api.items(path):
                step(each, each["metadata"]["name"])

    def _host(self, host: Json, name: str) -> None:
        if name not in self._servers:
            return
        path, is_detached = f"{HOSTS}/{name}", host["status"]["operationalStatus"] == "detached"
        if "deletionTimestamp" in host["metadata"]:
            if not is_detached:
                self._wipe(name)
            self._api.patch(path, _RELEASED)
        elif "baremetalhost.metal3.io/detached" in host["metadata"].get("annotations", {}):
            self._api.patch(f"{path}/status", {"status": {"operationalStatus": "detached"}})
        elif host["status"]["poweredOn"] and not host["spec"]["online"]:
            self._servers[name].power_off()
            self._api.patch(f"{path}/status", {"status": {"poweredOn": False}})

    def _machine(self, machine: Json, name: str) -> None:
        if name not in self._servers:
            return
        is_vm, host = machine["spec"]["providerID"].startswith("vsphere"), self._api.get(f"{HOSTS}/{name}")
        if "deletionTimestamp" in machine["metadata"]:
            if is_vm or host:
                self._wipe(name)
            self._api.delete(f"{NODES}/{name}")
            self._api.patch(f"{MACHINES}/{name}", _RELEASED)
        elif not (is_vm or host):
            failed = {"phase": "Failed", "errorMessage": "Can't find created instance."}
            self._api.patch(f"{MACHINES}/{name}/status", {"status": failed})

    def _scale(self, machine_set: Json, name: str) -> None:
        if (replicas := machine_set["spec"].get("replicas")) is None:
            return
        if FOLLOWS_HOSTS in machine_set["metadata"].get("annotations", {}):
            replicas = len(self._api.items(f"{HOSTS}?labelSelector=set={name}"))
            self._api.patch(f"{MACHINE_SETS}/{name}", {"spec": {"replicas": replicas}})
        own = [
            each
            for each in self._api.items(MACHINES)
            if each["metadata"]["ownerReferences"][0]["name"] == name and "deletionTimestamp" not in each["metadata"]
        ]
        if len(own) < replicas:
            self.short.add(name)
        for machine in sorted(own, key=_goes_first, reverse=True)[: max(len(own) - replicas, 0)]:
            self._api.delete(f"{MACHINES}/{machine['metadata']['name']}")

    def _wipe(self, name: str) -> None:
        self._servers[name].power_off()
        self._servers[name].disks = factory_disks()


def _goes_first(machine: Json) -> bool:
    is_marked = machine["metadata"].get("annotations", {}).get("machine.openshift.io/delete-machine")
    return bool(is_marked or machine.get("status", {}).get("errorMessage"))
