# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Topology spread constraints that say DoNotSchedule, by the scheduler's rules."""

from __future__ import annotations

from collections import Counter

from .._core.dicts import Json
from .fit import matches_selector, selects
from .nodes import labels_of, name_of, taints_of
from .taints import untolerated
from .workloads import is_live


def hard_constraints(pod: Json) -> list[Json]:
    constraints = pod["spec"].get("topologySpreadConstraints") or []
    return [each for each in constraints if each["whenUnsatisfiable"] == "DoNotSchedule"]


class Spread:
    """One pod's constraints. `neighbours` are the pods of its namespace, each with its node."""

    def __init__(self, pod: Json, nodes: list[Json], neighbours: list[tuple[Json, Json]]) -> None:
        self._pod, self._constraints = pod, hard_constraints(pod)
        self._counts = [self._count(each, nodes, neighbours) for each in self._constraints]

    def broken_by(self, node: Json) -> str | None:
        """The topology key over which the pod would be spread too unevenly if it went to this node."""
        for constraint, counts in zip(self._constraints, self._counts, strict=True):
            key = str(constraint["topologyKey"])
            if key not in labels_of(node):
                return key
            fewest = min(counts.values()) if len(counts) >= constraint.get("minDomains", 1) else 0
            if counts[labels_of(node)[key]] + self._is_peer(constraint, self._pod) - fewest > constraint["maxSkew"]:
                return key
        return None

    def _count(self, constraint: Json, nodes: list[Json], neighbours: list[tuple[Json, Json]]) -> Counter[str]:
        """The pod's peers in each domain, the empty domains too."""
        key = constraint["topologyKey"]
        domains = {name_of(node): labels_of(node)[key] for node in nodes if self._counts_node(constraint, node)}
        counts = Counter(dict.fromkeys(domains.values(), 0))
        for other, node in neighbours:
            if name_of(node) in domains and is_live(other) and self._is_peer(constraint, other):
                counts[domains[name_of(node)]] += 1
        return counts

    def _counts_node(self, constraint: Json, node: Json) -> bool:
        """By default a cordoned or tainted node counts, although the pod cannot go there."""
        spec = self._pod["spec"]
        if any(each["topologyKey"] not in labels_of(node) for each in self._constraints):
            return False
        if constraint.get("nodeAffinityPolicy") != "Ignore" and not selects(spec, node):
            return False
        if constraint.get("nodeTaintsPolicy") == "Honor":
            return not untolerated(spec.get("tolerations") or [], taints_of(node))
        return True

    def _is_peer(self, constraint: Json, other: Json) -> bool:
        own, labels = labels_of(self._pod), labels_of(other)
        alike = all(labels.get(key) == own[key] for key in constraint.get("matchLabelKeys") or [] if key in own)
        return alike and matches_selector(constraint.get("labelSelector"), labels)
