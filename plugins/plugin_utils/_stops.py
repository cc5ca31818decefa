# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Recording, from a `rescue` section, where a host's run has stopped."""

from __future__ import annotations

from ..module_utils._core.dicts import Json
from ..module_utils._core.runner import severity
from ._record import HostRecord


def record_failed_task(
    record: HostRecord, variables: Json, *, no_log: bool, title: str | None = None, error: str | None = None
) -> None:
    """`title` and `error` default to those of the task that Ansible is rescuing."""
    task, result = variables.get("ansible_failed_task") or {}, variables.get("ansible_failed_result") or {}
    if title is None:
        title = task.get("name") or "a task that ran once for all hosts"
    if error is None:
        error = result.get("msg") or ""
    ours = isinstance(result.get("failure"), dict)
    record.stopped(str(title), str(error), severity(result) if ours else "fail", no_log or bool(task.get("no_log")))
