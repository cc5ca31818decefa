# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One host, judged by its evidence so far."""

from __future__ import annotations

from ..module_utils._core.checks import Check, Rule, Status, blocks, worst
from ..module_utils._core.dicts import Json
from ..module_utils._core.plan import Change
from ..module_utils._core.text import count, listing
from ._evidence import Evidence, TaskRecord

DRIFT = Rule("drift", "The cluster is as its host variables declare: a run would change nothing.")


def judge(evidence: Evidence, host: str, options: Json, check_mode: bool) -> Json:
    plan = [step for step in evidence.steps(host) if step.planning]
    planned = _sentences(plan)
    if options["drift"] and plan:
        evidence.note(host, "Compare with the declared state", _drift(plan, planned))
    steps = [step.shown() for step in evidence.steps(host)]
    findings: list[tuple[Status, str]] = [(step.severity, step.error) for step in steps if step.error]
    findings += [(check["status"], Check(**check).sentence()) for step in steps for check in step.checks]
    result = {"changed": False, "verdict": worst(status for status, _ in findings), "planned": len(planned)}
    if options["fail_on"] != "never":
        bad = [text for status, text in findings if blocks(status, check_mode=check_mode, threshold=options["fail_on"])]
        if bad := [text for text in dict.fromkeys(bad) if not any(text in other != text for other in bad)]:
            return result | {"failed": True, "msg": " ".join(bad)}
    return result


def _sentences(plan: list[TaskRecord]) -> list[str]:
    """One for each change, although several steps may plan it, and although no_log makes several read alike."""
    sentences = {}
    for step in plan:
        for change, shown in zip(step.changes, step.shown().changes, strict=True):
            sentences[Change(**change).sentence()] = Change(**shown).sentence()
    return list(sentences.values())


def _drift(plan: list[TaskRecord], planned: list[str]) -> Check:
    if planned:
        summary = (
            f"A run would make {count(len(planned), 'change')}: {listing((each.split(':')[0] for each in planned), 3)}."
        )
        return DRIFT.warned(summary, "Run the playbook production, or correct the inventory.", changes=planned[:50])
    if any(step.outcome != "ok" or worst(c["status"] for c in step.checks) == "unknown" for step in plan):
        return DRIFT.unknown("The cluster could not be compared with all that is declared.", "See its other findings.")
    return DRIFT.passed("The cluster is as declared.")
