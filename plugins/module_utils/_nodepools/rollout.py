# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Carrying out a plan, and waiting until the nodes are really there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from .._clients.kube import NODES
from .._clients.kube_watch import Watched
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.jobs import Operation
from .._core.text import count, listing
from .._core.versions import Version
from .._core.wait import Polled, Waiting, until, when_free
from .._kube_objects.nodes import has_not_ready_taint, is_ready, kubelet_of, name_of, uid_of
from .._providers.model import Machine, Pool, PoolAction
from .._providers.settings import bounds
from .cluster_state import ClusterState
from .health import complaints, diagnose, is_overdue, vm_count, was_refused
from .labels_and_taints import NO_MARKS, Marks
from .planner import change_of
from .service_drain import holding_budgets


class PoolRollout:
    def __init__(self, cluster_state: ClusterState) -> None:
        self._cluster_state, self._run, self._provider, self._access = (
            cluster_state,
            cluster_state.run,
            cluster_state.provider,
            cluster_state.access,
        )
        self.pools = Polled(cluster_state.provider.pools, first=cluster_state.pools)
        self._machines = Polled(lambda: cluster_state.provider.machines(self.pools()))
        self._holds: dict[str, Polled[list[str]]] = {}
        self._watch = Watched(cluster_state.kube, NODES, cluster_state.access.snapshot) if cluster_state.kube else None

    def nodes(self) -> list[Json] | None:
        return self._watch() if self._watch else None

    def converge(self, steps: list[PoolAction], marks: dict[str, Marks], *, wait: bool) -> None:
        """Side by side."""
        self._cluster_state.finish({step.name: self._converge(step, marks[step.name], wait, set()) for step in steps})

    def upgrade(self, step: PoolAction, outdated: set[str], *, wait: bool) -> bool:
        """Whether it is done. `outdated` has the uids of the nodes from before it, as an earlier run may have begun."""
        step = step if step.upgrades else replace(step, action="keep")
        self._cluster_state.finish({step.name: self._converge(step, NO_MARKS, wait, outdated)})
        return wait or not (step.upgrades or self._commented(step, self._unsettled(step, outdated)))

    def outdated(self, step: PoolAction) -> set[str]:
        """The nodes that an upgrade has to replace. None if another run has asked for it since we planned."""
        pool = self._pool(step)
        due = step.upgrades and pool and pool.settings["version"] != step.after["version"]
        return set(map(uid_of, self._own(step))) if due else set()

    def delete(self, steps: list[PoolAction], *, wait: bool) -> None:
        self._cluster_state.finish({step.name: self._delete(step, wait) for step in steps})

    def _converge(self, step: PoolAction, marks: Marks, wait: bool, outdated: set[str]) -> Waiting[str]:
        operation = None
        if step.action != "keep":
            self.pools.expire()
            yield from until(lambda: self._obstacle(step))
            outdated = outdated or self.outdated(step)
            self._patch_nodes(step, marks.note)
            operation = yield from self._send(step)
        self._mark(step, marks)
        if not wait:
            return "accepted"
        if operation:
            yield from self._follow(step, operation)

        def pending() -> str | None:
            self._mark(step, marks)
            return self._commented(step, self._unsettled(step, outdated)) or self._unmarked(step, marks)

        yield from until(pending)
        self._machines.expire()
        return f"done ({self._status(step)})" if operation else "done"

    def _delete(self, step: PoolAction, wait: bool) -> Waiting[str]:
        """A deletion cancels a running operation, so it is the one way out for a pool that is stuck."""
        operation = (yield from self._send(step)) if change_of(step) else None
        if not wait:
            return "accepted"
        if operation:
            yield from self._follow(step, operation)
        yield from until(lambda: self._status(step) if self._pool(step) or self._own(step) else None)
        return "deleted"

    def _send(self, step: PoolAction) -> Waiting[Operation]:
        operation = yield from when_free(lambda: self._provider.send(step))
        if change := change_of(step):
            self._run.record_change(change)
        self.pools.expire()
        return operation

    def _follow(self, step: PoolAction, operation: Operation) -> Waiting[None]:
        finished = Polled(operation.finished)
        try:
            yield from until(lambda: None if finished() else self._commented(step, self._status(step)))
        except RunbookError as error:
            if error.code == "operation_failed" and step.action != "delete":
                raise self._explained(step, error) from error
            raise
        self.pools.expire()

    def _explained(self, step: PoolAction, error: RunbookError) -> RunbookError:
        """At its deadline ARO HCP seldom gives a cause. The pool's conditions, VMs and nodes do."""
        self.pools.expire()
        self._machines.expire()
        with suppress(ApiError):
            if (pool := self._pool(step)) and pool.state == "failed":
                found = diagnose(pool, self.nodes(), self._vms())
                return RunbookError(f"{error.cause} {pool.name}: {found.cause}", found.remedy, code=error.code)
        return error

    def _pool(self, step: PoolAction) -> Pool | None:
        return next((pool for pool in self.pools() if pool.name.lower() == step.name.lower()), None)

    def _own(self, step: PoolAction) -> list[Json]:
        pool = step.pool or self._pool(step)
        return pool.own(self.nodes() or []) if pool else []

    def _patch_nodes(self, step: PoolAction, make_patch: Callable[[Json], Json | None]) -> list[Json]:
        kube = self._access.kube
        if not kube or step.action == "create" or self._provider.traits.marks_nodes:
            return []
        return [node for node in self._own(step) if make_patch(node) and kube.update(NODES, name_of(node), make_patch)]

    def _mark(self, step: PoolAction, marks: Marks) -> None:
        for node in self._patch_nodes(step, marks.patch):
            if change := marks.change(node):
                self._run.record_change(change)

    def _obstacle(self, step: PoolAction) -> str | None:
        pool = self._pool(step)
        if step.action == "create" and pool and pool.state != "deleting":
            raise RunbookError(
                f"Something else created pool {pool.name} meanwhile", "Run again to plan afresh.", code="conflict"
            )
        if pool and pool.busy and self._provider.traits.one_operation_at_a_time:
            return ", ".join([f"waiting for an earlier operation (pool {pool.state})", *self._reasons(step, pool)])
        return None

    def _unmarked(self, step: PoolAction, marks: Marks) -> str | None:
        if self._provider.traits.marks_nodes and (behind := sum(bool(marks.change(node)) for node in self._own(step))):
            return f"{count(behind, 'node')} without the new labels and taints"
        return None

    def _unsettled(self, step: PoolAction, outdated: set[str]) -> str | None:
        pool = self._pool(step)
        if pool is None:
            raise RunbookError(f"Something else deleted pool {step.name}", "Run again.", code="operation_failed")
        if pool.state == "failed":
            raise self._failure(pool)
        fewest, most = bounds(pool.settings)
        # An upgrade that an earlier run began may have ended since the plan was made.
        versions = [step.after.get("version"), None if step.upgrades else pool.settings.get("version")]
        nodes, version = self._own(step), max(versions, key=Version.of)
        ready = sum(is_ready(node) and not has_not_ready_taint(node) for node in nodes)
        if pool.busy or (self._access.kube and not (fewest <= ready and len(nodes) <= most)):
            return self._status(step)
        if not version:
            return None
        # An upgrade's operation succeeds before the first node is replaced, and a node tells only its minor version.
        old = [
            node
            for node in nodes
            if not Version.of(version).ships(kubelet_of(node)) or (uid_of(node) in outdated and not pool.in_place)
        ]
        # A pool without nodes goes on listing the versions of its last ones.
        has_nodes = nodes if self._access.kube else most
        if old or (has_nodes and set(pool.active_versions) - {version}):
            in_use = f" (in use: {listing(pool.active_versions)})" if pool.active_versions else ""
            return f"upgrading to {version}{in_use}, {self._status(step)}"
        return None

    def _commented(self, step: PoolAction, status: str | None) -> str | None:
        pool = self._pool(step)
        return self._provider.explain(step, pool, status) if pool and status else status

    def _status(self, step: PoolAction) -> str:
        pool, nodes = self._pool(step), self._own(step)
        parts = []
        if self._access.kube and step.action == "delete":
            parts.append(f"{count(len(nodes), 'node')} left")
        elif self._access.kube:
            fewest, most = bounds(step.after)
            parts.append(f"{sum(map(is_ready, nodes))}/{min(max(len(nodes), fewest), most)} nodes Ready")
        parts += self._machine_states(step)
        if pool and (not parts or (step.action == "keep" and pool.busy)):
            parts.append(f"pool {pool.state}")
        if pool and step.upgrades and step.after["version"] != pool.settings["version"]:
            parts.append(f"still at {pool.settings['version']}")
        if pool:
            parts += self._reasons(step, pool)
        return ", ".join(parts) or "pool gone"

    def _reasons(self, step: PoolAction, pool: Pool) -> list[str]:
        """What holds the pool up. It raises where waiting cannot help."""
        if step.action == "delete":
            return self._held(pool)
        if was_refused(pool):
            raise self._failure(pool)
        nodes, said = self.nodes(), []
        if is_overdue(pool, nodes):
            found = diagnose(pool, nodes, self._vms())
            said = [f"{found.cause} {found.remedy}"]
        elif pool.busy:
            said = complaints(pool, vm_count(pool, nodes, self._vms()))
        return [*self._held(pool), *(each.rstrip(".") for each in said)]

    def _held(self, pool: Pool) -> list[str]:
        """The service cordons a node that is to go, and drains it with no time limit unless the pool has one."""

        def cordoned() -> list[Json]:
            return [node for node in pool.own(self.nodes() or []) if dig(node, "spec", "unschedulable")]

        kube = self._access.kube
        if not kube or not cordoned():
            return []
        try:
            budgets = self._holds.setdefault(pool.key, Polled(lambda: holding_budgets(kube, cordoned())))()
        except ApiError:
            return ["PodDisruptionBudgets unknown"]
        return [f"the drain is held by PodDisruptionBudget {listing(budgets)}"] if budgets else []

    def _failure(self, pool: Pool) -> RunbookError:
        found = diagnose(pool, self.nodes(), self._vms())
        return RunbookError(f"Pool {pool.name} has failed: {found.cause}", found.remedy, code="operation_failed")

    def _vms(self) -> list[Machine] | None:
        try:
            return self._machines()
        except RunbookError:
            return None

    def _machine_states(self, step: PoolAction) -> list[str]:
        try:
            machines = self._machines() or []
        except RunbookError:
            return ["VMs unknown"]
        states = Counter(each.state for each in machines if (each.pool or "").lower() == step.name.lower())
        return [f"{count(number, 'VM')} {state}" for state, number in sorted(states.items())]
