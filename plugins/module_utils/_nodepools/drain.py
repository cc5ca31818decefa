# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Emptying nodes through the eviction API: one node at a time, and of each workload one pod at a time.

So a workload that has no disruption budget stays up too. Nothing here knows of pools.
"""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from .._clients.kube import BUDGETS, NODES, PODS, Kube
from .._clients.kube_watch import Watched
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.run import Run
from .._core.text import listing, timestamp
from .._core.wait import Polled, Waiting, until
from .._kube_objects.budgets import objection
from .._kube_objects.eviction import (
    controller_of,
    do_not_evict_mark,
    has_to_leave,
    is_virtual_machine,
    runs_to_completion,
    tolerates_cordon,
)
from .._kube_objects.nodes import annotations_of, is_ready, name_of, uid_of
from .._kube_objects.workloads import UNFINISHED, Workload, full_name, is_live, unschedulable, workload_of
from .data_loss_checks import unwaived_loss
from .drain_checks import slim
from .eviction_checks import DO_NOT_EVICT, RUNNING_JOBS, webhook_words
from .health_gate import HealthOptions

# The value of the annotation says which kind of task may take the cordon back.
CORDONED, FOR_REPLACEMENT = "runbook.openshift/cordoned", "true"
# How long a controller may take to make the pod that follows an evicted one.
REACTION_SECONDS = 5
# How often a workload's pod may come to a node after its cordon. The scheduler can be a moment behind.
MAX_RETURNS = 3


def cordon(node: Json, mark: str = FOR_REPLACEMENT) -> Json | None:
    """A node that somebody else cordoned is not marked, so it stays cordoned if the drain is undone."""
    if dig(node, "spec", "unschedulable"):
        return None
    return {"metadata": {"annotations": {CORDONED: mark}}, "spec": {"unschedulable": True}}


def uncordon(node: Json, mark: str = FOR_REPLACEMENT) -> Json | None:
    if annotations_of(node).get(CORDONED) != mark:
        return None
    return {"metadata": {"annotations": {CORDONED: None}}, "spec": {"unschedulable": None}}


class _Hold(NamedTuple):
    """Why a pod is not evicted now: it is not its `turn`, its eviction is `refused`, or it is `running` to its end."""

    kind: Literal["turn", "refused", "running"]
    text: str


@dataclass
class _Move:
    """A workload's last eviction: the pod, how many were Ready before, and when that pod was last seen."""

    pod: Json
    ready: int
    seen: float


@dataclass(frozen=True)
class Terms:
    """Where a drain differs from that of a pool's replacement."""

    mark: str = FOR_REPLACEMENT
    # The pod with only the volumes that are lost, or None if nothing of it counts.
    at_risk: Callable[[Json], Json | None] = lambda pod: pod
    # Whether its successor may stay Pending although no other pod of its workload serves.
    may_stay_down: Callable[[Json], bool] = lambda _pod: False


