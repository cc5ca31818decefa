# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The end of a change window."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime

from .checks import Check, Rule
from .errors import InputError, RunbookError
from .run import Run
from .text import timestamp

DEADLINE = Rule("deadline", "The time in the option `deadline`, if that is given, has not come yet.")

_REMEDY = "Run again in the next window, or give a later deadline (in roles: openshift_deadline)."


def deadline_checks(run: Run) -> Iterator[Check]:
    if not (deadline := _deadline(run)):
        return
    if datetime.now(UTC) >= deadline:
        yield DEADLINE.failed(f"The deadline {timestamp(deadline)} has passed, so no change is started.", _REMEDY)
    else:
        yield DEADLINE.passed(f"Changes may start until {timestamp(deadline)}.")


def require_time(run: Run, what: str) -> None:
    """Before each later stage of a long task. A stage that has begun is always finished."""
    deadline = _deadline(run)
    if deadline and datetime.now(UTC) >= deadline and not run.overrides(DEADLINE.id):
        cause = f"The deadline {timestamp(deadline)} has passed, so {what} was not started"
        raise RunbookError(cause, _REMEDY, code="deadline")


def _deadline(run: Run) -> datetime | None:
    given = str(run.params.get("deadline") or "").strip()
    if not given:
        return None
    remedy = "Give a date, a time and a time zone, as in 2027-03-06T04:00+01:00 or 2027-03-06T03:00Z."
    try:
        moment = datetime.fromisoformat(given.upper().replace(" UTC", "Z"))
    except ValueError:
        raise InputError(f"deadline cannot be '{given}'", remedy) from None
    if moment.tzinfo is None:
        raise InputError(f"The deadline {given} has no time zone", remedy)
    return moment
