# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plans of `nodepool` and `nodepool_set`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._clusters.access import CLUSTER_ACCESS
from .._clusters.kata_pull_secret import given_entries, pull_secret_checks
from .._core.checks import Check, distinct
from .._core.deadline import require_time
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.input_values import words
from .._core.plan import Change, Effect, Plan
from .._core.run import Run
from .._core.text import listing
from .._kube_objects import kata
from .._kube_objects.nodes import name_of
from .._providers.model import Pool, PoolAction
from .._providers.rules import POD_CHECKS
from .._providers.settings import bounds
from . import labels_and_taints, planner, preflight, resolve_spec, stages, upgrade
from .cluster_state import ClusterState
from .departures import Departures, adds_nodes
from .health import describe
from .health_gate import HEALTH_GATE
from .replacement import Replacement, refuse_conflicts, reversed_requests
from .rollout import PoolRollout
from .spec import DEFAULT_OWNER, PoolSpec, read_requests


class NodepoolSetOptions(stages.StageOptions):
    pools: list[Json]
    prune: bool
    owner: str | None
    report_unlisted: bool
    other_owners: list[str]


def plan_pool(run: Run) -> Plan:
    requests = read_requests([run.params])
    cluster_state = ClusterState(run)
    pools = _Pools(cluster_state, requests)

    def apply() -> Json:
        rollout = PoolRollout(cluster_state)
        rollout.converge(pools.staying, pools.marks, wait=run.waits)
        rollout.delete(pools.leaving, wait=run.waits)
        return {"nodepool": next(iter(pools.outcome(rollout)), None)}

    changes = [*pools.changes(pools.steps), *pools.node_changes()]
    plan = Plan(list(pools.checks([])), changes, {"nodepool": next(iter(pools.expected()), None)}, apply)
    return pools.guarded(plan, Departures(cluster_state, pools.steps))


def plan_set(run: Run) -> Plan:
    options = run.options(NodepoolSetOptions)
    requests = read_requests(options["pools"])
    asked = stages.stages_of(options)
    refuse_conflicts(requests)
    if options["drain_only"] and options["prune"]:
        raise InputError("drain_only and prune exclude each other", "With drain_only, another tool deletes the pools.")
    return plan_list(ClusterState(run), requests, asked)


def plan_list(cluster_state: ClusterState, requests: list[PoolSpec], asked: set[str]) -> Plan:
    """One order: create and scale, replace, upgrade pool by pool, delete. `asked` has the stages to carry out."""
    run = cluster_state.run
    options = run.options(NodepoolSetOptions)
    findings: list[Check] = []
    if options["undo"]:
        requests, findings = reversed_requests(cluster_state, requests, _owner(options))
    order = stages.upgrade_order(cluster_state, requests)
    requests = stages.with_upgrade_version(cluster_state, requests, order)
    replaced = {request.replaces.lower() for request in requests if request.present and request.replaces}
    replacement = Replacement(
        cluster_state,
        requests if "replace" in asked else [],
        settles=not options["undo"],
        drain_only=options["drain_only"],
    )
    if options["drain_only"]:
        asked = set()
    # Only its replacement deletes a replaced pool, after the drain.
    staged = {
        each.key: stages.within_stages(cluster_state, each, asked) for each in requests if each.key not in replaced
    }
    pools = _Pools(cluster_state, list(filter(None, staged.values())), replaced | staged.keys())

    halves = list(map(upgrade.split, pools.staying))
    first = [step for step, _ in halves if step]
    turns = [step for _, step in halves if step]
    position = {name: order.index(name) for name in order}
    turns.sort(key=lambda step: position.get(step.name.lower(), len(order)))
    level = [step for step in pools.staying if not step.upgrades and "version" in pools.wanted[step.name.lower()]]
    upgrades = upgrade.Upgrade(cluster_state, turns, level)

    checks = [
        *findings,
        *pools.checks(replacement.deletions),
        *replacement.checks(),
        *upgrades.checks(),
        *stages.later_upgrades(cluster_state, asked),
    ]
    if replacement.drains or upgrades.active:
        checks.append(HEALTH_GATE.read(cluster_state.gate.check))
    departures = Departures(cluster_state, pools.steps, replacement, under_way=upgrades.under_way)
    # The nodes that the list adds are there before any goes.
    grows = any(map(adds_nodes, first))
    shrinking = [step for step in first if grows and bounds(step.after)[1] < bounds(step.before)[1]]

    def apply() -> Json:
        rollout = PoolRollout(cluster_state)
        replacement.begin()
        more = bool(replacement.old or upgrades.active or pools.leaving)
        at_once = [step for step in first if step not in shrinking]
        rollout.converge(at_once, pools.marks, wait=run.waits or more or bool(shrinking))
        if shrinking:
            require_time(run, f"the shrinking of {listing(step.name for step in shrinking)}")
            departures.confirm(shrinking, rollout.nodes(), rollout.pools())
            rollout.converge(shrinking, pools.marks, wait=run.waits or more)
        replacement.carry_out(rollout, pools.steps)
        upgrades.carry_out(rollout)
        if deletions := pools.changes(pools.leaving):
            require_time(run, f"the deletion of {listing(change.name for change in deletions)}")
            departures.confirm(pools.leaving, rollout.nodes(), rollout.pools())
        rollout.delete(pools.leaving, wait=run.waits)
        return {"nodepools": pools.outcome(rollout)}

    changes = [*pools.changes(first), *pools.node_changes(), *replacement.changes(), *upgrades.changes()]
    plan = Plan(distinct(checks), changes + pools.changes(pools.leaving), {"nodepools": pools.expected()}, apply)
    return pools.guarded(plan, departures)


