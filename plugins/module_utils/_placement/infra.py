# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A cluster's infra nodes, and who may run on them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from .._core.dicts import Json, dig
from .._kube_objects.fit import has_labels, selects
from .._kube_objects.nodes import (
    INFRA,
    INFRA_TAINT,
    SIZE_LABEL,
    ZONE_LABEL,
    is_ready,
    labels_of,
    name_of,
    roles_of,
    taints_of,
)
from .._kube_objects.taints import distinct, lasting, taint_text, untolerated


@dataclass(frozen=True)
class Infra:
    """Without a `selector`, an infra node is one with the infra label. `given` taints stand for the real ones."""

    all_nodes: list[Json]
    selector: dict[str, str] | None
    given: list[Json] | None

    def holds(self, node: Json) -> bool:
        return has_labels(node, self.selector) if self.selector else INFRA in labels_of(node)

    @cached_property
    def nodes(self) -> list[Json]:
        return sorted(filter(self.holds, self.all_nodes), key=name_of)

    @cached_property
    def names(self) -> set[str]:
        return set(map(name_of, self.nodes))

    @cached_property
    def taint_sets(self) -> list[list[Json]]:
        """The different sets of taints that infra nodes have."""
        if self.given is not None:
            return [self.given]
        each_nodes = filter(None, (lasting(taints_of(node)) for node in self.nodes))
        return list({frozenset(map(taint_text, each)): each for each in each_nodes}.values()) or [[INFRA_TAINT]]

    @property
    def taints(self) -> list[Json]:
        return distinct(taint for taints in self.taint_sets for taint in taints)

    def tolerated_by(self, tolerations: list[Json]) -> bool:
        """Whether the taints let such a pod onto at least one infra node."""
        return any(not untolerated(tolerations, taints) for taints in self.taint_sets)

    def barring(self, pod_spec: Json) -> dict[str, list[Json]]:
        """For each infra node that a pod selects, the taints that keep it off."""
        tolerations = pod_spec.get("tolerations") or []
        return {
            name_of(node): untolerated(tolerations, lasting(taints_of(node)) if self.given is None else self.given)
            for node in self.nodes or [self._future_node]
            if selects(pod_spec, node)
        }

    def pins(self, pod_spec: Json) -> bool:
        """Whether a pod can go to no other node."""
        selected = [node for node in self.all_nodes if selects(pod_spec, node)]
        named = (self.selector or {INFRA: ""}).keys() <= (pod_spec.get("nodeSelector") or {}).keys()
        return all(map(self.holds, selected)) and (named or bool(selected))

    @cached_property
    def _future_node(self) -> Json:
        """A node of a pool that is yet to be added, with the labels that all workers have."""
        workers = [labels_of(node).items() for node in self.all_nodes if "worker" in roles_of(node)]
        shared = dict(set(workers[0]).intersection(*workers)) if workers else {"kubernetes.io/os": "linux"}
        metadata = {"name": "a future infra node", "labels": shared | (self.selector or {INFRA: ""})}
        return {"metadata": metadata, "spec": {"taints": [INFRA_TAINT]}}

    def rows(self) -> list[Json]:
        return [
            {
                "name": name_of(node),
                "ready": is_ready(node),
                "cordoned": bool(dig(node, "spec", "unschedulable")),
                "zone": labels_of(node).get(ZONE_LABEL),
                "instance_type": labels_of(node).get(SIZE_LABEL),
                "taints": [
                    {"key": each["key"], "value": each.get("value", ""), "effect": each["effect"]}
                    for each in taints_of(node)
                ],
            }
            for node in self.nodes
        ]
