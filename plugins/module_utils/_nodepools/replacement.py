# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Replacing pools: once the new pools are Ready, see that the pods fit, drain, pass the health gate, delete."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from .._clients.kube import NODES, Kube
from .._clients.kube_watch import View
from .._core.checks import Check, Rule, firm
from .._core.deadline import require_time
from .._core.dicts import Json
from .._core.errors import InputError, RunbookError
from .._core.plan import Change, Kind
from .._core.text import count, listing, show
from .._core.wait import Polled, Waiting, once_readable, within
from .._kube_objects.eviction import tolerates_cordon
from .._kube_objects.nodes import name_of
from .._kube_objects.workloads import workload_of
from .._providers.model import Pool, PoolAction
from . import drain_checks
from .capacity_check import PODS_FIT, Fit, after_growth, future_nodes, without
from .cluster_state import ClusterState
from .data_loss_checks import AllowOptions, loss_checks
from .drain import Drain, cordon, uncordon
from .eviction_checks import hold_checks
from .health_gate import HealthOptions, workload_key
from .planner import change_of
from .rollout import PoolRollout
from .spec import PoolSpec

FIELDS_KEPT = Rule("fields_kept", "A pool that is replaced has no setting that its replacement would lose.")
REPLACED_POOL = Rule("replaced_pool", "The pool that `replaces` names is the one that was meant, and can be drained.")


def refuse_conflicts(requests: list[PoolSpec]) -> None:
    wanted = {request.key for request in requests if request.present}
    for request in requests:
        if request.present and (request.replaces or "").lower() in wanted:
            raise InputError(
                f"Pool {request.name} replaces {request.replaces}, which is listed too, and so would be made again",
                f"Take {request.replaces} out of the list or, if it is to stay, take out replaces.",
            )


def reversed_requests(
    cluster_state: ClusterState, requests: list[PoolSpec], owner: str
) -> tuple[list[PoolSpec], list[Check]]:
    """To undo a replacement is to let the old pool replace the new one."""
    new_pools = [request for request in requests if request.present and request.replaces]
    restored = {str(request.replaces).lower() for request in new_pools}
    result = [request for request in requests if request not in new_pools and request.key not in restored]
    checks = []
    for new_pool in new_pools:
        old, new = cluster_state.pool(new_pool.replaces), cluster_state.pool(new_pool.name)
        if (
            not old
            or old.state == "deleting"
            or (new and new_pool.key in cluster_state.record.content.get("settled", {}))
        ):
            summary = f"The replacement of {new_pool.replaces} by {new_pool.name} is over, and cannot be undone."
            checks.append(REPLACED_POOL.warned(summary, f"To go back, list a pool that replaces {new_pool.name}."))
            result += [PoolSpec(new.name, {})] if new else []
        elif new and new.owner != (new_pool.owner or owner):
            summary = f"{new.name} was not created by owner '{new_pool.owner or owner}', so it stays."
            checks.append(REPLACED_POOL.warned(summary, "To delete it, list it with state: absent."))
            result += [PoolSpec(new.name, {}), PoolSpec(old.name, {})]
        else:
            result.append(PoolSpec(old.name, {}, replaces=new.name if new else None))
    return result, checks


@dataclass(frozen=True)
class PoolPair:
    new_pool: PoolSpec
    old: Pool | None


def _losses(old: Pool, new: Pool | None) -> Iterator[Check]:
    """A new pool that someone has made with those fields has lost nothing."""
    if lost := {name: value for name, value in old.other_fields.items() if not (new and name in new.other_fields)}:
        yield FIELDS_KEPT.failed(
            f"Pool {old.name} has {show(lost)}. We have no option for that, so its replacement would not have it.",
            f"Create the new pool with the provider's own tool first, or put {FIELDS_KEPT.id} in skip_checks.",
        )