def plan_upgrade_of(cluster_state: ClusterState, name: str, version: str) -> Plan:
    """One pool, as a stage of its cluster's upgrade. The result says whether it is `finished`."""
    pools = _Pools(cluster_state, [PoolSpec(name, {"version": version})])
    upgrades = upgrade.Upgrade.of_pool(cluster_state, pools.staying[0])
    checks = [*pools.checks([]), *upgrades.checks(), HEALTH_GATE.read(cluster_state.gate.check)]

    def apply() -> Json:
        return {"finished": upgrades.carry_out(PoolRollout(cluster_state), wait=cluster_state.run.waits)}

    plan = Plan(checks, upgrades.changes(), {}, apply)
    return pools.guarded(plan, Departures(cluster_state, pools.steps, under_way=upgrades.under_way))


def _owner(options: NodepoolSetOptions) -> str:
    return (options["owner"] or "").strip() or DEFAULT_OWNER


class _Pools:
    """What the service has to be told, and the labels and taints that have to reach live nodes."""

    def __init__(self, cluster_state: ClusterState, requests: list[PoolSpec], listed: set[str] | None = None) -> None:
        self._cluster_state, provider = cluster_state, cluster_state.provider
        # Of these, the module `nodepool` has only `owner`.
        options = cluster_state.run.options(NodepoolSetOptions)
        requests = [resolve_spec.resolved(cluster_state, request) for request in requests]
        policy = planner.Policy(
            provider.traits,
            lambda name, settings: (
                cluster_state.run.approved_value("nodepool", name, "version")
                or preflight.default_version(provider, cluster_state.pools, settings)
            ),
            report_unlisted=options["report_unlisted"],
            prune=options["prune"],
            owner=_owner(options),
            listed=frozenset(listed or ()),
            other_owners=frozenset(words(options["other_owners"])),
        )
        self._planned = planner.plan(requests, cluster_state.pools, policy)
        self.steps = list(map(provider.resume, self._planned.steps))
        self.staying = [step for step in self.steps if step.action != "delete"]
        self.leaving = [step for step in self.steps if step.action == "delete"]
        self.wanted = {request.key: request.wanted for request in requests}
        self.marks = {
            step.name: labels_and_taints.Marks.of(step, self.wanted[step.name.lower()]) for step in self.staying
        }
        self._edits = [
            (self.marks[step.name], node)
            for step in self.staying
            if step.pool and step.before and not provider.traits.marks_nodes
            for node in step.pool.own(cluster_state.nodes)
            if self.marks[step.name].change(node)
        ]

    def guarded(self, plan: Plan, departures: Departures) -> Plan:
        cluster_state = self._cluster_state
        if cluster_state.run.planned_cluster:
            return _for_a_planned_cluster(plan)
        lease = cluster_state.lease_check if plan.changes else None
        pools = [step.pool for step in self.staying if step.pool]
        return replace(
            plan,
            checks=[*plan.checks, lease] if lease else plan.checks,
            guards={Effect.NODES_GO: departures.guard},
            pool_of_node={name_of(node): pool.name for pool in pools for node in pool.own(cluster_state.nodes)},
            exclusive=cluster_state.exclusive,
        )

    def changes(self, steps: list[PoolAction]) -> list[Change]:
        return list(filter(None, map(planner.change_of, steps)))

    def node_changes(self) -> list[Change]:
        return list(filter(None, (each.change(node) for each, node in self._edits)))

    def checks(self, more: list[PoolAction]) -> Iterator[Check]:
        """Cluster access is optional here. What was given, though, has to work."""
        cluster_state, access = self._cluster_state, self._cluster_state.access
        writes = [step for step in self.steps + more if planner.change_of(step)]
        if access.offered:
            yield from access.checks
        elif writes:
            yield CLUSTER_ACCESS.warned(
                "Without cluster access, nodes are not seen to be Ready, "
                "and labels and taints reach only future nodes.",
                access.checks[0].remedy,
            )
        yield from self._planned.checks
        if writes:
            yield from preflight.checks(cluster_state.provider, writes, cluster_state.pools, access.nodes, self.wanted)
        if cluster_state.kube and any(
            step.action == "create" and kata.LABEL in step.after.get("labels", {}) for step in writes
        ):
            # Before a pool for Kata is paid for.
            given = given_entries(cluster_state.run, "kata_pull_secret")
            yield from pull_secret_checks(cluster_state.kube, given, "kata_pull_secret")
        if cluster_state.kube and self._edits:
            yield from labels_and_taints.checks(cluster_state.kube, self._edits)

    def expected(self) -> list[Json]:
        return [describe(_expected(step), self._cluster_state.access.nodes) for step in self.staying]

    def outcome(self, rollout: PoolRollout) -> list[Json]:
        staying = {step.name.lower() for step in self.staying}
        return [describe(pool, rollout.nodes()) for pool in rollout.pools() if pool.key in staying]


def _for_a_planned_cluster(plan: Plan) -> Plan:
    """It has no pod yet. What cannot be read now is checked when the step is taken."""
    checks = [replace(check, status="deferred") if check.status == "unknown" else check for check in plan.checks]
    later = POD_CHECKS.deferred("The pods are checked once the cluster exists.")
    return replace(plan, checks=checks, guards={Effect.NODES_GO: lambda _changes: [later]})


def _expected(step: PoolAction) -> Pool:
    if step.action != "create" and step.pool:
        return replace(step.pool, settings=step.after)
    return Pool(step.name, "", "creating", step.after, node_label="", owner=step.owner)
