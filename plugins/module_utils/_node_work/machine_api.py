# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A node's Machine, MachineSet and BareMetalHost, and how they go without a reinstall or a wiped disk."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._clients.kube import Kube, Resource
from .._clients.kube_rights import Right
from .._core.checks import Check, Rule, firm
from .._core.dicts import Json, dig
from .._core.plan import Change
from .._core.text import listing
from .._core.wait import Polled, Waiting, until
from .._health.nodes import MACHINES
from .._kube_objects.eviction import controller_of
from .._kube_objects.nodes import annotations_of, name_of, uid_of
from .._kube_objects.owners import managing_tool

MACHINE_KEPT = Rule("machine_kept", "No VM is destroyed with its Machine, unless `destroy_machines` is set.")
MACHINE_SET = Rule("machine_set", "A lower count of the node's MachineSet removes that node's Machine and no other.")

BARE_METAL_HOSTS = Resource("baremetalhosts", "metal3.io", "v1alpha1")
_MACHINE_SETS = replace(MACHINES, plural="machinesets")
_HOST, _DETACHED = "metal3.io/BareMetalHost", "baremetalhost.metal3.io/detached"
_DELETE_FIRST, _FOLLOWS_HOSTS = "machine.openshift.io/delete-machine", "metal3.io/autoscale-to-hosts"
# It is written with the lower count, so that a second run does not lower that again.
_LOWERED_FOR = "runbook.openshift/lowered-for"


