# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Writing the edits, waiting until the workloads have moved, and taking the edits back if they do not."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .._clients.kube_watch import View
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.run import Run
from .._core.wait import Waiting, until
from . import planner, verify, zones
from .planner import Outcome, PlacementEdit
from .record import PlacementRecord
from .targets import REGISTRY, Target

Decide = Callable[[Target, Json | None], Outcome]


class PlacementRollout:
    def __init__(self, run: Run, view: View) -> None:
        self._run = run
        self.view = view

    def write(self, planned: Outcome, decide: Decide, action: str) -> Outcome:
        """Each try decides again from the live object."""
        if not planned.writes:
            return planned
        target, tries = planned.target, []

        def want(live: Json | None) -> Json | None:
            tries.append(outcome := decide(target, live))
            if any(shift.displaced for shift in outcome.shifts) and not any(each.displaced for each in planned.shifts):
                cause = f"Someone gave {target} a selector of their own meanwhile"
                raise RunbookError(cause, "Run again to plan afresh.", code="conflict")
            return outcome.wanted

        self.view.kube.converge(target.resource, target.name, want)
        # After a lost reply, the last try finds nothing left to do.
        outcome = next((each for each in reversed(tries) if each.writes), tries[-1])
        for change in outcome.changes(action):
            self._run.record_change(change)
        return outcome

    def wait(self, watched: list[tuple[Target, list[PlacementEdit]]]) -> None:
        if not self._run.applied and not any(verify.pending(self.view, *each) for each in watched):
            return
        self.view = View(self.view.kube, follow=True)
        waiter = self._run.waiter()
        waiter.finish({target.label: self._settled(target, shifts) for target, shifts in watched})

    def roll_back(self, written: list[Outcome], failure: RunbookError) -> RunbookError:
        """Take back this run's edits, and no earlier ones. It returns the error to end with."""
        if not (written := [outcome for outcome in written if outcome.writes]):
            remedy = "This run edited nothing, so nothing was rolled back. state: absent takes back earlier runs."
            return RunbookError(failure.cause, f"{failure.remedy} {remedy}", code=failure.code)
        try:
            undone = []
            for outcome in written:
                decide = partial(planner.undo, made=outcome.made, remaining=PlacementRecord.of(outcome.live))
                undone.append(self.write(outcome, decide, "revert"))
            self.wait([(each.target, [shift for shift in each.shifts if shift.moves]) for each in undone])
        except RunbookError as error:
            return RunbookError(
                f"{failure.cause} The rollback did not finish either: {error.cause}", error.remedy, code="timeout"
            )
        state = "and the workloads have recovered"
        if any(zones.held_back(self.view, workload) for workload in REGISTRY.slots[0].workloads):
            state = "but a pod of the registry stays Pending for as long as a zone has only tainted nodes"
        remedy = f"This run's edits were rolled back, {state}. Remove the cause and run again."
        return RunbookError(failure.cause, remedy, code="rolled_back")

    def _settled(self, target: Target, shifts: list[PlacementEdit]) -> Waiting[str]:
        yield from until(lambda: verify.pending(self.view, target, shifts))
        return "done"
