# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The content of `report.json`, from which the other formats are rendered. docs/report.md describes it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import TypedDict, cast

from ...module_utils._core.checks import Rule, Status, worst
from ...module_utils._core.dicts import Json
from ...module_utils._core.text import timestamp
from .._step import Outcome, Step, finding

FORMAT_VERSION = 1
REPORTED = Rule("reported", "Each cluster that a merged report should have is in one of its parts.")


class CheckEntry(TypedDict):
    id: str
    status: Status
    summary: str
    remedy: str
    evidence: Json


class ChangeEntry(TypedDict):
    action: str
    kind: str
    name: str
    before: Json | None
    after: Json | None


class StepEntry(TypedDict):
    title: str
    module: str | None
    started_at: str
    check_mode: bool
    outcome: Outcome
    severity: Status
    error: str | None
    checks: list[CheckEntry]
    changes: list[ChangeEntry]
    facts: Json


class ClusterEntry(TypedDict):
    name: str
    verdict: Status
    steps: list[StepEntry]


class Report(TypedDict):
    format_version: int
    title: str
    customer: str
    generated_at: str
    check_mode: bool
    finished: bool
    verdict: Status
    clusters: list[ClusterEntry]


def build(
    steps: list[Step],
    *,
    title: str,
    check_mode: bool,
    finished: bool,
    customer: str = "",
    others: Sequence[Report] = (),
    expected: Iterable[str] = (),
) -> Report:
    """`others` are reports to merge with this run's steps."""
    by_host: dict[str, list[StepEntry]] = defaultdict(list)
    for cluster in (cluster for report in others for cluster in report["clusters"]):
        by_host[cluster["name"]] = _after(by_host[cluster["name"]], cluster["steps"])
    for step in steps:
        by_host[step.host].append(_entry(step))
    for host in (host for host in expected if host not in by_host):
        check = REPORTED.unknown("No job reported on this cluster.", "See whether the job that had it ended early.")
        by_host[host].append(_entry(replace(finding(host, "Merge", check), started_at="")))
    clusters: list[ClusterEntry] = [
        {"name": host, "verdict": verdict(by_host[host]), "steps": by_host[host]} for host in sorted(by_host)
    ]
    finished = finished and all(report["finished"] for report in others)
    floor: Status = "pass" if finished and clusters else "unknown"
    return {
        "format_version": FORMAT_VERSION,
        "title": title,
        "customer": customer,
        "generated_at": timestamp(datetime.now(UTC)),
        "check_mode": check_mode or bool(others and all(report["check_mode"] for report in others)),
        "finished": finished,
        "verdict": worst([floor, *(cluster["verdict"] for cluster in clusters)]),
        "clusters": clusters,
    }


def verdict(steps: list[StepEntry]) -> Status:
    return worst(status for step in steps for status in (step["severity"], *(c["status"] for c in step["checks"])))


def _entry(recorded: Step) -> StepEntry:
    step = recorded.shown()
    return {
        "title": step.title,
        "module": step.module,
        "started_at": step.started_at,
        "check_mode": not step.mode.writes,
        "outcome": step.outcome,
        "severity": step.severity,
        "error": step.error,
        "checks": [cast(CheckEntry, asdict(check)) for check in step.checks],
        "changes": [cast(ChangeEntry, asdict(change)) for change in step.changes],
        "facts": step.facts,
    }


def _after(earlier: list[StepEntry], later: list[StepEntry]) -> list[StepEntry]:
    """What a later job has looked at or planned again is its to tell. What was changed stays."""
    again = {(step["module"], step["title"]) for step in later}

    def lasts(step: StepEntry) -> bool:
        looked = step["check_mode"] or not (step["changes"] or step["error"])
        return not (looked and (step["module"], step["title"]) in again)

    return [*filter(lasts, earlier), *later]