class Drain:
    """`leaving` gives the nodes as they are now: an autoscaler may add one meanwhile.

    `excused` is given all pods, and returns the uids of the Pending ones that need not be waited for while another pod
    of their workload is Ready. The task needs the option `settle_timeout`, and may have those of `ALLOW_OPTIONS`.
    """

    def __init__(
        self,
        run: Run,
        kube: Kube,
        leaving: Callable[[], list[Json]],
        excused: Callable[[list[Json]], set[str]] = lambda _: set(),
        terms: Terms | None = None,
    ) -> None:
        self._run, self._kube, self._leaving, self._terms = run, kube, leaving, terms or Terms()
        self.pods = Watched(kube, PODS, None, slim, fieldSelector=UNFINISHED)
        self._budgets = Polled(lambda: kube.items(BUDGETS))
        self._excused = Polled(lambda: excused(self.pods()))
        # The uids of the pods that were evicted, and of those that were on a node at its cordon and still are.
        self.evicted: set[str] = set()
        self._present_at_cordon: set[str] = set()
        self._cordoned: set[str] = set()
        self._returns = Counter[Workload]()
        self._moves: dict[Workload, _Move] = {}
        self._attempts: dict[str, Polled[str | None]] = {}
        self._progressed = 0.0

    def finish(self, blocked: Callable[[str], RunbookError]) -> Waiting[None]:
        """Call it again for another look. `blocked` is given the holds once nothing has moved for `settle_timeout`."""
        self._progressed = time.monotonic()
        yield from until(lambda: self._advance(blocked))

    def _advance(self, blocked: Callable[[str], RunbookError]) -> str | None:
        nodes = {name_of(node): node for node in self._leaving()}
        if open_nodes := [name for name, node in nodes.items() if cordon(node)]:
            for name in open_nodes:
                self._kube.update(NODES, name, lambda node: cordon(node, self._terms.mark))
            return ""
        pods = self.pods()
        families: dict[Workload, list[Json]] = defaultdict(list)
        for pod in pods:
            families[workload_of(pod)].append(pod)
        left = [pod for pod in pods if pod["spec"].get("nodeName") in nodes and has_to_leave(pod)]
        self._take_stock(nodes, left)
        node, holds = self._work(left, families)
        holds += [_Hold("turn", text) for each in list(self._moves) if (text := self._unreplaced(each, families[each]))]
        if not (node or holds):
            return _ending([pod for pod in left if not is_live(pod) or uid_of(pod) in self.evicted], nodes)

        now = time.monotonic()
        obstacles = dict.fromkeys(hold.text for hold in holds if hold.kind != "running")
        if not obstacles or any(_migrates(pod, families[workload_of(pod)]) for pod in left):
            self._progressed = now
        if now - self._progressed > self._run.options(HealthOptions)["settle_timeout"]:
            raise blocked(listing(obstacles))
        stalled = now - self._progressed > REACTION_SECONDS
        shown = list(obstacles) if stalled else [hold.text for hold in holds if hold.kind == "running"]
        return f"draining {node or 'the last node'}" + (f": {listing(shown, 2)}" if shown else "")

    def _take_stock(self, nodes: dict[str, Json], left: list[Json]) -> None:
        """A pod that has gone is progress, whoever moved it."""
        present = set(map(uid_of, left))
        if not self._present_at_cordon <= present:
            self._progressed = time.monotonic()
        self._present_at_cordon &= present
        self._present_at_cordon |= {uid_of(pod) for pod in left if pod["spec"]["nodeName"] not in self._cordoned}
        self._cordoned |= nodes.keys()

    def _work(self, left: list[Json], families: dict[Workload, list[Json]]) -> tuple[str | None, list[_Hold]]:
        """Evict what can go from the first node, and return that node and the holds.

        Where nothing can go, the next node has its turn. A database's primary moves only once a replica has.
        """
        by_node: dict[str, list[Json]] = defaultdict(list)
        for pod in left:
            if is_live(pod) and uid_of(pod) not in self.evicted and not self._stays(pod):
                by_node[pod["spec"]["nodeName"]].append(pod)
        holds: list[_Hold] = []
        for node in sorted(by_node):
            outcomes = [self._spared(pod) or self._move(pod, families[workload_of(pod)]) for pod in by_node[node]]
            holds += filter(None, outcomes)
            if any(hold is None or hold.kind == "turn" for hold in outcomes):
                return node, holds
        return min(by_node, default=None), holds

    def _stays(self, pod: Json) -> bool:
        """A pod that came in spite of the cordon would come again, however often it was evicted."""
        return uid_of(pod) not in self._present_at_cordon and tolerates_cordon(pod) and not self._spared(pod)

    def _spared(self, pod: Json) -> _Hold | None:
        """Why we will not ask for its eviction."""
        name = full_name(pod)
        if runs_to_completion(pod):
            if not self._run.overrides(RUNNING_JOBS.id):
                return _Hold("running", f"waiting for pod {name} to finish")
        elif (mark := do_not_evict_mark(pod)) and not self._run.overrides(DO_NOT_EVICT.id):
            return _Hold("refused", f"pod {name} asks not to be evicted ({mark})")
        if (at_risk := self._terms.at_risk(pod)) and (loss := unwaived_loss(self._run, at_risk)):
            return _Hold("refused", f"{loss} would be lost")
        if uid_of(pod) not in self._present_at_cordon and self._returns[workload_of(pod)] >= MAX_RETURNS:
            return _Hold("refused", f"pod {name} keeps coming back to its cordoned node, as with a fixed nodeName")
        return None

    def _move(self, pod: Json, family: list[Json]) -> _Hold | None:
        """Evict a pod, or say what holds it."""
        workload, now = workload_of(pod), time.monotonic()
        replaced = controller_of(pod) and not runs_to_completion(pod) and not is_virtual_machine(pod)
        paced = replaced and is_ready(pod)
        if paced and (text := self._unreplaced(workload, family) or self._unready(family, self._serving(family) - 1)):
            return _Hold("turn", text)
        attempt = self._attempts.setdefault(uid_of(pod), Polled(lambda: self._evict(pod)))
        if reason := attempt():
            return _Hold("refused", reason)
        self._progressed = now
        self._returns[workload] += uid_of(pod) not in self._present_at_cordon
        if paced:
            self._moves[workload] = _Move(pod, self._serving(family) + 1, now)
        return None

    def _evict(self, pod: Json) -> str | None:
        """The reason for a refusal that may pass."""
        try:
            self._kube.evict(pod)
        except ApiError as error:
            if words := webhook_words(error):
                return f"pod {full_name(pod)} is held: {words}"
            if error.status == 403 and "being terminated" in error.cause:
                return f"pod {full_name(pod)} is in a namespace that is being deleted"
            # A conflict is over the pod's budget, or says that another pod has its name by now.
            if error.transient or error.status == 409:
                return objection(pod, self._budgets()) or error.cause
            raise
        self.evicted.add(uid_of(pod))
        return None

    def _serving(self, family: list[Json]) -> int:
        return sum(is_live(pod) and is_ready(pod) and uid_of(pod) not in self.evicted for pod in family)

    def _unreplaced(self, workload: Workload, family: list[Json]) -> str | None:
        if not (move := self._moves.get(workload)):
            return None
        now, serving = time.monotonic(), self._serving(family)
        if serving < move.ready:
            if text := self._unready(family, serving):
                return text
            if uid_of(move.pod) in map(uid_of, family):
                # It may use all of its grace period.
                move.seen = self._progressed = now
            if now - move.seen < REACTION_SECONDS:
                return f"pod {full_name(move.pod)} has no successor yet"
        del self._moves[workload]
        self._progressed = now
        return None

    def _unready(self, family: list[Json], serving: int) -> str | None:
        """A pod of the workload that should be Ready by now. `serving` is how many can serve meanwhile."""
        for pod in family:
            if not is_live(pod) or is_ready(pod) or uid_of(pod) in self._present_at_cordon:
                continue
            why = unschedulable(pod)
            if why and self._terms.may_stay_down(pod):
                continue
            if not (why and serving and uid_of(pod) in self._excused()):
                return f"pod {full_name(pod)} is not Ready" + (f" ({why})" if why else "")
        return None


def _migrates(pod: Json, family: list[Json]) -> bool:
    """While a VM migrates, it has a second pod on another node. That can take minutes for each GiB."""
    places = (other["spec"].get("nodeName") for other in family if is_live(other))
    return is_virtual_machine(pod) and any(place not in (None, pod["spec"]["nodeName"]) for place in places)


def _ending(left: list[Json], nodes: dict[str, Json]) -> str | None:
    """The pods that are still stopping. One on a node that is down never ends, so it has only its grace period."""
    now = timestamp(datetime.now(UTC))
    names = [
        full_name(pod)
        for pod in left
        if is_ready(nodes[pod["spec"]["nodeName"]]) or pod["metadata"].get("deletionTimestamp", "~") > now
    ]
    return f"waiting for the end of {listing(names, 3)}" if names else None
