# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One host, judged by its record so far."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..module_utils._core.accepted import Acceptance, accept
from ..module_utils._core.checks import Check, FailOn, Rule, problems, worst
from ..module_utils._core.dicts import Json
from ..module_utils._core.text import count, listing
from ._record import HostRecord
from ._step import Step, finding

DRIFT = Rule("drift", "The cluster is as its host variables declare: a run would change nothing.")
RECORDED = Rule("recorded", "A host that is judged has had a task of this collection.")


@dataclass(frozen=True)
class Scope:
    """What to judge a host by: all its steps, or the last step of one module."""

    module: str | None = None
    except_checks: Collection[str] = ()


def judge(record: HostRecord, scope: Scope, fail_on: FailOn, *, check_mode: bool) -> Json:
    steps = record.steps
    if scope.module:
        steps = [step for step in steps if step.module == scope.module][-1:]
    findings = _findings([step.shown() for step in steps], scope)
    verdict = worst(check.status for check in findings)
    result = {"changed": False, "verdict": verdict, "planned": len(planned_changes(record.latest_plan()))}
    if texts := problems(findings, fail_on, check_mode=check_mode):
        return result | {"failed": True, "failure": {"code": "findings"}, "msg": " ".join(_unrepeated(texts))}
    return result


def note_drift(record: HostRecord, only: Collection[str] = (), *, fails: bool = False) -> None:
    """Compare by the latest plan. `only` has the runbooks that tags have chosen, if they have left any out."""
    if plan := record.latest_plan():
        check = _drift(plan, only)
        if fails and check.status == "warn":
            check = replace(check, status="fail")
        record.save(finding(record.name, "Compare with the declared state", check))


def has_drift_noted(record: HostRecord) -> bool:
    return any(step.key == DRIFT.id for step in record.steps)


def forget_drift(record: HostRecord) -> None:
    """Once a change begins, so that the report of an interrupted run does not list as open what has been done."""
    for step in [step for step in record.steps if step.key == DRIFT.id]:
        record.remove(step)


def note_accepted(record: HostRecord, acceptances: list[Acceptance]) -> None:
    """A task that has failed stays failed."""
    for step in [step for step in record.steps if step.outcome == "ok"]:
        checks = [accept(check, acceptances) for check in step.checks]
        if checks != step.checks:
            record.save(replace(step, checks=checks))


def planned_changes(plan: list[Step]) -> list[str]:
    """A sentence for each change, although several steps may plan it, and although no_log makes several read alike."""
    sentences = {}
    for step in plan:
        for change, shown in zip(step.changes, step.shown().changes, strict=True):
            sentences[change.sentence()] = shown.sentence()
    return list(sentences.values())


def _findings(steps: list[Step], scope: Scope) -> list[Check]:
    if not steps:
        remedy = "Judge it after a task of this collection. A task with async leaves no record."
        return [RECORDED.unknown("Nothing is on record for this host.", remedy)]
    errors = [Check("task_ended", step.severity, step.error) for step in steps if step.error]
    return errors + [check for step in steps for check in step.checks if check.id not in scope.except_checks]


def _unrepeated(texts: list[str]) -> list[str]:
    """Less those that are part of another, as a failed check is part of its task's error."""
    return [text for text in texts if not any(text != other and text in other for other in texts)]


def _drift(plan: list[Step], only: Collection[str]) -> Check:
    if planned := planned_changes(plan):
        names = listing((sentence.split(":")[0] for sentence in planned), 3)
        summary = f"A run would make {count(len(planned), 'change')}: {names}."
        remedy = "Run the playbook production, or correct the inventory."
        objects = list(dict.fromkeys(change.name for step in plan for change in step.shown().changes))
        return DRIFT.warned(summary, remedy, changes=planned[:50], objects=objects)
    if any(step.outcome != "ok" or worst(check.status for check in step.checks) == "unknown" for step in plan):
        return DRIFT.unknown("The cluster could not be compared with all that is declared.", "See its other findings.")
    return DRIFT.passed(f"The cluster is as declared for {listing(only)}." if only else "The cluster is as declared.")
