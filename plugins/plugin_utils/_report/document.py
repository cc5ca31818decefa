# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The content of `report.json`, from which the other formats are rendered. docs/report.md describes it."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, NotRequired, TypedDict, cast

from ...module_utils._core.checks import Rule, Status, worst
from ...module_utils._core.dicts import Json
from ...module_utils._core.errors import InputError
from ...module_utils._core.text import timestamp
from .._step import Outcome, Step, finding
from .baseline import Comparison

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
    # The first release wrote none of these.
    user: NotRequired[str]
    ticket: NotRequired[str]
    collection_version: NotRequired[str]
    expires_at: NotRequired[str | None]
    plan_digest: NotRequired[str | None]
    approved_plan_digests: NotRequired[list[str]]
    baseline: NotRequired[Comparison]


@dataclass(frozen=True)
class Provenance:
    """What a change board asks of a run. `valid_hours` is for a plan."""

    user: str = ""
    ticket: str = ""
    collection_version: str = ""
    valid_hours: str = ""


def build(
    steps: list[Step],
    *,
    title: str,
    check_mode: bool,
    finished: bool,
    customer: str = "",
    others: Sequence[Report] = (),
    expected: Iterable[str] = (),
    provenance: Provenance = Provenance(),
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
    is_plan = check_mode or bool(others and all(report["check_mode"] for report in others))
    now = timestamp(datetime.now(UTC))
    ends = [expiry(now, provenance.valid_hours), *(report.get("expires_at") for report in others)]
    expires_at = min(filter(None, ends), default=None) if is_plan else None
    checks = (check for cluster in clusters for step in cluster["steps"] for check in step["checks"])
    return {
        "format_version": FORMAT_VERSION,
        "title": title,
        "customer": customer,
        "generated_at": now,
        "check_mode": is_plan,
        "finished": finished,
        "verdict": worst([floor, *(cluster["verdict"] for cluster in clusters)]),
        "user": provenance.user,
        "ticket": provenance.ticket,
        "collection_version": provenance.collection_version,
        "expires_at": expires_at,
        "plan_digest": plan_digest(clusters, expires_at) if is_plan and finished else None,
        "approved_plan_digests": sorted({str(check["evidence"].get("plan_digest") or "") for check in checks} - {""}),
        "clusters": clusters,
    }


def plan_digest(clusters: list[ClusterEntry], expires_at: str | None) -> str:
    """Of all that a plan approves: each host's changes, IDs and waivers, and the expiry."""
    approved = {
        cluster["name"]: [[step["changes"], step["facts"].get("scope")] for step in cluster["steps"] if _plans(step)]
        for cluster in clusters
    }
    return f"sha256:{hashlib.sha256(json.dumps([approved, expires_at], sort_keys=True).encode()).hexdigest()}"


def expiry(written_at: str, valid_hours: Any) -> str | None:
    if not str("" if valid_hours is None else valid_hours).strip():
        return None
    try:
        return timestamp(datetime.fromisoformat(written_at) + timedelta(hours=float(valid_hours)))
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"openshift_plan_valid_hours cannot be '{valid_hours}'", "Give a number of hours.") from None


def _plans(step: StepEntry) -> bool:
    return step["check_mode"] and bool(step["changes"] or step["facts"].get("scope"))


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
