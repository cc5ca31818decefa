# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Having a pool replace one of its nodes."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import Resource
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule, firm
from .._core.dicts import Json, dig
from .._core.plan import Change, Kind
from .._core.wait import Waiting, until
from .._health.node_states import is_cordoned
from .._kube_objects.nodes import POOL_LABEL, annotations_of, is_ready, labels_of, name_of, uid_of
from .._providers.settings import bounds
from .cluster import NodeCluster

NODE_REPLACEABLE = Rule("node_replaceable", "The service of the node's pool lets us have that one node replaced.")
_MACHINES = [Resource("machines", "cluster.x-k8s.io", version) for version in ("v1beta2", "v1beta1")]


def is_in_pool(cluster: NodeCluster, node: Json) -> bool:
    return bool(cluster.provider) or POOL_LABEL in labels_of(node)


class PoolNode:
    """HyperShift makes a new node when the Cluster API Machine of an old one is deleted."""

    way = "pool"
    is_down = False

    def __init__(self, cluster: NodeCluster, node: Json) -> None:
        self._cluster, self._node, self.name = cluster, node, name_of(node)
        self._pool = labels_of(node).get(POOL_LABEL, "")
        self._hosted = cluster.provider.on_management_cluster() if cluster.provider else None
        self._machine: Json | None = None
        if self._hosted and (name := annotations_of(node).get("cluster.x-k8s.io/machine")):
            served = next(filter(self._hosted.kube.serves, _MACHINES), _MACHINES[-1])
            self._machines = served.within(self._hosted.control_plane)
            found = self._hosted.kube.get(self._machines, name)
            self._machine = found if dig(found, "status", "nodeRef", "name") == self.name else None

    def changes(self) -> list[Change]:
        return [Change("replace", Kind.NODE, self.name, {"uid": uid_of(self._node), "pool": self._pool}, None)]

    def checks(self) -> Iterator[Check]:
        provider = self._cluster.provider
        if self._hosted and self._machine:
            rights = [Right("delete", self._machines)]
            yield rights_check(NODE_REPLACEABLE, self._hosted.kube, "have a node replaced", rights)
            return
        if not provider:
            summary, remedy = f"{self.name} is in the node pool {self._pool}.", "Give provider and cluster."
        elif self._hosted:
            summary = f"No Machine in {self._hosted.control_plane} names {self.name} as its node."
            remedy = "Check that the management cluster is the right one, and that the node is not going already."
        else:
            summary = f"{provider.title} has no request that replaces or removes one chosen node, such as {self.name}."
            remedy = "Drain it with node_drain, or replace its whole pool. Auto-repair replaces a node that stays down."
        yield firm(NODE_REPLACEABLE.failed(summary, remedy))

    def remove(self) -> None:
        cluster, machine = self._cluster, self._machine
        if not (self._hosted and machine):
            return
        cluster.record.note_replaced(self.name)
        self._hosted.kube.delete(self._machines, machine)
        cluster.run.record_change(self.changes()[0])
        cluster.run.waiter().finish({self.name: pool_is_whole(cluster, self.name)})


def pool_is_whole(cluster: NodeCluster, gone: str) -> Waiting[str]:
    """Until the node has gone, and its pool has its count again."""
    provider = cluster.provider
    pool_name = labels_of(cluster.nodes.get(gone, {})).get(POOL_LABEL)
    pools = [pool for pool in provider.pools() if pool.name == pool_name] if provider else []

    def pending() -> str | None:
        nodes = cluster.nodes_now()
        if gone in nodes:
            return "waiting for its VM to be deleted"
        for pool in pools:
            own = pool.own(list(nodes.values()))
            ready = sum(is_ready(node) or is_cordoned(node) for node in own)
            if ready < (wanted := bounds(pool.settings)[0]):
                return f"{ready} of {wanted} nodes of pool {pool.name} are Ready"
        return None

    yield from until(pending)
    return "replaced"
