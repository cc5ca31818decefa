# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Following a hosted cluster's Private Link as it comes up."""

from __future__ import annotations

import time

from ..._clients.kube_watch import View
from ..._clients.management import HOSTED_CLUSTERS, LINK_SERVICES, Hosted
from ..._core.dicts import Json
from ..._core.errors import RunbookError
from ..._core.run import Run
from ..._core.wait import Waiting, until
from . import conditions
from .diagnosis import Diagnosis

# How long a step may take before we look for a cause, and how often we look again.
PATIENCE_SECONDS = 60


class Follower:
    def __init__(self, run: Run, hosted: Hosted) -> None:
        self._hosted, self._diagnosis = hosted, Diagnosis(run, hosted)
        self.view = View(hosted.kube, follow=True)
        self._state, self._due, self._finding = "", 0.0, ""

    def cluster(self) -> Json:
        found = self.view.get(HOSTED_CLUSTERS.within(self._hosted.namespace), self._hosted.name)
        if not found or found["metadata"].get("deletionTimestamp"):
            raise RunbookError(
                f"Hosted cluster {self._hosted} was deleted meanwhile", "Find out by whom.", code="conflict"
            )
        return found

    def private_link(self) -> Waiting[str]:
        yield from until(self._pending)
        return f"{len(conditions.CONDITIONS)}/{len(conditions.CONDITIONS)} conditions"

    def explain(self, error: RunbookError) -> RunbookError:
        """A time-out, with the cause as it is now."""
        if error.code != "timeout" or not (stuck := self._stuck()):
            return error
        check = self._diagnosis.check(self.cluster(), *stuck)
        return RunbookError(
            f"Timed out: {check.summary}", f"{check.remedy} Running again resumes the wait.", code="timeout"
        )

    def _stuck(self) -> tuple[str, Json] | None:
        services = conditions.by_name(self.cluster(), self.view.items(LINK_SERVICES.within(self._hosted.control_plane)))
        return next(((name, each) for name, each in services.items() if conditions.awaited(each)), None)

    def _pending(self) -> str | None:
        """A condition that is False is not final, since the operators try again. Only a lasting cause ends the wait."""
        if not (stuck := self._stuck()):
            return None
        name, service = stuck
        state = f"{name}: {conditions.progress(service)}"
        if state != self._state:
            refused = conditions.refusal(service)
            self._state, self._finding, self._due = state, "", time.monotonic() + (0 if refused else PATIENCE_SECONDS)
        if time.monotonic() >= self._due:
            check = self._diagnosis.check(self.cluster(), name, service)
            if check.evidence.get("lasting"):
                remedy = f"{check.remedy} Waiting does not help until then."
                raise RunbookError(check.summary, remedy, code="operation_failed")
            self._finding = check.sentence().removesuffix(".") if check.status == "fail" else ""
            self._due = time.monotonic() + PATIENCE_SECONDS
        return self._finding or state
