# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan of `infra_nodepools`."""

from __future__ import annotations

from typing import TypedDict

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._core.dicts import Json
from .._core.errors import InputError
from .._core.plan import Plan
from .._core.run import Run
from .cluster_state import ClusterState
from .health import describe
from .infra_zones import infra_pools
from .reconcile import plan_list
from .replacement import refuse_conflicts
from .spec import POOL_OPTIONS, read_requests


class InfraNodepoolsOptions(TypedDict):
    zones: list[str]
    settings: Json
    declared_pools: list[Json]


def plan_infra(run: Run) -> Plan:
    options = run.options(InfraNodepoolsOptions)
    cluster_state = ClusterState(run)
    if not cluster_state.provider.cluster.details.get("hosted", True):
        return _leave_classic_alone(run)
    existing = [describe(pool, cluster_state.access.nodes) for pool in cluster_state.pools]
    pools = infra_pools(existing, options["zones"], options["settings"], options["declared_pools"])
    requests = read_requests(list(map(_validated, pools)))
    refuse_conflicts(requests)
    return plan_list(cluster_state, requests, {"create", "upgrade"})


def _leave_classic_alone(run: Run) -> Plan:
    result: Json = {"nodepools": [], "rosa_classic": True}

    def apply() -> Json:
        run.progress("Nothing to change. On ROSA Classic, Red Hat runs the infra nodes and places the workloads.")
        return result

    return Plan([], [], result, apply)


def _validated(pool: Json) -> Json:
    checked = ArgumentSpecValidator(POOL_OPTIONS).validate(pool)
    if checked.error_messages:
        cause = f"The settings of the infra pool {pool.get('name')} cannot be used: {' '.join(checked.error_messages)}"
        raise InputError(cause, "Give only options of the module nodepool.")
    return dict(checked.validated_parameters)
