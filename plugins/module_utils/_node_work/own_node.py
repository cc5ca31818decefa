# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Removing one node that is in no pool of a service: off first, and only then its objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypedDict

from .._add_nodes.csr import Csr
from .._add_nodes.host_state import REMOVED, REMOVING, edit_record, identity_of
from .._add_nodes.hosts import Host
from .._clients.kube import CSRS, NODES, PODS, Kube
from .._clients.kube_record import RECORDS
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule, firm
from .._core.dicts import Json, dig
from .._core.errors import InputError, RunbookError
from .._core.plan import Change, Kind
from .._core.text import listing
from .._core.wait import Polled, Waiting, until, within
from .._kube_objects.eviction import has_to_leave
from .._kube_objects.nodes import ROLE_PREFIX, is_automatic_label, is_silent, labels_of, name_of, taints_of, uid_of
from .._kube_objects.taints import set_by_people, taint_text, untolerated
from .._kube_objects.workloads import UNFINISHED, full_name
from .._nodepools.health_gate import HealthOptions
from .choice import names_in
from .cluster import NodeCluster
from .machine_api import Owners
from .power import DriverSwitch, HostSwitch, Switch

POWER_PROVEN = Rule("power_proven", "A node that does not report can be proven to be off before its pods move.")
REMOVAL_RIGHTS = Rule("removal_rights", "The Kubernetes user may delete the node and its objects.", about_caller=True)
OUT_OF_SERVICE = {"key": "node.kubernetes.io/out-of-service", "value": "nodeshutdown", "effect": "NoExecute"}

REMOVAL_OPTIONS: Json = {
    "replace": {"type": "bool", "default": False},
    "powered_off": {"type": "list", "elements": "str", "default": []},
    "destroy_machines": {"type": "bool", "default": False},
    "shutdown_timeout": {"type": "int", "default": 300},
}


class RemovalOptions(TypedDict):
    replace: bool
    powered_off: list[str]
    destroy_machines: bool
    shutdown_timeout: int


