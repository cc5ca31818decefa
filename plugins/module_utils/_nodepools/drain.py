# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Emptying nodes through the eviction API: one node at a time, and of each workload one pod at a time.

So a workload that has no disruption budget stays up too.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from .._clients.kube import BUDGETS, NODES, PODS, Kube
from .._clients.kube_watch import Watched
from .._core.data import Json, count, dig, listing, timestamp
from .._core.errors import ApiError, RunbookError
from .._core.run import Run
from .._core.wait import Polled, Waiting, until
from .._scheduling.budgets import objection
from .._scheduling.nodes import annotations_of, is_ready, name_of, uid_of
from .._scheduling.workloads import UNFINISHED, Workload, full_name, is_evictable, is_live, unschedulable, workload_of
from .tenants import LOSSES, slim

CORDONED = "runbook.openshift/cordoned"
RETRY_SECONDS = 2
# How long a controller may take to make the pod that follows an evicted one.
REACTION_SECONDS = 5


def cordon(node: Json) -> Json | None:
    """A node that somebody else cordoned is not marked, so it stays cordoned if the drain is undone."""
    if dig(node, "spec", "unschedulable"):
        return None
    return {"metadata": {"annotations": {CORDONED: "true"}}, "spec": {"unschedulable": True}}


def uncordon(node: Json) -> Json | None:
    if CORDONED not in annotations_of(node):
        return None
    return {"metadata": {"annotations": {CORDONED: None}}, "spec": {"unschedulable": None}}


@dataclass
class _Move:
    """A workload's last eviction: the pod, how many were Ready before, and when that pod was last seen."""

    pod: Json
    ready: int
    seen: float


class Drain:
    """`leaving` gives the nodes as they are now: an autoscaler may add one meanwhile."""

    def __init__(self, run: Run, kube: Kube, leaving: Callable[[], list[Json]]) -> None:
        self._run, self._kube, self._leaving = run, kube, leaving
        self._pods = Watched(kube, PODS, None, slim, fieldSelector=UNFINISHED)
        self._budgets = Polled(lambda: kube.items(BUDGETS))
        self._moves: dict[Workload, _Move] = {}
        self._evicted: set[str] = set()
        self._refused: dict[str, tuple[float, str]] = {}
        self._progressed = time.monotonic()

    def finish(self) -> Waiting[str]:
        yield from until(self._advance)
        return f"drained ({count(len(self._evicted), 'pod')} evicted)"

    def _advance(self) -> str | None:
        nodes = {name_of(node): node for node in self._leaving()}
        if open_nodes := [name for name, node in nodes.items() if cordon(node)]:
            for name in open_nodes:
                self._kube.update(NODES, name, cordon)
            return ""
        family: dict[Workload, list[Json]] = defaultdict(list)
        for pod in self._pods():
            family[workload_of(pod)].append(pod)
        left = [pod for pods in family.values() for pod in pods if pod["spec"].get("nodeName") in nodes]
        left = [pod for pod in left if is_evictable(pod)]
        staying = [pod for pod in left if is_live(pod) and uid_of(pod) not in self._evicted]
        first = min((pod["spec"]["nodeName"] for pod in staying), default=None)
        holds = [
            hold
            for pod in staying
            if pod["spec"]["nodeName"] == first and (hold := self._move(pod, family[workload_of(pod)], nodes))
        ]
        holds += [hold for each in list(self._moves) if (hold := self._unreplaced(each, family[each], nodes))]
        if holds and time.monotonic() - self._progressed > self._run.params["settle_timeout"]:
            raise RunbookError(
                f"The drain is blocked: {listing(dict.fromkeys(holds))}. No pool was deleted, "
                "and its nodes stay cordoned",
                "Remove the cause and run again, or go back with undo (in roles: nodepool_replace_undo).",
                code="drain_blocked",
            )
        if staying or holds:
            stuck = time.monotonic() - self._progressed > REACTION_SECONDS and holds
            return f"draining {first or 'the last node'}" + (f": {holds[0]}" if stuck else "")
        # A pod on a node that is down never ends.
        now = timestamp(datetime.now(UTC))
        ending = [
            full_name(pod)
            for pod in left
            if is_ready(nodes[pod["spec"]["nodeName"]]) or pod["metadata"].get("deletionTimestamp", "~") > now
        ]
        return f"waiting for the end of {listing(ending, 3)}" if ending else None

    def _move(self, pod: Json, family: list[Json], leaving: Json) -> str | None:
        """Evict a pod, or say what holds it."""
        workload, now = workload_of(pod), time.monotonic()
        for rule, option, suffers, how in LOSSES:
            if suffers(pod) and not (self._run.params[option] or self._run.overrides(rule.id)):
                return f"pod {full_name(pod)} {how}"
        paced = is_ready(pod) and workload.kind not in ("Pod", "Job")
        if paced and (hold := self._unreplaced(workload, family, leaving) or _unready(family, leaving)):
            return hold
        due, reason = self._refused.get(uid_of(pod), (0, ""))
        if now < due:
            return reason
        try:
            self._kube.evict(pod)
        except ApiError as error:
            if not error.transient:
                raise
            reason = objection(pod, self._budgets()) or error.cause
            self._refused[uid_of(pod)] = now + RETRY_SECONDS, reason
            return reason
        self._evicted.add(uid_of(pod))
        self._progressed = now
        if paced:
            self._moves[workload] = _Move(pod, self._serving(family) + 1, now)
        return None

    def _serving(self, family: list[Json]) -> int:
        return sum(is_live(pod) and is_ready(pod) and uid_of(pod) not in self._evicted for pod in family)

    def _unreplaced(self, workload: Workload, family: list[Json], leaving: Json) -> str | None:
        if not (move := self._moves.get(workload)):
            return None
        now = time.monotonic()
        if self._serving(family) < move.ready:
            if hold := _unready(family, leaving):
                return hold
            if uid_of(move.pod) in map(uid_of, family):
                # It may use all of its grace period.
                move.seen = self._progressed = now
            if now - move.seen < REACTION_SECONDS:
                return f"pod {full_name(move.pod)} has no successor yet"
        del self._moves[workload]
        return None


def _unready(family: list[Json], leaving: Json) -> str | None:
    """A pod of the workload that should be serving elsewhere by now."""
    for pod in family:
        if is_live(pod) and not is_ready(pod) and pod["spec"].get("nodeName") not in leaving:
            why = unschedulable(pod)
            return f"pod {full_name(pod)} is not Ready" + (f" ({why})" if why else "")
    return None
