# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The guard of each change by which a pool's nodes go: a deletion, a lower count, a replacement or an upgrade."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from .._clients.kube import Kube
from .._clients.kube_watch import View
from .._core.checks import Check, blocks
from .._core.dicts import Json
from .._core.effects import effect_of, most_nodes, restarts
from .._core.errors import ApiError, RunbookError
from .._core.plan import Change, Effect, Kind
from .._core.text import listing
from .._kube_objects.nodes import name_of
from .._providers.model import Pool, PoolAction
from .._providers.rules import POD_CHECKS
from .._providers.settings import Settings, bounds
from .capacity_check import PODS_FIT, Fit, after_growth, future_nodes, without
from .cluster_state import ClusterState
from .data_loss_checks import AllowOptions, loss_checks
from .drain_checks import all_pods, pods_to_evict
from .eviction_checks import hold_checks
from .health_gate import unhealthy
from .planner import change_of
from .replacement import Replacement

_REMEDY = "Keep more nodes, add a pool that they can use, or change those workloads."


def adds_nodes(step: PoolAction) -> bool:
    """A pool that is still busy may be growing since an earlier run."""
    more = bounds(step.after)[1] - bounds(step.before)[1]
    return more > 0 or (more == 0 and bool(step.pool and step.pool.busy))


class Departures:
    """`steps` are all of the task's. `under_way` is whether an earlier run's upgrade is still replacing nodes."""

    def __init__(
        self,
        cluster_state: ClusterState,
        steps: list[PoolAction],
        replacement: Replacement | None = None,
        *,
        under_way: bool = False,
    ) -> None:
        self._cluster_state, self._steps, self._replacement = cluster_state, steps, replacement
        self._under_way = under_way

    def guard(self, changes: list[Change]) -> Iterator[Check]:
        cluster_state = self._cluster_state
        drained = {change.name for change in changes if change.action == "drain"}
        # The last of an upgrade that the service has accepted is only a wait, and has no `before`.
        by_service = [change for change in changes if change.name not in drained and change.before is not None]
        if not cluster_state.kube:
            if names := sorted({change.name for change in by_service if self._may_have_nodes(change.name)}):
                yield POD_CHECKS.unknown(
                    f"Without cluster access, it is not known what runs on the nodes of {listing(names)}.",
                    f"Give kubeconfig (in roles: openshift_kubeconfig), or put {POD_CHECKS.id} in skip_checks.",
                )
            return
        try:
            if drained and self._replacement:
                yield from self._replacement.pod_checks(cluster_state.kube, self._steps)
            if by_service:
                nodes, pools = cluster_state.nodes, cluster_state.pools
                yield from self._checks(cluster_state.kube, by_service, cluster_state.pods, nodes, pools)
        except ApiError as error:
            yield POD_CHECKS.unreadable(error)

    def confirm(self, steps: list[PoolAction], nodes: list[Json] | None, pools: list[Pool]) -> None:
        """Look again just before these steps. The earlier ones took time, in which pods have come and moved."""
        run, kube = self._cluster_state.run, self._cluster_state.kube
        changes = [change for step in steps if (change := change_of(step)) and effect_of(change) is Effect.NODES_GO]
        if not (kube and changes) or run.overrides(POD_CHECKS.id):
            return
        checks = list(self._checks(kube, changes, all_pods(kube), nodes or [], pools))
        stopping = [each for each in checks if blocks(each.status, check_mode=False) and not run.overrides(each.id)]
        if stopping:
            reasons = " ".join(f"[{each.id}] {each.sentence()}" for each in stopping)
            names = listing(change.name for change in changes)
            raise RunbookError(f"{names} was left as it is. {reasons}", code="preflight")
        run.second_looks |= {each.id: each for each in checks}

    def _checks(
        self, kube: Kube, changes: list[Change], pods: list[Json], nodes: list[Json], pools: list[Pool]
    ) -> Iterator[Check]:
        """The service chooses which nodes of a shrinking pool go, so the pods of all of them count."""
        run, own = self._cluster_state.run, {pool.name: pool.own(nodes) for pool in pools}
        surplus = {
            change.name: len(own.get(change.name, [])) - most_nodes(change.after)
            for change in changes
            if change.after is None or change.after.keys() & {"replicas", "autoscaling"}
        }
        surplus = {name: number for name, number in surplus.items() if number > 0}
        affected = dict.fromkeys([*surplus, *(change.name for change in changes if restarts(change))])
        if not (leaving := [node for name in affected for node in own.get(name, [])]):
            return
        moving = pods_to_evict(pods, leaving)
        yield from loss_checks(kube, moving, leaving, run.options(AllowOptions))
        yield from hold_checks(run, kube, moving, pods, ours=False, under_way=self._under_way)
        if surplus:
            yield self._fit(kube, surplus, pods, nodes, pools)

    def _fit(
        self, kube: Kube, surplus: dict[str, int], pods: list[Json], nodes: list[Json], pools: list[Pool]
    ) -> Check:
        """It fails if the pods would not fit even when the emptiest nodes go, and warns if it depends on the choice."""
        load = Counter(pod["spec"]["nodeName"] for pod in pods_to_evict(pods, nodes))
        shrinking = [pool for pool in pools if pool.name in surplus]
        replaced = self._replacement.old if self._replacement else []
        others = without(nodes, [node for pool in replaced for node in pool.own(nodes)])
        model = shrinking[0]

        def to_come(name: str, settings: Settings) -> list[Json]:
            own = [node for pool in pools if pool.name == name for node in pool.own(nodes)]
            return future_nodes(name, settings, own, model, model.own(nodes))

        growing = [step for step in self._steps if adds_nodes(step)]
        coming = [node for step in growing for node in to_come(step.name, step.after)]
        others = after_growth(others, coming, {step.name.lower() for step in growing}, pools)
        involved = {*surplus, *(pool.name for pool in replaced), *(step.name for step in growing)}
        reserve = {
            pool.name: to_come(pool.name, pool.settings)
            for pool in pools
            if pool.settings.get("autoscaling") and pool.name not in involved
        }

        def if_these_go(*, fullest: bool) -> Check:
            leaving = []
            for pool in shrinking:
                in_order = sorted(pool.own(nodes), key=lambda node: load[name_of(node)], reverse=fullest)
                leaving += in_order[: surplus[pool.name]]
            fit = Fit(View(kube), pods, leaving, self._unhealthy)
            return fit.check(without(others, leaving), reserve, _REMEDY)

        check = if_these_go(fullest=False)
        if check.status == "fail" and self._is_prepared_for():
            return PODS_FIT.deferred("The pods can go elsewhere only after an earlier step's changes.")
        if check.status != "fail" and (worst := if_these_go(fullest=True)).status == "fail":
            return replace(worst, status="warn", summary=f"If the service takes the fullest nodes: {worst.summary}")
        return check

    @cached_property
    def _unhealthy(self) -> dict[str, int]:
        """Before the task's first change."""
        return {name: problem.degree for name, problem in unhealthy(self._cluster_state.require_kube()).items()}

    def _is_prepared_for(self) -> bool:
        run = self._cluster_state.run
        return bool(run.planned(Kind.PLACEMENT, "update", "revert") or run.planned(Kind.NODEPOOL, "create", "update"))

    def _may_have_nodes(self, name: str) -> bool:
        pool = self._cluster_state.pool(name)
        return bool(pool and (bounds(pool.settings)[1] or pool.busy))
