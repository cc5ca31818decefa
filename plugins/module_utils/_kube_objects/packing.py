# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A forecast of the scheduler: what each node has left, and whether pods that move would all find a node."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping

from .._core.dicts import Json, dig
from .fit import amounts, matches_selector, meets, obstacle, requests_of
from .nodes import labels_of, name_of
from .spread import Spread, hard_constraints
from .workloads import full_name

_APART = ("spec", "affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution")


def unschedulable_pods(
    pods: list[Json], nodes: list[Json], residents: list[Json], volumes: Mapping[str, list[Json]]
) -> Json:
    """For each pod that finds no node, why. `volumes` has, by pod, the node selectors of its volumes.

    Each takes the first node that fits, and those with the fewest choices go first.
    """
    packing = Packing(nodes, residents)
    barred = {
        full_name(pod): {name_of(node): _barrier(pod, node, volumes.get(full_name(pod), [])) for node in nodes}
        for pod in pods
    }
    needs = {full_name(pod): requests_of(pod["spec"]) for pod in pods}

    def urgency(pod: Json) -> tuple[int, int, int]:
        need = needs[full_name(pod)]
        return -sum(map(bool, barred[full_name(pod)].values())), -need["memory"], -need["cpu"]

    left = {}
    for pod in sorted(pods, key=urgency):
        name, reasons = full_name(pod), Counter[str]()
        spread = packing.spread(pod)
        for node in nodes:
            if not (reason := barred[name][name_of(node)] or packing.take(pod, needs[name], node, spread)):
                break
            reasons[reason] += 1
        else:
            left[name] = ", ".join(f"{number} {reason}" for reason, number in reasons.items()) or "none is left"
    return left


def _barrier(pod: Json, node: Json, volumes: list[Json]) -> str | None:
    reached = all(meets(node, selector) for selector in volumes)
    return obstacle(pod["spec"], node) or (None if reached else "out of reach of its volume")


class Packing:
    """Nodes and the pods on them. A node that states no allocatable resources is yet to come, and fits anything."""

    def __init__(self, nodes: list[Json], residents: list[Json]) -> None:
        self._nodes = {name_of(node): node for node in nodes}
        self._free = {name_of(node): amounts(room) for node in nodes if (room := dig(node, "status", "allocatable"))}
        self._seated: dict[str, list[tuple[Json, Json]]] = defaultdict(list)
        for pod in residents:
            if node := self._nodes.get(pod["spec"].get("nodeName")):
                self.seat(pod, requests_of(pod["spec"]), node)

    def free(self, node: Json) -> Counter[str]:
        return self._free.get(name_of(node), Counter())

    def shortage(self, need: Counter[str], node: Json) -> str | None:
        """A resource of which the node has too little left."""
        if name_of(node) not in self._free:
            return None
        free = self.free(node)
        return next((resource for resource in need if free[resource] < need[resource]), None)

    def spread(self, pod: Json) -> Spread | None:
        if not hard_constraints(pod):
            return None
        return Spread(pod, list(self._nodes.values()), self._seated[pod["metadata"]["namespace"]])

    def take(self, pod: Json, need: Counter[str], node: Json, spread: Spread | None) -> str | None:
        """Seat a pod, or say why not."""
        if resource := self.shortage(need, node):
            return f"short of {resource}"
        if any(self._clashes(pod, term, node) for term in dig(pod, *_APART) or []):
            return "beside a pod that it avoids"
        if spread and (key := spread.broken_by(node)):
            return f"against its topology spread by {key}"
        self.seat(pod, need, node)
        return None

    def _clashes(self, pod: Json, term: Json, node: Json) -> bool:
        key = term["topologyKey"]
        return key in labels_of(node) and any(
            labels_of(place).get(key) == labels_of(node)[key]
            and matches_selector(term.get("labelSelector"), labels_of(other))
            for namespace in term.get("namespaces") or [pod["metadata"]["namespace"]]
            for other, place in self._seated[namespace]
        )

    def seat(self, pod: Json, need: Counter[str], node: Json) -> None:
        self.free(node).subtract(need)
        self._seated[pod["metadata"]["namespace"]].append((pod, node))
