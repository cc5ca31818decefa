# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether the pods of the nodes that go will find another node, before and after the new pools exist."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from .._clients.kube import Resource
from .._clients.kube_watch import View
from .._clusters.volumes import demands
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.text import count, listing
from .._kube_objects import kata
from .._kube_objects.eviction import CORDON_TAINT, runs_to_completion
from .._kube_objects.forecast import MAX_NODES, planned_node
from .._kube_objects.nodes import (
    HOSTNAME_LABEL,
    NOT_READY,
    ZONE_LABEL,
    has_not_ready_taint,
    is_automatic_label,
    is_ready,
    labels_of,
    name_of,
    taints_of,
    uid_of,
)
from .._kube_objects.packing import unschedulable_pods
from .._kube_objects.spread import hard_constraints
from .._kube_objects.workloads import full_name, is_live, unschedulable, workload_of
from .._providers.model import Pool
from .._providers.settings import Settings, bounds
from .drain_checks import pods_to_evict
from .health_gate import workload_key

PODS_FIT = Rule(
    "pods_fit",
    "Each pod on a node that goes finds another: selectors, taints, volumes, room, anti-affinity, topology spread.",
)

_NEW_POOL = "Give the new pool the labels, taints, zone and size that they need, or change those workloads."
_KARPENTER_POOLS = Resource("nodepools", "karpenter.sh")


class Fit:
    """`pods` are all of the cluster's. `unhealthy` is what the health gate found unhealthy before the change."""

    def __init__(self, view: View, pods: list[Json], leaving: list[Json], unhealthy: Mapping[str, int]) -> None:
        self._view, self._pods, self._unhealthy = view, pods, unhealthy
        self._leaving = list(map(_cordoned, leaving))

    def check(self, nodes: list[Json], reserve: Mapping[str, list[Json]], remedy: str = _NEW_POOL) -> Check:
        """`nodes` will take pods. `reserve` has the nodes that the autoscaler may add to each other pool."""
        nodes = list(map(_settled, nodes))
        moving = [pod for pod in pods_to_evict(self._pods, self._leaving) if _comes_back(pod)]
        if left := self._misfits(moving, nodes):
            reasons = listing((f"{pod} (of the nodes: {why})" for pod, why in left.items()), 3)
            summary, names = f"{count(len(left), 'pod')} would find no node: {reasons}.", sorted(left)[:50]
            if rescuer := self._rescuer(moving, nodes, reserve):
                hope = f"They depend on a node that {rescuer} may add. If none comes, the drain stops."
                return PODS_FIT.warned(summary, hope, pods=names)
            return PODS_FIT.failed(summary, remedy, pods=names)
        elsewhere = without_pods(self._pods, moving)
        spreading = [pod for pod in moving if hard_constraints(pod)]
        if late := self._unschedulable_pods(spreading, nodes + self._leaving, elsewhere):
            return PODS_FIT.warned(
                f"The successors of {listing(late)} stay Pending until the old nodes are deleted, "
                "as their topologySpreadConstraints count cordoned nodes.",
                "The other replicas serve meanwhile. To avoid it, keep a node in each of the old zones.",
                pods=sorted(late)[:50],
            )
        if any(not dig(node, "status", "allocatable") for node in nodes):
            return PODS_FIT.deferred(f"The {count(len(moving), 'pod')} can move, if the new nodes have the room.")
        return PODS_FIT.passed(f"The other nodes can take the {count(len(moving), 'pod')} that will move.")

    def held_back(self, nodes: list[Json]) -> list[Json]:
        """The Pending pods that will be scheduled to `nodes` once the leaving nodes no longer count in their spread."""
        pending = [pod for pod in self._pending() if hard_constraints(pod)]
        now = self._unschedulable_pods(pending, nodes + self._leaving, self._pods)
        later = self._unschedulable_pods(pending, nodes, self._pods)
        return [pod for pod in pending if full_name(pod) in now and full_name(pod) not in later]

    def excused(self, nodes: list[Json]) -> set[str]:
        """The uids of the Pending pods for which a drain would wait in vain."""
        held_back = self.held_back(nodes)
        return set(map(uid_of, held_back + self._missing_anyway(without_pods(self._pending(), held_back))))

    def _pending(self) -> list[Json]:
        return [pod for pod in self._pods if is_live(pod) and unschedulable(pod)]

    def _missing_anyway(self, pods: list[Json]) -> list[Json]:
        """As many of each workload as it lacked before the change, as on a cluster with one node for two replicas."""
        taken, missing = Counter[str](), []
        for pod in pods:
            name = workload_key(workload_of(pod))
            taken[name] += 1
            if taken[name] <= self._unhealthy.get(name, 0):
                missing.append(pod)
        return missing

    def _misfits(self, moving: list[Json], nodes: list[Json]) -> Json:
        """Those that find no node, unless that leaves their workload serving, and no worse off than it was."""
        left = self._unschedulable_pods(moving, nodes, self._pods)
        misfits = [pod for pod in moving if full_name(pod) in left]
        serving = {workload_of(pod) for pod in without_pods(self._pods, misfits) if is_ready(pod)}
        pending = self._pending()
        for pod in without_pods(self._missing_anyway(pending + misfits), pending):
            if workload_of(pod) in serving:
                del left[full_name(pod)]
        return left

    def _rescuer(self, moving: list[Json], nodes: list[Json], reserve: Mapping[str, list[Json]]) -> str | None:
        added = [node for each in reserve.values() for node in each]
        if added and not self._misfits(moving, nodes + added):
            return f"the autoscaler of {listing(reserve)}"
        return "Karpenter" if self._view.kube.serves(_KARPENTER_POOLS) else None

    def _unschedulable_pods(self, pods: list[Json], nodes: list[Json], residents: list[Json]) -> Json:
        volumes = {full_name(pod): demands(self._view, pod) for pod in pods}
        return unschedulable_pods(pods, nodes, residents, volumes) if pods else {}


