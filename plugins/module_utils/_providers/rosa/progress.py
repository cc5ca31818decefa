# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether anything is under way on a pool. OCM has no operations: it shows only how many nodes a pool has."""

from __future__ import annotations

import time
from datetime import UTC, datetime, timedelta

from ..._core.dicts import Json
from ..._core.errors import RunbookError
from ..._core.wait import duration
from ..model import Cluster, Pool

# The time in which a node that has joined gets Ready.
NEW_NODE = timedelta(minutes=10)
# The share of the time limit for which EC2 may refuse a pool's instances. It may find capacity at a later try.
PATIENCE = 1 / 5

_REFUSED = "InstanceProvisionFailed"
_GONE = ("error", "hibernating", "powering_down", "uninstalling")


def is_new(node: Json) -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(node["metadata"]["creationTimestamp"]) < NEW_NODE


def require_running(cluster: Cluster, pool: str) -> None:
    if (state := cluster.details["service_state"]) in _GONE:
        raise RunbookError(
            f"Pool {pool} cannot get ready: OCM says that the cluster is {'in error' if state == 'error' else state}",
            "Run again when 'rosa describe cluster' shows it ready.",
            code="operation_failed",
        )


class Launches:
    """Ends the wait for a pool whose instances EC2 keeps refusing. ROSA itself tries again for ever."""

    def __init__(self) -> None:
        self._refused: dict[str, tuple[str, float]] = {}

    def require_progress(self, pool: Pool, status: str, wait_timeout: float) -> None:
        """Any change of `status` counts as progress."""
        said = " ".join(entry["message"] for entry in pool.conditions)
        if _REFUSED not in said:
            self._refused.pop(pool.name, None)
            return
        if self._refused.get(pool.name, ("", 0))[0] != status:
            self._refused[pool.name] = (status, time.monotonic())
        seconds = time.monotonic() - self._refused[pool.name][1]
        if seconds >= wait_timeout * PATIENCE:
            raise RunbookError(
                f"EC2 has refused the instances of pool {pool.name} for {duration(seconds)}. OCM says: {said}",
                f"The usual causes are the vCPU quota (see AWS's Service Quotas), no {pool.settings['instance_type']} "
                f"capacity in {pool.settings['zone']}, and a service control policy. CloudTrail's RunInstances events "
                "have EC2's reason. The pool stays, and ROSA keeps trying: run again to resume the wait.",
                code="operation_failed",
            )