class OwnNode:
    def __init__(self, cluster: NodeCluster, node: Json, host: Host | None) -> None:
        self._cluster, self._run, self._kube = cluster, cluster.run, cluster.kube
        self._node, self.name, self._options = node, name_of(node), cluster.run.options(RemovalOptions)
        self.owners = Owners.of(cluster.kube, node)
        self._destroyed = bool(self.owners and self.owners.destroys_vm)
        if self._destroyed and self._options["replace"]:
            raise InputError(
                f"{self.name} has a Machine with a VM of its own, and cannot be installed again under its name",
                "Drain it with node_drain, and delete its Machine. Its MachineSet then makes a new node.",
            )
        self._is_declared_off = self.name in names_in(self._options["powered_off"])
        self._switch = self._find_switch(host)
        # It cannot stop its own pods, so a drain would never end.
        self.is_down = is_silent(node) or bool(self._switch and self._switch.is_off)
        has_pods = any(pod["spec"].get("nodeName") == self.name and has_to_leave(pod) for pod in cluster.pods)
        self._is_fenced = self.is_down and has_pods and not self._destroyed

    @property
    def way(self) -> str:
        if self._switch:
            return self._switch.way
        return "Machine" if self._destroyed else "manual"

    def changes(self) -> list[Change]:
        changes = [self._power_change()] if self._switch and not self._switch.is_off else []
        if self._is_fenced and not _has_out_of_service(self._node):
            changes.append(self._taint_change())
        return [*changes, *(self.owners.changes() if self.owners else []), self._deletion()]

    def checks(self) -> Iterator[Check]:
        rights = [Right("delete", NODES), Right("delete", CSRS), Right("patch", RECORDS)]
        rights += self.owners.rights() if self.owners else []
        yield rights_check(REMOVAL_RIGHTS, self._kube, "remove a node", rights)
        if self._switch:
            yield from self._switch.checks()
        elif self._is_declared_off and not is_silent(self._node):
            summary = f"{self.name} is named in powered_off, but its kubelet still reports."
            yield firm(POWER_PROVEN.failed(summary, "See that you switched off the right machine, and wait a minute."))
        elif self._is_fenced and not self._is_declared_off:
            yield firm(POWER_PROVEN.failed(*self._unproven()))
        elif not (self.is_down or self._destroyed):
            summary = f"No BMC or VM is known for {self.name}, so the task waits for you to switch it off."
            yield POWER_PROVEN.warned(summary, "Do that when the task asks for it, or give its entry in hosts.")

    def remove(self) -> None:
        run, kube = self._run, self._kube
        kept = self._marks() if self._options["replace"] else None
        edit_record(kube, self.name, stage=REMOVING, former=identity_of(self._node), kept=kept)
        if self._switch:
            grace_seconds = 0 if self.is_down else self._options["shutdown_timeout"]
            self._switch.power_off(grace_seconds, lambda: run.record_change(self._power_change()))
        if not self._destroyed:
            run.waiter().finish({self.name: self._come_to_rest()})
        if self.owners:
            run.waiter().finish({self.name: self.owners.remove()})
        if self._destroyed:
            run.waiter().finish({self.name: self._come_to_rest()})
        kube.delete(NODES, self._node)
        run.record_change(self._deletion())
        finish_removal(kube, self.name)

    def _find_switch(self, host: Host | None) -> Switch | None:
        if self._destroyed or self._is_declared_off:
            return None
        if self.owners and self.owners.controls_power:
            return HostSwitch(self.owners, self._node)
        return DriverSwitch(self._run, host, self._node) if host and host.method else None

    def _come_to_rest(self) -> Waiting[str]:
        """A kubelet that goes on reporting shows that the wrong machine is off."""
        seconds = self._run.options(HealthOptions)["settle_timeout"]

        def reporting() -> str | None:
            live = self._cluster.nodes_now().get(self.name)
            return "waiting for its kubelet to stop reporting" if live and not is_silent(live) else None

        def alive(_state: str) -> RunbookError:
            cause = f"{self.name} still reports although its machine is off, so another machine may be that node"
            return RunbookError(cause, "Its Node was not deleted. Check the host's entry.", code="still_running")

        if self._switch or self._destroyed:
            yield from within(seconds, reporting, alive)
        elif reporting():
            self._run.progress(
                f"{self.name} is empty. Switch its machine off now, for example with "
                f"'oc debug node/{self.name} -- chroot /host systemctl poweroff', and keep it off."
            )
            yield from until(reporting)
        if self._is_fenced:
            yield from self._release_pods()
        elif not self._destroyed and self._pods_left():
            raise RunbookError(*self._unproven(), code="preflight")
        return "off"

    def _release_pods(self) -> Waiting[None]:
        """The taint has its pods deleted and its volumes detached at once. Only a machine that is off may get it."""

        def tainting(live: Json) -> Json | None:
            return None if _has_out_of_service(live) else {"spec": {"taints": [*taints_of(live), OUT_OF_SERVICE]}}

        def pending() -> str | None:
            pods = [
                pod for pod in self._pods_left() if untolerated(pod["spec"].get("tolerations") or [], [OUT_OF_SERVICE])
            ]
            return f"waiting for the deletion of {listing(map(full_name, pods), 3)}" if pods else None

        if self._kube.update(NODES, self.name, tainting):
            self._run.record_change(self._taint_change())
        yield from until(Polled(pending))

    def _pods_left(self) -> list[Json]:
        pods = self._kube.items(PODS, fieldSelector=f"spec.nodeName={self.name},{UNFINISHED}")
        if self._is_fenced:
            return list(filter(has_to_leave, pods))
        # After a drain, only a pod that tolerates the cordon can be there. It ends with a machine that we stopped.
        return [] if self._switch or self._is_declared_off else [pod for pod in pods if _may_write(pod)]

    def _unproven(self) -> tuple[str, str]:
        return (
            f"{self.name} does not report, and its pods may still be running and writing to their volumes.",
            "Give its BMC or VM in hosts. Or switch it off yourself, and name it in powered_off.",
        )

    def _marks(self) -> Json:
        """Those that people have set. Without a cloud, the zone is one of them."""
        has_cloud = bool(dig(self._node, "spec", "providerID")) and not self.owners

        def is_kept(key: str) -> bool:
            is_own_zone = key.startswith("topology.kubernetes.io/") and not has_cloud
            return is_own_zone or not (is_automatic_label(key) or key == f"{ROLE_PREFIX}worker")

        taints = set_by_people(taints_of(self._node))
        return {
            "labels": {key: value for key, value in labels_of(self._node).items() if is_kept(key)},
            "taints": [{key: each.get(key, "") for key in ("key", "value", "effect")} for each in taints],
        }

    def _power_change(self) -> Change:
        return Change("power off", Kind.HOST, self.name, None, {"through": self.way})

    def _taint_change(self) -> Change:
        return Change("taint", Kind.NODE, self.name, None, {"taint": taint_text(OUT_OF_SERVICE)})

    def _deletion(self) -> Change:
        """With its uid, an approved plan does not cover a later node of that name."""
        keeps = {"keeps": self._marks()} if self._options["replace"] else {}
        return Change("delete", Kind.NODE, self.name, {"uid": uid_of(self._node), **keeps}, None)


def finish_removal(kube: Kube, name: str) -> None:
    """Its old certificate requests would pass for those of the next machine that has its name."""
    for request in kube.items(CSRS):
        if Csr(request).node == name:
            kube.converge(CSRS, name_of(request), lambda _live: None)
    edit_record(kube, name, stage=REMOVED, attempt=None, installed=None)


def _has_out_of_service(node: Json) -> bool:
    return any(taint["key"] == OUT_OF_SERVICE["key"] for taint in taints_of(node))


def _may_write(pod: Json) -> bool:
    return has_to_leave(pod) and any("persistentVolumeClaim" in each for each in pod["spec"].get("volumes") or [])
