# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan of `sandboxed_containers`."""

from __future__ import annotations

from .._clusters.access import CLUSTER_ACCESS
from .._core.errors import ApiError
from .._core.plan import Plan
from .._core.run import Run
from .install import plan_install
from .install_state import KataState, SandboxedContainersOptions
from .removal import plan_removal


def plan_kata(run: Run) -> Plan:
    try:
        kata_state = KataState(run)
    except ApiError as error:
        # Check mode issues no credential, so there may be none yet.
        if not (run.check_mode and error.code == "no_kubeconfig"):
            raise
        return Plan([CLUSTER_ACCESS.unreadable(error)], [], {"kata_nodes": [], "runtime_class": None}, dict)
    if run.options(SandboxedContainersOptions)["state"] == "absent":
        if run.planned_cluster:
            return Plan([], [], {"kata_nodes": [], "runtime_class": None}, dict)
        return plan_removal(run, kata_state)
    return plan_install(run, kata_state)
