# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether the pods of the pools that are replaced will find a node, before and after the new pools exist."""

from __future__ import annotations

from .._clients.kube_watch import View
from .._clusters.volumes import demands
from .._core.checks import Check, Rule
from .._core.data import Json, count, dig, listing
from .._providers.model import Pool, Settings, bounds
from .._scheduling import kata
from .._scheduling.forecast import MAX_NODES, planned_node
from .._scheduling.nodes import HOSTNAME_LABEL, POOL_LABEL, ZONE_LABEL, is_ready, labels_of, name_of
from .._scheduling.packing import homeless
from .._scheduling.workloads import full_name
from .tenants import tenants

PODS_FIT = Rule(
    "pods_fit", "Each pod of a replaced pool finds a node: selectors, taints, volumes, room, anti-affinity."
)

# The labels that a cloud or the platform gives every node, and so the new ones too.
_AUTOMATIC = ("kubernetes.io/", "topology.", "k8s.ovn.org/", "openshift.io/")


def fit_check(view: View, pods: list[Json], leaving: list[Json], staying: list[Json], future: list[Json]) -> Check:
    moving = tenants(pods, leaving)
    # A pod that no controller makes again needs no node.
    moving = [pod for pod in moving if pod["metadata"].get("ownerReferences")]
    volumes = {full_name(pod): demands(view, pod) for pod in moving}
    if left := homeless(moving, staying + future, pods, volumes):
        reasons = listing((f"{pod} (of the nodes: {why})" for pod, why in left.items()), 3)
        return PODS_FIT.failed(
            f"{count(len(left), 'pod')} would find no node: {reasons}.",
            "Give the new pool the labels, taints, zone and size that they need, or change those workloads.",
            pods=sorted(left)[:50],
        )
    if any(not dig(node, "status", "allocatable") for node in future):
        return PODS_FIT.deferred(f"The {count(len(moving), 'pod')} can move, if the new nodes have the room.")
    return PODS_FIT.passed(f"The other nodes can take the {count(len(moving), 'pod')} that will move.")


def future_nodes(name: str, settings: Settings, own: list[Json], old: Pool, old_nodes: list[Json]) -> list[Json]:
    """The nodes that a new pool lacks or may add: like one that it has, or else like the old pool's."""
    ready = [node for node in own if is_ready(node)]
    numbers = range(len(ready), min(bounds(settings)[1], MAX_NODES))
    if ready:
        return [_twin(ready[number % len(ready)], f"planned-{name}-{number}") for number in numbers]
    models = sorted(old_nodes, key=lambda node: labels_of(node).get(ZONE_LABEL, ""))
    models = list({labels_of(node).get(ZONE_LABEL): node for node in models}.values()) or [{}]
    return [
        planned_node(settings | {"name": name}, number, _inherited(models[number % len(models)], settings, old))
        for number in numbers
    ]


def _twin(node: Json, name: str) -> Json:
    return node | {"metadata": {"name": name, "labels": labels_of(node) | {HOSTNAME_LABEL: name}}}


def _inherited(node: Json, settings: Settings, old: Pool) -> dict[str, str]:
    labels = {
        key: value
        for key, value in labels_of(node).items()
        if any(part in key for part in _AUTOMATIC) and key != POOL_LABEL and key not in old.settings["labels"]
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
