# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a BMC says in a refusal, and in a task."""

from __future__ import annotations

from typing import Any

from .._core.dicts import Json, dig
from .._core.errors import RunbookError
from .boot_waits import progress

# An iDRAC has a job running, has pending changes, or is not ready. An iLO is not ready.
_BUSY = {"RAC0679", "LC068", "SYS518", "InvalidOperationForSystemState"}
_FAILED_TASK = ("Exception", "Killed", "Cancelled")
_FAILED_DELL_JOB = ("Failed", "CompletedWithErrors", "RebootFailed")


def said(error: BaseException) -> str:
    """The reason in one of sushy's errors."""
    if not (status := getattr(error, "status_code", None)):
        return str(error)
    reason = " ".join(filter(None, map(_sentence, _messages(error)))) or getattr(error, "detail", None)
    return f"{status} {reason or 'no reason given'}"


def is_busy(error: BaseException) -> bool:
    return any(_name(message) in _BUSY for message in _messages(error))


def remedy_for(reason: str, otherwise: str) -> str:
    if "licens" in reason.lower():
        return "The BMC needs a licence for this. Install one, or boot this host by hand."
    return otherwise


def unfinished(task: Json, title: str) -> str | None:
    """Where a task stands, unless it has succeeded. One that has failed is still sent with the status 200."""
    job = dig(task, "Oem", "Dell") or {}
    state = task.get("TaskState")
    reason = job.get("Message") or " ".join(map(_sentence, task.get("Messages") or []))
    badly = state == "Completed" and task.get("TaskStatus") == "Critical"
    if state in _FAILED_TASK or badly or job.get("JobState") in _FAILED_DELL_JOB:
        outcome = progress(job.get("JobState") or state, None, reason or "no reason given")
        raise RunbookError(
            f"The {title} ended as {outcome}", remedy_for(reason, "See the BMC's log."), code="operation_failed"
        )
    if state == "Completed":
        return None
    return f"the {title} is {progress(job.get('JobState') or state or 'running', task.get('PercentComplete'), reason)}"


def _messages(error: BaseException) -> list[Json]:
    found: Any = getattr(error, "extended_info", None) or []
    return found if isinstance(found, list) else [found]


def _name(message: Json) -> str:
    return str(message.get("MessageId") or "").rpartition(".")[2]


def _sentence(message: Json) -> str:
    """An iLO sends only the ID and its arguments."""
    name, resolution = _name(message), message.get("Resolution") or "None"
    text = message.get("Message") or ", ".join(map(str, message.get("MessageArgs") or []))
    sentence = ": ".join(dict.fromkeys(filter(None, (name, text))))
    return sentence if resolution.rstrip(".") == "None" else f"{sentence} {resolution}"
