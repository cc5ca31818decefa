# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What our roles print after a task, so that a run can be followed without opening its report."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.mode import Mode
from ...module_utils._core.text import count, one_line
from .._step import Step
from .tables import Table, tables

MAX_ROWS = 40
_TOLD_WITH_A_PLAN = ("upgrade_steps", "upgrade_progress", "upgrade_restarts")


def lines(steps: list[Step], earlier: list[Step], *, verbose: bool, has_summary: bool) -> list[str]:
    """For the steps of one task. What an `earlier` step of the host has shown is not shown again.

    A run that writes a report ends with a summary of its plan, and so prints no planned change before that.
    """
    if steps[0].is_changing:
        return list(map(one_line, _plan(steps[0], has_summary=has_summary)))
    # An audit's looks are one task. Its tables are for the report.
    shown = [table for step in earlier for table in tables(step.facts)]
    own = [
        table for step in steps for table in tables(step.facts) if table not in shown and (verbose or len(steps) == 1)
    ]
    listed = [one_line(line) for table in own for line in aligned(table)]
    return [*listed, *findings(steps, earlier, verbose=verbose)]


def findings(steps: list[Step], earlier: list[Step], *, verbose: bool) -> list[str]:
    seen = {(check.id, check.summary) for step in earlier if step.is_look for check in step.checks}
    new = {(check.id, check.summary): check for step in steps for check in step.checks}
    checks = [check for key, check in new.items() if key not in seen]
    quiet = [check for check in checks if check.status == "pass" and "accepted" not in check.evidence and not verbose]
    said = [one_line(f"{check.status:7} {check.summary}") for check in checks if check not in quiet]
    return [*said, f"pass    {count(len(quiet), 'check')} found nothing wrong."] if quiet else said


def _plan(step: Step, *, has_summary: bool) -> list[str]:
    if step.outcome != "ok" or step.mode is not Mode.CHECK or not step.changes:
        return []
    told = [check.summary for check in step.checks if check.id in _TOLD_WITH_A_PLAN]
    return told if has_summary else [*told, *(f"would {change.sentence()}" for change in step.changes)]


def aligned(table: Table) -> Iterator[str]:
    rows = [[title.upper() for title in table.header], *table.rows[:MAX_ROWS]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    if len(table.rows) > MAX_ROWS:
        yield f"... and {len(table.rows) - MAX_ROWS} more, in the report"
