# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How far an upgrade has come. ClusterVersion can be Failing in a sound one, and not in a stuck one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.text import listing
from .._core.versions import is_release_of
from .._health import node_states
from .._health.cluster import Inspected, holds
from .._health.nodes import machine_config_faults, unready_faults
from .._health.operators import operator_faults
from .._kube_objects import machine_config_pools as mcp
from .._kube_objects.nodes import name_of
from .._nodepools.service_drain import holding_budgets

UPGRADE_PROGRESS = Rule("upgrade_progress", "An upgrade or a rollout to the nodes that has begun is moving, or done.")


@dataclass(frozen=True)
class Progress:
    # What is left. It is empty when all is done.
    parts: list[str]
    # It changes whenever an operator or a node has finished.
    milestone: tuple[int, int] = (0, 0)
    # Faults that have lasted too long to pass by themselves.
    causes: list[str] = field(default_factory=list)

    @property
    def state(self) -> Literal["moving", "stalled", "done"]:
        if not self.parts:
            return "done"
        return "stalled" if self.causes else "moving"

    def __str__(self) -> str:
        return "; ".join(self.parts)


def progress_of(cluster: Inspected, release: str) -> Progress:
    """`release` may be a minor version."""
    if not is_release_of(release, cluster.release):
        return Progress([f"the cluster has not begun {release}"])
    releases = cluster.operator_releases
    behind = [each for each in cluster.operators if releases.get(name_of(each), cluster.release) != cluster.release]
    pools = [pool for pool in cluster.machine_config_pools if not mcp.is_paused(pool)]
    parts = []
    # Without nodes, most operators of a hosted cluster cannot run.
    if not _has_completed(cluster, behind) and (cluster.nodes or not cluster.hosted):
        at_work = [name_of(each) for each in behind if holds(each, "Progressing")]
        waiting = f", waiting for {listing(at_work, 3)}" if at_work else ""
        parts.append(f"{len(releases) - len(behind)} of {len(releases)} operators{waiting}")
    parts += [
        f"{name_of(pool)} pool {mcp.updated_of(pool)} of {mcp.size_of(pool)}"
        for pool in pools
        if not mcp.is_settled(pool)
    ]
    if not parts:
        return Progress([])
    faults = [*unready_faults(cluster), *machine_config_faults(cluster), *operator_faults(cluster)]
    milestone = len(behind), sum(map(mcp.updated_of, pools))
    return Progress(parts, milestone, [fault.sentence for fault in faults if fault.status == "fail"])


def _has_completed(cluster: Inspected, behind: list[Json]) -> bool:
    if cluster.only_console_is_missing:
        return not behind
    return bool(cluster.history[0]["state"] == "Completed")


def held_drains(cluster: Inspected) -> list[str]:
    """The Machine Config Operator says nothing of a blocked drain for an hour."""
    draining = list(filter(node_states.is_being_drained, cluster.nodes))
    if draining and (budgets := holding_budgets(cluster.kube, draining)):
        return [f"the drain of {listing(map(name_of, draining))} is held by PodDisruptionBudget {listing(budgets)}"]
    return []


def progress_check(cluster: Inspected, release: str) -> Check:
    """A stall only warns. Its cause may have been removed a moment ago, and all that is left to do is to wait."""
    progress = progress_of(cluster, release)
    if progress.state == "done":
        return UPGRADE_PROGRESS.passed(f"The cluster has completed {cluster.release}.", state="done")
    if progress.state == "moving":
        return UPGRADE_PROGRESS.passed(f"The rollout of {release} is moving: {progress}.", state="moving")
    summary = f"The rollout of {release} has stalled at {progress}. {' '.join(progress.causes[:3])}"
    return UPGRADE_PROGRESS.warned(summary, "Remove that cause. The cluster then goes on by itself.", state="stalled")