class Replacement:
    """All of a list's replacements are one drain, so that no pod moves to a node that is about to go."""

    def __init__(
        self, cluster_state: ClusterState, requests: list[PoolSpec], *, settles: bool, drain_only: bool
    ) -> None:
        self._cluster_state, self._settles, self._drain_only = cluster_state, settles and not drain_only, drain_only
        self._open: list[PoolPair] = []
        self._findings: list[Check] = []
        # The pods that can be scheduled only once the old nodes are gone.
        self._held_back: list[Json] = []
        for request in (each for each in requests if each.present and each.replaces):
            old = cluster_state.pool(request.replaces)
            settled = cluster_state.record.content.get("settled", {}).get(request.key) == str(request.replaces).lower()
            if not (settled and cluster_state.pool(request.name)):
                self._open.append(PoolPair(request, old))
            elif old:
                self._findings.append(
                    REPLACED_POOL.warned(
                        f"{request.name} has replaced {old.name} already. The pool of that name is another, and stays.",
                        f"Take replaces out of {request.name}.",
                    )
                )
        self.old = list({each.old.key: each.old for each in self._open if each.old}.values())
        # A pool that is listed again, after a drain that was left unfinished.
        listed = {each.key for each in requests if each.present}
        self._reopened = [
            pool
            for pool in cluster_state.pools
            if pool.key in listed and any(map(uncordon, pool.own(cluster_state.nodes)))
        ]

    @property
    def deletions(self) -> list[PoolAction]:
        return [] if self._drain_only else [PoolAction("delete", pool.name, pool) for pool in self.old]

    @property
    def drains(self) -> bool:
        return bool(self._to_drain)

    @cached_property
    def _to_drain(self) -> list[Pool]:
        """A pool that another tool is to delete is done once it is cordoned and empty, and has passed the gate."""
        cluster_state, pools = self._cluster_state, [pool for pool in self.old if pool.state != "deleting"]
        if not (self._drain_only and cluster_state.kube) or "drain" in cluster_state.record.content:
            return pools

        def is_drained(nodes: list[Json]) -> bool:
            left = drain_checks.pods_to_evict(cluster_state.pods, nodes)
            return not any(map(cordon, nodes)) and all(map(tolerates_cordon, left))

        return [pool for pool in pools if not is_drained(pool.own(cluster_state.nodes))]

    @property
    def _to_settle(self) -> list[PoolSpec]:
        can = self._settles and self._cluster_state.kube and not self._cluster_state.record.error
        return [each.new_pool for each in self._open] if can else []

    def changes(self) -> list[Change]:
        return [
            *map(self._uncordon_change, self._reopened),
            *self._drain_changes(),
            *filter(None, map(change_of, self.deletions)),
            *map(_settle_change, self._to_settle),
        ]

    def checks(self) -> Iterator[Check]:
        cluster_state = self._cluster_state
        yield from self._findings
        for new_pool in (
            each.new_pool for each in self._open if not each.old and not cluster_state.pool(each.new_pool.name)
        ):
            yield REPLACED_POOL.warned(
                f"{new_pool.name} replaces {new_pool.replaces}, but there is no such pool.",
                f"Check that name. The pools are: {listing(pool.name for pool in cluster_state.pools)}.",
            )
        for pair in self._open:
            if pair.old and pair.old.state != "deleting":
                yield from _losses(pair.old, cluster_state.pool(pair.new_pool.name))
            if self._drain_only and pair.old and not cluster_state.pool(pair.new_pool.name):
                yield firm(
                    REPLACED_POOL.failed(
                        f"There is no pool {pair.new_pool.name}, and with drain_only no pool is created.",
                        "Create it with the tool that owns the pools, and run again.",
                    )
                )
        if self.drains and not cluster_state.kube:
            yield REPLACED_POOL.unknown(
                f"Without cluster access, {listing(pool.name for pool in self.old)} cannot be drained.",
                "Give kubeconfig (in roles: openshift_kubeconfig).",
            )
        if cluster_state.kube and self.changes():
            edited = [node for pool in self.old + self._reopened for node in pool.own(cluster_state.nodes)]
            yield drain_checks.drain_rights(
                cluster_state.kube, cluster_state.record, edited if self.drains or self._reopened else None
            )

    def pod_checks(self, kube: Kube, steps: list[PoolAction]) -> Iterator[Check]:
        cluster_state = self._cluster_state
        leaving = self._leaving(cluster_state.nodes)
        moving = drain_checks.pods_to_evict(cluster_state.pods, leaving)
        yield from loss_checks(kube, moving, leaving, cluster_state.run.options(AllowOptions))
        yield from hold_checks(cluster_state.run, kube, moving, cluster_state.pods, ours=True)
        yield self._fit(kube, cluster_state.pods, cluster_state.nodes, steps, cluster_state.pools)

    def begin(self) -> None:
        """Before any pool is changed."""
        cluster_state, names = (
            self._cluster_state,
            {name for each in self._open if each.old for name in (each.new_pool.key, each.old.key)},
        )
        for pool in self._reopened:
            for node in pool.own(cluster_state.nodes):
                cluster_state.require_kube().update(NODES, name_of(node), uncordon)
            cluster_state.run.record_change(self._uncordon_change(pool))
        if self.drains:
            cluster_state.record.edit(
                lambda record: {
                    "drain": record.get("drain") or {"ailing": cluster_state.gate.baseline},
                    "settled": {
                        new_pool: old for new_pool, old in record.get("settled", {}).items() if new_pool not in names
                    },
                }
            )

    def carry_out(self, rollout: PoolRollout, steps: list[PoolAction]) -> None:
        cluster_state, names = self._cluster_state, listing(pool.name for pool in self.old)
        if self.drains:
            require_time(cluster_state.run, f"the drain of {names}")
            cluster_state.finish({names: self._empty(rollout, steps, names)})
        rollout.delete(self.deletions, wait=True)
        if self._held_back and not self._drain_only:
            recovery = cluster_state.gate.passing(self._unhealthy, f"deleting {names}", "", soak=False)
            cluster_state.finish({names: recovery})
        if self.old or self._reopened or self._to_settle:
            settled = {new_pool.key: str(new_pool.replaces).lower() for new_pool in self._to_settle}
            cluster_state.record.edit(lambda record: {"drain": None, "settled": record.get("settled", {}) | settled})
        for new_pool in self._to_settle:
            cluster_state.run.record_change(_settle_change(new_pool))

    def _empty(self, rollout: PoolRollout, steps: list[PoolAction], names: str) -> Waiting[str]:
        cluster_state, kube = self._cluster_state, self._cluster_state.require_kube()
        if not cluster_state.run.overrides(PODS_FIT.id):
            yield from self._await_fit(rollout, steps, names)
        for change in self._drain_changes():
            cluster_state.run.record_change(change)

        def leaving() -> list[Json]:
            return self._leaving(rollout.nodes() or [])

        def staying() -> list[Json]:
            return without(rollout.nodes() or [], leaving())

        def fit(pods: list[Json]) -> Fit:
            return Fit(View(kube), pods, leaving(), self._unhealthy)

        drain = Drain(cluster_state.run, kube, leaving, lambda pods: fit(pods).excused(staying()))
        yield from drain.finish(_blocked)
        # The gate takes minutes, in which a node or a pod may come. So the last thing before the deletion is a look.
        gated = None
        while gated != len(drain.evicted):
            gated = len(drain.evicted)
            self._held_back = yield from once_readable(lambda: fit(drain.pods()).held_back(staying()))
            known = Counter(self._unhealthy) + Counter(workload_key(workload_of(pod)) for pod in self._held_back)
            gate = yield from cluster_state.gate.passing(known, f"draining {names}", "No pool was deleted.")
            yield from drain.finish(_blocked)
        cluster_state.run.second_looks[PODS_FIT.id] = PODS_FIT.passed(f"The pods of {names} have moved to other nodes.")
        return f"drained ({count(gated, 'pod')} evicted), {gate}"

    def _await_fit(self, rollout: PoolRollout, steps: list[PoolAction], names: str) -> Waiting[None]:
        """A new node gets some of its labels a while after it is Ready."""
        kube = self._cluster_state.require_kube()

        def misfit() -> str | None:
            check = self._fit(kube, drain_checks.all_pods(kube), rollout.nodes() or [], steps, rollout.pools())
            return check.sentence() if check.status == "fail" else None

        def error(state: str) -> RunbookError:
            return RunbookError(f"{names} was not drained. [{PODS_FIT.id}] {state}", code="preflight")

        yield from within(self._cluster_state.run.options(HealthOptions)["settle_timeout"], Polled(misfit), error)

    @property
    def _unhealthy(self) -> dict[str, int]:
        """What was unhealthy when the replacement began."""
        return dict(self._cluster_state.record.content.get("drain", {}).get("ailing", {}))

    def _leaving(self, nodes: list[Json]) -> list[Json]:
        return [node for pool in self.old for node in pool.own(nodes)]

    def _fit(
        self, kube: Kube, pods: list[Json], nodes: list[Json], steps: list[PoolAction], pools: list[Pool]
    ) -> Check:
        """Pools that the list deletes later take no pod."""
        step_of, pool_of = {step.name.lower(): step for step in steps}, {pool.key: pool for pool in pools}
        future = []
        for each in self._open:
            if each.old and (step := step_of.get(each.new_pool.key)):
                own = pool_of[each.new_pool.key].own(nodes) if each.new_pool.key in pool_of else []
                future += future_nodes(step.name, step.after, own, each.old, each.old.own(nodes))
        to_delete = [step.pool for step in steps if step.action == "delete" and step.pool]
        leaving = self._leaving(nodes)
        gone = leaving + [node for pool in to_delete for node in pool.own(nodes)]
        # A node that we cordoned is opened again first.
        staying = [_reopened(node) for node in without(nodes, gone)]
        growing = {each.new_pool.key for each in self._open}
        involved = {pool.key for pool in self.old + to_delete} | growing
        reserve = {
            pool.name: future_nodes(pool.name, pool.settings, pool.own(nodes), self.old[0], self.old[0].own(nodes))
            for pool in pools
            if pool.settings.get("autoscaling") and pool.key not in involved
        }
        takers = after_growth(staying, future, growing, pools)
        return Fit(View(kube), pods, leaving, self._unhealthy).check(takers, reserve)

    def _drain_changes(self) -> list[Change]:
        return [
            Change(
                "drain",
                Kind.NODEPOOL,
                pool.name,
                {"nodes": sorted(map(name_of, pool.own(self._cluster_state.nodes)))},
                None,
            )
            for pool in self._to_drain
        ]

    def _uncordon_change(self, pool: Pool) -> Change:
        return Change("uncordon", Kind.NODEPOOL, pool.name, {"cordoned": True}, {"cordoned": False})


def _blocked(holds: str) -> RunbookError:
    return RunbookError(
        f"The drain is blocked: {holds}. No pool was deleted, and its nodes stay cordoned",
        "Remove the cause, such as a PodDisruptionBudget that allows no eviction, and run again. "
        "Or go back with undo (in roles: nodepool_replace_undo).",
        code="drain_blocked",
    )


def _reopened(node: Json) -> Json:
    if not uncordon(node):
        return node
    taints = [each for each in node["spec"].get("taints", []) if each["key"] != "node.kubernetes.io/unschedulable"]
    return node | {"spec": {"taints": taints}}


def _settle_change(new_pool: PoolSpec) -> Change:
    return Change("settle", "replacement", new_pool.name, None, {"replaces": new_pool.replaces})
