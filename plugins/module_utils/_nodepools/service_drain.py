# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Why a node that the service is draining does not go."""

from __future__ import annotations

from .._clients.kube import BUDGETS, PODS, Kube
from .._core.dicts import Json
from .._kube_objects.budgets import covering, objection
from .._kube_objects.nodes import name_of
from .._kube_objects.workloads import UNFINISHED, full_name, is_evictable, is_live

# Each costs a request at every poll, and a pool's nodes tend to be held by the same budgets.
MOST_NODES = 5


def holding_budgets(kube: Kube, cordoned: list[Json]) -> list[str]:
    """The PodDisruptionBudgets that refuse the eviction of a pod on these nodes."""
    budgets, names = kube.items(BUDGETS), set[str]()
    for node in cordoned[:MOST_NODES]:
        for pod in kube.items(PODS, fieldSelector=f"spec.nodeName={name_of(node)},{UNFINISHED}"):
            if is_live(pod) and is_evictable(pod) and objection(pod, budgets):
                names.update(map(full_name, covering(pod, budgets)))
    return sorted(names)
