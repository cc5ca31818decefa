# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a cluster must keep while nodes are away: etcd's quorum, and a router."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import Resource
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition
from .._core.text import listing
from .._health.node_states import is_being_updated, is_cordoned
from .._kube_objects.fit import obstacle
from .._kube_objects.nodes import is_control_plane, is_ready, name_of
from .._kube_objects.workloads import is_live, workload_of
from .cluster import NodeCluster

ETCD_QUORUM = Rule(
    "etcd_quorum", "More than half of the control-plane nodes stay in service, with healthy etcd members."
)
LAST_ROUTER = Rule("last_router_node", "Each router keeps a pod, or a node that it can run on.")

_ETCDS = Resource("etcds", "operator.openshift.io")
_ROUTERS = "openshift-ingress"


def availability_checks(cluster: NodeCluster, leaving: list[Json], moving: list[Json]) -> Iterator[Check]:
    names = set(map(name_of, leaving))
    staying = {name: node for name, node in cluster.nodes.items() if name not in names}
    if members := list(filter(is_control_plane, leaving)):
        yield ETCD_QUORUM.read(_quorum_check, cluster, members, list(filter(is_control_plane, staying.values())))
    if routers := [pod for pod in moving if pod["metadata"]["namespace"] == _ROUTERS]:
        yield _router_check(routers, cluster.pods, staying)


def _quorum_check(cluster: NodeCluster, leaving: list[Json], others: list[Json]) -> Check:
    """A cordoned node counts as away, since somebody may be about to restart it."""
    size = len(leaving) + len(others)
    away = [name_of(node) for node in others if not is_ready(node) or is_cordoned(node) or is_being_updated(node)]
    left, quorum = len(others) - len(away), size // 2 + 1
    if left < quorum:
        already = f" Out of service already: {listing(away)}." if away else ""
        return ETCD_QUORUM.failed(
            f"Only {left} of {size} control-plane nodes would stay in service, and etcd needs {quorum}.{already}",
            "Take one control-plane node at a time, and bring the others back first.",
        )
    degraded = condition(cluster.kube.get(_ETCDS, "cluster") or {}, "EtcdMembersDegraded")
    words = degraded.get("message", "")
    names_another = any(f"{name_of(node)} " in words for node in others)
    names_own = any(f"{name_of(node)} " in words for node in leaving)
    if degraded.get("status") == "True" and (names_another or not names_own):
        return ETCD_QUORUM.failed(f"Another etcd member may be unhealthy: {words.rstrip('.')}.", "Repair it first.")
    return ETCD_QUORUM.passed(f"{left} of {size} control-plane nodes stay in service, and etcd needs {quorum}.")


def _router_check(routers: list[Json], pods: list[Json], staying: dict[str, Json]) -> Check:
    serving = {
        workload_of(pod)
        for pod in pods
        if is_live(pod) and is_ready(pod) and is_ready(staying.get(pod["spec"].get("nodeName")) or {})
    }
    homeless = {
        workload_of(pod).name
        for pod in routers
        if workload_of(pod) not in serving and all(obstacle(pod["spec"], node) for node in staying.values())
    }
    if homeless:
        return LAST_ROUTER.failed(
            f"No other node can run {listing(sorted(homeless))}, so its routes would not answer.",
            "Take fewer nodes at a time, or add a node that fits the IngressController's nodePlacement.",
        )
    return LAST_ROUTER.passed("Each router keeps a pod, or a node that it can run on.")
