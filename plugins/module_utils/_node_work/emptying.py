# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The guard and the drain of single nodes, and the health gate while they are away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from .._clients.kube import CLUSTER_OPERATORS, MANAGER, NODES
from .._clients.kube_watch import View
from .._core.checks import Check
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.plan import Change, Kind
from .._core.text import count, listing
from .._core.wait import Waiting, once_readable
from .._health.node_states import is_cordoned
from .._kube_objects.local_data import may_hold_data, without_host_paths
from .._kube_objects.nodes import is_control_plane, labels_of, managers_of, name_of, uid_of
from .._kube_objects.workloads import is_live, unschedulable, workload_of
from .._nodepools.capacity_check import PODS_FIT, Fit, without, without_pods
from .._nodepools.data_loss_checks import AllowOptions, local_claims, loss_checks
from .._nodepools.drain import Drain, Terms, cordon, uncordon
from .._nodepools.drain_checks import all_pods, pods_to_evict
from .._nodepools.eviction_checks import hold_checks
from .._nodepools.health_gate import workload_key
from .._providers.rules import POD_CHECKS
from .availability import availability_checks
from .cluster import NodeCluster

MARK = "node"
# Rook pins these to their node, and its own budgets say when one may be down.
_CEPH_DAEMONS = ("rook-ceph-osd", "rook-ceph-mon")
_REMEDY = f"Take fewer nodes at a time, or add a node. To accept the outage, put {PODS_FIT.id} in skip_checks."


def own_uncordon(node: Json) -> Json | None:
    """Whoever lifts our cordon and sets their own leaves our annotation behind, but becomes the field's manager."""
    is_ours = is_cordoned(node) and managers_of(node, "unschedulable") <= {MANAGER}
    return uncordon(node, MARK) if is_ours else None


def cordon_change(name: str) -> Change:
    return Change("cordon", Kind.NODE, name, {"cordoned": False}, {"cordoned": True})


def drain_change(name: str) -> Change:
    return Change("drain", Kind.NODE, name, {"drained": False}, {"drained": True})