def _comes_back(pod: Json) -> bool:
    return bool(pod["metadata"].get("ownerReferences")) and not runs_to_completion(pod)


def _settled(node: Json) -> Json:
    """As it will be in a moment."""
    if not (is_ready(node) and has_not_ready_taint(node)):
        return node
    return node | {"spec": node["spec"] | {"taints": [each for each in taints_of(node) if each["key"] != NOT_READY]}}


def _cordoned(node: Json) -> Json:
    return node | {"spec": {"unschedulable": True, "taints": [*taints_of(node), CORDON_TAINT]}}


def future_nodes(name: str, settings: Settings, own: list[Json], old: Pool, old_nodes: list[Json]) -> list[Json]:
    """The nodes that a pool lacks or may add: like one that it has, or else like the old pool's."""
    ready = [node for node in own if is_ready(node)]
    numbers = range(len(ready), min(bounds(settings)[1], MAX_NODES))
    if ready:
        # Those that are starting already show the zones of the next ones.
        in_order = ready + without(own, ready)
        return [
            _twin(ready[number % len(ready)], f"planned-{name}-{number}", zone_of=in_order[number % len(in_order)])
            for number in numbers
        ]
    models = sorted(old_nodes, key=lambda node: labels_of(node).get(ZONE_LABEL, ""))
    models = list({labels_of(node).get(ZONE_LABEL): node for node in models}.values()) or [{}]
    return [
        planned_node(settings | {"name": name}, number, _inherited(models[number % len(models)], settings, old))
        for number in numbers
    ]


def after_growth(nodes: list[Json], future: list[Json], growing: set[str], pools: list[Pool]) -> list[Json]:
    """`future` stands for the nodes that are starting. Kept beside it, they would count as zones that take no pod.

    `growing` has the keys of their pools.
    A node gets its pool's label a moment after it appears, so one that is in no pool may be starting too.
    """
    if not future:
        return nodes
    of_other_pools = [node for pool in pools if pool.key not in growing for node in pool.own(nodes)]
    starting = [node for node in without(nodes, of_other_pools) if not is_ready(node)]
    return without(nodes, starting) + future


def _twin(node: Json, name: str, *, zone_of: Json) -> Json:
    zone = {key: value for key, value in labels_of(zone_of).items() if key.endswith("/zone")}
    return node | {"metadata": {"name": name, "labels": labels_of(node) | zone | {HOSTNAME_LABEL: name}}}


def _inherited(node: Json, settings: Settings, old: Pool) -> dict[str, str]:
    labels = {
        key: value
        for key, value in labels_of(node).items()
        if is_automatic_label(key) and key not in old.settings["labels"]
    }
    if kata.LABEL not in settings.get("labels", {}):
        labels = {key: value for key, value in labels.items() if "kata" not in key}
    if (zone := settings.get("zone")) != old.settings.get("zone"):
        region = labels.get("topology.kubernetes.io/region")
        value = f"{region}-{zone}" if zone and zone.isdigit() else zone or ""
        labels |= {key: value for key in labels if key.endswith("/zone")}
    return labels


def without(nodes: list[Json], others: list[Json]) -> list[Json]:
    names = set(map(name_of, others))
    return [node for node in nodes if name_of(node) not in names]


def without_pods(pods: list[Json], others: list[Json]) -> list[Json]:
    uids = set(map(uid_of, others))
    return [pod for pod in pods if uid_of(pod) not in uids]
