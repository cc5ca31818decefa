# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `node_remove`."""

from __future__ import annotations

from collections.abc import Iterator

from .._add_nodes.host_options import HostOptions
from .._add_nodes.host_state import REMOVED, REMOVING, SEEN_AS_NODE, HostStates
from .._add_nodes.hosts import read_hosts
from .._core.checks import Check, Rule, firm
from .._core.deadline import require_time
from .._core.dicts import Json, dig
from .._core.errors import InputError
from .._core.plan import Change, Effect, Kind, Plan
from .._core.run import Run
from .._core.text import listing
from .._core.wait import Waiting, once_readable
from .._health.node_states import is_cordoned
from .._kube_objects.nodes import is_control_plane, is_silent, labels_of, name_of
from .._kube_objects.workloads import full_name
from .._nodepools.data_loss_checks import local_claims
from .choice import names_in, refuse_all, refuse_unknown
from .cluster import NodeCluster
from .drain import at_rest_checks, preconditions
from .emptying import Emptying, cordon_change, drain_change, excused_while_away
from .own_node import OwnNode, RemovalOptions, finish_removal
from .pool_node import PoolNode, is_in_pool

WORKER_ONLY = Rule("worker_only", "No control-plane node is removed. `skip_checks` does not override this.")
ODF_NODE = Rule("odf_node", "No node that is removed holds storage of OpenShift Data Foundation.")
DISK_LEFT = Rule("disk_left", "Always. It says what stays on the disk of a node that is removed.")
NODE_GONE = Rule("node_gone", "A node that is gone already was removed by `node_remove`, and so was switched off.")

_ODF_LABEL = "cluster.ocs.openshift.io/openshift-storage"


class NodeRemoveOptions(HostOptions, RemovalOptions):
    nodes: list[str] | None
    only_installed: bool


def plan_removal(run: Run) -> Plan:
    return _Removal(run).plan()