class Emptying:
    """`disks_go` is false for nodes that keep their disks. `comes_back` is whether they, or others like them, do."""

    def __init__(self, cluster: NodeCluster, names: list[str], *, disks_go: bool, comes_back: bool) -> None:
        self._cluster, self._names, self._disks_go, self._comes_back = cluster, names, disks_go, comes_back
        self._run, self._kube = cluster.run, cluster.kube
        self._nodes = [cluster.nodes[name] for name in names]

    def guard(self, silent: list[str] | None = None) -> Iterator[Check]:
        """The pods of a `silent` node are down already, and are not evicted."""
        cluster, alive = self._cluster, [node for node in self._nodes if name_of(node) not in (silent or [])]
        try:
            at_risk = list(filter(None, map(self._at_risk, pods_to_evict(cluster.pods, self._nodes))))
            losing_disks = self._nodes if self._disks_go else []
            yield from loss_checks(self._kube, at_risk, losing_disks, self._run.options(AllowOptions))
            if not alive:
                return
            if returning := self._returning_first():
                yield PODS_FIT.deferred(f"The pods and etcd are checked once {listing(returning)} is back in service.")
                return
            moving = pods_to_evict(cluster.pods, alive)
            yield from availability_checks(cluster, alive, moving)
            yield from hold_checks(self._run, self._kube, moving, cluster.pods, ours=True)
            yield self._fit(alive, moving)
        except ApiError as error:
            yield POD_CHECKS.unreadable(error)

    def cordon(self) -> None:
        for name in self._names:
            if self._kube.update(NODES, name, lambda node: cordon(node, MARK)):
                self._run.record_change(cordon_change(name))

    def drain(self) -> Waiting[str]:
        def leaving() -> list[Json]:
            return [node for name, node in self._cluster.nodes_now().items() if name in self._names]

        accepted = self._run.overrides(PODS_FIT.id)
        terms = Terms(MARK, self._at_risk, lambda pod: accepted or self._is_pinned(pod))
        drain = Drain(self._run, self._kube, leaving, lambda pods: set(map(uid_of, _pending(pods))), terms)
        yield from drain.finish(_blocked)
        known = yield from once_readable(lambda: excused_while_away(self._cluster, self._names))
        after = f"draining {listing(self._names)}"
        gate = yield from self._cluster.gate.passing(known, after, "The nodes stay cordoned.")
        # The gate takes minutes, in which a pod may come.
        yield from drain.finish(_blocked)
        return f"drained ({count(len(drain.evicted), 'pod')} evicted), {gate}"

    def _returning_first(self) -> list[str]:
        """The nodes that are cordoned now, and that an earlier step of the plan uncordons."""
        names = [each["name"] for each in self._run.planned(Kind.NODE, "uncordon")]
        return [name for name in names if is_cordoned(self._cluster.nodes.get(name, {}))]

    def _at_risk(self, pod: Json) -> Json | None:
        if self._disks_go:
            return pod
        if is_control_plane(self._cluster.nodes[pod["spec"]["nodeName"]]) and not may_hold_data(pod):
            return None
        return without_host_paths(pod)

    def _is_pinned(self, pod: Json) -> bool:
        """Whether another guard has already judged that it cannot run without its node."""
        volumes = pod["spec"].get("volumes") or []
        claims = {
            f"{pod['metadata']['namespace']}/{dig(each, 'persistentVolumeClaim', 'claimName')}" for each in volumes
        }
        return labels_of(pod).get("app") in _CEPH_DAEMONS or not claims.isdisjoint(self._lost_claims)

    @cached_property
    def _lost_claims(self) -> dict[str, str]:
        return local_claims(self._kube, self._nodes if self._disks_go else [])

    def _fit(self, leaving: list[Json], moving: list[Json]) -> Check:
        """While a node is away for a time, a replica may wait for it if another replica serves."""
        pods = without_pods(self._cluster.pods, list(filter(self._is_pinned, moving)))
        staying, view = without(list(self._cluster.nodes.values()), self._nodes), View(self._kube)
        before = Counter(self._cluster.gate.baseline)
        strict = Fit(view, pods, leaving, before).check(staying, {}, _REMEDY)
        if strict.status != "fail" or not self._comes_back:
            return strict
        waiting = before + Counter(workload_key(workload_of(pod)) for pod in moving)
        lenient = Fit(view, pods, leaving, waiting).check(staying, {}, _REMEDY)
        if lenient.status == "fail":
            return lenient
        return replace(strict, status="warn", remedy="They wait for the node. Other replicas serve meanwhile.")


def excused_while_away(cluster: NodeCluster, names: list[str]) -> Counter[str]:
    """What may be unhealthy: a replica that has no node, the operator that reports it, and other work's nodes."""
    known = cluster.record.unhealthy_before(names)
    known += Counter(workload_key(workload_of(pod)) for pod in _pending(all_pods(cluster.kube)))
    known |= Counter(f"ClusterOperator {name_of(each)}" for each in cluster.kube.items(CLUSTER_OPERATORS))
    if others := cluster.record.out.keys() - set(names):
        known |= Counter(f"node {name}" for name in others)
        known |= Counter(name for name in cluster.gate.baseline if name.startswith("DaemonSet "))
    return known


def _pending(pods: list[Json]) -> list[Json]:
    return [pod for pod in pods if is_live(pod) and unschedulable(pod)]


def _blocked(holds: str) -> RunbookError:
    return RunbookError(
        f"The drain is blocked: {holds}. The nodes stay cordoned",
        "Remove the cause, such as a PodDisruptionBudget that allows no eviction, and run again. "
        "Or go back with node_drain and state: schedulable.",
        code="drain_blocked",
    )
