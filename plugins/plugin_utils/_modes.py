# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Choosing a task's mode. A role's steps are the same in every mode, and only this file reads the variable."""

from __future__ import annotations

from ..module_utils._core.errors import InputError
from ..module_utils._core.mode import Mode

# Whoever runs a role's steps sets this around them. It can hold a task back, and never frees one from check mode.
MODE_VARIABLE = "runbook_openshift_mode"


def mode_of(asked: str | None, *, task_in_check_mode: bool, run_in_check_mode: bool) -> Mode:
    if asked == Mode.LOOK:
        return Mode.LOOK
    if asked == Mode.PLAN:
        return Mode.CHECK if run_in_check_mode else Mode.PLAN
    if asked not in (None, Mode.APPLY):
        raise InputError(f"{MODE_VARIABLE} cannot be '{asked}'", "Take that variable out: the roles set it themselves.")
    return Mode.CHECK if task_in_check_mode else Mode.APPLY


def passes(asked: str | None, *, run_in_check_mode: bool) -> list[str]:
    """The modes in which to take a list of steps, one after the other, so that all are planned before one writes."""
    if asked is not None:
        return [asked]
    return [Mode.PLAN.value] if run_in_check_mode else [Mode.PLAN.value, Mode.APPLY.value]
