# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Waiting for a BMC, a hypervisor or a cloud, in the thread that works on one machine."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from .._core.errors import RunbookError
from .._core.run import Run
from .._core.wait import Polled, Waiter, Waiting, duration, within


class MachineWaits:
    """All the waits for one machine share the task's `wait_timeout`."""

    def __init__(self, run: Run, hostname: str) -> None:
        self._say, self._hostname = run.progress, hostname
        self._deadline = time.monotonic() + run.wait_timeout

    def until(self, pending: Callable[[], str | None], remedy: str, seconds: float = math.inf) -> None:
        """`pending` gives the service's own account of what is not done yet, and raises once that has failed.

        `seconds` is the time after which waiting cannot help any more.
        """
        left = max(self._deadline - time.monotonic(), 0)

        def late(state: str) -> RunbookError:
            if seconds < left:
                return RunbookError(f"After {duration(seconds)}, {state}", remedy, code="stalled")
            advice = f"{remedy} If it is only slow, run again or raise wait_timeout."
            return RunbookError(f"The time is up, and {state}", advice, code="timeout")

        def waiting() -> Waiting[str]:
            yield from within(min(seconds, left), Polled(pending), late)
            return "done"

        Waiter(self._say, math.inf).finish({self._hostname: waiting()})


def progress(state: object, percent: float | None, reason: str = "") -> str:
    """As in "Running at 20%: Importing"."""
    return f"{state}{f' at {percent:.0f}%' if percent else ''}{f': {reason}' if reason else ''}"
