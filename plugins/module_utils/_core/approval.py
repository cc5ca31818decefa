# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Holding a task to a plan that was approved earlier."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict

from .checks import Check, Rule
from .dicts import Json
from .plan import LATER, Change
from .text import count, listing

APPROVED_PLAN = Rule("approved_plan", "Every change is in the approved plan. `skip_checks` does not override this.")

# Keys of `after` that the plans of an earlier release lack, by action and kind. Such a plan still approves the step.
_NEWER_KEYS = {("boot", "host"): ("erases", "disks")}


def approval(changes: list[Change], approved: list[Json]) -> Iterable[Check]:
    if new := [change.sentence() for change in changes if not any(covers(each, change) for each in approved)]:
        summary = f"The approved plan does not have: {listing(new)}."
        return [APPROVED_PLAN.failed(summary, "Plan again with --check, and have that approved.", changes=new[:50])]
    return [APPROVED_PLAN.passed(f"The approved plan has the {count(len(changes), 'change')}.")] if changes else []


def covers(approved: Json, change: Change) -> bool:
    """The same step, from and to the same values. What is left of a step that was half done is covered too."""
    wanted = json.loads(json.dumps(asdict(change)))
    if any(approved.get(key) != wanted[key] for key in ("action", "kind", "name")):
        return False
    before, after = approved.get("before") or {}, approved.get("after") or {}
    unasked = [key for key in _NEWER_KEYS.get((change.action, change.kind), ()) if key not in after]
    return all(
        LATER in str(after.get(key)) or (after.get(key), before.get(key)) == (value, (wanted["before"] or {}).get(key))
        for key, value in (wanted["after"] or {}).items()
        if key not in unasked
    )