@dataclass(frozen=True)
class Owners:
    kube: Kube
    machine: Json
    machine_set: Json | None
    host: Json | None

    @classmethod
    def of(cls, kube: Kube, node: Json) -> Owners | None:
        name = annotations_of(node).get("machine.openshift.io/machine", "").rpartition("/")[2]
        machine = kube.get(MACHINES, name) if name else None
        if not machine or dig(machine, "status", "nodeRef", "name") != name_of(node):
            return None
        owner = controller_of(machine)
        machine_set = kube.get(_MACHINE_SETS, owner["name"]) if owner.get("kind") == "MachineSet" else None
        namespace, _, host_name = annotations_of(machine).get(_HOST, "").rpartition("/")
        host = kube.get(BARE_METAL_HOSTS.within(namespace), host_name) if namespace else None
        is_consumer = dig(host, "spec", "consumerRef", "name") == name
        return cls(kube, machine, machine_set, host if is_consumer else None)

    @property
    def destroys_vm(self) -> bool:
        """On every platform but bare metal, the VM and its disks go with the Machine."""
        is_bare_metal = str(dig(self.machine, "spec", "providerID")).startswith("baremetalhost:")
        return not (is_bare_metal or _HOST in annotations_of(self.machine))

    @property
    def controls_power(self) -> bool:
        """Whether the Bare Metal Operator holds the server at `spec.online`, whatever its BMC is told."""
        is_managed = dig(self.host, "status", "provisioning", "state") in ("provisioned", "externally provisioned")
        return is_managed and _DETACHED not in annotations_of(self.host or {})

    @property
    def hosts(self) -> Resource:
        return BARE_METAL_HOSTS.within(dig(self.host, "metadata", "namespace") or MACHINES.namespace)

    def changes(self) -> list[Change]:
        changes = [self._host_change()] if self.host else []
        if self.machine_set and self._lowers:
            changes.append(self._set_change(self.machine_set))
        return [*changes, self._machine_change()]

    def rights(self) -> list[Right]:
        rights = [Right(verb, MACHINES) for verb in ("patch", "delete")]
        rights += [Right(verb, self.hosts) for verb in ("patch", "delete") if self.host]
        return rights + [Right("patch", _MACHINE_SETS)] * self._lowers

    def checks(self, going: set[str], *, may_destroy: bool) -> Iterator[Check]:
        """`going` has the names of all Machines that the task removes."""
        name = name_of(self.machine)
        if self.destroys_vm and not may_destroy:
            summary = f"The node has the Machine {name}. Deleting that destroys its VM, with the VM's disks."
            yield firm(MACHINE_KEPT.failed(summary, "If that is meant, set destroy_machines."))
        if self.machine_set and self._lowers:
            yield self._set_check(self.machine_set, going)

    def remove(self) -> Waiting[str]:
        """The host goes first. A Machine that still has its host would have it wiped, and offer it for an install."""
        kube, name = self.kube, name_of(self.machine)
        if self.machine_set:
            kube.update(MACHINES, name, lambda live: _annotating(live, _DELETE_FIRST))
        if self.host:
            yield from self._delete_host(self.host)
        if not self.machine_set:
            kube.delete(MACHINES, self.machine)
        elif self._lowers:
            kube.update(_MACHINE_SETS, name_of(self.machine_set), self._lowering)
            kube.run.record_change(self._set_change(self.machine_set))
        kube.run.record_change(self._machine_change())

        def pending() -> str | None:
            live = kube.get(MACHINES, name)
            if not live or uid_of(live) != uid_of(self.machine):
                return None
            hooks = [each["name"] for own in (dig(live, "spec", "lifecycleHooks") or {}).values() for each in own]
            held = f", held by the hook {listing(hooks)}" if hooks else ""
            return f"Machine {name} is {dig(live, 'status', 'phase') or 'still there'}{held}"

        yield from until(Polled(pending))
        return f"Machine {name} is gone"

    @property
    def _lowers(self) -> bool:
        notes = annotations_of(self.machine_set or {})
        is_done = notes.get(_LOWERED_FOR) == uid_of(self.machine) or "deletionTimestamp" in self.machine["metadata"]
        return bool(self.machine_set) and _FOLLOWS_HOSTS not in notes and not is_done

    def _lowering(self, live: Json) -> Json | None:
        if annotations_of(live).get(_LOWERED_FOR) == uid_of(self.machine):
            return None
        return {
            "metadata": {"annotations": {_LOWERED_FOR: uid_of(self.machine)}},
            "spec": {"replicas": live["spec"]["replicas"] - 1},
        }

    def _set_check(self, machine_set: Json, going: set[str]) -> Check:
        name = name_of(machine_set)
        members = [
            each
            for each in self.kube.items(MACHINES)
            if controller_of(each).get("uid") == uid_of(machine_set) and "deletionTimestamp" not in each["metadata"]
        ]
        if tool := managing_tool(machine_set):
            summary = f"MachineSet {name} is managed by {tool}, which would raise its count again."
            return MACHINE_SET.failed(summary, "Drain the node with node_drain, and lower the count in that tool.")
        if len(members) < machine_set["spec"]["replicas"]:
            summary = f"MachineSet {name} lacks Machines, so a lower count would remove none."
            return MACHINE_SET.failed(summary, "Run again when it has them all, or lower its count first.")
        if rivals := [name_of(each) for each in members if name_of(each) not in going and _goes_first(each)]:
            summary = f"MachineSet {name} might remove {listing(rivals)} instead, which has failed or is marked to go."
            return MACHINE_SET.failed(summary, "Repair or remove that Machine first.")
        return MACHINE_SET.passed(f"MachineSet {name} will remove {name_of(self.machine)}.")

    def _delete_host(self, host: Json) -> Waiting[None]:
        """A host that is detached is deleted without deprovisioning, which would wipe its disks."""
        kube, name = self.kube, name_of(host)

        def attached() -> str | None:
            status = dig(kube.get(self.hosts, name), "status") or {}
            is_managed = dig(status, "provisioning", "state") not in (None, "unmanaged")
            return (
                f"detaching BareMetalHost {name}" if is_managed and status["operationalStatus"] != "detached" else None
            )

        kube.update(self.hosts, name, lambda live: _annotating(live, _DETACHED))
        yield from until(Polled(attached))
        kube.delete(self.hosts, host)
        kube.run.record_change(self._host_change())
        yield from until(Polled(lambda: f"deleting BareMetalHost {name}" if kube.get(self.hosts, name) else None))

    def _host_change(self) -> Change:
        return Change("delete", "BareMetalHost", name_of(self.host or {}), {}, None)

    def _set_change(self, machine_set: Json) -> Change:
        return Change("update", "MachineSet", name_of(machine_set), None, {"one_less": name_of(self.machine)})

    def _machine_change(self) -> Change:
        holds = {"holds": ["its VM and disks"]} if self.destroys_vm else {}
        return Change("delete", "Machine", name_of(self.machine), holds, None)


def _annotating(live: Json, key: str) -> Json | None:
    return None if key in annotations_of(live) else {"metadata": {"annotations": {key: "true"}}}


def _goes_first(machine: Json) -> bool:
    status = machine.get("status") or {}
    return bool(annotations_of(machine).get(_DELETE_FIRST) or status.get("errorReason") or status.get("errorMessage"))
