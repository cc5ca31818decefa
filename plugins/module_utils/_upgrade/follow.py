# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Seeing a stage through: until the cluster has finished it, and is no less healthy than before."""

from __future__ import annotations

import time

from .._core.checks import Check
from .._core.errors import ApiError, RunbookError
from .._core.text import listing
from .._core.wait import Polled, Waiting, duration, until, within
from .._health.cluster import Inspected, is_ill
from .._health.look import HealthCheckOptions, failures
from .._kube_objects.nodes import name_of
from .._nodepools.health_gate import HEALTH_GATE, HealthOptions
from .goal import ClusterUpgradeOptions
from .progress import Progress, held_drains, progress_of
from .situation import Situation

_GOES_ON = "The cluster never rolls back, and goes on by itself once the cause is gone. Run again to resume the wait."


class Rollout:
    """With `ask_service`, the service has to call it done too."""

    def __init__(self, situation: Situation, release: str, *, ask_service: bool) -> None:
        self._situation, self._release, self._ask_service = situation, release, ask_service
        self._stall_timeout = situation.run.options(ClusterUpgradeOptions)["stall_timeout"]
        self._settle_timeout = situation.run.options(HealthOptions)["settle_timeout"]
        self._milestone: tuple[int, int] | None = None
        self._moved_at = self._sound_at = time.monotonic()

    def ending(self) -> Waiting[str]:
        yield from until(Polled(self.pending))
        return "rolled out"

    def pending(self) -> str | None:
        """The service is asked first, since it may have given up while the cluster shows nothing."""
        now = time.monotonic()
        try:
            at_service = self._situation.control_plane.pending(self._release) if self._ask_service else None
            cluster = Inspected(self._situation.kube, self._situation.provider)
            progress = progress_of(cluster, self._release)
            parts = [*progress.parts, *held_drains(cluster)]
        except ApiError as error:
            # An API server that has just restarted refuses a good credential for a moment.
            is_passing = error.status in (401, 403) and now - self._sound_at <= self._settle_timeout
            if not (error.transient or is_passing):
                raise
            return self._unless_stalled(f"state unknown ({error.cause})", [])
        if at_service and progress.milestone == (0, 0):
            parts.append(at_service)
        if not parts:
            return None
        self._note(progress, now)
        return self._unless_stalled("; ".join(parts), [name_of(each) for each in cluster.operators if is_ill(each)])

    def _note(self, progress: Progress, now: float) -> None:
        if progress.milestone != self._milestone:
            self._milestone, self._moved_at, self._sound_at = progress.milestone, now, now
        if not progress.causes:
            self._sound_at = now
        elif now - self._sound_at > self._settle_timeout:
            cause = f"The upgrade to {self._release} has stalled at {progress}. {' '.join(progress.causes[:3])}"
            raise RunbookError(cause, _GOES_ON, code="upgrade_stalled")

    def _unless_stalled(self, state: str, ill: list[str]) -> str:
        if time.monotonic() - self._moved_at <= self._stall_timeout:
            return state
        cause = f"The upgrade to {self._release} has not moved for {duration(self._stall_timeout)}: {state}."
        if ill:
            cause += f" These ClusterOperators are Degraded or not Available: {listing(ill)}."
        raise RunbookError(cause, _GOES_ON, code="upgrade_stalled")


def passing_the_gate(situation: Situation, ailing: dict[str, int], after: str) -> Waiting[str]:
    """The gate of the pools, and then the health checks. None of those failed before, unless it is skipped."""
    run, consequence = situation.run, "Nothing further was started."
    outcome = yield from situation.gate.passing(ailing, after, consequence)
    if run.overrides(HEALTH_GATE.id):
        return outcome
    found: list[Check] = []

    def pending() -> str | None:
        checks = failures(Inspected(situation.kube, situation.provider), run.options(HealthCheckOptions))
        found[:] = [check for check in checks if not run.overrides(check.id)]
        return f"waiting for the checks {listing(check.id for check in found)}" if found else None

    def error(state: str) -> RunbookError:
        reasons = " ".join(f"[{check.id}] {check.sentence()}" for check in found) or f"{state}."
        remedy = "Repair that and run again. To go on regardless, put that check in skip_checks."
        return RunbookError(
            f"The health gate failed after {after}. {reasons} {consequence}", remedy, code="health_gate"
        )

    yield from within(run.options(HealthOptions)["settle_timeout"], Polled(pending), error)
    return outcome
