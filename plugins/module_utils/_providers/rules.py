# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Preconditions that each provider judges by its own service's limits."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.checks import Check, Rule
from .settings import Settings

CLUSTER_STATE = Rule("cluster_state", "The cluster is installed, and the service's last operation on it succeeded.")
IMMUTABLE = Rule("immutable", "No setting that is fixed at creation differs. If overridden, those are left alone.")
POOL_NAME = Rule("pool_name", "The service accepts the name of a new pool.")
POOL_LIMITS = Rule("pool_limits", "Counts, disk, subnet, labels and taints are within the service's limits.")
INSTANCE_TYPE = Rule("instance_type", "The service supports the VM size.")
QUOTA = Rule("quota", "The size's family and the region have vCPU quota for all added nodes, and a spare to upgrade.")


def limits_check(pool: str, service: str, faults: list[str]) -> Check:
    if faults:
        return POOL_LIMITS.failed(f"{pool}: {'; '.join(faults)}.", "Correct the pool's settings.", faults=faults)
    return POOL_LIMITS.passed(f"{pool}: the settings are within {service}'s limits.")


def surge_faults(settings: Settings) -> Iterator[str]:
    if {settings.get("max_surge") or "1", settings.get("max_unavailable") or "0"} <= {"0", "0%"}:
        yield "max_surge and max_unavailable cannot both be 0"


POD_CHECKS = Rule(
    "pod_checks", "The pods on the nodes that a deletion, a lower count or an upgrade takes away could be read."
)