class _Removal:
    def __init__(self, run: Run) -> None:
        self._run, self._options = run, run.options(NodeRemoveOptions)
        has_hosts = self._options["hosts"] or self._options["hosts_csv"] or self._options["nodes_config"]
        hosts = {host.name: host for host in read_hosts(self._options, need_macs=False)} if has_hosts else {}
        # An empty list, as from an empty survey answer, must not mean all hosts.
        self._names = list(hosts) if self._options["nodes"] is None else names_in(self._options["nodes"])
        if not self._names:
            raise InputError("The task names no node", "Give nodes or hosts.")
        self._cluster = cluster = NodeCluster(run)
        self._host_states = None if cluster.provider else HostStates(cluster.kube)
        self._records = self._host_states.records if self._host_states else {}
        if self._options["only_installed"]:
            self._names = [name for name in self._names if _was_installed(self._records.get(name, {}))]
        known = {*self._records, *cluster.record.content.get("replaced", [])}
        refuse_unknown([name for name in self._names if name not in known], cluster.nodes)
        refuse_all(self._names, cluster.nodes)
        self._nodes = [cluster.nodes[name] for name in self._names if self._is_to_go(name)]
        self._going = [
            PoolNode(cluster, node) if is_in_pool(cluster, node) else OwnNode(cluster, node, hosts.get(name_of(node)))
            for node in self._nodes
        ]
        absent = [name for name in self._names if name not in cluster.nodes]
        self._unfinished = [name for name in absent if dig(self._records, name, "stage") == REMOVING]
        self._vanished = [name for name in absent if dig(self._records, name, "stage") == SEEN_AS_NODE]

    def plan(self) -> Plan:
        cluster, names = self._cluster, [each.name for each in self._going]
        changes = [cordon_change(name) for name in names if not is_cordoned(cluster.nodes[name])]
        changes += map(drain_change, self._to_drain)
        changes += [change for each in self._going for change in each.changes()]
        changes += map(_record_change, self._unfinished)
        checks = [*preconditions(cluster, names), *self._checks()] if names else []
        if self._vanished:
            summary = f"Somebody else has deleted the Node {listing(self._vanished)}, and its machine may be running."
            checks.append(NODE_GONE.warned(summary, "Switch it off. It registers again at its next restart."))
        guards = {Effect.NODES_GO: self._guard}
        return Plan(checks, changes, self._result(), self._apply, guards, exclusive=cluster.exclusive)

    def _is_to_go(self, name: str) -> bool:
        """The successor of a replacement that was interrupted stays."""
        node, record = self._cluster.nodes.get(name), self._records.get(name, {})
        if node and self._host_states and self._options["replace"] and record.get("kept"):
            return record["stage"] == REMOVING or self._host_states.runs_old_system(node)
        return bool(node)

    @property
    def _to_drain(self) -> list[str]:
        return [each.name for each in self._going if not (each.is_down or is_silent(self._cluster.nodes[each.name]))]

    def _emptying(self, names: list[str]) -> Emptying:
        comes_back = self._options["replace"] or all(each.way == "pool" for each in self._going)
        return Emptying(self._cluster, names, disks_go=True, comes_back=comes_back)

    def _checks(self) -> Iterator[Check]:
        if members := [name_of(node) for node in self._nodes if is_control_plane(node)]:
            remedy = "Follow OpenShift's procedure 'Replacing an unhealthy etcd member'."
            yield firm(WORKER_ONLY.failed(f"{listing(members)} is a control-plane node, with an etcd member.", remedy))
            return
        owners = [each.owners for each in self._going if isinstance(each, OwnNode) and each.owners]
        for each in self._going:
            yield from each.checks()
        for own in owners:
            machines = {name_of(each.machine) for each in owners}
            yield from own.checks(machines, may_destroy=self._options["destroy_machines"])
        names = [each.name for each in self._going if each.way not in ("pool", "Machine")]
        if names and not self._options["replace"]:
            yield DISK_LEFT.warned(
                f"The disk of {listing(names)} keeps the cluster's pull secret, the node's certificate and all local "
                "data. If the machine is switched on, it joins again.",
                "Erase its disks. Take it out of the hosts of add_nodes, or the next run of that installs it again.",
            )

    def _guard(self, _changes: list[Change]) -> Iterator[Check]:
        names = [each.name for each in self._going]
        yield from at_rest_checks(self._nodes)
        yield ODF_NODE.read(self._odf_check)
        yield from self._emptying(names).guard(silent=[name for name in names if name not in self._to_drain])

    def _odf_check(self) -> Check:
        osds = [pod for pod in self._cluster.pods if labels_of(pod).get("app") == "rook-ceph-osd"]
        with_osd = {pod["spec"].get("nodeName") for pod in osds}
        nodes = [node for node in self._nodes if _ODF_LABEL in labels_of(node) or name_of(node) in with_osd]
        if not nodes:
            return ODF_NODE.passed("No node holds storage of OpenShift Data Foundation.")
        names = list(map(name_of, nodes))
        pods = [full_name(pod) for pod in osds if pod["spec"].get("nodeName") in names]
        claims = listing(local_claims(self._cluster.kube, nodes))
        return ODF_NODE.failed(
            f"{listing(names)} is a node of OpenShift Data Foundation. "
            f"Its OSDs: {listing(pods)}. Its claims: {claims}.",
            f"Remove its OSDs first, by that product's procedure. Then put {ODF_NODE.id} in skip_checks.",
        )

    def _apply(self) -> Json:
        run, cluster, names = self._run, self._cluster, [each.name for each in self._going]
        if names:
            cluster.record.note(
                [name for name in names if not cluster.record.stage(name)], "cordoned", cluster.gate.baseline
            )
            self._emptying(names).cordon()
        if self._to_drain:
            for name in self._to_drain:
                run.record_change(drain_change(name))
            run.waiter().finish({listing(self._to_drain): self._emptying(self._to_drain).drain()})
        for each in self._going:
            require_time(run, f"the removal of {each.name}")
            cluster.record.note([each.name], "removing")
            each.remove()
        for name in self._unfinished:
            finish_removal(cluster.kube, name)
            run.record_change(_record_change(name))
        if removed := [name for name in self._names if cluster.record.stage(name) == "removing"]:
            run.waiter().finish({listing(removed): self._recovery(removed)})
            cluster.record.end(removed)
        return self._result()

    def _recovery(self, names: list[str]) -> Waiting[str]:
        known = yield from once_readable(lambda: excused_while_away(self._cluster, names))
        gate = yield from self._cluster.gate.passing(known, f"removing {listing(names)}", "", soak=False)
        return f"removed, {gate}"

    def _result(self) -> Json:
        ways = {each.name: each.way for each in self._going}
        replaced = dict.fromkeys(self._cluster.record.content.get("replaced", []), "pool")
        return {"removed": [{"name": name, "through": (replaced | ways).get(name)} for name in self._names]}


def _was_installed(record: Json) -> bool:
    return bool(record.get("installed") or record.get("attempt") or record.get("stage") == "booted")


def _record_change(name: str) -> Change:
    return Change("record", Kind.HOST, name, None, {"seen_as": REMOVED})
