# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What our roles print after a task, so that a run can be followed without opening its report."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.text import one_line
from .._step import Step
from .tables import Table, tables

MAX_ROWS = 40


def lines(step: Step, earlier: Step | None) -> list[str]:
    """`earlier` is the look that this one replaces. The same findings are not shown twice."""
    if step.is_changing:
        planned = step.changes if step.outcome == "ok" and not step.mode.writes else []
        return [one_line(f"would {change.sentence()}") for change in planned]
    if earlier and (earlier.facts, earlier.checks, earlier.error) == (step.facts, step.checks, step.error):
        return []
    listed = [line for table in tables(step.facts) for line in _aligned(table)]
    return list(map(one_line, [*listed, *(f"{check.status:7} {check.summary}" for check in step.checks)]))


def _aligned(table: Table) -> Iterator[str]:
    rows = [[title.upper() for title in table.header], *table.rows[:MAX_ROWS]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    if len(table.rows) > MAX_ROWS:
        yield f"... and {len(table.rows) - MAX_ROWS} more, in the report"
