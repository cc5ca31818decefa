# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Disruption budgets, as the eviction API applies them."""

from __future__ import annotations

from .._core.dicts import Json, dig
from .eviction import is_postgres_instance
from .fit import matches_selector
from .nodes import is_ready, labels_of, name_of, uid_of
from .workloads import full_name, is_live, unschedulable, workload_of


def covering(pod: Json, budgets: list[Json]) -> list[Json]:
    return [
        budget
        for budget in budgets
        if budget["metadata"]["namespace"] == pod["metadata"]["namespace"]
        and matches_selector(budget["spec"].get("selector"), labels_of(pod))
    ]


def objection(pod: Json, budgets: list[Json]) -> str | None:
    """Why the pod's eviction would be refused now."""
    own = covering(pod, budgets)
    if not own or dig(pod, "status", "phase") == "Pending":
        return None
    if len(own) > 1:
        names = ", ".join(map(full_name, own))
        return f"pod {full_name(pod)} has several PodDisruptionBudgets ({names}), so it cannot be evicted"
    status = own[0].get("status") or {}
    healthy, needed = status.get("currentHealthy", 0), status.get("desiredHealthy", 0)
    lenient = own[0]["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow" or 0 < needed <= healthy
    if status.get("disruptionsAllowed") or (lenient and not is_ready(pod)):
        return None
    budget = f"PodDisruptionBudget {full_name(own[0])}"
    return f"pod {full_name(pod)} is held by {budget}, which needs {needed} healthy and has {healthy}"


def may_lift(pod: Json, budgets: list[Json], pods: list[Json]) -> bool:
    """Whether the budget that holds a pod can be expected to let it go, once its node is cordoned and another is there.

    CloudNativePG then hands the primary's role to a replica, and a replica that found no node may find one.
    """
    own = covering(pod, budgets)
    if len(own) != 1:
        return False
    others = [each for each in pods if is_live(each) and uid_of(each) != uid_of(pod)]
    if is_postgres_instance(pod) and name_of(own[0]).endswith("-primary"):
        return any(workload_of(each) == workload_of(pod) and is_ready(each) for each in others)
    status = own[0].get("status") or {}
    waiting = [each for each in others if unschedulable(each) and covering(each, own)]
    return bool(waiting) and status.get("currentHealthy", 0) + len(waiting) > status.get("desiredHealthy", 0)


def recovering(budget: Json) -> bool:
    """Whether it lacks pods, and so may allow an eviction again by itself."""
    return bool((dig(budget, "status", "currentHealthy") or 0) < (dig(budget, "status", "expectedPods") or 0))
