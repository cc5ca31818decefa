# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The preconditions of an upgrade's stages."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import CLUSTER_VERSIONS, MACHINE_CONFIG_POOLS
from .._clients.kube_record import RECORDS
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule, firm
from .._core.plan import Kind
from .._core.text import listing
from .._core.versions import Version
from .._health.look import HealthCheckOptions, before_upgrade
from .._health.updates import Target
from .._health.upgrade import ADMIN_ACKS, no_rollout
from .._kube_objects import machine_config_pools as mcp
from .._kube_objects.nodes import name_of
from .._nodepools.health_gate import HEALTH_GATE
from .._nodepools.reconcile import plan_upgrade_of
from .._providers.model import PoolAction
from .._providers.rules import CLUSTER_STATE
from . import offers
from .goal import Goal
from .path import ChannelStage, Hop, Path, PoolStage, Stage, is_known, plain
from .situation import Situation

UPGRADE_RIGHTS = Rule("upgrade_rights", "The Kubernetes user may make the writes of an upgrade.", about_caller=True)
POOL_SKEW = Rule("pool_skew", "No pool would be too many minor versions behind the control plane at any step.")
POOLS_LEFT = Rule("pools_left", "Every pool has the control plane's release at the end of the upgrade.")


def checks(situation: Situation, goal: Goal, path: Path, stages: list[Stage]) -> Iterator[Check]:
    """`stages` are the first of the path's, or all. Of its hops, only the first can be judged yet."""
    yield from access_checks(situation)
    hop = next((stage for stage in stages if isinstance(stage, Hop)), None)
    if path.too_far:
        yield _skew_check(goal, path)
    if hop:
        yield from offers.risk_checks(situation, goal, hop)
        yield offers.gate_check(goal, hop)
        yield from situation.control_plane.checks(plain(hop.release))
    yield from _pool_checks(situation, stages)
    if not situation.access.kube:
        return
    yield _rights_check(situation, stages)
    if stages[1:] or not isinstance(stages[0], ChannelStage):
        yield from _health_checks(situation, hop)
    yield HEALTH_GATE.read(situation.gate.check)


def access_checks(situation: Situation) -> Iterator[Check]:
    """Only the cluster itself shows that an upgrade is done."""
    return map(firm, situation.access.checks)


def left_behind_checks(goal: Goal, path: Path) -> Iterator[Check]:
    for pool in path.left_behind:
        if pool.paused_by_other:
            reason, remedy = "somebody else has paused it", "Ask them to unpause it."
        elif goal.pools == "now":
            reason, remedy = "the list of pools gives it that version", "Change its version there."
        else:
            reason, remedy = "this run leaves the pools", "Run again with pools: now, when its nodes may restart."
        summary = f"Pool {pool.name} stays at {plain(pool.release)}, since {reason}."
        yield POOLS_LEFT.warned(summary, remedy, objects=[pool.name])


def _skew_check(goal: Goal, path: Path) -> Check:
    summary = f"Pool {listing(path.too_far)} would be too far behind a control plane at {min(path.too_far.values())}."
    if goal.pools == "now":
        return firm(POOL_SKEW.failed(summary, "Lift its pause, or the version that the list of pools gives it."))
    return firm(POOL_SKEW.failed(summary, "Run with pools: now, or give an earlier version."))


def _health_checks(situation: Situation, hop: Hop | None) -> Iterator[Check]:
    cluster = situation.cluster
    target = Target(hop.release if is_known(hop.release) else None, Version.of(hop.release)) if hop else None
    yield from before_upgrade(cluster, situation.run.options(HealthCheckOptions), target)
    if not hop:
        yield from no_rollout(cluster)
        return
    if paused := [
        name_of(pool) for pool in cluster.machine_config_pools if mcp.is_required(pool) and mcp.is_paused(pool)
    ]:
        summary = f"MachineConfigPool {listing(paused)} is paused, and the upgrade would wait for it without end."
        yield CLUSTER_STATE.failed(summary, "Ask whoever has paused it to unpause it.")


def _pool_checks(situation: Situation, stages: list[Stage]) -> Iterator[Check]:
    """A pool's own preconditions hold only once the control plane is there. The quota for its surge is known now."""
    cluster_state, first = situation.cluster_state, stages[0]
    if not cluster_state:
        return
    if isinstance(first, PoolStage) and _exists(situation, first):
        yield from plan_upgrade_of(cluster_state, first.name, first.release).checks
    steps = {
        pool.name: PoolAction("update", pool.name, pool, {"version": plain(stage.release)})
        for stage in stages
        if isinstance(stage, PoolStage) and stage is not first and (pool := cluster_state.pool(stage.name))
    }
    running = {pool.name: len(pool.own(situation.nodes)) for pool in cluster_state.pools if situation.access.kube}
    yield from cluster_state.provider.capacity_checks(list(steps.values()), running)


def _exists(situation: Situation, stage: PoolStage) -> bool:
    """As the stage expects it. In a plan, an earlier task may have yet to make or change it."""
    pool = situation.cluster_state.pool(stage.name) if situation.cluster_state else None
    return bool(pool and pool.settings["version"] == stage.before and is_known(stage.release))


def _rights_check(situation: Situation, stages: list[Stage]) -> Check:
    record, kinds = situation.record, {change.kind for stage in stages for change in stage.changes()}
    if record.error:
        return UPGRADE_RIGHTS.unreadable(record.error)
    rights = [Right("create", RECORDS), *(Right(verb, RECORDS, name=record.name) for verb in ("patch", "delete"))]
    if not situation.provider and kinds & {Kind.CHANNEL, Kind.CONTROL_PLANE}:
        rights.append(Right("patch", CLUSTER_VERSIONS, name="version"))
    if Kind.MACHINE_CONFIG_POOL in kinds:
        rights += [Right(verb, MACHINE_CONFIG_POOLS) for verb in ("get", "patch")]
    if Kind.VERSION_GATE in kinds and not situation.control_plane.has_gates:
        rights.append(Right("patch", ADMIN_ACKS[0], name=ADMIN_ACKS[1]))
    return rights_check(UPGRADE_RIGHTS, situation.kube, "upgrade the cluster", rights)
