# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The nodes that an upgrade restarts or replaces, and the guard of their pods."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import ApiError
from .._core.plan import Change, Kind
from .._core.text import count, listing
from .._kube_objects import machine_config_pools as mcp
from .._kube_objects.local_data import may_hold_data, without_host_paths
from .._kube_objects.nodes import name_of
from .._nodepools.data_loss_checks import AllowOptions, loss_checks
from .._nodepools.departures import Departures
from .._nodepools.drain_checks import all_pods, pods_to_evict
from .._nodepools.eviction_checks import hold_checks
from .._providers.rules import POD_CHECKS
from .situation import Situation

UPGRADE_RESTARTS = Rule("upgrade_restarts", "Always. It says which nodes an upgrade restarts or replaces.")


def restarts_check(situation: Situation, changes: list[Change]) -> Check:
    if not situation.access.kube:
        return UPGRADE_RESTARTS.deferred("Without cluster access, the nodes were not counted.")
    if situation.control_plane.hosted:
        verb, sizes = "replaces", _replaced(situation, changes)
    else:
        verb, sizes = "drains and restarts", Counter(map(mcp.pool_name_of, _restarted(situation, changes)))
    if not sizes.total():
        return UPGRADE_RESTARTS.passed("No node restarts. The platform's own pods do.", pools={})
    pools = listing((f"{size} of {name or 'no pool'}" for name, size in sizes.items() if size), 20)
    return UPGRADE_RESTARTS.passed(f"The upgrade {verb} {count(sizes.total(), 'node')}: {pools}.", pools=dict(sizes))


def pod_guard(situation: Situation, changes: list[Change], every: list[Change]) -> Iterator[Check]:
    """`every` also has the changes by which no node goes."""
    if situation.cluster_state and situation.control_plane.hosted:
        yield from Departures(situation.cluster_state, []).guard(
            [each for each in changes if each.kind == Kind.NODEPOOL]
        )
        return
    # The only node of a cluster is not drained.
    if not situation.access.kube or len(situation.nodes) == 1:
        return
    try:
        pods = all_pods(situation.kube)
        moving = pods_to_evict(pods, _restarted(situation, every))
        at_risk = [without_host_paths(pod) for pod in moving if may_hold_data(pod)]
        yield from loss_checks(situation.kube, at_risk, [], situation.run.options(AllowOptions))
        yield from hold_checks(situation.run, situation.kube, moving, pods, ours=False)
    except ApiError as error:
        yield POD_CHECKS.unreadable(error)


def _replaced(situation: Situation, changes: list[Change]) -> Counter[str]:
    names = [change.name for change in changes if change.kind == Kind.NODEPOOL]
    pools = [situation.cluster_state.pool(name) for name in names] if situation.cluster_state else []
    return Counter({pool.name: len(pool.own(situation.nodes)) for pool in pools if pool})


def _restarted(situation: Situation, changes: list[Change]) -> list[Json]:
    def named(action: str) -> set[str]:
        return {each.name for each in changes if (each.action, each.kind) == (action, Kind.MACHINE_CONFIG_POOL)}

    lifted = named("upgrade")
    if not any(change.kind == Kind.CONTROL_PLANE for change in changes):
        return [node for node in situation.nodes if mcp.pool_name_of(node) in lifted]
    paused = named("pause") | {name_of(pool) for pool in situation.cluster.machine_config_pools if mcp.is_paused(pool)}
    return [node for node in situation.nodes if mcp.pool_name_of(node) not in paused - lifted]
